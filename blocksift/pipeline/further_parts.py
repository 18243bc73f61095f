"""Fetches the further parts of a paged article."""

import asyncio
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass, field
from typing import Protocol

from msgspec.structs import replace

from blocks.incomplete import joined, reason
from blocks.links.link import pack_links, unpack_links
from blocks.metadata.continuation import continues, part_key
from blocks.stages import Capture
from blocksift.pipeline.paging import PartFacts, failed_part
from render.sources.targets import url_target
from render.target import Target

MAX_PARTS = 20
MAX_KEPT = 1000


class Capturer(Protocol):
    async def capture(self, target: Target) -> Capture: ...


@dataclass(slots=True)
class _Kept:
    read: tuple[Capture, PartFacts] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Parts:
    """Keeps those that it has read: where every page of a thread is listed, each leads to all the later ones."""

    def __init__(
        self,
        renderer: Capturer,
        process: Callable[[Capture], Awaitable[tuple[object, PartFacts]]],
        stop_at: Container[str] = (),
    ) -> None:
        """`stop_at` holds the `part_key` of each page that gets a result of its own, and so is not to be joined."""
        self._renderer, self._process, self._stop_at = renderer, process, stop_at
        self._kept: dict[str, _Kept] = {}  # oldest first

    async def added_to(self, capture: Capture, first: PartFacts) -> Capture:
        """Follows next-page links for as long as they lead to new parts of the same article."""
        visited, bodies = {part_key(capture.url), part_key(capture.final_url or capture.url)}, {first.body_hash}
        last, missing = first, None
        while link := last.metadata.next_page:
            target = url_target(link, listed=False)
            if part_key(target.url) in visited or part_key(target.url) in self._stop_at:
                break
            if len(capture.snapshots) >= MAX_PARTS:
                missing = reason("bound", f"only the first {MAX_PARTS} parts were read")
                break
            part, last = await self._read(target)
            if last.status != "ok":
                missing = failed_part(len(capture.snapshots) + 1, last.status)
                break
            place = part_key(part.final_url or target.url)
            if place in visited or last.body_hash in bodies:
                break
            if not continues(first.metadata, last.metadata, thread=first.thread or last.thread):
                break
            visited |= {part_key(target.url), place}
            bodies.add(last.body_hash)
            capture = _extended(capture, part)
        return replace(capture, incomplete=joined(capture.incomplete, missing))

    async def _read(self, target: Target) -> tuple[Capture, PartFacts]:
        kept = self._kept.setdefault(target.request_url or target.url, _Kept())
        if len(self._kept) > MAX_KEPT:
            del self._kept[next(iter(self._kept))]
        async with kept.lock:
            if not kept.read or kept.read[1].status != "ok":
                part = await self._renderer.capture(target)
                kept.read = part, (await self._process(part))[1]
            return kept.read


def _extended(capture: Capture, part: Capture) -> Capture:
    return replace(
        capture,
        snapshots=capture.snapshots + part.snapshots,
        elapsed_ms=capture.elapsed_ms + part.elapsed_ms,
        incomplete=joined(capture.incomplete, part.incomplete),
        opt_out=tuple(dict.fromkeys(capture.opt_out + part.opt_out)),
        links=pack_links(dict.fromkeys(unpack_links(capture.links) + unpack_links(part.links))),
    )
