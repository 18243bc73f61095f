"""The CPU time of what follows a page's snapshot: analysis, the site pass, the decision and the store's rows."""

import asyncio
import time
from collections import defaultdict

from blocks.impurities import PageHeader
from blocks.stages import Capture, Choices, Outcome
from blocksift.pipeline.page import analyse, decide, outline_of
from render.options import RenderOptions
from render.renderer import Renderer
from render.target import Target
from scoring.impurity.learning import learn
from store.database.rows import outcome_batches


def capture_all(targets: list[Target]) -> list[Capture]:
    async def capture() -> list[Capture]:
        async with Renderer(RenderOptions()) as renderer:
            return [capture async for capture in renderer.captures(targets)]

    return asyncio.run(capture())


def cpu_seconds(captures: list[Capture]) -> float:
    choices = Choices()
    analyse(captures[0])  # loads the model
    started_s = time.process_time()
    sites: dict[str | None, list[Outcome]] = defaultdict(list)
    for capture in captures:
        outcome = decide(capture, analyse(capture), choices)
        outcome_batches(outcome)
        if outcome.document:
            sites[outcome.site].append(outcome)
    for outcomes in sites.values():
        pages = ((PageHeader.of(each.capture.url, each.analysis.metadata), outline_of(each)) for each in outcomes)
        removals = learn(pages, choices.impurity).removals
        for outcome in outcomes:
            if removed := removals.get(outcome.capture.url):
                outcome_batches(decide(outcome.capture, outcome.analysis, choices, removed))
    return time.process_time() - started_s
