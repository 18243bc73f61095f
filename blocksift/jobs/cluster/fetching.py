"""The first pass, as one actor sees it: a unit of targets in, shards out, with a browser that stays warm."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime
from posixpath import basename
from uuid import uuid4

from msgspec import Struct

from blocks.data import Capture, Choices
from blocksift.jobs.job import rows_of
from blocksift.loop import LoopThread
from blocksift.pipeline import stages
from blocksift.pipeline.flow import results
from blocksift.pipeline.workers import Workers, default_size
from render.options import RenderOptions
from render.renderer import Renderer
from render.target import Target
from store.cluster.shards import Finished, standing, write_shard
from store.cluster.volume import Volume
from store.data import StoredPage
from store.location import Location
from store.schema import page_id

SHARD_PAGES = 250
SHARD_EVERY_S = 30  # with the above, what the loss of an actor can cost
TABS_BESIDE_OTHERS = 6  # a renderer would fit itself to the whole machine, which here has other actors
PAGE_DEATHS = 2  # of actors that had nothing else in hand, before the page is recorded as crashed
CAREFUL_PAGES = SHARD_PAGES + 100  # those that an actor can have begun and not yet saved


class Unit(Struct, frozen=True):
    folder: str  # of its shards, and of the marks that its attempts leave
    targets: list[Target]


class Fetcher:
    def __init__(self, out: Location, choices: Choices, options: RenderOptions, round_name: str | None) -> None:
        self._volume, self._choices, self._round = Volume(out), choices, round_name
        self._workers, self._loop = Workers(1), LoopThread()
        self._ready = self._workers.submit(stages.warm_up_rows, choices)
        self._notes: list[str] = []
        if options.concurrency is None and default_size() > 1:
            options = replace(options, concurrency=TABS_BESIDE_OTHERS)
        self._renderer = self._loop.run(self._open(options))

    def run(self, unit: Unit) -> list[str]:
        """Goes on from wherever an earlier attempt at the unit died. Returns remarks for the user."""
        done = standing(self._volume, unit.folder)
        left = [target for target in unit.targets if page_id(target.url) not in done]
        marks = Counter(basename(name).partition(".")[0] for name in self._volume.names(unit.folder))
        self._mark(unit, f"left{len(left)}")
        suspects = [target for target in left if marks[_mark_of(target)]]
        # After an attempt that saved nothing, pages go one by one, so that the next death names its cause.
        alone = suspects or (left[:CAREFUL_PAGES] if marks[f"left{len(left)}"] else [])
        for target in alone:
            if marks[_mark_of(target)] >= PAGE_DEATHS:
                write_shard(self._volume, unit.folder, [self._loop.run(self._give_up(target))])
            else:
                self._mark(unit, _mark_of(target))
                self._loop.run(self._fetch(unit.folder, [target]))
        handled = {target.url for target in alone}
        self._loop.run(self._fetch(unit.folder, [target for target in left if target.url not in handled]))
        return self._notes

    def close(self) -> None:
        self._loop.run(self._renderer.__aexit__())
        self._loop.close()
        self._workers.close()

    async def _open(self, options: RenderOptions) -> Renderer:
        return await Renderer(options, self._notes.append).__aenter__()

    def _mark(self, unit: Unit, mark: str) -> None:
        self._volume.write(f"{unit.folder}/{mark}.{uuid4().hex}", b"")

    async def _fetch(self, folder: str, targets: Iterable[Target]) -> None:
        pages: list[Finished] = []
        saved_at = time.monotonic()
        async with aclosing(results(self._renderer, targets, self._step)) as finished:
            async for page in finished:
                pages.append(page)
                if len(pages) >= SHARD_PAGES or time.monotonic() - saved_at > SHARD_EVERY_S:
                    await asyncio.to_thread(write_shard, self._volume, folder, pages)
                    pages, saved_at = [], time.monotonic()
        if pages:
            await asyncio.to_thread(write_shard, self._volume, folder, pages)

    async def _step(self, capture: Capture) -> tuple[Finished, stages.Trail]:
        await asyncio.wrap_future(self._ready)  # a node that cannot analyse fails the job, and not each page
        rows, trail = await rows_of(StoredPage(capture, self._round), self._choices, self._workers)
        return Finished(rows, trail.status, capture.site), trail

    async def _give_up(self, target: Target) -> Finished:
        error = f"its worker died on each of {PAGE_DEATHS} attempts at this page alone"
        page, _ = await self._step(Capture(target.url, "crashed", datetime.now(UTC), error=error, site=target.site))
        return page


def _mark_of(target: Target) -> str:
    return f"page{page_id(target.url):x}"
