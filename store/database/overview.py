"""Sums up a store or a dataset. The sums are made in SQL and every list is bounded, whatever the crawl's size."""

from typing import Any

from msgspec import Struct

from store.database.connections import Notify, read, statement
from store.location import Location

MAX_SITES = 100
MAX_IMPURITIES_A_SITE = 15
MAX_DOUBTS = 25
MAX_RUNS = 5
MAX_CHARACTERS = 300
CONFIDENCE_STEPS = 20
STEPS_A_DECADE = 5


class Totals(Struct, frozen=True):
    pages: int
    documents: int
    sites: int
    impurities: int
    impure_sites: int
    nodes_removed: int
    median_characters: float | None
    median_confidence: float | None
    median_ms: float | None
    slow_ms: float | None  # the 95th percentile


class StatusCount(Struct, frozen=True):
    status: str
    pages: int
    error: str | None  # the commonest
    url: str  # a page with that error


class Site(Struct, frozen=True):
    site: str
    pages: int
    failed: int
    median_characters: float | None
    mean_confidence: float | None
    median_ms: float | None
    impurities: int


class SiteImpurity(Struct, frozen=True):
    site: str
    site_pages: int
    site_impurities: int
    kind: str
    text: str
    pages: int
    retired: bool


class Doubt(Struct, frozen=True):
    url: str
    title: str | None
    page_type: str
    characters: int
    confidence: float


class FinishedRun(Struct, frozen=True):
    started_utc: str
    seconds: float
    fetched: int


class Overview(Struct, frozen=True):
    totals: Totals
    statuses: list[StatusCount]
    bins: dict[str, dict[int, int]]  # confidence, characters or elapsed_ms -> step -> pages
    sites: list[Site]
    impurities: list[SiteImpurity]
    doubts: list[Doubt]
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
        impurities = ask("impurities", sites=MAX_SITES, each=MAX_IMPURITIES_A_SITE, characters=MAX_CHARACTERS)
        return Overview(
            Totals(*ask("totals")[0]),
            [StatusCount(*row) for row in ask("statuses", characters=MAX_CHARACTERS)],
            bins,
            [Site(*row) for row in ask("sites", sites=MAX_SITES)],
            [SiteImpurity(*row) for row in impurities],
            [Doubt(*row) for row in ask("doubts", documents=MAX_DOUBTS, characters=MAX_CHARACTERS)],
            [] if path.is_dir() else [FinishedRun(*row) for row in ask("runs", runs=MAX_RUNS)],
            0 if path.is_dir() else ask("pending")[0][0],
        )
