"""An `AsyncExtractor` for many callers who trust neither each other nor the pages, and whom it does not trust."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self, Unpack

import msgspec

from blocks.errors import BlocksiftError
from blocks.hosts import site_of
from blocks.impurities import Impurity
from blocks.stages import Capture, Choices, Document
from blocksift.api.documents import DocumentMaker, Extracted
from blocksift.api.extraction import AsyncExtractor
from blocksift.api.failure import PageFailure
from blocksift.messages import logger
from blocksift.option_table import Options
from blocksift.pipeline.page import warm_up
from blocksift.pipeline.workers import Workers, default_size
from blocksift.service.crawl_watcher import LiveLearned
from blocksift.service.error_body import ServiceError, page_error
from blocksift.service.queue import Caller, PageQueue
from blocksift.service.queued_renderer import FetchedPage, QueuedRenderer, host_of
from blocksift.settings import SelectorUse, site_steps
from render.browser.tab_limit import TabLimit
from render.cores import usable_cores
from render.options import NO_EXTRAS, NO_STEPS, Extras, Steps
from render.sources.targets import html_target, url_target
from render.target import Target

TABS_PER_CORE = 8
MIN_WORKERS = 2  # so that one huge page does not hold up all the others
MIN_SELECTOR_WORKERS = 4  # each starts only when the others are busy
THREADS = 64  # a slow DNS look-up holds one, and asyncio's few would all be taken by one page
ANALYSIS_SHARE = 0.15  # of a request's time, which the browser leaves over


@dataclass(frozen=True, slots=True)
class Order:
    """What one caller asks for. With `html`, the one URL only says where that came from, and may be missing."""

    urls: Sequence[str]
    html: str | bytes | None = None
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    site: str | None = None
    timeout_s: float | None = None
    steps: Steps = NO_STEPS
    extras: Extras = NO_EXTRAS


class SharedExtractor(AsyncExtractor):
    def __init__(self, db: Path | None = None, **options: Unpack[Options]) -> None:
        if options.get("headers") or options.get("storage_state"):
            raise BlocksiftError("a service takes no headers or login, since every caller could use them")
        super().__init__(None, **options)
        # The number is fixed, so that pages wait in the queue, which is fair, and never for a tab.
        chosen = self._settings.render.concurrency
        tabs = min(TabLimit(chosen).most, chosen or TABS_PER_CORE * len(usable_cores()))
        render = replace(self._settings.render, shared=True, concurrency=tabs)
        self._settings = replace(self._settings, render=render)
        self._live = LiveLearned(db.expanduser().absolute()) if db else None
        self._settings.choices(self._live.choices if self._live else None)  # a crawl's missing model fails the start
        self.render_options, self.timeout_s = render, render.timeout_s
        self.queue = PageQueue(tabs, render.per_host)
        self._selector_workers: Workers | None = None

    async def __aenter__(self) -> Self:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        return self

    async def start(self) -> None:
        """Starts the browser and the workers ahead of the first page. Raises BlocksiftError if there is no browser."""
        workers, renderer = self._started_workers(), await self._started()
        warming = [asyncio.wrap_future(workers.submit(warm_up)) for _ in range(workers.size)]
        await asyncio.gather(renderer.capture(html_target("", None)), *warming)
        renderer.open_spare_tabs()

    def time_limit_s(self, asked_s: float | None) -> float:
        return min(asked_s or self.timeout_s, self.timeout_s)

    async def fulfil(self, order: Order) -> list[Document | ServiceError]:
        """A result for each page, in order. Raises ServiceError if the queue has no room for them."""
        return list(map(_document_or_error, await self.fetch(order)))

    async def fetch(self, order: Order) -> list[FetchedPage[Document | PageFailure] | ServiceError]:
        """As `fulfil`, with all that the browser found."""
        if order.steps != NO_STEPS and self._settings.render.scripts is False:
            raise ServiceError(
                "invalid_request", "click and wait_for need a page's scripts, which this service has off"
            )
        targets = [replace(target, site=order.site) for target in _targets(order)]
        timeout_s, caller = self.time_limit_s(order.timeout_s), Caller()
        with self.queue.admitted(list(map(host_of, targets))):
            async with asyncio.TaskGroup() as group:
                pages = [group.create_task(self._result(target, caller, order, timeout_s)) for target in targets]
        return [page.result() for page in pages]

    async def _result(
        self, target: Target, caller: Caller, order: Order, timeout_s: float
    ) -> FetchedPage[Document | PageFailure] | ServiceError:
        if target.invalid:
            return ServiceError("invalid_url", target.invalid, target.url)
        deadline = asyncio.get_running_loop().time() + timeout_s * (1 - ANALYSIS_SHARE)
        try:
            async with asyncio.timeout(timeout_s):
                renderer = await self.renderer_for(target, caller, order, deadline)
                page = await renderer.fetch(target, partial(self._analyse, await self.maker_for(order), caller, order))
        except TimeoutError:
            return timed_out(target.url, timeout_s)
        except BlocksiftError as error:
            logger.error("%s", error)  # it may name the operator's files
            return ServiceError("unavailable", "the browser or the analysis could not be started", target.url)
        return timed_out(target.url, timeout_s) if page.capture.status == "timeout" else page

    async def _analyse(self, maker: DocumentMaker, caller: Caller, order: Order, capture: Capture) -> Extracted:
        selectors = (*order.keep, *order.drop)
        async with caller.matching if selectors else nullcontext():
            return await maker.in_worker(self.workers_for(selectors), capture)

    def workers_for(self, selectors: Sequence[str]) -> Workers:
        """A caller's selectors can take all its time, so they have other workers than the pages that have none."""
        if not selectors:
            return self._started_workers()
        if self._selector_workers is None:
            self._selector_workers = Workers(max(MIN_SELECTOR_WORKERS, default_size()))
            self._resources.callback(self._selector_workers.close)
        return self._selector_workers

    async def renderer_for(
        self, target: Target, caller: Caller, order: Order, deadline: float | None = None
    ) -> QueuedRenderer:
        """For the pages of the target's site."""
        steps, timeout_s = await self._site_steps(target) + order.steps, self.time_limit_s(order.timeout_s)
        return QueuedRenderer(await self._started(), self.queue, caller, timeout_s, deadline, steps, order.extras)

    def close_tabs_of(self, owner: str) -> None:
        if self._renderer:
            self._renderer.close_tabs_of(owner)

    async def _site_steps(self, target: Target) -> Steps:
        if not self._live or self._settings.render.scripts is False:
            return NO_STEPS
        await asyncio.to_thread(self._live.refresh)
        return site_steps(self._live.choices).get(target.site or site_of(target.url), NO_STEPS)

    async def choices(self) -> Choices:
        """The operator's, as they are now."""
        if self._live:
            await asyncio.to_thread(self._live.refresh)
        return self._settings.choices(self._live.choices if self._live else None)

    def impurities(self, site: str) -> list[Impurity]:
        return self._live.impurities(site) if self._live else []

    async def maker_for(self, order: Order) -> DocumentMaker:
        choices = await self.choices()
        choices = msgspec.structs.replace(choices, keep=(*choices.keep, *order.keep), drop=(*choices.drop, *order.drop))
        return DocumentMaker(choices, self._live, SelectorUse())

    def _started_workers(self) -> Workers:
        if self._workers is None:
            self._workers = Workers(max(MIN_WORKERS, default_size()))
            self._resources.callback(self._workers.close)
        return self._workers


def timed_out(url: str, timeout_s: float) -> ServiceError:
    return ServiceError("timeout", f"not finished within {timeout_s:g} s, counting the time in the queue", url)


def _document_or_error(page: FetchedPage[Document | PageFailure] | ServiceError) -> Document | ServiceError:
    if isinstance(page, ServiceError):
        return page
    return page.result if isinstance(page.result, Document) else page_error(page.result)


def _targets(order: Order) -> list[Target]:
    """A caller's URL is never a file or a feed, and is not `listed`, which would open its private address."""
    named = [url_target(url, listed=False) for url in order.urls]
    if order.html is None or any(target.invalid for target in named):
        return named
    return [html_target(order.html, named[0].url if named else None)]
