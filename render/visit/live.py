"""One attempt at a live page: its requests, its response, and the wait for its content."""

import asyncio
import re
import time
from base64 import b64decode
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass

from msgspec.structs import replace

from blocks import urls
from blocks.incomplete import joined, reason
from blocks.links.actions import is_action
from blocks.links.link import Link
from blocks.stages import Redirect
from render.browser.browser_download import response_chunks
from render.browser.cdp import CommandError, Message, response_fields
from render.browser.tab import DOCUMENTS, Tab
from render.browser.write_guard import EVERY_REQUEST
from render.files.file_formats import MAGIC_BYTES, is_named_as_file, may_be_file
from render.network.address import Permit
from render.network.identity import Login, may_authorise
from render.network.pace import Pace
from render.options import Steps
from render.sources.feeds import is_feed
from render.status import (
    MAY_BE_WALL,
    REDIRECTS,
    TEXT_TYPES,
    TOO_LARGE,
    PassingError,
    is_data,
    is_html,
    is_too_large,
    judge_net_error,
    judge_response,
    media_type,
)
from render.target import MAX_PAGE_BYTES, PageError, check_size, public_url
from render.visit import page_reader, plain_text
from render.visit.data_text import data_markup
from render.visit.logins import OtherLoginError
from render.visit.page_reader import PageContent
from render.visit.results import Moving, Stalled

MAX_NAVIGATIONS = 6  # that a page starts itself; after that it is taken as it stands
MAX_RELOADS = 2
STALL_SHARE = 0.3  # of the time that is left, for one script or stylesheet that holds up the parser
NAVIGATION_START_S = 1
SCRIPTLESS_STYLES_S = 4

_LOST_ANSWER = reason("wait", "a slow request was closed, as the limit of open files allows no more connections")
_FORBIDS_SCRIPTS = re.compile(r"(?:^|[;,])\s*sandbox\b(?![^;,]*allow-scripts)", re.IGNORECASE)
_PLAIN_TEXT_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src *",
}
_PDF_AS_TEXT = re.compile(r'\["\s*%PDF-\d\.\d(?:\\[nr]| )')  # in a snapshot's JSON
_NEVER_FILES = ("image/", "audio/", "video/", "font/", "text/event-stream", "multipart/")
_NEVER_CONTENT = ("Media", "Ping")
# These replace a quoted post, with its text and author, by a player that cannot be read.
_EMBED_SCRIPTS = (
    "//platform.twitter.com/widgets.js", "//platform.x.com/widgets.js", "//www.instagram.com/embed.js",
    "//platform.instagram.com/en_US/embeds.js", "//www.tiktok.com/embed.js", "//embed.bsky.app/static/embed.js",
)  # fmt: skip
_PATTERNS = [
    *DOCUMENTS,
    *({"resourceType": kind} for kind in _NEVER_CONTENT),
    *({"urlPattern": f"*:{script}"} for script in _EMBED_SCRIPTS),
]


@dataclass(frozen=True, slots=True)
class Terms:
    """What the crawl allows one page."""

    permit: Permit
    headers: Callable[[str], Mapping[str, str]]  # the user's, for a request's URL
    vet: Callable[[str], Awaitable[object]]  # raises PageError if the page may not move on to this URL
    pace: Pace
    login: Login
    only: str | None = None  # the `page_key` of the one page that may be read, for a page that was found by a link
    reads_data: bool = False  # as in `Extras`


class FileResponse(PageError):
    """Ends a visit whose response is for a file's reader, and not for the browser."""

    def __init__(self, body: bytes) -> None:
        super().__init__("not_html", "the response is a file")
        self.body = body


