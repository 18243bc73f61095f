"""Which of the listed pages a run has to fetch."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from blocks.data import Status
from render.options import RenderOptions
from render.target import Target
from store.schema import page_id

Standing = Mapping[int, tuple[Status, str | None, str | None]]  # page id -> status, grouping, round


@dataclass
class Agenda:
    stored: Standing
    finished_runs: int
    options: RenderOptions
    retry_failed: bool = False
    refresh: bool = False
    listed: dict[int, str | None] = field(default_factory=dict)  # page id -> the list's grouping
    superseded: list[int] = field(default_factory=list)  # the rows of feeds that once failed, and now were read

    @property
    def round(self) -> str | None:
        """Names a refresh or a retry. The name stays the same until a run finishes, so an interrupted one resumes."""
        kind = "refresh" if self.refresh else "retry" if self.retry_failed else None
        return kind and f"{kind} {self.finished_runs + 1}"

    def due(self, targets: Iterable[Target]) -> list[Target]:
        """Notes the targets as listed, and returns those to fetch."""
        due = []
        for target in targets:
            key = page_id(target.url)
            self.listed.setdefault(key, target.site)
            if key not in self.stored or self._is_due_again(key):
                due.append(target)
        return due

    def expanded(self, before: Iterable[Target], after: list[Target]) -> list[Target]:
        """Notes that feeds were replaced by their pages, and returns the targets to fetch."""
        gone = map(page_id, {target.url for target in before} - {target.url for target in after})
        self.superseded = [key for key in gone if key in self.stored and self.stored[key][0] != "ok"]
        return self.due(after)

    def regrouped(self) -> dict[int, str | None]:
        """The stored pages that the list now puts in another site."""
        return {key: site for key, site in self.listed.items() if key in self.stored and self.stored[key][1] != site}

    def statuses(self, stored: Standing) -> dict[Status, int]:
        """Counts the listed pages, or the whole store if none was listed."""
        return dict(Counter(stored[key][0] for key in self.listed or stored if key in stored).most_common())

    def _is_due_again(self, key: int) -> bool:
        status, _, last_round = self.stored[key]
        if (status == "robots" and self.options.ignore_robots) or (status == "refused" and self.options.allow_private):
            return True
        return self.round not in (None, last_round) and (self.refresh or status != "ok")
