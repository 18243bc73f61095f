"""The shared browser as one caller sees it: each page waits for its turn in the queue."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Generic, TypeVar

from blocks.stages import Capture
from blocksift.pipeline.flow import Process, page_result
from blocksift.pipeline.further_parts import Parts
from blocksift.pipeline.paging import PartFacts
from blocksift.service.queue import Caller, PageQueue
from render.network.pace import host_key
from render.options import Extras, Steps
from render.renderer import Renderer
from render.target import Target
from render.visit.findings import VisitFindings

Result = TypeVar("Result")


@dataclass(frozen=True)
class FetchedPage(Generic[Result]):
    capture: Capture  # with any further parts
    result: Result
    markup: str | None = None  # this and the picture are of the first part, and only there if they were asked for
    picture: bytes | None = None


@dataclass(frozen=True, slots=True)
class QueuedRenderer:
    """Gives each part of a page the time that is left, so a long article comes back `incomplete` instead of failing.

    Without a `deadline`, each has `timeout_s` from its turn.
    """

    renderer: Renderer
    queue: PageQueue
    caller: Caller
    timeout_s: float
    deadline: float | None
    steps: Steps
    extras: Extras

    async def fetch(self, target: Target, process: Process[Result], parts: Parts | None = None) -> FetchedPage[Result]:
        """Pages that may lead to the same further `parts` should share them."""
        first, found = await self._visit(target, self.extras)

        async def with_capture(capture: Capture) -> tuple[FetchedPage[Result], PartFacts]:
            result, facts = await process(capture)
            return FetchedPage(capture, result, found.markup, found.picture), facts

        return await page_result(first, with_capture, (parts or Parts(self, process)) if target.request_url else None)

    async def capture(self, target: Target) -> Capture:
        return (await self._visit(target, replace(self.extras, markup=False, screenshot=None)))[0]

    async def _visit(self, target: Target, extras: Extras) -> tuple[Capture, VisitFindings]:
        try:
            async with asyncio.timeout_at(self.deadline), self.queue.turn(self.caller, host_of(target)):
                left_s = self.deadline - asyncio.get_running_loop().time() if self.deadline else self.timeout_s
                if left_s <= 0:
                    raise TimeoutError
                return await self.renderer.visit(target, left_s, self.steps, extras)
        except TimeoutError:
            return Capture(target.url, "timeout", datetime.now(UTC)), VisitFindings()


def host_of(target: Target) -> str:
    return host_key(target.request_url or "")
