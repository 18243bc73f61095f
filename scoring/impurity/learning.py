"""Learns what a site repeats inside its content, and which nodes of each page to remove for it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from blocks.data import ImpurityMode
from blocks.lessons import Impurity, Item, Lesson, SitePage
from scoring.impurity.copies import Copies
from scoring.impurity.counters import RETIRE_PAGES, Tables
from scoring.impurity.guard import convict, sweep
from scoring.impurity.identity import Identities
from scoring.impurity.outline import Outline, outline
from scoring.impurity.sheet import Repeat, describe, marked


def learn(pages: Iterable[SitePage], mode: ImpurityMode) -> Lesson:
    """What one site's pages teach. They come by publication date, undated last, then by URL."""
    if mode == "off":
        return Lesson()
    tables, identities = Tables(), Identities()
    outlines = _read(pages, tables, identities, mode)
    repeats = {
        key: describe(entry.item, entry.pages, entry.turn, key in identities.templated)
        for key, entry in tables.repeats.items()
    }
    if mode == "guarded":
        evidence = convict(outlines, repeats, tables.turn + 1)
        rows = [replace(tables.impurity(key), evidence=kind) for key, kind in evidence.items()]
    else:
        rows = [tables.impurity(key) for key in repeats]
    impurities = {row.hash: repeats[row.hash] for row in rows}
    removals = {page.url: nodes for page in outlines if (nodes := _remove(page, impurities, mode))}
    return Lesson(rows, tables.node_hashes(), removals)


def recognise(page: SitePage, impurities: Sequence[Impurity], mode: ImpurityMode) -> dict[int, int]:
    """Node id -> `Impurity.hash` or ENCLOSED, for a new page of the site that taught these impurities."""
    if mode == "off":
        return {}
    rows = sorted((row for row in impurities if not row.retired), key=lambda row: row.hash)
    active = {row.hash: describe(Item(0, row.kind, row.hash, row.text), row.pages, last_turn=0) for row in rows}
    return _remove(outline(page, _keys(page, Identities(rows), mode), turn=0), active, mode)


def _read(pages: Iterable[SitePage], tables: Tables, identities: Identities, mode: ImpurityMode) -> list[Outline]:
    """Runs the counters over the pages. Only the pages that the tables remember keep their text."""
    outlines = []
    copies = Copies(tables)
    for page in pages:
        if not page.items:
            continue
        keys = _keys(page, identities, mode)
        turn = copies.admit(page, dict(zip(keys, page.items, strict=True)))
        outlines.append(outline(page, keys, turn))
        if len(outlines) % RETIRE_PAGES == 0:
            identities.age(lambda key: key in tables.live or key in tables.repeats)
            copies.tidy()
    return outlines


def _keys(page: SitePage, identities: Identities, mode: ImpurityMode) -> list[int]:
    return identities.resolve(page.items) if mode == "guarded" else [item.hash for item in page.items]


def _remove(page: Outline, impurities: Mapping[int, Repeat], mode: ImpurityMode) -> dict[int, int]:
    if mode == "guarded":
        return sweep(page, impurities)
    return {page.node_ids[index]: page.keys[index] for index in marked(page, impurities)}
