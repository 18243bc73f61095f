"""From targets to results: each capture is processed while the browser goes on, and paged articles are joined."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from blocks.data import Capture
from blocksift.pipeline.stages import Trail
from render.sources.targets import url_target
from render.target import Target

if TYPE_CHECKING:
    from render.renderer import Renderer

Result = TypeVar("Result")
Step = Callable[[Capture], Awaitable[tuple[Result, Trail]]]

MAX_PARTS = 20
MAX_WAITING = 48  # captures between the browser and the consumer: what a kill can lose, and what memory must hold


async def results(renderer: "Renderer", targets: Iterable[Target], step: Step[Result]) -> AsyncGenerator[Result, None]:
    """One result for each target, in the order of completion."""
    saved: set[str] = set()
    room = asyncio.Semaphore(MAX_WAITING)
    running: set[asyncio.Task[Any]] = set()
    finished: asyncio.Queue[asyncio.Task[Any]] = asyncio.Queue()

    def noted() -> Iterator[Target]:
        for target in targets:
            if not target.request_url:
                saved.add(target.url)
            yield target

    def track(task: asyncio.Task[Any]) -> asyncio.Task[Any]:
        running.add(task)
        task.add_done_callback(finished.put_nowait)
        return task

    async def feed() -> None:
        async with aclosing(renderer.captures(noted())) as captures:
            async for capture in captures:
                await room.acquire()
                track(asyncio.create_task(joined(renderer, capture, step, live=capture.url not in saved)))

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


async def joined(renderer: "Renderer", capture: Capture, step: Step[Result], *, live: bool) -> Result:
    """Follows a live article's next-page links for as long as they lead to new parts that can be read."""
    result, whole = await step(capture)
    visited, bodies = {_place(capture.url), _place(capture.final_url)}, {whole.body_hash}
    while live and whole.next_page and len(capture.snapshots) < MAX_PARTS:
        target = url_target(whole.next_page, listed=False)
        if _place(target.url) in visited:
            break
        part = await renderer.capture(target)
        if part.status != "ok" or _place(part.final_url) in visited:
            break
        _, alone = await step(part)
        if alone.status != "ok" or alone.body_hash in bodies:
            break
        longer = replace(
            capture, snapshots=capture.snapshots + part.snapshots, elapsed_ms=capture.elapsed_ms + part.elapsed_ms
        )
        longer_result, whole = await step(longer)
        if whole.status != "ok":
            break
        capture, result = longer, longer_result
        visited |= {_place(target.url), _place(part.final_url or target.url)}
        bodies.add(alone.body_hash)
    return result


def _place(url: str | None) -> str:
    return (url or "").partition("#")[0]
