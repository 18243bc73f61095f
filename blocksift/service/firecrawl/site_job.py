"""A crawl for a caller: the command's frontier, store and site pass, with its pages in the service's queue.

A document is final only once its site has been learned, so all of them appear at the end.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from blocks.links.link import Follow, pack_links, unpack_links
from blocks.stages import Capture, Choices
from blocksift.api.failure import PageFailure
from blocksift.jobs.executor import Run
from blocksift.jobs.following.link_frontier import FollowingFrontier
from blocksift.jobs.following.scope import as_folder
from blocksift.jobs.frontier import RefetchPolicy
from blocksift.jobs.site_pass import update_sites
from blocksift.jobs.summary import Unfollowed
from blocksift.messages import counted, logger
from blocksift.pipeline.further_parts import Parts
from blocksift.pipeline.paging import PartFacts
from blocksift.pipeline.worker_task import Decided, decide_page, prepare_worker
from blocksift.pipeline.workers import Workers
from blocksift.service.firecrawl.job_folder import JobFolder
from blocksift.service.firecrawl.job_pages import ResultKeeper, job_order, side_by_side
from blocksift.service.firecrawl.path_scope import PathScope
from blocksift.service.firecrawl.request_bodies import CrawlBody
from blocksift.service.queue import Caller
from blocksift.service.queued_renderer import FetchedPage
from blocksift.service.shared_extractor import SharedExtractor
from render.sources.targets import url_target
from render.target import Target
from store.database.connections import Connection
from store.database.finished_pages import PageEnding, finished_pages, page_endings
from store.database.site_learning import all_impurities
from store.database.writer import Store, open_store
from store.schema import page_id
from store.stored import StoredPage

FETCHING_SHARE = 0.5  # of a job's disk space; its results need the rest
READ_PAGES = 100

Result = TypeVar("Result")


class _Unstored(msgspec.Struct, frozen=True):
    """What a caller wants of a page that the store does not keep."""

    markup: str | None = None
    picture: bytes | None = None
    links: bytes | None = None


class _Unreported:
    """The site pass takes seconds, and a caller sees only the progress of fetching."""

    def note(self, message: str) -> None: ...

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...

    def resize(self, total: int) -> None: ...


async def run_site_job(job: JobFolder, extractor: SharedExtractor, workers: Workers) -> None:
    assert job.record.crawl
    if job.record.status == "scraping" or job.work.exists():
        choices = replace(await extractor.choices(), fields=())
        await _SiteJob(job, job.record.crawl, extractor, workers, choices).run()


class _SiteJob:
    _store: Store

    def __init__(
        self, job: JobFolder, body: CrawlBody, extractor: SharedExtractor, workers: Workers, choices: Choices
    ) -> None:
        self._job, self._body, self._extractor, self._workers, self._choices = job, body, extractor, workers, choices
        self._start = url_target(body.url, listed=False)
        self._follow = Follow(None if body.sitemap == "only" else body.max_discovery_depth, max_pages=body.limit)
        self._scope = PathScope(body, self._start.url, self._follow)
        self._thread = ThreadPoolExecutor(1)  # so that the store is closed only after a call that was cancelled
        self._opened = ExitStack()
        self._unfollowed = Unfollowed()

    async def run(self) -> None:
        try:
            self._workers.submit(prepare_worker)
            await self._in_thread(self._open_store)
            await self._job.unless_stopped(self._fetch())
            await self._in_thread(self._learn)
            await self._keep_results()
        finally:
            self._scope.is_closed = True
            await self._in_thread(self._opened.close)
            self._thread.shutdown(wait=False)

    async def _in_thread(self, call: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)

    async def _query(self, query: Callable[[Connection], Result]) -> Result:
        def read() -> Result:
            with self._store.read() as connection:
                return query(connection)

        return await self._in_thread(read)

    def _open_store(self) -> None:
        self._store = self._opened.enter_context(open_store(self._job.work / "crawl.duckdb", logger.info))
        self._opened.callback(self._store.take_in)
        self._store.save_choices(self._choices)

    def _learn(self) -> None:
        self._store.take_in()
        update_sites(self._store, self._workers, Run(self._choices, _Unreported()))

    async def _fetch(self) -> None:
        job, body, store = self._job, self._body, self._store
        renderer_for = partial(self._extractor.renderer_for, self._start, Caller(is_job=True))
        # A feed or JSON is a page if the caller names it, and not if it is only linked.
        start_renderer = await renderer_for(job_order(job, body.scrape_options))
        renderer = await renderer_for(job_order(job, body.scrape_options, reads_data=False))
        stored, parts = await self._in_thread(store.known_pages), Parts(renderer, self._decide)
        policy = RefetchPolicy(self._extractor.render_options)
        frontier = FollowingFrontier(stored, policy, store.leads, renderer.renderer)
        await self._in_thread(partial(frontier.start, [(self._start, self._follow)], {}, lambda _: self._scope))
        job.fetched = job.found = earlier = len(stored)

        async def fetch(target: Target) -> None:
            page = await (renderer if target.found else start_renderer).fetch(target, self._decide, parts)
            rows = page.result.rows
            if not body.scrape_options.wants_only_text:
                unstored = _Unstored(page.markup, page.picture, page.capture.links)
                job.write(job.work / str(rows.page_id), msgspec.msgpack.encode(unstored))
            store.spool.put(rows)
            frontier.finish(rows.page_id, rows)
            job.fetched += 1
            job.size_bytes += sum(map(len, rows.batches.values()))
            job.check_size(FETCHING_SHARE)

        async with side_by_side(body.max_concurrency, body.delay) as start:
            async for targets in frontier.batches():
                job.found = earlier + frontier.due
                for target in targets:
                    await start(partial(fetch, target))
        self._unfollowed = await self._in_thread(frontier.unfollowed)

    async def _decide(self, capture: Capture) -> tuple[Decided, PartFacts]:
        if self._body.sitemap == "only" and capture.snapshots:
            capture = replace(
                capture, links=pack_links(each for each in unpack_links(capture.links) if each.is_sitemap)
            )
        return await self._workers.run_page(decide_page, StoredPage(capture), self._choices)

    async def _keep_results(self) -> None:
        job, impurities = self._job, await self._query(all_impurities)
        finished = job.finished_keys()
        ids = [page.page_id for page in self._wanted(await self._query(page_endings)) if page.page_id not in finished]
        options, timeout_s = self._body.scrape_options, self._extractor.timeout_s
        keeper = ResultKeeper(job, options, self._choices, lambda site: impurities.get(site, []), timeout_s)
        with closing(keeper):
            for first in range(0, len(ids), READ_PAGES):
                for capture, document in await self._query(
                    partial(finished_pages, ids=ids[first : first + READ_PAGES])
                ):
                    if keeper.has_given_up or not job.check_size():
                        return
                    file = job.work / str(key := page_id(capture.url))
                    more = msgspec.msgpack.decode(file.read_bytes(), type=_Unstored) if file.exists() else _Unstored()
                    result = document or PageFailure(capture.url, capture.status, capture.error, capture.http_status)
                    page = FetchedPage(replace(capture, links=more.links), result, more.markup, more.picture)
                    await keeper.keep(key, capture.url, page, needs_text=options.wants_only_text)
        if job.errors and not job.documents:
            job.stop("failed", "no page could be read: " + (await asyncio.to_thread(job.read_errors))[0]["error"])

    def _wanted(self, pages: list[PageEnding]) -> list[PageEnding]:
        """Content pages and failures. A crawl that found no content page gives its start page, whatever that is."""
        start = [page for page in pages if page.url == self._start.url]
        if start and start[0].status == "ok" and not self._scope.patterns.allow(self._start.url):
            pages, start = [page for page in pages if page not in start], []
        pages = [page for page in pages if page.status not in ("joined", "redirected")]
        if not any(page.status == "ok" and not page.skip_reason for page in pages):
            pages = [page._replace(skip_reason=None) if page in start else page for page in pages]
        self._job.record.warning = "; ".join(self._omissions(pages)) or None
        return [page for page in pages if not page.skip_reason]

    def _omissions(self, pages: list[PageEnding]) -> Iterator[str]:
        unfollowed = self._unfollowed
        if skipped := Counter(page.skip_reason for page in pages if page.skip_reason):
            kinds = ", ".join(counted(count, f"{reason} page") for reason, count in skipped.most_common())
            yield f"left out as no content pages: {kinds}"
        if unfollowed.max_pages:
            yield f"limit was reached with {counted(unfollowed.max_pages, 'link')} still to follow"
        if doubtful := unfollowed.traps + unfollowed.junk + unfollowed.actions:
            yield f"not followed, as likely traps, copies or commands such as logging out: {counted(doubtful, 'link')}"
        is_narrow = not self._body.crawl_entire_domain and as_folder(self._start.url) != "/"
        if is_narrow and len(pages) == 1 and self._job.record.status == "scraping" and unfollowed == Unfollowed():
            yield "only pages below the start page are followed, unless crawlEntireDomain is set"
