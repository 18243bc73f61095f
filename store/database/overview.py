"""Sums up a store or a dataset. The sums are made in SQL and every list is bounded, whatever the crawl's size."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from blocks.differences import Passage, differences
from store.database.connections import Notify, read, statement, stream
from store.location import Location

MAX_SITES = 5000
MAX_IMPURITIES = 20_000  # in all; a site is listed whole or not at all
MAX_CAUSES_A_STATUS = 50
MAX_LISTED_A_TOPIC = 10_000
MAX_FIELDS = 1000
MAX_FIELD_VALUES = 3
MAX_DOUBTS = 25
MAX_RUNS = 5
MAX_COMPARED_PAGES = 2000
MAX_DIFFERING_CHARACTERS = 3_000_000  # in all, shared equally among the compared pages
COMPARED_AT_ONCE = 20
MAX_CHARACTERS = 300
CONFIDENCE_STEPS = 20
STEPS_A_DECADE = 5

# What the report says of a page. It was `read` unless it `failed`, and a field is either `found` on it or `lacking`.
Topic = Literal["read", "failed", "incomplete", "stale", "skipped", "found", "lacking", "changes"]


class CrawlTotals(Struct, frozen=True):
    pages: int
    documents: int
    failed: int
    incomplete: int
    skipped: int
    sites: int
    impurities: int
    impure_sites: int
    nodes_removed: int
    median_characters: float | None
    median_confidence: float | None
    median_ms: float | None
    slow_ms: float | None  # the 95th percentile


class Cause(Struct, frozen=True):
    topic: Topic
    kind: str  # a status, or the kind of reason
    total: int  # the pages of that kind, whatever their cause
    cause: str | None  # None for ok
    pages: int


class ListedPage(Struct, frozen=True):
    """A page under one topic."""

    topic: Topic
    kind: str  # a status, a kind of reason or change, or a field's name
    cause: str | None  # as in `Cause`; for a change, the run's number
    detail: str | None  # the page's own error or reason, or a field's value
    page_id: int
    url: str
    site: str | None
    title: str | None
    status: str
    rendered: bool
    characters: int | None
    confidence: float | None


class FieldTotals(Struct, frozen=True):
    site: str
    name: str
    found: int
    lacking: int
    values: list[str]  # its commonest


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
    page_id: int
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


class Edits(Struct, frozen=True):
    passages: list[Passage]
    whole: bool  # False if they were cut short


class Overview(Struct, frozen=True):
    totals: CrawlTotals
    causes: list[Cause]
    listed: list[ListedPage]
    fields: list[FieldTotals]
    names: dict[str, str]  # of the accounts on shared hosts, by site
    bins: dict[str, dict[int, int]]  # confidence, characters or elapsed_ms -> step -> pages
    sites: list[Site]
    impurities: list[SiteImpurity]
    doubts: list[Doubt]
    changes: list[RunChanges]
    edits: dict[tuple[int, str | None], Edits]  # by page id and run, as a `ListedPage` has them
    run_count: int
    runs: list[FinishedRun]  # a dataset has none
    pending_sites: int  # whose impurities are still to be learned


def read_overview(path: Location, notify: Notify) -> Overview:
    with read(path, notify) as connection:

        def ask(name: str, **parameters: int) -> list[tuple[Any, ...]]:
            return connection.execute(statement(f"overview_{name}"), parameters).fetchall()

        ask("tables")
        ask("changes", runs=MAX_RUNS)
        ask("notes")
        ask("rare_causes", causes=MAX_CAUSES_A_STATUS)
        changes = [RunChanges(*row) for row in connection.execute("FROM latest_runs ORDER BY run DESC").fetchall()]
        share = MAX_DIFFERING_CHARACTERS // min(sum(run.changed for run in changes) or 1, MAX_COMPARED_PAGES)
        versions = stream(
            connection.execute(statement("overview_versions"), {"pages": MAX_COMPARED_PAGES}), COMPARED_AT_ONCE
        )
        edits: dict[tuple[int, str | None], Edits] = {
            (key, str(run)): _within(share, differences(old, new)) for key, run, old, new in versions
        }
        bins: dict[str, dict[int, int]] = {"confidence": {}, "characters": {}, "elapsed_ms": {}}
        for measure, step, pages in ask("bins", steps=CONFIDENCE_STEPS, steps_a_decade=STEPS_A_DECADE):
            bins[measure][step] = pages
        fields = ask("fields", fields=MAX_FIELDS, values=MAX_FIELD_VALUES, characters=MAX_CHARACTERS)
        return Overview(
            CrawlTotals(*ask("totals")[0]),
            [Cause(*row) for row in ask("causes", characters=MAX_CHARACTERS)],
            [ListedPage(*row) for row in ask("listed", pages=MAX_LISTED_A_TOPIC, characters=MAX_CHARACTERS)],
            [FieldTotals(*row) for row in fields],
            dict(connection.execute(statement("account_names")).fetchall()),
            bins,
            [Site(*row) for row in ask("sites", sites=MAX_SITES)],
            [SiteImpurity(*row) for row in ask("impurities", impurities=MAX_IMPURITIES)],
            [Doubt(*row) for row in ask("doubts", documents=MAX_DOUBTS, characters=MAX_CHARACTERS)],
            changes,
            edits,
            0 if path.is_dir() else ask("run_count")[0][0],
            [] if path.is_dir() else [FinishedRun(*row) for row in ask("runs", runs=MAX_RUNS)],
            0 if path.is_dir() else ask("pending")[0][0],
        )


def _within(characters: int, passages: Iterable[Passage]) -> Edits:
    """A text gets at most half of the room that is left, so that what was removed cannot crowd out what replaced it."""
    kept: list[Passage] = []
    whole = True
    for passage in passages:
        kept.append([])
        for mark, text in passage:
            if characters <= 0:
                return Edits(kept, False)
            room = max(characters // 2, MAX_CHARACTERS)
            kept[-1].append((mark, text if len(text) <= room else f"{text[:room]}…"))
            whole &= len(text) <= room
            characters -= min(len(text), room)
    return Edits(kept, whole)
