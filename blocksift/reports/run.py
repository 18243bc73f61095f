"""The report on a crawl: its sums, laid out as tables and histograms."""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from math import ceil
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from blocksift.reports.files import fill
from blocksift.reports.page_lists import ReportCommands, page_lists
from store.database.connections import Notify
from store.database.overview import CONFIDENCE_STEPS, STEPS_A_DECADE, Cause, read_overview
from store.location import Location

MIN_DECADES = 2
CONFIDENCE_TICK_STEPS = 5

Row = TypeVar("Row")


class Bar(Struct, frozen=True):
    pages: int
    start: str
    stop: str


class Histogram(Struct, frozen=True):
    bars: list[Bar]
    tick_steps: int  # bars from one label of the axis to the next


def report_html(db: Location, notify: Notify) -> str:
    overview = read_overview(db, notify)
    bins = overview.bins
    impurities = _grouped(overview.impurities, "site")
    commands = ReportCommands(db, has_snapshots=not db.is_dir())

    def causes(*topics: str) -> list[list[Cause]]:
        return _grouped((row for row in overview.causes if row.topic in topics), "kind")

    return fill(
        "run",
        "run.js",
        name=str(db),
        overview=overview,
        totals=overview.totals,
        confidence=_linear(bins["confidence"]),
        length=_logarithmic(bins["characters"], lambda characters: f"{characters:,.0f}"),
        time=_logarithmic(bins["elapsed_ms"], _duration),
        statuses=causes("read", "failed"),
        incomplete=causes("incomplete"),
        stale=causes("stale"),
        skipped=causes("skipped"),
        impurities=impurities,
        list_ids={rows[0].site: f"impurities-{place}" for place, rows in enumerate(impurities)},
        duration=_duration,
        commands=commands,
        lists=page_lists(overview, commands),
    )


def _grouped(rows: Iterable[Row], field: str) -> list[list[Row]]:
    return [list(group) for _, group in groupby(rows, attrgetter(field))]


def _duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    return f"{milliseconds / 1000:,.1f}".removesuffix(".0") + " s"


def _linear(counts: Mapping[int, int]) -> Histogram | None:
    return _histogram(
        counts, range(CONFIDENCE_STEPS), lambda step: f"{step / CONFIDENCE_STEPS:g}", CONFIDENCE_TICK_STEPS
    )


def _logarithmic(counts: Mapping[int, int], label: Callable[[float], str]) -> Histogram | None:
    """Over whole powers of ten."""
    first = min(counts, default=0) // STEPS_A_DECADE
    last = max(ceil((max(counts, default=0) + 1) / STEPS_A_DECADE), first + MIN_DECADES)
    steps = range(first * STEPS_A_DECADE, last * STEPS_A_DECADE)
    return _histogram(counts, steps, lambda step: label(10 ** (step / STEPS_A_DECADE)), STEPS_A_DECADE)


def _histogram(
    counts: Mapping[int, int], steps: range, edge: Callable[[int], str], tick_steps: int
) -> Histogram | None:
    bars = [Bar(counts.get(step, 0), edge(step), edge(step + 1)) for step in steps]
    return Histogram(bars, tick_steps) if counts else None
