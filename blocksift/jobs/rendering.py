"""A renderer on a thread of its own, and the loop of the page pass that every executor runs on it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Sequence
from concurrent.futures import Future

from blocks.stages import Capture, Choices
from blocksift.loop import LoopThread
from blocksift.pipeline.flow import results
from blocksift.pipeline.paging import PartFacts
from blocksift.pipeline.worker_task import Decided, decide_page
from blocksift.pipeline.workers import Workers
from render.options import RenderOptions
from render.renderer import Renderer
from render.target import Target
from store.database.rows import unmodified_rows
from store.stored import StoredPage


class RenderThread:
    """The browser starts only when a page needs it."""

    def __init__(self, options: RenderOptions, notify: Callable[[str], None]) -> None:
        async def start() -> Renderer:
            return await Renderer(options, notify).__aenter__()

        self.options = options
        self.loop = LoopThread()
        self.renderer = self.loop.run(start())
        self._closed = False

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        try:
            self.loop.cancel()
            self.loop.run(self.renderer.__aexit__())
        finally:
            self.loop.close()


def decided_pages(
    targets: Sequence[Target] | AsyncIterable[Sequence[Target]],
    renderer: Renderer,
    workers: Workers,
    prepared: Future[None],
    choices: Choices,
    round_name: str | None,
) -> AsyncGenerator[Decided, None]:
    """Renders each target, and has a worker decide it. `prepared` is the workers' first call."""

    async def process(capture: Capture) -> tuple[Decided, PartFacts]:
        if capture.not_modified:
            return Decided(unmodified_rows(capture, round_name), "ok", capture.site, None), PartFacts("ok")
        if not prepared.done():
            await asyncio.shield(asyncio.wrap_future(prepared))
        prepared.result()  # an installation that cannot analyse fails the run, and not each page
        return await asyncio.wrap_future(workers.submit_page(decide_page, StoredPage(capture, round_name), choices))

    return results(renderer, targets, process)
