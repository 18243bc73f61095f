"""An `AsyncExtractor` for many callers who trust neither each other nor the pages, and whom it does not trust."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self, Unpack

import msgspec

from blocks.errors import BlocksiftError
from blocks.hosts import site_of
from blocks.stages import Capture, Document
from blocksift.api.documents import DocumentMaker
from blocksift.api.extraction import AsyncExtractor
from blocksift.api.failure import PageFailure
from blocksift.messages import logger
from blocksift.option_table import Options
from blocksift.pipeline.flow import page_result
from blocksift.pipeline.further_parts import Parts
from blocksift.pipeline.page import warm_up
from blocksift.pipeline.workers import Workers, default_size
from blocksift.service.crawl_watcher import LiveLearned
from blocksift.service.error_body import ServiceError, page_error
from blocksift.service.queue import Caller, PageQueue
from blocksift.settings import SelectorUse, site_steps
from render.browser.tab_limit import TabLimit
from render.cores import usable_cores
from render.network.pace import host_key
from render.options import NO_STEPS, Steps
from render.renderer import Renderer
from render.sources.targets import html_target, url_target
from render.target import Target

TABS_PER_CORE = 8
MIN_WORKERS = 2  # so that one huge page does not hold up all the others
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
        self.timeout_s = render.timeout_s
        self.queue = PageQueue(tabs, render.per_host)

    async def __aenter__(self) -> Self:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        return self

    async def start(self) -> None:
        """Starts the browser and the workers ahead of the first page. Raises BlocksiftError if there is no browser."""
        workers, renderer = self._started_workers(), await self._started()
        warming = [asyncio.wrap_future(workers.submit(warm_up)) for _ in range(workers.size)]
        await asyncio.gather(renderer.capture(html_target("", None)), *warming)
        renderer.open_spare_tabs()

    async def fulfil(self, order: Order) -> list[Document | ServiceError]:
        """A result for each page, in order. Raises ServiceError if the queue has no room for them."""
        if order.steps != NO_STEPS and self._settings.render.scripts is False:
            raise ServiceError(
                "invalid_request", "click and wait_for need a page's scripts, which this service has off"
            )
        targets = [replace(target, site=order.site) for target in _targets(order)]
        timeout_s = min(order.timeout_s or self.timeout_s, self.timeout_s)
        caller = Caller()
        with self.queue.admitted(list(map(_host, targets))):
            async with asyncio.TaskGroup() as group:
                pages = [group.create_task(self._result(target, caller, order, timeout_s)) for target in targets]
        return [page.result() for page in pages]

    async def _result(self, target: Target, caller: Caller, order: Order, timeout_s: float) -> Document | ServiceError:
        if target.invalid:
            return ServiceError("invalid_url", target.invalid, target.url)
        browser_deadline = asyncio.get_running_loop().time() + timeout_s * (1 - ANALYSIS_SHARE)
        try:
            async with asyncio.timeout(timeout_s):
                steps = await self._site_steps(target) + order.steps
                renderer = _TimedRenderer(await self._started(), self.queue, caller, browser_deadline, steps)
                capture = await renderer.capture(target)
                process = partial((await self._maker_for(order)).in_worker, self._started_workers())
                result = await page_result(capture, process, Parts(renderer, process) if target.request_url else None)
        except TimeoutError:
            result = PageFailure(target.url, "timeout")
        except BlocksiftError as error:
            logger.error("%s", error)  # it may name the operator's files
            return ServiceError("unavailable", "the browser or the analysis could not be started", target.url)
        if isinstance(result, Document):
            return result
        if result.status == "timeout":
            result.error = f"not finished within {timeout_s:g} s, counting the time in the queue"
        return page_error(result)

    async def _site_steps(self, target: Target) -> Steps:
        if not self._live or self._settings.render.scripts is False:
            return NO_STEPS
        await asyncio.to_thread(self._live.refresh)
        return site_steps(self._live.choices).get(target.site or site_of(target.url), NO_STEPS)

    async def _maker_for(self, order: Order) -> DocumentMaker:
        if self._live:
            await asyncio.to_thread(self._live.refresh)
        choices = self._settings.choices(self._live.choices if self._live else None)
        choices = msgspec.structs.replace(choices, keep=(*choices.keep, *order.keep), drop=(*choices.drop, *order.drop))
        return DocumentMaker(choices, self._live, SelectorUse())

    def _started_workers(self) -> Workers:
        if self._workers is None:
            self._workers = Workers(max(MIN_WORKERS, default_size()))
            self._resources.callback(self._workers.close)
        return self._workers


@dataclass(frozen=True, slots=True)
class _TimedRenderer:
    """Gives each part of a page the time that is left, so a long article comes back `incomplete` instead of failing."""

    renderer: Renderer
    queue: PageQueue
    caller: Caller
    deadline: float
    steps: Steps

    async def capture(self, target: Target) -> Capture:
        try:
            async with asyncio.timeout_at(self.deadline), self.queue.turn(self.caller, _host(target)):
                left_s = self.deadline - asyncio.get_running_loop().time()
                if left_s <= 0:
                    raise TimeoutError
                return await self.renderer.capture(target, left_s, self.steps)
        except TimeoutError:
            return Capture(target.url, "timeout", datetime.now(UTC))


def _host(target: Target) -> str:
    return host_key(target.request_url or "")


def _targets(order: Order) -> list[Target]:
    """A caller's URL is never a file or a feed, and is not `listed`, which would open its private address."""
    named = [url_target(url, listed=False) for url in order.urls]
    if order.html is None or any(target.invalid for target in named):
        return named
    return [html_target(order.html, named[0].url if named else None)]
