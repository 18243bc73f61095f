"""One attempt at a saved page. Every request is answered from what was saved with it, and the tab has no network."""

import asyncio
import re
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from render.browser.cdp import Message
from render.browser.tab import Tab
from render.options import Steps
from render.sources.saved import LOCAL_ORIGIN, local_address
from render.status import TEXT_TYPES, bare_type
from render.target import Resource, SavedPage
from render.visit import page_reader, plain_text
from render.visit.markup import SavedMarkup

MAX_REMEMBERED = 100
MAX_MESSAGE_BYTES = 2 << 20  # anything larger goes through the tab's `FileServer`
IDLE_S = 3
_BLANK = Resource("text/html; charset=utf-8", b"<!doctype html>")
_LOCAL_ADDRESS = re.compile(rf"^https?:{re.escape(LOCAL_ORIGIN.removeprefix('http:'))}//?")  # Chromium may upgrade it
_ISO_2022_SHIFT = b"\x1b$"  # that encoding passes for ASCII


def _as_web_address(url: str) -> str:
    if url.startswith(("http://", "https://")):
        return url
    return local_address(url) if url.startswith("file://") else f"{LOCAL_ORIGIN}/"


def _as_file_url(address: re.Match[str]) -> str:
    return "file://" if address[0].endswith("//") else "file:///"


def _as_utf8(page: Resource) -> str | None:
    """Bytes that are valid UTF-8 are UTF-8, whatever they declare. All others are the browser's to decode."""
    with suppress(UnicodeDecodeError):
        return None if _ISO_2022_SHIFT in page.body else page.body.decode("utf-8-sig")
    return None


def _as_markup(page: Resource, url: str) -> Resource:
    """Plain text or Markdown as an HTML page, and any other page as it is."""
    kind = bare_type(page.content_type)
    if kind not in TEXT_TYPES:
        return page
    text = plain_text.decoded(page.body, page.content_type)
    return Resource("text/html; charset=utf-8", plain_text.as_html(text, kind, url).encode())


class OfflineVisit:
    def __init__(self, tab: Tab, saved: SavedPage, timeout_s: float, steps: Steps) -> None:
        self._steps = steps
        self._tab, self._saved, self._timeout_s = tab, saved, timeout_s
        self._address = _as_web_address(saved.url)
        self._document: Resource | None = None  # the answer to the navigation under way
        self._find = cache(self._look_up)
        self._requests = 0

    async def run(self) -> page_reader.PageContent:
        """Raises PageError if the page cannot be read."""
        read = await self._tab.perform(self._visit(), self._on_request)
        snapshot, links = (
            text.replace(f'"{LOCAL_ORIGIN}//', '"file://').replace(f'"{LOCAL_ORIGIN}/', '"file:///')
            for text in (read.snapshot, read.links)
        )
        return replace(read, snapshot=snapshot, links=links)

    async def _visit(self) -> page_reader.PageContent:
        tab, page = self._tab, _as_markup(self._saved.page, self._saved.url)
        await tab.intercept([{"urlPattern": "*"}])
        markup = SavedMarkup(page.body, self._address, lambda url: self._find(url) is not None)
        is_xml = "xml" in bare_type(page.content_type)
        if not is_xml:  # where the changes would not be well-formed
            page = Resource(page.content_type, markup.prepared(tab.kind.scripts))
        # A frame can be read only from its own origin, which a page has only if the tab navigates to it.
        is_unusual = is_xml or markup.has_saved_frame() or len(page.body) > MAX_MESSAGE_BYTES
        if tab.kind.scripts or is_unusual or (text := _as_utf8(page)) is None:
            await self._navigate(self._address, page)
        else:
            await self._write(text if self._saved.url == "about:blank" else markup.with_base(text))
            if markup.changes_settings():
                tab.served = None  # they would outlive the page
        plan = page_reader.Plan(
            scripts=tab.kind.scripts,
            budget_ms=page_reader.budget_ms(self._timeout_s, self._steps),
            click=self._steps.click,
            wait_for=self._steps.wait_for,
            stall_ms=1000 * self._timeout_s,
        )
        return await page_reader.read_saved(tab.session.send, tab.frame_id, self._saved.url, plan)

    async def _navigate(self, url: str, document: Resource) -> None:
        self._document, self._tab.served = document, None
        await self._tab.empty_cache()
        await self._tab.navigate(url.partition("#")[0])
        if not self._tab.kind.scripts:
            await self._loaded()

    async def _loaded(self) -> None:
        """Waits for the stylesheets. A picture that is never fetched can hold the load event back for good."""
        await self._tab.parsed.wait()
        asked = -1
        while asked < self._requests and not self._tab.loaded.is_set():
            asked = self._requests
            with suppress(TimeoutError):
                await asyncio.wait_for(self._tab.loaded.wait(), IDLE_S)

    async def _write(self, text: str) -> None:
        """Writes the page over the last one, at a quarter of the cost of a navigation."""
        tab = self._tab
        # The document keeps what it has loaded, so it stays only if this page would be given the same.
        served = tab.served
        if served is None or len(served) > MAX_REMEMBERED or any(self._find(url) != served[url] for url in served):
            await self._navigate(f"{LOCAL_ORIGIN}/", _BLANK)
            tab.served = {}
        tab.parsed.clear()
        tab.loaded.clear()
        await tab.session.send("Page.setDocumentContent", frameId=tab.frame_id, html=text)
        await self._loaded()
        if not tab.loaded.is_set():
            tab.served = None  # its pending loads would outlive the page

    def _look_up(self, url: str) -> Resource | None:
        return self._saved.find(_LOCAL_ADDRESS.sub(_as_file_url, url))

    async def _on_request(self, paused: Message) -> None:
        self._requests += 1
        url, is_document = paused["request"]["url"], paused["resourceType"] == "Document"
        is_page = is_document and paused.get("frameId") == self._tab.frame_id
        if is_page:
            resource, self._document = self._document, None
        else:
            resource = self._find(url)
            if self._tab.served is not None and not is_document:
                self._tab.served[url] = resource
        if resource is None:
            # Scripts wait for a frame's load event, which a failure brings and an abort does not.
            await self._tab.abort(paused, "Failed" if self._tab.kind.scripts and not is_page else "Aborted")
            return
        content_type = resource.content_type
        if is_document and _as_utf8(resource) is not None:
            content_type = f"{content_type.partition(';')[0]}; charset=utf-8"
        caching = "max-age=86400" if url in (self._tab.served or ()) and not is_document else "no-store"
        fields = {"Content-Type": content_type, "Cache-Control": caching, "Access-Control-Allow-Origin": "*"}
        if len(resource.body) > MAX_MESSAGE_BYTES:
            detour = self._tab.file_server.offer(fields, resource.body)  # the page still sees the URL that it asked for
            await self._tab.session.send("Fetch.continueRequest", requestId=paused["requestId"], url=detour)
        else:
            await self._tab.answer(paused, 200, fields, resource.body)
