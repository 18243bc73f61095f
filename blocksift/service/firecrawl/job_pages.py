"""How the pages of a job are fetched and kept. A batch is no more than that."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing
from functools import partial

from blocks.stages import Choices
from blocksift.pipeline.workers import Workers
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.job_folder import JobFolder
from blocksift.service.firecrawl.request_bodies import ScrapeOptions
from blocksift.service.firecrawl.scraped_page import PageFormatter, ReadPage, SiteImpurities
from blocksift.service.queue import Caller
from blocksift.service.shared_extractor import Order, SharedExtractor
from render.sources.targets import url_target

PAGES_IN_HAND = 32  # of one job: waiting for their turns, in the browser or being analysed
MAX_TIMEOUTS_IN_A_ROW = 3

Start = Callable[[Callable[[], Awaitable[None]]], Awaitable[None]]


@asynccontextmanager
async def side_by_side(most: int | None, delay_s: float = 0) -> AsyncIterator[Start]:
    """Gives a function that starts a page once there is room. With a delay, they go one at a time."""
    room = asyncio.Semaphore(1 if delay_s else min(most or PAGES_IN_HAND, PAGES_IN_HAND))
    pause_s = 0.0

    async def run(page: Callable[[], Awaitable[None]]) -> None:
        await page()
        room.release()

    async def start(page: Callable[[], Awaitable[None]]) -> None:
        nonlocal pause_s
        await room.acquire()
        await asyncio.sleep(pause_s)
        pause_s = delay_s
        group.create_task(run(page))

    async with asyncio.TaskGroup() as group:
        yield start


class ResultKeeper:
    """Has a worker of its own for the caller's selectors, so that slow ones hold up only this job."""

    def __init__(
        self, job: JobFolder, options: ScrapeOptions, choices: Choices, impurities: SiteImpurities, timeout_s: float
    ) -> None:
        self._job, self._timeout_s = job, timeout_s
        self._formatter = PageFormatter(options, choices, impurities, Workers(1))
        self._turn = asyncio.Lock()
        self._timeouts_in_a_row = 0

    def close(self) -> None:
        self._formatter.workers.close()

    @property
    def has_given_up(self) -> bool:
        """Selectors that never finish would otherwise keep a core busy for the job's whole day, even once cancelled."""
        return self._timeouts_in_a_row >= MAX_TIMEOUTS_IN_A_ROW

    async def keep(self, key: int, url: str, page: ReadPage, needs_text: bool = False) -> None:
        try:
            async with self._turn, asyncio.timeout(self._timeout_s):
                data = await self._formatter.data(page, url, needs_text)
        except TimeoutError:
            self._job.add_error(key, url, ServiceError("timeout", f"the tags took over {self._timeout_s:g} s"))
            self._timeouts_in_a_row += 1
            if self.has_given_up:
                self._job.stop("failed", "includeTags and excludeTags take too long, so the job ended early")
        except ServiceError as error:
            self._job.add_error(key, url, error)
        else:
            self._job.add_document(key, data)
            self._timeouts_in_a_row = 0


def job_order(job: JobFolder, options: ScrapeOptions, reads_data: bool = True) -> Order:
    return Order((), timeout_s=options.timeout_s, extras=options.extras(job.id, reads_data))


async def run_batch(job: JobFolder, extractor: SharedExtractor, workers: Workers) -> None:
    """Each page is what a scrape of it would give. After a restart, those without a result are fetched."""
    body = job.record.batch
    assert body
    order, caller, finished = job_order(job, body), Caller(is_job=True), job.finished_keys()

    async def scrape(key: int, url: str) -> None:
        target = url_target(url, listed=False)
        renderer, maker = await extractor.renderer_for(target, caller, order), await extractor.maker_for(order)
        await keeper.keep(key, url, await renderer.fetch(target, partial(maker.in_worker, workers)))
        if len(job.documents) + len(job.errors) < len(body.urls):
            job.check_size()

    async def scrape_all(pages: Iterable[tuple[int, str]]) -> None:
        async with side_by_side(body.max_concurrency) as start:
            for key, url in pages:
                await start(partial(scrape, key, url))

    with closing(
        ResultKeeper(job, body, await extractor.choices(), extractor.impurities, extractor.timeout_s)
    ) as keeper:
        await job.unless_stopped(scrape_all(page for page in enumerate(body.urls) if page[0] not in finished))
