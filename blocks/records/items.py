"""Chooses the records that are a listing's items, and reads the title, link, text and image of each."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from blocks.layout import Layout
from blocks.records.cards import LINE_TITLE_LENGTH, MAX_ITEM_NODES, is_section, link_of, read_item, read_run
from blocks.records.record import ItemNodes, Record
from blocks.records.runs import runs_of
from blocks.records.table_rows import row_items
from blocks.stages import Scores
from blocks.text import length

_MIN_ITEMS = 3
_MOST = 0.6
_MAX_TEASER_LENGTH = 500
_PARAGRAPH_LENGTH = 300
_MAX_PARAGRAPHS = 2
_FRAME_ROLES = ("footer", "dialog", "advert")


def find_items(layout: Layout, scores: Scores) -> list[ItemNodes]:
    """The items of a listing or collection. A page that was typed as neither has items if they are most of its body."""
    listing = scores.page_type in ("listing", "collection")
    kept = [m.length * (score > 0.5) for m, score in zip(layout.measures, scores.nodes["model"], strict=True)]
    runs = runs_of(layout.records)
    tables = [index for index, size in enumerate(kept) if size and layout.nodes[index].cells]
    if not listing:
        runs = [] if scores.page_type == "documentation" else _short_records(runs, kept)
        covered = {node for run in runs for node in range(run[0].start, run[-1].stop)}.union(tables)
        if not _is_the_body(covered, kept):
            return []
    found = _without_sections(layout, [items for run in runs if (items := read_run(layout.regions, run))])
    found += row_items(layout.regions, tables)
    chosen = [items for items in found if 2 * sum(any(kept[i.start : i.stop]) for i in items) >= len(items)]
    if listing:
        chosen += _like_the_chosen(layout, found, chosen, scores)
    if not chosen:
        return []
    items = _in_order([*chosen, list(_featured(layout, chosen, scores))])
    if listing:
        return items
    site = layout.tree.snapshot.url.split("/")[2:3]
    # A list of links to other sites is more likely an article's sources.
    own = (item for item in items if item.url and item.url.split("/")[2:3] == site)
    return items if _is_the_body({node for item in own for node in range(item.start, item.stop)}, kept) else []


def _is_the_body(nodes: set[int], kept: Sequence[int]) -> bool:
    """Whether the nodes have over half of the kept text, and the rest is no more than an introduction."""
    paragraphs = sum(size > _PARAGRAPH_LENGTH and index not in nodes for index, size in enumerate(kept))
    return 2 * sum([kept[node] for node in nodes]) > sum(kept) and paragraphs <= _MAX_PARAGRAPHS


def _featured(layout: Layout, runs: list[list[ItemNodes]], scores: Scores) -> Iterator[ItemNodes]:
    """Items that are in no run, such as a lead story: the region around each other headline that is a link.

    The headline must be kept, or stand between the page's title and the first item.
    """
    regions = layout.regions
    listed = {node for run in runs for item in run for node in range(item.start, item.stop)}
    title = scores.roles.index("title") if "title" in scores.roles else len(layout.nodes)
    lead = range(title + 1, min(listed))
    headlines = [
        index
        for index, (node, measure) in enumerate(zip(layout.nodes, layout.measures, strict=True))
        if node.kind == "heading"
        and measure.link_length >= LINE_TITLE_LENGTH
        and index not in listed
        and (scores.nodes["model"][index] > 0.5 or index in lead)
    ]
    taken = listed.union(headlines)
    before = [0, *accumulate(index in taken for index in range(len(layout.nodes)))]
    for headline in headlines:
        span, element = range(headline, headline + 1), layout.nodes[headline].element
        while element > 0:
            start, stop = regions.start[element], regions.stop[element]
            if before[stop] - before[start] > 1 or stop - start > MAX_ITEM_NODES // 5:
                break
            span, element = range(start, stop), regions.parents[element]
        if link_of(regions, headline) and (item := read_item(regions, span)) and not is_section(regions, item):
            yield item


def _short_records(runs: list[list[Record]], kept: Sequence[int]) -> list[list[Record]]:
    """The runs of kept records that are no longer than teasers, as the sections of an article are."""
    before = [0, *accumulate(kept)]
    return [
        run
        for run in runs
        if len(run) >= _MIN_ITEMS and 0 < before[run[-1].stop] - before[run[0].start] < _MAX_TEASER_LENGTH * len(run)
    ]


def _like_the_chosen(
    layout: Layout, found: list[list[ItemNodes]], chosen: list[list[ItemNodes]], scores: Scores
) -> list[list[ItemNodes]]:
    """Runs that the model passed over: those built like a run it chose, and the page's largest if it dwarfs those."""

    def build(items: list[ItemNodes]) -> tuple[object, ...]:
        title = items[0].title.node
        return layout.regions.paths[layout.nodes[title].element], layout.regions.font(title), layout.nodes[title].box[2]

    def size(items: list[ItemNodes]) -> int:
        return sum(length(item.title.value) + sum(layout.measures[n].length for n in item.body) for item in items)

    taken = set(map(id, chosen))
    others = [items for items in found if id(items) not in taken]
    cards = [items for items in others if 2 * sum(bool(item.body or item.image) for item in items) > len(items)]
    framed = [sum(scores.roles[n] in _FRAME_ROLES for i in items for n in range(i.start, i.stop)) for items in cards]
    cards = [items for items, count in zip(cards, framed, strict=True) if count < len(items)]
    largest = max(cards, key=size, default=[])
    builds = set(map(build, chosen))
    if len(largest) >= _MIN_ITEMS and size(largest) > 2 * sum(map(size, chosen)):
        builds.add(build(largest))
    return [items for items in others if build(items) in builds]


def _in_order(runs: list[list[ItemNodes]]) -> list[ItemNodes]:
    """All the items, less those inside another and the copies that a carousel makes."""
    items: list[ItemNodes] = []
    seen = set()
    for item in sorted((item for run in runs for item in run), key=lambda item: (item.start, -item.stop)):
        inside = items and item.start < items[-1].stop and item.cells is None
        if not inside and (not item.url or (item.url, item.title.value) not in seen):
            seen.add((item.url, item.title.value))
            items.append(item)
    return items


def _without_sections(layout: Layout, runs: list[list[ItemNodes]]) -> list[list[ItemNodes]]:
    """Tells a section or a row of cards, which gives way to its items, from a card with a list of tags or sizes."""
    before = [0, *accumulate(measure.length + 1 for measure in layout.measures)]
    listed = [0] * len(layout.nodes)  # the weight of each node that is in the items of a smaller run
    kept = []
    for run in sorted(runs, key=lambda run: run[-1].stop - run[0].start):
        cards = [i for i in run if sum(listed[i.start : i.stop]) <= _MOST * (before[i.stop] - before[i.start])]
        if 2 * len(cards) <= len(run):
            continue
        kept.append(cards)
        titled = sum(length(item.title.value) for item in cards) >= LINE_TITLE_LENGTH * len(cards)
        entries = {i.url or i.image for i in cards if titled or i.body or i.image is not None} - {None}
        if len(entries) > max(1, len(cards) / 2):
            for item in cards:
                listed[item.start : item.stop] = [m.length + 1 for m in layout.measures[item.start : item.stop]]
    return kept
