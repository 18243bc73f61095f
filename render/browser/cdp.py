"""DevTools sessions: one for the browser, and one for each tab, frame or worker, all on one connection."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import Any

from render.status import PassingError
from render.target import PageError

Message = dict[str, Any]


def response_fields(paused: Message) -> list[tuple[str, str]]:
    """The header's lines of a paused response, with names in lower case."""
    return [(field["name"].lower(), field["value"]) for field in paused.get("responseHeaders", [])]


class CommandError(Exception):
    """The browser declined a command, most often because its document or request is gone."""


class LostBrowserError(PassingError):
    """The browser died, which need not be this page's doing."""

    def __init__(self) -> None:
        super().__init__("crashed", "the browser died")


class Session:
    """Without a `parent` it is the browser's own, and is given every message that arrives."""

    def __init__(self, transmit: Callable[[Message], None], parent: "Session | None" = None, own_id: str = "") -> None:
        self.on_event: Callable[[str, Message], None] = lambda method, params: None
        self.dead: PageError | None = None
        self._transmit, self._parent = transmit, parent
        self._address = {"sessionId": own_id} if parent else {}
        self._attached: dict[str, Session] = parent._attached if parent else {}  # all of the connection's, by id
        self._ids = count(1)
        self._pending: dict[int, asyncio.Future[Message]] = {}

    async def send(self, method: str, **params: object) -> Message:
        if self.dead:
            raise self.dead
        call = next(self._ids)
        reply = self._pending[call] = asyncio.get_running_loop().create_future()
        try:
            self._transmit({"id": call, "method": method, "params": params, **self._address})
            message = await reply
        finally:
            del self._pending[call]
        if self.dead:
            raise self.dead
        if "error" in message:
            raise CommandError(f"{method}: {message['error'].get('message')}")
        result: Message = message["result"]
        return result

    def child(self, session_id: str) -> "Session":
        """The session of a target that this one has attached to. Raises PageError if it has gone again."""
        if session_id not in self._attached:
            raise self.dead or _closed()
        return self._attached[session_id]

    def receive(self, message: Message) -> None:
        session = self._attached.get(message["sessionId"]) if "sessionId" in message else self
        if session and "id" in message:
            if (reply := session._pending.get(message["id"])) and not reply.done():
                reply.set_result(message)
        elif session and "method" in message:
            session._notice(message["method"], message.get("params", {}))

    def _notice(self, method: str, params: Message) -> None:
        match method:
            case "Inspector.targetCrashed":
                self.die(PassingError("crashed", "the page's process died or ran out of memory"))
            case "Target.attachedToTarget":
                self._attached[params["sessionId"]] = Session(self._transmit, self, params["sessionId"])
            case "Target.detachedFromTarget" if params["sessionId"] in self._attached:
                self._attached[params["sessionId"]].die(_closed())
        self.on_event(method, params)

    def die(self, cause: PageError) -> None:
        """Fails every command from now on, those that wait and those of its children included."""
        if self.dead:
            return
        self.dead = cause
        self._attached.pop(self._address.get("sessionId", ""), None)
        for child in [each for each in self._attached.values() if each._parent is self]:
            child.die(cause)
        for reply in self._pending.values():
            if not reply.done():
                reply.set_result({})
        self.on_event("died", {})


def _closed() -> PageError:
    return PassingError("crashed", "the tab closed")
