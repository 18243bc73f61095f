"""One tab's DevTools session, carried inside Playwright's browser-level one.

Playwright never learns of the tab, so none of its own per-page event traffic flows.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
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
    """The browser or its driver died, which need not be this page's doing."""

    def __init__(self) -> None:
        super().__init__("crashed", "the browser died")


class Session:
    def __init__(self, transmit: Callable[[str], Awaitable[object]]) -> None:
        self.on_event: Callable[[str, Message], None] = lambda method, params: None
        self.dead: PageError | None = None
        self._transmit = transmit
        self._ids = count(1)
        self._pending: dict[int, asyncio.Future[Message]] = {}

    async def send(self, method: str, **params: object) -> Message:
        if self.dead:
            raise self.dead
        call = next(self._ids)
        reply = self._pending[call] = asyncio.get_running_loop().create_future()
        try:
            await self._transmit(json.dumps({"id": call, "method": method, "params": params}, ensure_ascii=False))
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
        """The session of a frame or worker that this one has attached to. The caller passes it its messages."""
        return Session(lambda text: self.send("Target.sendMessageToTarget", sessionId=session_id, message=text))

    def receive(self, text: str) -> None:
        message = json.loads(text)
        if "id" in message:
            if (reply := self._pending.get(message["id"])) and not reply.done():
                reply.set_result(message)
        elif message["method"] == "Inspector.targetCrashed":
            self.die(PassingError("crashed", "the page's process died or ran out of memory"))
        else:
            self.on_event(message["method"], message.get("params", {}))

    def die(self, cause: PageError) -> None:
        """Fails every command from now on, those that wait included."""
        if self.dead:
            return
        self.dead = cause
        for reply in self._pending.values():
            if not reply.done():
                reply.set_result({})
        self.on_event("died", {})
