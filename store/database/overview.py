"""Sums up a store or a dataset. The sums are made in SQL and every list is bounded, whatever the crawl's size."""

from typing import Any

from msgspec import Struct

from store.database.connections import Notify, read, statement
from store.location import Location

MAX_SITES = 5000
MAX_IMPURITIES = 20_000  # in all; a site is listed whole or not at all
MAX_CAUSES_A_STATUS = 50
MAX_EXAMPLES = 10
MAX_DOUBTS = 25
MAX_RUNS = 5
MAX_CHANGED_PAGES = 500
MAX_CHARACTERS = 300
CONFIDENCE_STEPS = 20
STEPS_A_DECADE = 5


class CrawlTotals(Struct, frozen=True):
    pages: int
    documents: int
    failed: int
    incomplete: int
    sites: int
    impurities: int
    impure_sites: int
    nodes_removed: int
    median_characters: float | None
    median_confidence: float | None
    median_ms: float | None
    slow_ms: float | None  # the 95th percentile


class Cause(Struct, frozen=True):
    status: str  # or the kind of reason why documents are incomplete
    total: int  # the pages of that status, whatever their cause
    cause: str | None  # None for ok
    pages: int
    urls: list[str]  # of a few of them


class Site(Struct, frozen=True):
    site: str
    pages: int
    failed: int
    incomplete: int
    median_characters: float | None
    mean_confidence: float | None
    median_ms: float | None
    impurities: int


class SiteImpurity(Struct, frozen=True):
    site: str
    site_pages: int
    kind: str
    text: str
    pages: int
    retired: bool
    evidence: str | None
    removed_from: int | None


class Doubt(Struct, frozen=True):
    url: str
    site: str
    title: str | None
    page_type: str
    characters: int
    confidence: float
    incomplete: str | None


class FinishedRun(Struct, frozen=True):
    started_utc: str
    seconds: float
    fetched: int


class RunChanges(Struct, frozen=True):
    run: int
    seen_utc: str
    added: int
    changed: int
    gone: int


class ChangedPage(Struct, frozen=True):
    change: str
    url: str
    title: str | None


class Overview(Struct, frozen=True):
    totals: CrawlTotals
    statuses: list[Cause]
    incomplete: list[Cause]
    stale: list[Cause]
    names: dict[str, str]  # of the accounts on shared hosts, by site
    bins: dict[str, dict[int, int]]  # confidence, characters or elapsed_ms -> step -> pages
    sites: list[Site]
    impurities: list[SiteImpurity]
    doubts: list[Doubt]
    changes: list[RunChanges]
    changed_pages: list[ChangedPage]  # of the first of those runs
    run_count: int
    runs: list[FinishedRun]  # a dataset has none
    pending_sites: int  # whose impurities are still to be learned


def read_overview(path: Location, notify: Notify) -> Overview:
    with read(path, notify) as connection:

        def ask(name: str, **parameters: int) -> list[tuple[Any, ...]]:
            return connection.execute(statement(f"overview_{name}"), parameters).fetchall()

        ask("tables")
        bins: dict[str, dict[int, int]] = {"confidence": {}, "characters": {}, "elapsed_ms": {}}
        for measure, step, pages in ask("bins", steps=CONFIDENCE_STEPS, steps_a_decade=STEPS_A_DECADE):
            bins[measure][step] = pages
        bounds = {"characters": MAX_CHARACTERS, "causes": MAX_CAUSES_A_STATUS, "examples": MAX_EXAMPLES}
        return Overview(
            CrawlTotals(*ask("totals")[0]),
            [Cause(*row) for row in ask("statuses", **bounds)],
            [Cause(*row) for row in ask("incomplete", **bounds)],
            [Cause(*row) for row in ask("stale", **bounds)],
            dict(connection.execute(statement("account_names")).fetchall()),
            bins,
            [Site(*row) for row in ask("sites", sites=MAX_SITES)],
            [SiteImpurity(*row) for row in ask("impurities", impurities=MAX_IMPURITIES)],
            [Doubt(*row) for row in ask("doubts", documents=MAX_DOUBTS, characters=MAX_CHARACTERS)],
            [RunChanges(*row) for row in ask("changes", runs=MAX_RUNS)],
            [ChangedPage(*row) for row in ask("changed_pages", pages=MAX_CHANGED_PAGES, characters=MAX_CHARACTERS)],
            0 if path.is_dir() else ask("run_count")[0][0],
            [] if path.is_dir() else [FinishedRun(*row) for row in ask("runs", runs=MAX_RUNS)],
            0 if path.is_dir() else ask("pending")[0][0],
        )
