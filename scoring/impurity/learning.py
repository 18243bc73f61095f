"""Learns what a site repeats inside its content, and which nodes of each page to remove for it."""

from collections.abc import Iterable, Mapping, Sequence

from blocks.data import ImpurityMode
from blocks.lessons import Impurity, Item, Lesson, SitePage
from scoring.impurity.copies import Copies
from scoring.impurity.counters import RETIRE_PAGES, Tables
from scoring.impurity.evidence import Outline, Repeat, convict, describe, outline, sweep
from scoring.impurity.identity import Identities


def learn(pages: Iterable[SitePage], mode: ImpurityMode) -> Lesson:
    """What one site's pages teach. They come by publication date, undated last, then by URL."""
    if mode == "off":
        return Lesson()
    tables, outlines = _read(pages, mode)
    impurities = {
        key: describe(entry.item, entry.pages, entry.turn, varies=2 * entry.changes >= entry.pages)
        for key, entry in tables.repeats.items()
    }
    if mode == "guarded":
        impurities = convict(outlines, impurities, tables.turn + 1)
    removals = {page.url: nodes for page in outlines if (nodes := _remove(page, impurities, mode))}
    return Lesson([tables.impurity(key) for key in impurities], tables.node_hashes(), removals)


def recognise(page: SitePage, impurities: Sequence[Impurity], mode: ImpurityMode) -> dict[int, int]:
    """Node id -> `Impurity.hash`, for a new page of the site that taught these impurities."""
    if mode == "off":
        return {}
    rows = sorted((row for row in impurities if not row.retired), key=lambda row: row.hash)
    active = {row.hash: describe(Item(0, row.kind, row.hash, row.text), row.pages, last_turn=0) for row in rows}
    return _remove(outline(page, _keys(page, Identities(rows), mode), turn=0), active, mode)


def _read(pages: Iterable[SitePage], mode: ImpurityMode) -> tuple[Tables, list[Outline]]:
    """Runs the counters over the pages. Only the pages that the tables remember keep their text."""
    tables, identities, outlines = Tables(), Identities(), []
    copies = Copies(tables)
    for page in pages:
        if not page.items:
            continue
        keys = _keys(page, identities, mode)
        turn = copies.admit(page, dict(zip(keys, page.items, strict=True)))
        outlines.append(outline(page, keys, turn))
        if len(outlines) % RETIRE_PAGES == 0:
            identities.age()
            copies.tidy()
    return tables, outlines


def _keys(page: SitePage, identities: Identities, mode: ImpurityMode) -> list[int]:
    return identities.resolve(page.items) if mode == "guarded" else [item.hash for item in page.items]


def _remove(page: Outline, impurities: Mapping[int, Repeat], mode: ImpurityMode) -> dict[int, int]:
    if mode == "guarded":
        return sweep(page, impurities)
    nodes = zip(page.node_ids, page.keys, strict=True)
    return {node_id: key for node_id, key in nodes if key in impurities and page.turn <= impurities[key].last_turn}
