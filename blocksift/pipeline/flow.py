"""From targets to results: each capture is processed while the browser goes on, and paged articles are followed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Awaitable, Callable, Container, Sequence
from contextlib import aclosing
from typing import Any, Protocol, TypeVar

from msgspec.structs import replace

from blocks.data import Capture
from blocks.incomplete import joined, reason
from blocks.links.data import pack_links, unpack_links
from blocks.metadata.parts import continues, page_key
from blocksift.pipeline.paging import PartFacts, failed_part
from render.renderer import Renderer
from render.sources.targets import url_target
from render.target import Target

Result = TypeVar("Result")
Process = Callable[[Capture], Awaitable[tuple[Result, PartFacts]]]

MAX_PARTS = 20
MAX_WAITING = 48  # captures between the browser and the consumer: what a kill can lose, and what memory must hold


class Capturer(Protocol):
    async def capture(self, target: Target) -> Capture: ...


async def results(
    renderer: Renderer,
    targets: Sequence[Target] | AsyncIterable[Sequence[Target]],
    process: Process[Result],
    stop_at: Container[str] = (),
    *,
    can_redo: bool = False,
) -> AsyncGenerator[Result, None]:
    """One result for each target, in the order of completion. The targets are a list, or lists that keep coming.

    `--scripts auto` needs a caller that `can_redo` pages, once their host has turned out to need its scripts.
    """
    compared: dict[str, tuple[Capture, tuple[Result, PartFacts]]] = {}  # the last of each page, to be processed once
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

    async def digest(capture: Capture) -> int | None:
        _, (_, facts) = compared[capture.url] = capture, await process(capture)
        return facts.digest

    async def process_once(capture: Capture) -> tuple[Result, PartFacts]:
        same, processed = compared.pop(capture.url, (None, None))
        return processed if processed and same is capture else await process(capture)

    async def feed() -> None:
        async with aclosing(renderer.captures(batches(), digest if can_redo else None)) as captures:
            async for capture in captures:
                await room.acquire()
                live = capture.url not in saved
                track(asyncio.create_task(page_result(renderer, capture, process_once, live=live, stop_at=stop_at)))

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


async def page_result(
    renderer: Capturer, capture: Capture, process: Process[Result], *, live: bool, stop_at: Container[str] = ()
) -> Result:
    """One page's path after the browser: it is processed, and again with its further parts if it has any.

    `stop_at` holds the `page_key` of each page that gets a result of its own, and so is not to be joined.
    """
    result, facts = await process(capture)
    if live and facts.metadata.next_page:
        whole = await _with_further_parts(renderer, capture, facts, process, stop_at)
        if whole != capture:
            longer, facts = await process(whole)
            if facts.status == "ok":
                return longer
            lost = joined(capture.incomplete, failed_part(2, facts.status))
            result, _ = await process(replace(capture, incomplete=lost))
    return result


async def _with_further_parts(
    renderer: Capturer, capture: Capture, first: PartFacts, process: Process[Result], stop_at: Container[str]
) -> Capture:
    """Follows next-page links for as long as they lead to new parts of the same article."""
    visited, bodies = {page_key(capture.url), page_key(capture.final_url or capture.url)}, {first.body_hash}
    last, missing = first, None
    while link := last.metadata.next_page:
        target = url_target(link, listed=False)
        if page_key(target.url) in visited or page_key(target.url) in stop_at:
            break
        if len(capture.snapshots) >= MAX_PARTS:
            missing = reason("bound", f"only the first {MAX_PARTS} parts were read")
            break
        part = await renderer.capture(target)
        _, last = await process(part)
        if last.status != "ok":
            missing = failed_part(len(capture.snapshots) + 1, last.status)
            break
        place = page_key(part.final_url or target.url)
        if place in visited or last.body_hash in bodies:
            break
        if not continues(first.metadata, last.metadata, thread=first.thread or last.thread):
            break
        visited |= {page_key(target.url), place}
        bodies.add(last.body_hash)
        capture = _extended(capture, part)
    return replace(capture, incomplete=joined(capture.incomplete, missing))


def _extended(capture: Capture, part: Capture) -> Capture:
    return replace(
        capture,
        snapshots=capture.snapshots + part.snapshots,
        elapsed_ms=capture.elapsed_ms + part.elapsed_ms,
        incomplete=joined(capture.incomplete, part.incomplete),
        opt_out=tuple(dict.fromkeys(capture.opt_out + part.opt_out)),
        links=pack_links(dict.fromkeys(unpack_links(capture.links) + unpack_links(part.links))),
    )
