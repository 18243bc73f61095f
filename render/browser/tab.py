"""A reusable tab, alone in a browser context, with a proxy of its own."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from render.browser.cdp import CommandError, Message, Session
from render.browser.chromium import Chromium
from render.browser.file_server import FileServer
from render.browser.switches import skips_frames
from render.browser.write_guard import WriteGuard
from render.network.identity import Login, user_agent
from render.network.proxy import Proxy
from render.options import RenderOptions
from render.snapshot.scripts import VIEWPORT, WORLD, hooks_script, reader_script, watch_script
from render.target import PageError, Resource

DOCUMENTS = [{"resourceType": "Document", "requestStage": stage} for stage in ("Request", "Response")]
_NO_WAY_OUT = "socks5://no-network.invalid:1"  # the browser resolves no names
_STORAGE_TYPES = "local_storage,indexeddb,cache_storage,file_systems"
_RETIRE = """performance.dispatchEvent(new CustomEvent("blocksift-ask", { detail: { command: "retire" } }));
try { sessionStorage.clear(); } catch {}"""
_AWAITED_TYPES = ("Script", "XHR", "Fetch", "Document", "Other")  # the last, if it began before we watched
_BROKEN_OFF = ("CONNECTION_CLOSED", "CONNECTION_RESET", "EMPTY_RESPONSE", "LENGTH_MISMATCH", "CHUNKED_ENCODING")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Kind:
    """What is fixed about a tab for its whole life."""

    live: bool
    scripts: bool
    draws: bool
    private: bool = False  # a public page's leftover scripts must never run with a private page's permit
    login_site: str | None = None  # the one site whose login the tab holds, and whose pages alone it shows

    @classmethod
    def of(
        cls,
        options: RenderOptions,
        live: bool,
        draws: bool = False,
        private: bool = False,
        login_site: str | None = None,
    ) -> "Kind":
        scripts = live if options.scripts is None else options.scripts
        return cls(live, scripts, draws or options.screenshots, private, login_site)


class Tab:
    session: Session
    frame_id: str

    def __init__(self, chromium: Chromium, kind: Kind, proxy: str | None, login: Login) -> None:
        self.chromium, self.kind = chromium, kind
        self.proxy = Proxy(proxy)
        self.proxy.on_excess = self.fail
        self.proxy.on_nearly_full = self._watch_failures
        self.has_lost_answer = False  # whether a request of this visit broke off after the proxy had made room
        self.write_guard = WriteGuard(self.proxy, self._start_chore)
        self.file_server = FileServer()
        self.visits = 0
        self.cached_hosts: set[str] = set()
        self.password_hosts: set[str] = set()  # the browser sends a URL's password to the host's later pages too
        self.origins: set[str] = set()  # that may have stored something since the last reset
        self.patterns: list[Message] = []
        self.served: dict[str, Resource | None] | None = None  # to the blank page that saved ones are written into
        self.on_request: Callable[[Message], Awaitable[None]] = self.abort
        self.refresh_url: str | None = None  # where a <meta> tag or a header is about to send the page
        self.commits = 0  # of the main frame
        self.committed, self.parsed, self.loaded = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._skips_frames = skips_frames(kind.draws, isolated=bool(login))
        self._login = login.of(kind.login_site)
        self._context: str | None = None
        self._failure: asyncio.Future[PageError] | None = None
        self._watches_failures = False
        self._chores: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        browser = self.chromium
        proxy = await self.proxy.start_for_browser() if self.kind.live else _NO_WAY_OUT
        bypass = "<-loopback>" if self.kind.live else f"<-loopback>;{await self.file_server.start()}"
        made = await browser.send("Target.createBrowserContext", proxyServer=proxy, proxyBypassList=bypass)
        self._context = made["browserContextId"]
        target, _ = await asyncio.gather(
            browser.send(
                "Target.createTarget",
                url="about:blank",
                browserContextId=self._context,
                newWindow=True,
                width=VIEWPORT[0],
                height=VIEWPORT[1],
                enableBeginFrameControl=self._skips_frames and browser.is_shell,
            ),
            browser.send("Browser.setDownloadBehavior", behavior="deny", browserContextId=self._context),
        )
        self.frame_id = target["targetId"]
        self.session = await browser.attach(self.frame_id)
        self.session.on_event = self._on_event
        await asyncio.gather(*self._set_up(), self.set_cookies(self._login.cookie_parameters()))

    def _set_up(self) -> list[Coroutine[Any, Any, Message]]:
        send = self.session.send
        add = "Page.addScriptToEvaluateOnNewDocument"
        steps = [send("Page.enable"), send("Inspector.enable")]
        if not self.chromium.is_shell:  # a full Chromium's window has bars that take from its size
            size = {"width": VIEWPORT[0], "height": VIEWPORT[1]}
            steps.append(send("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **size))
        if self.kind.live:
            steps.append(send("Emulation.setUserAgentOverride", userAgent=user_agent(self.chromium.user_agent)))
        else:
            steps.append(send("Page.setBypassCSP", enabled=True))  # a policy names the site's hosts, not the copy's
        if self.kind.scripts:
            ours = f"if (window === top) {{\n{watch_script()}\n{reader_script()}\n}}"  # few frames are read from inside
            steps += [send(add, source=hooks_script()), send(add, source=ours, worldName=WORLD)]
        else:
            steps.append(send("Emulation.setScriptExecutionDisabled", value=True))
        if self._login.origins:
            steps.append(send(add, source=self._login.storage_script(), worldName=WORLD))
        return steps

    async def set_cookies(self, cookies: list[Message]) -> None:
        if cookies:
            await self.chromium.send("Storage.setCookies", cookies=cookies, browserContextId=self._context)

    async def cookies(self) -> list[Message]:
        return list((await self.chromium.send("Storage.getCookies", browserContextId=self._context))["cookies"])

    async def attach_frame(self, frame_id: str) -> Callable[..., Awaitable[Message]]:
        """A way to send commands to a frame that has a process of its own."""
        await self.chromium.send("Target.getTargets")  # the browser makes a frame a target only when it lists them
        return (await self.chromium.attach(frame_id)).send

    async def intercept(self, patterns: list[Message]) -> None:
        """Requests that match are paused and handed to `on_request`."""
        if patterns != self.patterns:
            await self.session.send("Fetch.enable", patterns=patterns)
            self.patterns = patterns

    async def navigate(self, url: str) -> str | None:
        """Returns the network error, if there is one."""
        self.parsed.clear()
        self.loaded.clear()
        # As a typed address it would get a new process, which costs as much as the rest of the page.
        reply = await self.session.send("Page.navigate", url=url, transitionType="link")
        if reply.get("isDownload"):
            raise PageError("not_html", "the response is a download")
        return reply.get("errorText")

    async def empty_cache(self) -> None:
        """Makes the tab's process forget the files that it was served."""
        for disabled in (True, False):
            await self.session.send("Network.setCacheDisabled", cacheDisabled=disabled)

    async def proceed(self, paused: Message, headers: Mapping[str, str] | None = None) -> None:
        """Lets a request go on. `headers` hold for this hop alone: a redirect is paused, and judged, again."""
        changes = {}
        if headers:
            merged = {name.lower(): value for name, value in [*paused["request"]["headers"].items(), *headers.items()]}
            changes["headers"] = _header_entries(merged)
        await self.session.send("Fetch.continueRequest", requestId=paused["requestId"], **changes)

    async def answer(self, paused: Message, code: int, headers: Mapping[str, str], body: bytes) -> None:
        """Answers a request in the server's place."""
        await self.session.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=code,
            responsePhrase="OK",  # Chromium refuses a code that it has no phrase for
            responseHeaders=_header_entries(headers),
            body=b64encode(body).decode(),
        )

    async def abort(self, request: Message, reason: str = "Aborted") -> None:
        """Drops a request. An aborted navigation leaves its frame as it was."""
        await self.session.send("Fetch.failRequest", requestId=request["requestId"], errorReason=reason)

    async def perform(self, work: Coroutine[Any, Any, T], on_request: Callable[[Message], Awaitable[None]]) -> T:
        """Runs one visit, which `fail` or the tab's death cuts short."""
        self.visits += 1
        self.has_lost_answer = False
        self.on_request = on_request
        failure = self._failure = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(work)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            await asyncio.wait((task, failure), return_when=asyncio.FIRST_COMPLETED)
            if failure.done():
                raise failure.result()
            return task.result()
        finally:
            task.cancel()
            self.on_request, self._failure = self.abort, None

    def fail(self, error: PageError) -> None:
        if self._failure and not self._failure.done():
            self._failure.set_result(error)

    async def reset(self) -> bool:
        """Silences the page and forgets what it stored. Says whether the next one will see a first-time visitor."""
        if self.write_guard.is_engaged:
            return False  # what a press has put off would go out during the next page
        if len(self.origins) > 1:
            return False  # session storage can be cleared only from inside
        if self.kind.scripts:
            # This also proves that the process still answers.
            reply = await self.session.send("Runtime.evaluate", expression=_RETIRE, silent=True)
            if "exceptionDetails" in reply:
                return False
        elif not self.kind.live:
            return True
        origins, self.origins = self.origins, set()
        await asyncio.gather(
            self.session.send("Network.clearBrowserCookies"),
            *(self.session.send("Storage.clearDataForOrigin", origin=o, storageTypes=_STORAGE_TYPES) for o in origins),
        )
        await self.set_cookies(self._login.cookie_parameters())
        return True

    async def close(self) -> None:
        self.proxy.close()
        self.file_server.close()
        for chore in self._chores:
            chore.cancel()
        if self._context:
            with suppress(CommandError, PageError):
                await self.chromium.send("Target.disposeBrowserContext", browserContextId=self._context)

    def _on_event(self, method: str, params: Message) -> None:
        if self.write_guard.handles(self.session, method, params):
            return
        match method:
            case "Fetch.requestPaused":
                self._start_chore(self.on_request(params))
            case "Page.frameNavigated" if params["frame"]["id"] == self.frame_id:
                self.commits += 1
                self.refresh_url = None
                self.committed.set()
                self.parsed.clear()
                self.loaded.clear()
                if self.kind.scripts and params["frame"]["securityOrigin"].startswith("http"):
                    self.origins.add(params["frame"]["securityOrigin"])
            case "Page.frameScheduledNavigation" if params["frameId"] == self.frame_id:
                self.refresh_url = params["url"] if params["reason"].endswith("Refresh") else None
            case "Network.loadingFailed" if self.proxy.has_cut and params["type"] in _AWAITED_TYPES:
                self.has_lost_answer |= params["errorText"].endswith(_BROKEN_OFF)
            case "Page.domContentEventFired":
                self.parsed.set()
            case "Page.loadEventFired":
                self.parsed.set()
                self.loaded.set()
            case "Page.javascriptDialogOpening":
                # Leaving is the only thing that is ever agreed to.
                leaves = params["type"] == "beforeunload"
                self._start_chore(self.session.send("Page.handleJavaScriptDialog", accept=leaves))
            case "died" if self.session.dead:
                self.fail(self.session.dead)

    def _watch_failures(self) -> None:
        """Only the browser knows whether an answer was due on a connection. Its events cost, so they start late."""
        if not self._watches_failures:
            self._watches_failures = True
            self._start_chore(self.session.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0))

    def _start_chore(self, work: Awaitable[object]) -> None:
        async def run() -> None:
            with suppress(CommandError, PageError):  # its request or its tab has gone meanwhile
                await work

        task = asyncio.create_task(run())
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


def _header_entries(headers: Mapping[str, str]) -> list[Message]:
    return [{"name": name, "value": value} for name, value in headers.items()]
