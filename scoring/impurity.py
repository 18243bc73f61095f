"""Learns what a site repeats inside its content."""

from collections.abc import Iterable, Sequence

from blocks.records import Impurity, ImpurityMode, Item, Lesson, NodeHash, SitePage

FORGET_PAGES = 50
RETIRE_PAGES = 100


def learn(pages: Iterable[SitePage], mode: ImpurityMode) -> Lesson:
    """What one site's pages teach. They come by publication date, undated last, then by URL."""
    if mode == "off":
        return Lesson()
    turns: dict[frozenset[int], int] = {}
    last: dict[int, int] = {}
    counts: dict[int, int] = {}
    found: dict[int, tuple[Item, int]] = {}
    seen = []
    for page in pages:
        hashes = frozenset(item.hash for item in page.items)
        if hashes not in turns:
            turn = turns[hashes] = len(turns)
            for key, item in {item.hash: item for item in page.items}.items():
                active = key in found and turn - found[key][1] <= RETIRE_PAGES
                if active or (key in last and turn - last[key] <= FORGET_PAGES):
                    found[key] = item, turn
                last[key], counts[key] = turn, counts.get(key, 0) + 1
        seen.append((page, turns[hashes]))
    now = len(turns) - 1
    impurities = [
        Impurity(key, item.kind, item.text, counts[key], min(now - turn, RETIRE_PAGES), now - turn >= RETIRE_PAGES)
        for key, (item, turn) in found.items()
    ]
    stored = [NodeHash(key, counts[key], now - turn) for key, turn in last.items() if now - turn < FORGET_PAGES]
    removals = {
        page.url: _remove(
            page, {item.hash for item in page.items if item.hash in found and turn <= found[item.hash][1]}, mode
        )
        for page, turn in seen
    }
    return Lesson(impurities, stored, {url: nodes for url, nodes in removals.items() if nodes})


def recognise(page: SitePage, impurities: Sequence[Impurity], mode: ImpurityMode) -> dict[int, int]:
    """Node id -> `Impurity.hash` for one new page of a site."""
    return {} if mode == "off" else _remove(page, {row.hash for row in impurities if not row.retired}, mode)


def _remove(page: SitePage, known: set[int], mode: ImpurityMode) -> dict[int, int]:
    if mode == "literal":
        return {item.node_id: item.hash for item in page.items if item.hash in known}
    removed = {}
    for items in (page.items, page.items[::-1]):
        for item in items:
            if item.hash not in known:
                break
            removed[item.node_id] = item.hash
    return removed
