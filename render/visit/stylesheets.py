"""Downloads the stylesheets of a page that was fetched without a tab."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase

from blocks import urls
from render.network.exchange import Reply
from render.status import REDIRECTS
from render.target import PageError, Resource
from render.visit import markup

WAIT_S = 4
KEEP_S = 300
MAX_KEPT_BYTES = 32 << 20
MAX_SHEETS = 200  # of one page, counting redirects
ENTRY_BYTES = 1024  # what a failure counts as in the cache

Get = Callable[[str], Awaitable[Reply | None]]  # None if only the browser can fetch it; raises PageError
Sheets = dict[str, Resource | None]  # by the address that the page uses; None for one that does not load


class NeedsBrowserError(Exception):
    """The browser might load a stylesheet that the HTTP client could not."""


class SheetCache:
    """Each origin's pages have their own entries, as in the browser."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], tuple[float, Resource | None]] = {}  # with their expiry; oldest first
        self._bytes = 0

    def get(self, origin: str, url: str) -> Resource | None:
        """Raises KeyError if the sheet is not kept."""
        expires, sheet = self._entries[origin, url]
        if expires < time.monotonic():
            raise KeyError(url)
        return sheet

    def put(self, origin: str, url: str, sheet: Resource | None) -> None:
        self._drop((origin, url))
        self._entries[origin, url] = time.monotonic() + KEEP_S, sheet
        self._bytes += _size(sheet)
        while self._bytes > MAX_KEPT_BYTES:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: tuple[str, str]) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= _size(entry[1])


def _size(sheet: Resource | None) -> int:
    return ENTRY_BYTES + (len(sheet.body) if sheet else 0)


class SheetLoader:
    """For one page."""

    def __init__(self, page: Reply, get: Get, cache: SheetCache) -> None:
        self._page, self._get, self._cache = page, get, cache
        self._origin = urls.origin(page.url)
        self._policies = [value for name, value in page.fields if name == "content-security-policy"]
        self._sheets: Sheets = {}
        self._requests = 0

    async def load(self) -> Sheets:
        """Those that the page names, and those that they import. Raises NeedsBrowserError."""
        body = self._page.body
        try:
            async with asyncio.timeout(WAIT_S), asyncio.TaskGroup() as group:
                self._start(group, markup.stylesheets(body, markup.base_of(body, self._page.url)))
        except* TimeoutError:
            pass  # the page is read without the slow ones, as it would be in the browser
        except* NeedsBrowserError as errors:
            raise errors.exceptions[0] from None
        return self._sheets

    def _start(self, group: asyncio.TaskGroup, addresses: Iterable[str]) -> None:
        for url in addresses:
            if url not in self._sheets and urls.is_web_url(url):
                self._sheets[url] = None
                group.create_task(self._load(group, url))

    async def _load(self, group: asyncio.TaskGroup, url: str) -> None:
        try:
            sheet = self._cache.get(self._origin, url)
        except KeyError:
            sheet = await self._download(url)
        self._sheets[url] = sheet
        if sheet:
            self._start(group, markup.imports(sheet.body, url))

    async def _download(self, url: str) -> Resource | None:
        hop: str | None = url
        with suppress(PageError):
            while hop and urls.is_web_url(hop) and all(allows(each, self._page.url, hop) for each in self._policies):
                self._requests += 1
                reply = await self._get(hop) if self._requests <= MAX_SHEETS else None
                if reply is None:
                    raise NeedsBrowserError
                if reply.code not in REDIRECTS:
                    return self._keep(url, reply)
                hop = urls.join(hop, reply.headers.get("location", "about:blank"))
        return None

    def _keep(self, url: str, reply: Reply) -> Resource | None:
        headers = reply.headers
        sheet = Resource(headers.get("content-type", "text/css"), reply.body) if reply.code < 300 else None
        if sheet and reply.url != url and markup.imports(sheet.body, url) != markup.imports(sheet.body, reply.url):
            raise NeedsBrowserError  # the tab would resolve its imports against the address before the redirect
        if (sheet or reply.code in (404, 410)) and "no-store" not in headers.get("cache-control", ""):
            self._cache.put(self._origin, url, sheet)
        return sheet


def allows(policy: str, page_url: str, url: str) -> bool:
    """Whether a Content-Security-Policy may let a page load a stylesheet. Ports, paths and nonces count as matching."""
    lists = (directive.lower().split() for directive in reversed(policy.split(";")))
    directives = {words[0]: words[1:] for words in lists if words}
    names = (name for name in ("style-src-elem", "style-src", "default-src") if name in directives)
    if (name := next(names, None)) is None:
        return True
    host = urls.host(url)
    return any(
        source.startswith(("'nonce-", "'sha"))
        or source in ("http:", "https:")
        or fnmatchcase(host, urls.host(page_url) if source == "'self'" else re.split("[:/]", source.split("//")[-1])[0])
        for source in directives[name]
    )
