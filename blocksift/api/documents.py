"""Turns an extractor's captures into documents."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from blocks.impurities import Impurity
from blocks.stages import Capture, Choices, Document, Outcome
from blocksift.api.failure import PageFailure, failure_of
from blocksift.messages import logger
from blocksift.pipeline.page import crashed, matched_selectors, sift_or_record, warm_up, without_impurities
from blocksift.pipeline.paging import PartFacts, part_facts
from blocksift.pipeline.workers import Workers
from blocksift.settings import SelectorUse

if TYPE_CHECKING:
    from blocksift.api.learned import Learned

Extracted = tuple[Document | PageFailure, PartFacts]


class DocumentMaker:
    def __init__(self, choices: Choices, learned: "Learned | None", selectors: SelectorUse) -> None:
        self._choices, self._learned, self._selectors = choices, learned, selectors

    def prepare(self, workers: Workers | None) -> None:
        """Loads the model where it will be used: in a worker, or else in this process."""
        if workers:
            workers.submit(warm_up).result()
        else:
            warm_up()

    async def in_thread(self, capture: Capture) -> Extracted:
        """For one page, starting a process would cost more than the analysis."""
        return await self._extracted(asyncio.to_thread, capture)

    async def in_worker(self, workers: Workers, capture: Capture) -> Extracted:
        return await self._extracted(workers.run_page, capture)

    async def _extracted(self, run: Callable[..., Awaitable[Outcome]], capture: Capture) -> Extracted:
        """All that matches selectors goes to `run`, since they may be slow and only a worker can be stopped."""
        outcome = await run(sift_or_record, capture, self._choices)
        facts = part_facts(outcome)
        self._selectors.add(matched_selectors(outcome))
        if self._learned and outcome.document:
            if impurities := await asyncio.to_thread(self._learned.impurities, outcome.document.site):
                outcome = await run(_clean_or_record, outcome, self._choices, impurities)
            elif outcome.capture.site:
                logger.warning("%s has no impurities of a site named %r", self._learned.db, outcome.capture.site)
        return outcome.document or failure_of(outcome), facts


def _clean_or_record(
    outcome: Outcome, choices: Choices, impurities: list[Impurity], failure: str | None = None
) -> Outcome:
    return crashed(outcome.capture, failure) if failure else without_impurities(outcome, choices, impurities)
