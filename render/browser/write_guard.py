"""Keeps a page from acting in the user's name: once engaged, it lets the tab send nothing but GET and HEAD.

Requests are stopped in the browser's own process and WebSocket messages in our proxy, where no script can interfere.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from blocks import urls
from render.browser.cdp import CommandError, Message, Session
from render.network.proxy import Proxy

EVERY_REQUEST = {"urlPattern": "*"}
_SAFE_METHODS = ("GET", "HEAD")
_REPORTS = ("Ping", "CSPViolationReport")  # their answers reach no script


class WriteGuard:
    """It stays engaged for the rest of the tab's life, since a press may have its effect at any later time."""

    def __init__(self, proxy: Proxy, start_chore: Callable[[Awaitable[object]], None]) -> None:
        self.is_engaged = False
        self._proxy, self._start_chore = proxy, start_chore
        self._has_refused = False

    @property
    def has_held_back(self) -> bool:
        """Whether it stopped something whose answer the page could have shown."""
        return self._has_refused or self._proxy.has_held_message

    async def watch_children(self, session: Session) -> None:
        """The requests of a frame in another process are paused separately, so it may start only once they are."""
        await session.send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True)

    def engage(self) -> None:
        """The tab must have paused `EVERY_REQUEST` since before the page loaded: a running worker cannot be added."""
        self.is_engaged = True
        self._proxy.mute_websockets()

    def handles(self, session: Session, method: str, params: Message) -> bool:
        """Deals with an event of the tab or of a child, if it is the guard's concern."""
        match method:
            case "Fetch.requestPaused" if self.is_engaged and not _is_safe(params["request"]):
                is_tracker = self._proxy.blocks(urls.host(params["request"]["url"]))
                self._has_refused |= not (is_tracker or params["resourceType"] in _REPORTS)
                # An aborted navigation leaves its frame as it was, and a failed request tells the page to stop waiting.
                cause = "Aborted" if params["resourceType"] == "Document" else "BlockedByClient"
                self._start_chore(session.send("Fetch.failRequest", requestId=params["requestId"], errorReason=cause))
            case "Target.attachedToTarget":
                child = session.child(params["sessionId"])
                child.on_event = partial(self._on_child_event, child)
                self._start_chore(self._release(child, is_frame=params["targetInfo"]["type"] == "iframe"))
            case _:
                return False
        return True

    async def _release(self, child: Session, is_frame: bool) -> None:
        if is_frame:  # a worker's requests are paused with those of its frame
            await child.send("Fetch.enable", patterns=[EVERY_REQUEST])
        with suppress(CommandError):  # a worklet has no children
            await self.watch_children(child)
        await child.send("Runtime.runIfWaitingForDebugger")

    def _on_child_event(self, child: Session, method: str, params: Message) -> None:
        if not self.handles(child, method, params) and method == "Fetch.requestPaused":
            self._start_chore(child.send("Fetch.continueRequest", requestId=params["requestId"]))


def _is_safe(request: Message) -> bool:
    """A CORS preflight, which has no cookies and which only the browser can make, counts as the request it precedes."""
    headers = {name.lower(): value for name, value in request["headers"].items()}
    method = headers.get("access-control-request-method") if request["method"] == "OPTIONS" else request["method"]
    return method in _SAFE_METHODS
