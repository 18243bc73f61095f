"""The page pass, as one actor sees it: a unit of targets in, shards out, with a browser that stays warm."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime
from posixpath import basename
from uuid import uuid4

from blocks.stages import Capture, Choices
from blocksift.jobs.cluster.plan import Report, Unit
from blocksift.jobs.rendering import RenderThread, decided_pages
from blocksift.pipeline.worker_task import Decided, decide_page, prepare_worker
from blocksift.pipeline.workers import Workers, default_size
from render.options import RenderOptions
from render.target import Target
from store.cluster.shards import Finished, best_entries, write_shard
from store.cluster.volume import Volume
from store.location import Location
from store.schema import page_id
from store.stored import StoredPage

SHARD_PAGES = 250
SHARD_EVERY_S = 30  # with the above, what the loss of an actor can cost
TABS_BESIDE_OTHERS = 6  # a renderer would fit itself to the whole machine, which here has other actors
PAGE_DEATHS = 2  # a page is recorded as crashed after killing this many actors while it was fetched alone
CAREFUL_PAGES = SHARD_PAGES + 100  # those that an actor can have begun and not yet saved


class Fetcher:
    def __init__(self, out: Location, choices: Choices, options: RenderOptions, round_name: str | None) -> None:
        self._volume, self._choices, self._round = Volume(out), choices, round_name
        self._workers = Workers(1)
        self._prepared = self._workers.submit(prepare_worker)
        self._report = Report()
        if options.concurrency is None and default_size() > 1:
            options = replace(options, concurrency=TABS_BESIDE_OTHERS)
        self._rendering = RenderThread(options, self._report.note)

    def run(self, unit: Unit) -> Report:
        """Goes on from wherever an earlier attempt at the unit died."""
        done = best_entries(self._volume, unit.folder)
        left = [target for target in unit.targets if page_id(target.url) not in done]
        marks = Counter(basename(name).partition(".")[0] for name in self._volume.names(unit.folder))
        self._mark(unit, f"left{len(left)}")
        suspects = [target for target in left if marks[_mark_of(target)]]
        # After an attempt that saved nothing, pages go one by one, so that the next death names its cause.
        alone = suspects or (left[:CAREFUL_PAGES] if marks[f"left{len(left)}"] else [])
        for target in alone:
            if marks[_mark_of(target)] >= PAGE_DEATHS:
                write_shard(self._volume, unit.folder, [self._given_up(target)])
            else:
                self._mark(unit, _mark_of(target))
                self._rendering.loop.run(self._fetch(unit.folder, [target]))
        handled = {target.url for target in alone}
        self._rendering.loop.run(self._fetch(unit.folder, [target for target in left if target.url not in handled]))
        return self._report

    def close(self) -> None:
        self._rendering.close()
        self._workers.close()

    def _mark(self, unit: Unit, mark: str) -> None:
        self._volume.write(f"{unit.folder}/{mark}.{uuid4().hex}", b"")

    async def _fetch(self, folder: str, targets: Sequence[Target]) -> None:
        pages: list[Finished] = []
        saved_at = time.monotonic()
        renderer = self._rendering.renderer
        finished = decided_pages(targets, renderer, self._workers, self._prepared, self._choices, self._round)
        async with aclosing(finished):
            async for page in finished:
                pages.append(_finished(page))
                self._report.selectors.add(page.matched)
                if len(pages) >= SHARD_PAGES or time.monotonic() - saved_at > SHARD_EVERY_S:
                    await asyncio.to_thread(write_shard, self._volume, folder, pages)
                    pages, saved_at = [], time.monotonic()
        if pages:
            await asyncio.to_thread(write_shard, self._volume, folder, pages)

    def _given_up(self, target: Target) -> Finished:
        error = f"its worker died on each of {PAGE_DEATHS} attempts at this page alone"
        capture = Capture(target.url, "crashed", datetime.now(UTC), error=error, site=target.site, source=target.source)
        page, _ = self._workers.submit(decide_page, StoredPage(capture, self._round), self._choices).result()
        return _finished(page)


def _finished(page: Decided) -> Finished:
    return Finished(page.rows, page.status, page.grouped_as)


def _mark_of(target: Target) -> str:
    return f"page{page_id(target.url):x}"
