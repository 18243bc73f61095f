"""Pages to documents without a store: the asynchronous API, on which the blocking one and `extract` are built."""

import asyncio
import os
from collections.abc import AsyncGenerator, Iterable
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

import msgspec

from blocks.data import Capture, Document, Outcome, Status
from blocks.errors import BlocksiftError
from blocks.lessons import Impurity
from blocksift.options import Options, Source, as_sources, logger, split_options
from blocksift.pipeline import stages
from blocksift.pipeline.flow import joined, results
from blocksift.pipeline.workers import WorkerDied, Workers
from render.renderer import Renderer
from render.sources.feeds import expand, source_target
from render.sources.saved import is_named_as_page
from render.sources.targets import html_target, read_sources
from render.target import Target


class PageFailure(BlocksiftError):
    """A page that gave no document. `extract` raises it, and `extract_many` yields it."""

    def __init__(self, url: str, status: Status, error: str | None = None, http_status: int | None = None) -> None:
        super().__init__(url, status, error, http_status)
        self.url, self.status, self.error, self.http_status = url, status, error, http_status

    def __str__(self) -> str:
        return f"{self.url}: {self.status}" + (f" ({self.error})" if self.error else "")


class AsyncExtractor:
    """Keeps one browser for many pages. With `db`, the impurities that this crawl learned are removed from them."""

    def __init__(self, db: Source | None = None, **options: Unpack[Options]) -> None:
        self._choices, self._options = split_options(options)
        self._db = None if db is None else Path(db).expanduser().absolute()
        self._impurities: dict[str, list[Impurity]] = {}
        self._renderer: Renderer | None = None
        self._workers: Workers | None = None
        self._resources = AsyncExitStack()
        if self._db:
            self._learned("")  # a wrong path is reported before any page is fetched

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the browser and the workers. Another call would start new ones."""
        self._renderer = self._workers = None
        await self._resources.aclose()

    async def extract(
        self, url: Source | None = None, *, html: str | bytes | None = None, page: Any = None, site: str | None = None
    ) -> Document:
        """The document of a URL, a saved page's path, some `html` (from `url`), or a Playwright `page` as it is now.

        `site` names the site whose impurities apply, if it is not the page's own. Raises `PageFailure`.
        """
        if page is None:
            return await self.extract_target(replace(_one_target(url, html), site=site))
        from render.visit.open_page import capture_page_async

        check_page_alone(url, html)
        return await self.extract_capture(await capture_page_async(page), site)

    def extract_many(self, urls: Iterable[Source]) -> AsyncGenerator[Document | PageFailure, None]:
        """Yields a document or a failure for each page, as each finishes: tell them apart by `url`."""
        return self._stream([target for source in as_sources(urls) for target in _many_targets(source)])

    async def extract_target(self, target: Target) -> Document:
        renderer = await self._started()
        warming = asyncio.get_running_loop().run_in_executor(None, stages.warm_up)
        capture = await renderer.capture(target)
        await warming
        return _raised(await joined(renderer, capture, self._in_thread, live=bool(target.request_url)))

    async def extract_capture(self, capture: Capture, site: str | None) -> Document:
        return _raised((await self._in_thread(msgspec.structs.replace(capture, site=site)))[0])

    async def _stream(self, targets: list[Target]) -> AsyncGenerator[Document | PageFailure, None]:
        renderer = await self._started()
        if self._workers is None:
            self._workers = Workers()
            self._resources.callback(self._workers.close)
        workers = self._workers
        warming = asyncio.wrap_future(workers.submit(stages.warm_up))
        feeds = [target for target in targets if target.maybe_feed]
        pages = [target for target in targets if not target.maybe_feed] + await expand(feeds, renderer.download)

        async def in_worker(capture: Capture) -> tuple[Document | PageFailure, stages.Trail]:
            await asyncio.shield(warming)
            try:
                outcome = await asyncio.wrap_future(workers.submit(stages.sift, capture, self._choices))
            except WorkerDied as death:
                outcome = stages.crashed(capture, str(death))
            return await asyncio.to_thread(self._cleaned, outcome)

        try:
            async with aclosing(results(renderer, pages, in_worker)) as stream:
                async for result in stream:
                    yield result
        finally:
            warming.cancel()

    async def _started(self) -> Renderer:
        if self._renderer is None:
            self._renderer = await self._resources.enter_async_context(Renderer(self._options, logger.warning))
        return self._renderer

    async def _in_thread(self, capture: Capture) -> tuple[Document | PageFailure, stages.Trail]:
        """For one page, starting a process would cost more than the analysis."""
        return await asyncio.to_thread(lambda: self._cleaned(stages.sift(capture, self._choices)))

    def _cleaned(self, outcome: Outcome) -> tuple[Document | PageFailure, stages.Trail]:
        trail = stages.trail(outcome)
        if self._db and outcome.document:
            learned = self._learned(outcome.document.site)
            if outcome.capture.site and not learned:
                logger.warning("%s has no impurities of a site named %r", self._db, outcome.capture.site)
            outcome = stages.without_impurities(outcome, self._choices, learned)
        capture = outcome.capture
        return outcome.document or PageFailure(capture.url, outcome.status, outcome.error, capture.http_status), trail

    def _learned(self, site: str) -> list[Impurity]:
        from store.database.lessons import read_impurities  # brings DuckDB

        assert self._db
        if site not in self._impurities:
            self._impurities[site] = read_impurities(self._db, site, logger.warning)
        return self._impurities[site]


async def extract_async(
    url: Source | None = None,
    *,
    html: str | bytes | None = None,
    page: Any = None,
    site: str | None = None,
    db: Source | None = None,
    **options: Unpack[Options],
) -> Document:
    """`AsyncExtractor.extract` for a single page."""
    async with AsyncExtractor(db, **options) as extractor:
        return await extractor.extract(url, html=html, page=page, site=site)


def check_page_alone(url: Source | None, html: str | bytes | None) -> None:
    if url is not None or html is not None:
        raise TypeError("a Playwright page comes without url or html")


def only_target(source: Source, targets: list[Target]) -> Target:
    if len(targets) != 1:
        raise BlocksiftError(f"{source} holds {len(targets):,} pages, and extract takes one: crawl it instead")
    return targets[0]


def _one_target(url: Source | None, html: str | bytes | None) -> Target:
    if html is not None:
        return html_target(html, None if url is None else os.fspath(url))
    if url is None:
        raise TypeError("give a url, html or a Playwright page")
    if isinstance(url, str) and url.lstrip().startswith("<") and "</" in url:
        raise BlocksiftError("that looks like HTML and not like a URL: pass it as html=")
    return only_target(url, _targets(url))


def _targets(source: Source) -> list[Target]:
    """Strings often come from the web, so one opens a local file only if it is named as a saved page."""
    if isinstance(source, str) and ("://" in source or not is_named_as_page(Path(source))):
        return [source_target(source)]
    return read_sources([source], logger.warning)


def _many_targets(source: Source) -> list[Target]:
    if not isinstance(source, str | os.PathLike):  # such as the NaN of an empty cell
        return [Target(str(source), invalid="not a URL")]
    try:
        return _targets(source)
    except BlocksiftError as error:
        return [Target(os.fspath(source), invalid=str(error))]


def _raised(result: Document | PageFailure) -> Document:
    if isinstance(result, PageFailure):
        raise result
    return result
