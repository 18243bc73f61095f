"""From targets to results: each capture is processed while the browser goes on, and paged articles are followed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Awaitable, Callable, Container, Sequence
from contextlib import aclosing
from typing import Any, TypeVar

from msgspec.structs import replace

from blocks.incomplete import joined
from blocks.stages import Capture
from blocksift.pipeline.further_parts import Parts
from blocksift.pipeline.paging import PartFacts, failed_part
from render.renderer import Renderer
from render.target import Target

Result = TypeVar("Result")
Process = Callable[[Capture], Awaitable[tuple[Result, PartFacts]]]

MAX_WAITING = 48  # captures between the browser and the consumer: what a kill can lose, and what memory must hold


async def results(
    renderer: Renderer,
    targets: Sequence[Target] | AsyncIterable[Sequence[Target]],
    process: Process[Result],
    stop_at: Container[str] = (),
) -> AsyncGenerator[Result, None]:
    """One result for each target, in the order of completion. The targets are a list, or lists that keep coming.

    For `stop_at`, see `Parts`.
    """
    parts = Parts(renderer, process, stop_at)
    saved: set[str] = set()
    room = asyncio.Semaphore(MAX_WAITING)
    running: set[asyncio.Task[Any]] = set()
    finished: asyncio.Queue[asyncio.Task[Any]] = asyncio.Queue()

    def noted(batch: Sequence[Target]) -> Sequence[Target]:
        saved.update(target.url for target in batch if not target.request_url)
        return batch

    async def batches() -> AsyncIterator[Sequence[Target]]:
        if isinstance(targets, Sequence):
            yield noted(targets)
        else:
            async for batch in targets:
                yield noted(batch)

    def track(task: asyncio.Task[Any]) -> asyncio.Task[Any]:
        running.add(task)
        task.add_done_callback(finished.put_nowait)
        return task

    async def feed() -> None:
        async with aclosing(renderer.captures(batches())) as captures:
            async for capture in captures:
                await room.acquire()
                track(asyncio.create_task(page_result(capture, process, None if capture.url in saved else parts)))

    feeder = track(asyncio.create_task(feed()))
    try:
        while running:
            task = await finished.get()
            running.remove(task)
            result = task.result()
            if task is not feeder:
                room.release()
                yield result
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def page_result(capture: Capture, process: Process[Result], parts: Parts | None) -> Result:
    """One page's path after the browser: it is processed, and again with its further `parts` if it is live."""
    result, facts = await process(capture)
    if parts and facts.metadata.next_page:
        whole = await parts.added_to(capture, facts)
        if whole != capture:
            longer, facts = await process(whole)
            if facts.status == "ok":
                return longer
            lost = joined(capture.incomplete, failed_part(2, facts.status))
            result, _ = await process(replace(capture, incomplete=lost))
    return result
