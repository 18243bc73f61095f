"""The blocking API. It runs the asynchronous one on a thread of its own, so it works in a notebook too."""

import atexit
import inspect
import os
import threading
from collections.abc import AsyncGenerator, Generator, Iterable
from typing import Any, Self, Unpack

from blocks.errors import BlocksiftError
from blocks.stages import Document
from blocksift.api.extraction import INHERITED, AsyncExtractor, check_page_alone
from blocksift.api.failure import PageFailure
from blocksift.jobs.following.map_request import MapOptions, SiteMap
from blocksift.loop import LoopThread
from blocksift.option_table import Options, Source

Results = AsyncGenerator[Document | PageFailure, None]


class Extractor:
    """Keeps one browser for many pages. With `db`, that crawl's choices and impurities are applied to them."""

    def __init__(self, db: Source | None = None, **options: Unpack[Options]) -> None:
        self._extractor = AsyncExtractor(db, **options)
        self._loop: LoopThread | None = None
        self._streams: set[Results] = set()
        self._lock = threading.Lock()
        self._pid = 0  # of the process that started the loop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def extract(
        self, url: Source | None = None, *, html: str | bytes | None = None, page: Any = None, site: str | None = None
    ) -> Document:
        """The document of a URL, a saved page's `Path`, some `html` (from `url`), or a Playwright `page` as it is now.

        `site` names the site whose impurities apply, if it is not the page's own. Raises `PageFailure`.
        """
        if page is None:
            return self._started().run(self._extractor.extract(url, html=html, site=site))
        from render.visit.open_page import capture_page  # imports Playwright's second API

        check_page_alone(url, html)
        if inspect.iscoroutinefunction(page.title):
            raise TypeError("that page is from Playwright's async API: await blocksift.extract_async(page=page)")
        capture = capture_page(page)  # Playwright's objects belong to the caller's thread
        return self._started().run(self._extractor.extract_capture(capture, site))

    def extract_many(self, urls: Iterable[Source]) -> Generator[Document | PageFailure, None, None]:
        """Yields a document or a failure for each page, as each finishes: tell them apart by `url`."""
        return self._drain(self._started(), self._extractor.extract_many(urls))

    def map_site(self, url: str, **request: Unpack[MapOptions]) -> SiteMap:
        """The pages of the site or folder at `url`, with their titles, within `timeout`. Raises `PageFailure`."""
        return self._started().run(self._extractor.map_site(url, **request))

    def close(self) -> None:
        """Ends the browser and the workers. This also happens when the program ends."""
        if self._is_inherited():
            return
        with self._lock:
            loop, self._loop = self._loop, None
        if loop is None:
            return
        atexit.unregister(self.close)
        try:
            loop.cancel()
            while self._streams:
                loop.run(_close(self._streams.pop()))
            loop.run(self._extractor.close())
        finally:
            loop.close()

    def _started(self) -> LoopThread:
        if self._is_inherited():
            raise BlocksiftError(INHERITED)
        with self._lock:
            if self._loop is None:
                self._pid = os.getpid()
                self._loop = LoopThread()
                atexit.register(self.close)
            return self._loop

    def _is_inherited(self) -> bool:
        """A forked process has a copy of this object, but not the thread that runs its loop."""
        return self._loop is not None and self._pid != os.getpid()

    def _drain(self, loop: LoopThread, stream: Results) -> Generator[Document | PageFailure, None, None]:
        self._streams.add(stream)
        while self._loop is loop:
            if self._is_inherited():
                raise BlocksiftError(INHERITED)
            result = loop.run(_next(stream))
            if result is None:
                self._streams.discard(stream)
                return
            try:
                yield result
            except GeneratorExit:
                if self._loop is loop:
                    self._streams.discard(stream)
                    loop.submit(_close(stream))  # not awaited: the collector may run this on the loop's own thread
                raise
        raise RuntimeError("the Extractor was closed before all the results were read: read them inside the `with`")


def extract(
    url: Source | None = None,
    *,
    html: str | bytes | None = None,
    page: Any = None,
    site: str | None = None,
    db: Source | None = None,
    **options: Unpack[Options],
) -> Document:
    """`Extractor.extract` for a single page: it starts a browser, and ends it."""
    with Extractor(db, **options) as extractor:
        return extractor.extract(url, html=html, page=page, site=site)


def map_site(url: str, **request: Unpack[MapOptions]) -> SiteMap:
    """`Extractor.map_site`, with a browser of its own and the default options."""
    with Extractor() as extractor:
        return extractor.map_site(url, **request)


async def _next(stream: Results) -> Document | PageFailure | None:
    return await anext(stream, None)


async def _close(stream: Results) -> None:
    await stream.aclose()
