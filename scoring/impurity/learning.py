"""Learns what a site repeats inside its content, and which nodes of each page to remove for it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from blocks.lessons import Impurity, Item, Lesson, PageSource, SitePage
from blocks.stages import ImpurityMode
from scoring.impurity.counters import Counted
from scoring.impurity.guard import Votes, bearing, convict, sweep, vote
from scoring.impurity.identity import Identities
from scoring.impurity.notes import Notes
from scoring.impurity.outline import Outline, outline
from scoring.impurity.reading import Checkpoint, Reader, Reading
from scoring.impurity.sheet import Repeat, describe, marked
from scoring.impurity.stretches import read_stretches
from scoring.impurity.totals import Totals

Removals = dict[str, dict[int, int]]
Marked = tuple[Outline, dict[int, Repeat], bool]  # a page, its repeats by their place, and whether it is no copy
Judge = Callable[[Iterable[Marked]], Any]
# Gives the judge's result, of this type, for each stretch of the site with these repeats marked.
Judging = Callable[[Judge, Any, Mapping[int, Repeat]], Iterable[Any]]


def learn(pages: Iterable[SitePage], mode: ImpurityMode) -> Lesson:
    """What one site's pages teach. They come by publication date, undated last, then by URL."""
    if mode == "off":
        return Lesson()
    reader = Reader(mode)
    reading, keyed = reader.read(enumerate(pages), {})
    totals = Totals([reading])
    outlines = [
        None if totals.repeats.keys().isdisjoint(each.keys) else outline(each.page, each.keys) for each in keyed
    ]

    def judging(judge: Judge, _: Any, repeats: Mapping[int, Repeat]) -> list[Any]:
        return [judge(_marked(outlines, reading, totals, repeats))]

    return _conclude(totals, reader.tables.counters(), judging, mode)


def learn_again(source: PageSource, mode: ImpurityMode, stored: Mapping[int, bytes], release: str) -> Lesson:
    """Gives what `learn` would, and repeats none of the work that the `stored` notes of this release hold."""
    if mode == "off" or not source.names:
        return Lesson()
    notes = Notes(stored, [release, mode])
    stretches = read_stretches(source, mode, notes)
    totals = Totals(stretch.reading for stretch in stretches)

    def judging(judge: Judge, kind: Any, repeats: Mapping[int, Repeat]) -> Iterator[Any]:
        bearings = {key: bearing(repeat) for key, repeat in repeats.items()}
        for stretch in stretches:
            reading = stretch.reading
            turns = sorted(map(totals.turns.__getitem__, reading.originals))
            keys = sorted(bearings.keys() & memoryview(reading.keys).cast("q"))
            inputs = [(key, bearings[key], bisect_right(turns, repeats[key].last_turn)) for key in keys]
            name = notes.name(judge.__name__, stretch.outlines, reading.names, reading.originals, inputs)
            if not notes.has(name):
                notes.put(name, judge(_marked(notes.get(stretch.outlines, list[Outline]), reading, totals, repeats)))
            yield notes.get(name, kind)

    lesson = _conclude(totals, notes.get(stretches[-1].after, Checkpoint).counters, judging, mode)
    return replace(lesson, kept_notes=notes.kept, added_notes=notes.added)


def recognise(page: SitePage, impurities: Sequence[Impurity], mode: ImpurityMode) -> dict[int, int]:
    """Node id -> `Impurity.hash` or ENCLOSED, for a new page of the site that taught these impurities."""
    if mode == "off":
        return {}
    rows = sorted((row for row in impurities if not row.retired), key=lambda row: row.hash)
    active = {row.hash: describe(Item(0, row.kind, row.hash, row.text), row.pages, last_turn=0) for row in rows}
    keys = Identities(rows).resolve(page.items) if mode == "guarded" else [item.hash for item in page.items]
    outlined = outline(page, keys)
    return _REMOVERS[mode]([(outlined, marked(outlined, 0, active), True)]).get(page.url, {})


def _conclude(totals: Totals, counted: Iterable[Counted], judging: Judging, mode: ImpurityMode) -> Lesson:
    evidence: Mapping[int, str] = dict.fromkeys(totals.repeats, "repetition")
    if mode == "guarded" and totals.repeats:
        evidence = convict(judging(_vote, Votes, totals.repeats), len(totals.turns))
    impurities = {key: totals.repeats[key] for key in evidence}
    removals: Removals = {}
    for found in judging(_REMOVERS[mode], Removals, impurities) if impurities else ():
        removals |= found
    return Lesson([totals.impurity(*pair) for pair in evidence.items()], totals.node_hashes(counted), removals)


def _marked(
    pages: Iterable[Outline | None], reading: Reading, totals: Totals, repeats: Mapping[int, Repeat]
) -> Iterator[Marked]:
    """Those of the pages that have any of the repeats."""
    for page, name, original in zip(pages, reading.names, reading.originals, strict=True):
        if page and (places := marked(page, totals.turns[original], repeats)):
            yield page, places, name == original


def _vote(pages: Iterable[Marked]) -> Votes:
    return vote((page, places) for page, places, is_distinct in pages if is_distinct)


def _remove_guarded(pages: Iterable[Marked]) -> Removals:
    return {page.url: nodes for page, places, _ in pages if (nodes := sweep(page, places))}


def _remove_literally(pages: Iterable[Marked]) -> Removals:
    return {page.url: {page.node_ids[index]: page.keys[index] for index in places} for page, places, _ in pages}


_REMOVERS = {"guarded": _remove_guarded, "literal": _remove_literally}