class LiveVisit:
    """The public fields tell what was learned of the response, whether or not `run` raised."""

    def __init__(self, tab: Tab, url: str, terms: Terms, timeout_s: float, steps: Steps, pause_s: float = 0) -> None:
        self.final_url: str | None = None
        self.http_status: int | None = None
        self.redirect: Redirect | None = None
        self.fields: Sequence[tuple[str, str]] = ()
        self._headers: dict[str, str] = {}
        self._refresh_to: str | None = None  # where a refresh that was stopped would have led
        self.error: PageError | None = None  # of a response whose page is kept all the same
        self._tab, self._url, self._terms, self._steps, self._pause_s = tab, url, terms, steps, pause_s
        self._timeout_s, self._deadline = timeout_s, time.monotonic() + timeout_s
        self._navigations: Counter[str] = Counter()
        if urls.without_login(url) != url:
            tab.password_hosts.add(urls.host(url))
        has_login = tab.kind.login_site or may_authorise(terms.headers(url)) or urls.host(url) in tab.password_hosts
        self._guard = tab.write_guard if has_login and tab.kind.scripts else None
        self._ours = self._is_doubtful = False
        self._commits_at_request, self._asked_at = -1, 0.0

    @property
    def _in_flight(self) -> bool:
        """Whether the page's last request has yet to bring its document."""
        return self._commits_at_request == self._tab.commits

    async def run(self, cookies: list[Message]) -> PageContent:
        """Raises PageError if the page cannot be read."""
        try:
            return await self._tab.perform(self._visit(cookies), self._on_request)
        except PageError as error:
            if error.status == "not_html" and self.error:  # a 429 of no stated type is still to be tried again
                raise self.error from None
            raise

    async def _visit(self, cookies: list[Message]) -> PageContent:
        await self._tab.set_cookies(cookies)
        # Every paused request costs a round trip, so all are paused only when some may need headers or refusing.
        everything = [EVERY_REQUEST] if self._guard or self._terms.headers(self._url) else []
        await self._tab.intercept([*_PATTERNS, *everything])
        if self._guard:
            await self._guard.watch_children(self._tab.session)
        await self._load(self._url)
        if self._pause_s:
            await asyncio.sleep(self._pause_s)
        missed = None
        while True:
            commits = self._tab.commits
            try:
                result = await self._read()
            except CommandError:
                result = Moving()
            if isinstance(result, Moving) or self._refresh_to or self._in_flight or commits != self._tab.commits:
                await self._await_commit(commits)
                await self._follow_refresh()
                missed = missed if commits == self._tab.commits else None
            elif isinstance(result, Stalled):
                self._tab.proxy.drop(urls.endpoint(result.url))
                if result.is_script:
                    missed = joined(missed, reason("wait", f"a script from {urls.host(result.url)} had not ended"))
            elif not self._is_doubtful and _PDF_AS_TEXT.search(result.snapshot) and not self.error:
                self._is_doubtful = True  # it was called HTML, so it is asked for again and its bytes are looked at
                await self._load(self.final_url or self._url)
            else:
                lost = _LOST_ANSWER if self._tab.has_lost_answer else None
                return replace(result, incomplete=joined(missed, lost, result.incomplete))

    async def _load(self, url: str) -> None:
        self._tab.proxy.begin(self._terms.permit)
        if "#" in url:  # from the same address the tab would only scroll, in a page that has been silenced
            commits = self._tab.commits
            await self._tab.navigate("about:blank")
            await self._await_commit(commits)
        self._ours, commits = True, self._tab.commits
        try:
            failure = await self._tab.navigate(url)
        except CommandError as error:
            raise judge_net_error("net::ERR_INVALID_URL") from error
        self._ours = False
        if failure:
            raise self.error or self._explain(failure)
        # The answer comes before the document does, whose arrival would otherwise look like a move to another.
        await self._await_commit(commits)

    async def _follow_refresh(self) -> None:
        url, self._refresh_to = self._refresh_to, None
        if url and await page_reader.may_refresh(self._tab.session.send, self._tab.frame_id):
            await self._load(url)

    def _explain(self, net_error: str) -> PageError:
        return self._tab.proxy.failures.get(urls.endpoint(self.final_url or self._url)) or judge_net_error(net_error)

    async def _read(self) -> PageContent | Moving | Stalled:
        tab = self._tab
        policy = self._headers.get("content-security-policy", "")
        scripts = tab.kind.scripts and not _FORBIDS_SCRIPTS.search(policy)
        if not scripts:  # then ours can set no timer either
            await tab.parsed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(tab.loaded.wait(), min(SCRIPTLESS_STYLES_S, self._timeout_s * STALL_SHARE))
        left_s = self._deadline - time.monotonic()
        plan = page_reader.Plan(
            scripts=scripts,
            images=tab.kind.draws,
            live=True,
            logged_in=bool(self._guard),
            budget_ms=page_reader.budget_ms(left_s, self._steps),
            click=self._steps.click,
            wait_for=self._steps.wait_for,
            stall_ms=1000 * left_s * STALL_SHARE,
            lists_added_texts=any(name in ("etag", "last-modified") for name, _ in self.fields),
        )
        return await page_reader.read(tab.session.send, tab.frame_id, plan, attach=tab.attach_frame, guard=self._guard)

    async def _await_commit(self, commits: int) -> None:
        """Waits for the document that the tab is moving to, if it really is."""
        while self._tab.commits == commits and not self._refresh_to:
            self._tab.committed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._tab.committed.wait(), NAVIGATION_START_S)
            if not self._in_flight:
                break

    async def _on_request(self, paused: Message) -> None:
        is_page = paused["resourceType"] == "Document" and paused.get("frameId") == self._tab.frame_id
        answered = "responseStatusCode" in paused or "responseErrorReason" in paused
        try:
            if paused["resourceType"] in _NEVER_CONTENT or (not is_page and _is_embed_script(paused)):
                await self._tab.abort(paused)
            elif is_page:
                await (self._on_page_response(paused) if answered else self._on_page_request(paused))
            else:
                await (self._tab.proceed(paused) if answered else self._send_request(paused))
        except PageError as error:
            if is_page:
                self._tab.fail(error)
            await self._tab.abort(paused)

    async def _on_page_request(self, paused: Message) -> None:
        url = paused["request"]["url"] + paused["request"].get("urlFragment", "")
        if "redirectedRequestId" not in paused:
            if self._navigations[url] >= MAX_RELOADS or self._navigations.total() > MAX_NAVIGATIONS:
                return await self._tab.abort(paused)
            if not self._ours and (url == self._tab.refresh_url or not self._tab.kind.scripts):
                # A page answers no question while it is leaving, so it is stopped first.
                await self._tab.abort(paused)
                self._refresh_to = url
                return self._tab.committed.set()
            self._navigations[url] += 1
        is_first = self.final_url is None
        self.final_url, self._commits_at_request = url, self._tab.commits
        if not is_first:
            is_for_good = self.http_status in (301, 308) and self.redirect != "temporary"
            self.redirect = "permanent" if is_for_good else "temporary"
            # With a login or cookies in play, as in a sign-on, the redirects may come back to the page.
            if self._terms.only and (is_action(Link(url)) or not (self._terms.login or await self._tab.cookies())):
                self._check_same_page(url)
            await self._terms.vet(url)
        else:
            self._asked_at = self._terms.pace.note_request()
        if self._terms.login.site_for(url) != self._tab.kind.login_site:
            raise OtherLoginError(url, await self._tab.cookies())
        self._tab.proxy.note_page(url)
        return await self._send_request(paused)

    def _check_same_page(self, url: str) -> None:
        if self._terms.only not in (None, urls.page_key(public_url(url))):
            raise PageError("redirected", f"it leads to {urls.without_login(url)}")

    async def _on_page_response(self, paused: Message) -> None:
        if "responseErrorReason" in paused:
            if not self._ours:  # our own navigation reports the error more exactly
                raise self._explain(f"the connection broke ({paused['responseErrorReason']})")
            return await self._tab.proceed(paused)
        try:
            kind = self._accept(paused["responseStatusCode"], response_fields(paused))
        except PageError as error:
            if error.status != "not_html":
                raise
            self.error = await self._download_file(paused) or error
            raise self.error from None
        address = urls.parse(paused["request"]["url"])
        # A page is not held back to be looked at, unless its type is missing or its name casts doubt on that.
        is_doubtful = kind == "" or (kind and (self._is_doubtful or (address and is_named_as_file(address.pathname))))
        is_text = kind in TEXT_TYPES or is_data(kind or "")
        if not (is_doubtful or is_text) or self.error:
            return await self._tab.proceed(paused)
        content = await self._tab.session.send("Fetch.getResponseBody", requestId=paused["requestId"])
        body = b64decode(content["body"]) if content["base64Encoded"] else content["body"].encode()
        if may_be_file(body):
            self.error = FileResponse(body)
            raise self.error
        return await (self._set_as_html(paused, body) if is_text else self._tab.proceed(paused))

    async def _download_file(self, paused: Message) -> PageError | None:
        """Reads on only if the first bytes are a file's. The tab does it, so the crawl's login and rules all hold."""
        if media_type(self._headers).startswith(_NEVER_FILES):
            return None
        body = bytearray()
        try:
            async with aclosing(response_chunks(self._tab, paused)) as chunks:
                async for chunk in chunks:
                    body += chunk
                    if len(body) >= MAGIC_BYTES and not may_be_file(bytes(body[:MAGIC_BYTES])):
                        return None
                    if len(body) > MAX_PAGE_BYTES or (len(body) >= MAGIC_BYTES and is_too_large(self._headers)):
                        return PageError("too_large", TOO_LARGE)
        except CommandError:
            return PassingError("network_error", "the download broke off")
        length = "" if "content-encoding" in self._headers else self._headers.get("content-length", "")
        if length.isdecimal() and len(body) < int(length):
            return PassingError("network_error", "the download broke off")
        return FileResponse(bytes(body)) if may_be_file(bytes(body[:MAGIC_BYTES])) else None

    def _accept(self, code: int, fields: Sequence[tuple[str, str]]) -> str | None:
        """The media type of a response, or None for a redirect. Raises PageError if it is not to be loaded."""
        self.http_status, self.fields, self._headers = code, fields, dict(fields)
        if code in REDIRECTS and "location" in self._headers:
            scheme, colon, _ = self._headers["location"].partition(":")
            if colon and scheme.isalpha() and scheme.lower() not in urls.DEFAULT_PORTS:
                raise PageError("refused", f"the page redirects to a {scheme}: address")
            return None
        self._check_same_page(self.final_url or self._url)
        self.error = judge_response(code, self._headers, self._terms.reads_data)
        self._terms.pace.heed(code, self._headers, self._asked_at)
        if self.error and not (code in MAY_BE_WALL and is_html(self._headers)):
            raise self.error
        return media_type(self._headers)

    async def _set_as_html(self, paused: Message, body: bytes) -> None:
        """Answers in the server's place with its text or data as a page that can load and run nothing."""
        check_size(len(body))
        text = plain_text.decoded(body, self._headers["content-type"])
        if "\0" in text:
            raise PageError("not_html", "the response is called text, but is binary")
        kind, url = media_type(self._headers), paused["request"]["url"]
        if self._terms.reads_data and (is_data(kind) or is_feed(body)):
            page = plain_text.as_page(await asyncio.to_thread(data_markup, body, text, kind, url), kind)
        else:
            page = plain_text.as_html(text, kind, url)
        self._headers = _PLAIN_TEXT_HEADERS
        await self._tab.answer(paused, paused["responseStatusCode"], self._headers, page.encode())

    async def _send_request(self, paused: Message) -> None:
        await self._tab.proceed(paused, self._terms.headers(paused["request"]["url"]))


def _is_embed_script(paused: Message) -> bool:
    return str(paused["request"]["url"]).partition(":")[2] in _EMBED_SCRIPTS
