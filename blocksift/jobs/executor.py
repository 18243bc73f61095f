"""What the job asks of the place where it runs: this machine (`local`), or a Ray cluster (`cluster`)."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from blocks.stages import Choices
from blocksift.jobs.frontier import Frontier
from blocksift.jobs.rendering import RenderThread
from blocksift.jobs.storage import Storage
from blocksift.jobs.summary import Progress
from blocksift.settings import SelectorUse
from store.location import Location
from store.stored import KnownPage


@dataclass(frozen=True)
class Run:
    """What the steps of one run share."""

    choices: Choices
    progress: Progress
    selectors: SelectorUse = field(default_factory=SelectorUse)


class RunTotals(NamedTuple):
    pages: Mapping[int, KnownPage]
    kept_earlier: int
    changes: Mapping[str, int]  # the run's rows in `changes`, by kind
    documents: int
    impurities: int
    skipped: Mapping[str, int]  # documents, by their `skip_reason`


class Executor(Protocol):
    """Runs a crawl's passes over its `Storage`. The job decides what is done, and in which order."""

    @property
    def out(self) -> Location | None:
        """The dataset that it writes."""

    def opened(self) -> AbstractContextManager[Storage]:
        """Keeps other runs out, and refuses a destination that is not this crawl's."""

    def regroup(self, frontier: Frontier) -> None:
        """Moves the frontier's `regrouped` pages to their new sites."""

    def page_pass(self, frontier: Frontier, rendering: RenderThread, run: Run) -> None:
        """Fetches, decides and stores pages until the frontier has no more."""

    def site_pass(self, run: Run) -> None:
        """Runs `site_pass.update_sites` over all the stored pages, and then records what has changed."""

    def export(self, run: Run) -> None: ...

    def record_run(self, started_at: datetime, fetched: int, run: Run) -> RunTotals: ...
