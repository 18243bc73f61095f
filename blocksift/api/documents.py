"""Turns an extractor's captures into documents."""

import asyncio
from typing import TYPE_CHECKING

from blocks.stages import Capture, Choices, Document, Outcome
from blocksift.api.failure import PageFailure, failure_of
from blocksift.messages import logger
from blocksift.pipeline.page import matched_selectors, sift, sift_or_record, warm_up, without_impurities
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
        return await asyncio.to_thread(lambda: self._finish(sift(capture, self._choices)))

    async def in_worker(self, workers: Workers, capture: Capture) -> Extracted:
        outcome = await workers.run_page(sift_or_record, capture, self._choices)
        return await asyncio.to_thread(self._finish, outcome)

    def _finish(self, outcome: Outcome) -> Extracted:
        facts = part_facts(outcome)
        self._selectors.add(matched_selectors(outcome))
        if self._learned and outcome.document:
            impurities = self._learned.impurities(outcome.document.site)
            if outcome.capture.site and not impurities:
                logger.warning("%s has no impurities of a site named %r", self._learned.db, outcome.capture.site)
            outcome = without_impurities(outcome, self._choices, impurities)
        return outcome.document or failure_of(outcome), facts
