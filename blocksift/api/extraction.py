"""Pages to documents without a store: the asynchronous API, on which the blocking one and `extract` are built."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

import msgspec

from blocks.errors import BlocksiftError
from blocks.metadata.continuation import part_key
from blocks.stages import Capture, Document
from blocksift.api.failure import PageFailure
from blocksift.jobs.following.map_request import MapOptions, MapRequest, SiteMap
from blocksift.loop import LoopThread, can_start_processes
from blocksift.messages import logger
from blocksift.option_table import Options, Source, as_sources
from blocksift.pipeline.flow import page_result, results
from blocksift.pipeline.further_parts import Parts
from blocksift.pipeline.workers import Workers
from blocksift.settings import SelectorUse, read_options
from render.files.file_formats import is_named_as_file
from render.network.identity import may_authorise
from render.renderer import Renderer
from render.sources.feeds import expand, source_target
from render.sources.saved import is_named_as_page
from render.sources.targets import html_target, read_sources, url_target
from render.target import PageError, Target

if TYPE_CHECKING:
    from blocksift.api.documents import DocumentMaker, Extracted

Result = TypeVar("Result")

INHERITED = "this extractor's browser belongs to the process that forked this one: make an extractor in each process"


class AsyncExtractor:
    """Keeps one browser for many pages. With `db`, that crawl's choices and impurities are applied to them."""

    def __init__(self, db: Source | None = None, **options: Unpack[Options]) -> None:
        self._settings = read_options(options)
        self._learned = None
        if db is not None:
            from blocksift.api.learned import Learned  # imports DuckDB, which nothing else here needs

            self._learned = Learned(Path(db).expanduser().absolute())
        self._selectors = SelectorUse()
        self._maker: DocumentMaker | None = None
        self._renderer: Renderer | None = None
        self._workers: Workers | None = None
        self._resources = AsyncExitStack()
        self._own_loop: LoopThread | None = None  # where the caller's loop cannot start a browser
        self._pid = 0  # of the process that started the renderer

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the browser and the workers. Another call would start new ones."""
        if self._is_inherited():
            return
        self._renderer = self._workers = None
        await self._on_able_loop(self._resources.aclose())
        if own_loop := self._own_loop:
            self._own_loop = None
            await asyncio.to_thread(own_loop.close)
        for remark in self._selectors.remarks(self._settings):
            logger.warning("%s", remark)
        self._selectors.clear()

    async def extract(
        self, url: Source | None = None, *, html: str | bytes | None = None, page: Any = None, site: str | None = None
    ) -> Document:
        """The document of a URL, a saved page's `Path`, some `html` (from `url`), or a Playwright `page` as it is now.

        `site` names the site whose impurities apply, if it is not the page's own. Raises `PageFailure`.
        """
        if page is None:
            return await self._on_able_loop(self.extract_target(replace(_one_target(url, html), site=site)))
        from render.visit.open_page import capture_page_async  # imports Playwright's second API

        check_page_alone(url, html)
        return await self.extract_capture(await capture_page_async(page), site)

    def extract_many(self, urls: Iterable[Source]) -> AsyncGenerator[Document | PageFailure, None]:
        """Yields a document or a failure for each page, as each finishes: tell them apart by `url`."""
        return self._relayed(self._stream([target for source in as_sources(urls) for target in _many_targets(source)]))

    async def map_site(self, url: str, **request: Unpack[MapOptions]) -> SiteMap:
        """The pages of the site or folder at `url`, with their titles, within `timeout`. Raises `PageFailure`."""
        timeout_s = self._settings.render.timeout_s
        return await self._on_able_loop(self.map_target(url_target(url), MapRequest(**request), timeout_s))

    async def map_target(
        self,
        start: Target,
        request: MapRequest,
        timeout_s: float,
        turn: Callable[[Target], AbstractAsyncContextManager[object]] = nullcontext,
    ) -> SiteMap:
        """Each page is opened during its `turn`."""
        from blocksift.jobs.following.mapping import SiteMapping  # slow to import

        renderer, options = await self._started(), self._settings.render

        async def visit(target: Target) -> Capture:
            async with turn(target):
                return await renderer.capture(target)

        logged_in = bool(options.storage_state) or may_authorise(options.headers) or start.source == "secret"
        try:
            return await SiteMapping(start, request, renderer, visit, timeout_s, logged_in).run()
        except PageError as error:
            raise PageFailure(start.url, error.status, error.message) from None

    async def extract_target(self, target: Target) -> Document:
        renderer = await self._started()
        loading = asyncio.get_running_loop().run_in_executor(None, self._load_maker)
        capture = await renderer.capture(target)
        maker = await loading
        parts = Parts(renderer, maker.in_thread) if target.request_url else None
        return _raised(await page_result(capture, maker.in_thread, parts))

    async def extract_capture(self, capture: Capture, site: str | None) -> Document:
        maker = await asyncio.to_thread(self._load_maker)
        result, _ = await maker.in_thread(msgspec.structs.replace(capture, site=site))
        return _raised(result)

    async def _stream(self, targets: list[Target]) -> AsyncGenerator[Document | PageFailure, None]:
        renderer = await self._started()
        if self._workers is None:
            self._workers = Workers()
            self._resources.callback(self._workers.close)
        loading = asyncio.get_running_loop().run_in_executor(None, self._load_maker, workers := self._workers)
        feeds = [target for target in targets if target.maybe_feed]
        pages = [target for target in targets if not target.maybe_feed] + await expand(feeds, renderer.download)
        listed = {part_key(page.url) for page in pages if page.request_url}

        async def in_worker(capture: Capture) -> "Extracted":
            return await (await asyncio.shield(loading)).in_worker(workers, capture)

        try:
            async with aclosing(results(renderer, pages, in_worker, stop_at=listed)) as stream:
                async for result in stream:
                    yield result
        finally:
            loading.cancel()

    async def _on_able_loop(self, work: Coroutine[Any, Any, Result]) -> Result:
        if can_start_processes(asyncio.get_running_loop()):
            return await work
        self._own_loop = self._own_loop or LoopThread()
        return await asyncio.wrap_future(self._own_loop.submit(work))

    async def _relayed(self, stream: AsyncGenerator[Result, None]) -> AsyncGenerator[Result, None]:
        reading = asyncio.Lock()  # on another loop, a read that was cancelled may still be ending

        async def read() -> Result | None:
            async with reading:
                return await anext(stream, None)

        async def close() -> None:
            async with reading:
                await stream.aclose()

        try:
            while (result := await self._on_able_loop(read())) is not None:
                yield result
        finally:
            if self._own_loop or can_start_processes(asyncio.get_running_loop()):  # a loop that has ended closed it
                await self._on_able_loop(close())

    async def _started(self) -> Renderer:
        if self._is_inherited():
            raise BlocksiftError(INHERITED)
        if self._renderer is None:
            self._pid = os.getpid()
            options = self._settings.rendering(self._learned.choices if self._learned else None)
            self._renderer = await self._resources.enter_async_context(Renderer(options, logger.warning))
        return self._renderer

    def _is_inherited(self) -> bool:
        return self._renderer is not None and self._pid != os.getpid()

    def _load_maker(self, workers: Workers | None = None) -> "DocumentMaker":
        """Runs on a thread, so that the analysis is imported and loaded while the browser starts."""
        from blocksift.api.documents import DocumentMaker

        if self._maker is None:
            choices = self._settings.choices(self._learned.choices if self._learned else None)
            self._maker = DocumentMaker(choices, self._learned, self._selectors)
        self._maker.prepare(workers)
        return self._maker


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
    if (
        isinstance(url, str)
        and "://" not in url
        and (is_named_as_page(Path(url)) or is_named_as_file(url))
        and source_target(url).invalid
    ):
        raise BlocksiftError(f"{url!r} is not a URL: a saved page is given as Path({url!r})")
    return only_target(url, _targets(url))


def _targets(source: Source) -> list[Target]:
    """A string is a URL and never a file, as strings often come from the web. A path is never anything but a file."""
    if isinstance(source, str):
        return [source_target(source)]
    return read_sources([Path(source).expanduser().absolute()], logger.warning)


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
