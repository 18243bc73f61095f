"""Lists a site's pages without crawling it: from its sitemaps and feeds, and from the links of a few of its pages."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from urllib.parse import quote

from blocks import urls
from blocks.hosts import site_of
from blocks.links.link import Folder, Link, unpack_links
from blocks.snapshot import unpack
from blocks.stages import Capture
from blocksift.jobs.following.map_index import MAX_FOUND_PAGES, MapIndex
from blocksift.jobs.following.map_request import MapRequest, SiteMap
from blocksift.jobs.following.scope import start_folder
from blocksift.messages import counted
from render.renderer import Renderer
from render.sources.feeds import FEED_NAME, sitemap_pages
from render.sources.written_urls import url_target
from render.target import PageError, Target

MAX_FEEDS = 3
PAGES_AT_ONCE = 3
SITEMAP_SHARE = 0.6  # of the time that is left after the start page, if more pages are to be opened

Visit = Callable[[Target], Awaitable[Capture]]


class SiteMapping:
    """One map, in at most `timeout_s`. Whatever has been found by then is the result."""

    def __init__(
        self, start: Target, request: MapRequest, renderer: Renderer, visit: Visit, timeout_s: float, logged_in: bool
    ) -> None:
        self._start, self._request, self._renderer, self._visit = start, request, renderer, visit
        self._deadline = asyncio.get_running_loop().time() + timeout_s
        self._logged_in = logged_in
        self._gaps: list[str] = []

    async def run(self) -> SiteMap:
        """Raises PageError if nothing is found because the start page or robots.txt cannot be read."""
        if self._start.invalid:
            raise PageError("invalid_url", self._start.invalid)
        try:
            async with asyncio.timeout_at(self._deadline):
                first = None if self._request.sitemap == "only" else await self._visit(self._start)
                home = first.final_url if first and first.status == "ok" and first.final_url else self._start.url
                is_allowed = await self._renderer.robots_filter(self._request_url(home), self._is_listed(home))
        except TimeoutError:
            raise PageError("timeout", "the start page did not come in time") from None
        links = unpack_links(first.links) if first else []
        folder = start_folder(self._start.url, home, None, links) if links else _own_folder(home)
        index = MapIndex(self._request, folder, is_allowed, self._logged_in)
        feeds = await asyncio.to_thread(_read_page, index, first) if first and first.status == "ok" else []
        if self._request.sitemap != "skip":
            usual = {urls.join(home, f"{quote(path)}sitemap.xml") for path in ("/", folder.path)}
            likely = sorted({*filter(None, usual), *(link.target for link in links if link.is_sitemap)})
            own_feeds = [url for url in feeds if site_of(url) == site_of(home) and is_allowed(url)][:MAX_FEEDS]
            if first and first.status == "not_html":  # the start may itself be a sitemap or a feed
                own_feeds.append(home)
            await self._read_sitemaps(index, home, likely, own_feeds)
        if first:
            await self._open_pages(index)
        pages = await asyncio.to_thread(index.pages)
        if first and first.status not in ("ok", "not_html"):
            if not pages:
                raise PageError(first.status, first.error or f"the page is {first.status}")
            self._gaps.append(f"the start page could not be read ({first.status})")
        if index.is_full:
            self._gaps.append(f"only the first {MAX_FOUND_PAGES:,} pages were looked at")
        return SiteMap(pages[: self._request.limit], len(pages), "; ".join(self._gaps) or None)

    async def _read_sitemaps(self, index: MapIndex, home: str, likely: list[str], feeds: list[str]) -> None:
        """The feeds come first, as they are short and have titles."""
        loop = asyncio.get_running_loop()
        share = 1 if self._request.sitemap == "only" or self._request.visits == 1 else SITEMAP_SHARE
        until = loop.time() + share * (self._deadline - loop.time())
        with suppress(PageError, TimeoutError):
            async with asyncio.timeout_at(until):
                feeds = feeds + await self._renderer.sitemaps(self._request_url(home), self._is_listed(home), likely)
        async with aclosing(sitemap_pages(list(map(self._request_url, feeds)), self._renderer.download)) as files:
            while not index.is_full:
                try:
                    async with asyncio.timeout_at(until):
                        titles = await anext(files, None)
                except TimeoutError:
                    return self._gaps.append("there was no time to read all the sitemaps")
                if titles is None:
                    return None
                await asyncio.to_thread(index.add_listed, titles)
        return None

    async def _open_pages(self, index: MapIndex) -> None:
        left = self._request.visits - 1
        while wave := await asyncio.to_thread(index.unopened, PAGES_AT_ONCE):
            if not left or asyncio.get_running_loop().time() >= self._deadline:
                opened = counted(self._request.visits - left, "page")
                return self._gaps.append(f"only the links of {opened} were read")
            for capture in await asyncio.gather(*map(self._open, wave[:left])):
                if capture:
                    left -= 1
                    await asyncio.to_thread(_read_page, index, capture)
        return None

    async def _open(self, url: str) -> Capture | None:
        """As a `found` page, whose redirect is one more link, and so has to be in scope. None if the time is up."""
        target = replace(url_target(self._request_url(url), listed=False), url=url, found=True)
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                return await self._visit(target)
        return None

    def _request_url(self, url: str) -> str:
        return urls.with_login_of(self._start.request_url or "", url)

    def _is_listed(self, url: str) -> bool:
        return self._start.listed and urls.origin(url) == urls.origin(self._start.url)


def _own_folder(url: str) -> Folder:
    """Without links, only the address tells what it stands for: a file in a folder, or else the folder itself."""
    folder = start_folder(url, url, None, [Link(f"{url.partition('?')[0].rstrip('/')}/page")])
    is_file = "." in folder.path.rstrip("/").rpartition("/")[2] or FEED_NAME.search(folder.path)
    return Folder(folder.site, "/") if is_file else folder


def _read_page(index: MapIndex, capture: Capture) -> list[str]:
    """Adds a page's title and links to the index, and returns the addresses of what may be its feeds."""
    if capture.status in ("gone", "redirected", "robots", "refused"):
        index.remove(capture.url, capture.final_url if capture.status == "redirected" else None)
        return []
    if capture.status != "ok":
        index.note_opened(capture.url)
        return []
    snapshot, links = unpack(capture.snapshots[0]), unpack_links(capture.links)
    index.note_opened(capture.url if capture.source == "found" else capture.final_url or capture.url, snapshot.title)
    index.add_links(links)
    declared = (urls.join(snapshot.base, href) for rel, href in snapshot.links if rel == "alternate")
    return list(dict.fromkeys(url for url in declared if url and FEED_NAME.search(url.split("/", 3)[-1])))
