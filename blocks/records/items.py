"""Chooses the records that are a listing's items, and reads the title, link, text and image of each."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from blocks.data import Scores
from blocks.layout import Layout
from blocks.nodes.node import BOLD, Run
from blocks.records.data import Field, ItemNodes, Record
from blocks.records.regions import Regions
from blocks.records.rows import row_items
from blocks.records.runs import runs_of
from blocks.records.stamps import locate_date
from blocks.text import length
from blocks.tree import absolute_link

_MIN_ITEMS = 3
_MOST = 0.6
_NEARLY_ALL = 0.8
_MAX_TITLE_LENGTH = 300
_LINE_TITLE_LENGTH = 20
_MAX_BUTTON_LENGTH = 40
_MAX_TEASER_LENGTH = 500
_MAX_ITEM_NODES = 60
_LINK_REACH = 6
_FRAME_ROLES = ("footer", "dialog", "advert")


def find_items(layout: Layout, scores: Scores) -> list[ItemNodes]:
    """The items of a listing or collection. Another type of page has items only if they are nearly all its body."""
    listing = scores.page_type in ("listing", "collection")
    kept = [m.length * (score > 0.5) for m, score in zip(layout.measures, scores.nodes["model"], strict=True)]
    runs, tables = (
        runs_of(layout.records),
        [index for index, size in enumerate(kept) if size and layout.nodes[index].cells],
    )
    if not listing:
        runs = _short_records(runs, kept)
        covered = {node for run in runs for node in range(run[0].start, run[-1].stop)}.union(tables)
        if sum([kept[node] for node in covered]) <= _NEARLY_ALL * sum(kept):
            return []
    found = _without_sections(layout, [items for run in runs if (items := _read_run(layout.regions, run))])
    found += row_items(layout.regions, tables)
    chosen = [items for items in found if 2 * sum(any(kept[i.start : i.stop]) for i in items) >= len(items)]
    if listing:
        chosen += _like_the_chosen(layout, found, chosen, scores)
    items = _in_order(chosen)
    linked = {node for item in items if item.url for node in range(item.start, item.stop)}
    return items if listing or sum([kept[node] for node in linked]) > _NEARLY_ALL * sum(kept) else []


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

    others = [items for items in found if not any(items is run for run in chosen)]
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
        titled = sum(length(item.title.value) for item in cards) >= _LINE_TITLE_LENGTH * len(cards)
        entries = {i.url or i.image for i in cards if titled or i.body or i.image is not None} - {None}
        if len(entries) > max(1, len(cards) / 2):
            for item in cards:
                listed[item.start : item.stop] = [m.length + 1 for m in layout.measures[item.start : item.stop]]
    return kept


def _read_run(regions: Regions, run: Sequence[Record]) -> list[ItemNodes]:
    """The run's records as items, if most have a title of their own and something that goes with it."""
    run = [record for record in run if record.stop - record.start <= _MAX_ITEM_NODES]
    nodes = regions.nodes
    counts = Counter(text for r in run for text in {node.image or node.text for node in nodes[r.start : r.stop]})
    same = {text for text, count in counts.items() if count > max(1, _NEARLY_ALL * len(run) - 1e-9)}
    items = [item for record in run if (item := _read_item(regions, record, same))]
    if len({item.url for item in items}) == 1:  # a link that all have, such as "Reply", is no item's own
        items = [replace(item, url=None) for item in items]
    if len(items) < 2 or len(items) < _MOST * len(run):
        return []
    entries = sum(bool(item.url or item.image or (item.body and _stands_out(regions, item))) for item in items)
    return items if entries >= _MOST * len(items) else []


def _stands_out(regions: Regions, item: ItemNodes) -> bool:
    return regions.font(item.title.node) != regions.font(item.body[0])


def _read_item(regions: Regions, record: Record, same: set[str]) -> ItemNodes | None:
    """`same` holds the texts and images that nearly every record of the run has."""
    nodes, span = regions.nodes, range(record.start, record.stop)
    images = [index for index in span if nodes[index].image]
    links = {index: _link(regions, index) for index in span}
    votes = Counter(link for link in links.values() if link)
    lines = [index for index in span if nodes[index].runs and nodes[index].text not in same]
    title = max(lines, key=lambda index: _prominence(regions, index, links[index], votes), default=None)
    pictures = [index for index in images if nodes[index].image not in same] or images
    image = max(pictures, key=lambda index: nodes[index].box[2] * nodes[index].box[3], default=None)
    if title is not None and regions.measures[title].length <= _MAX_TITLE_LENGTH:
        name = _title_words(regions, title)
    elif image is not None and nodes[image].alt and links[image]:
        title, name = image, nodes[image].alt or ""
    else:
        return None
    link = links[title] or (links[image] if image is not None else None) or next(iter(votes), None)
    furniture = [index for index in span if nodes[index].text in same and _is_button(regions, index)]
    body = [i for i in span if nodes[i].text and i not in furniture and (i != title or name != nodes[i].text)]
    body = [index for index in body if index == title or nodes[index].text != name]
    url = absolute_link(regions.tree.snapshot.base, link) if link else None
    return ItemNodes(record.start, record.stop, Field(title, name), url, body, image, furniture)


def _is_button(regions: Regions, index: int) -> bool:
    """A price or a size is a field even where all the items happen to agree in it."""
    return regions.measures[index].length <= _MAX_BUTTON_LENGTH and not any(map(str.isdigit, regions.nodes[index].text))


def _link(regions: Regions, index: int) -> str | None:
    """Where most of the node leads, unless that is nowhere."""
    node = regions.nodes[index]
    link = None
    if node.image:
        element = node.element
        for _ in range(_LINK_REACH):
            element = max(regions.parents[element], 0)
            link = link or (regions.tag(element) == "a" and regions.tree.elements[element].attrs.get("href")) or None
    elif regions.measures[index].link_length:
        link = max(node.runs, key=lambda run: len(run.text) * (run.link is not None), default=Run("")).link
    return link if link and link != "#" and not link.startswith("javascript:") else None


def _prominence(regions: Regions, index: int, link: str | None, votes: Counter[str]) -> float:
    """How much a line looks like a title: a heading, large or bold, linked as the picture is, and made of words."""
    node, measure = regions.nodes[index], regions.measures[index]
    style = regions.tree.style(measure.lead)
    letters = sum(map(str.isalpha, node.text[:_MAX_BUTTON_LENGTH]))
    digits = sum(map(str.isdigit, node.text[:_MAX_BUTTON_LENGTH]))
    score = min(style.font_size, 24) / 6 + min(measure.length, 40) / 20 + 0.7 * bool(node.runs[0].marks & BOLD)
    score += 2 * (regions.tag(measure.holder) in ("h1", "h2", "h3", "h4", "h5", "h6", "dt")) + (node.kind == "heading")
    if link:
        score += 2.5 * min(measure.link_length / min(measure.length, 15), 1) + 0.7 * (votes[link] > 1)
        score -= 1.5 * (measure.link_count > 2)
    if not link or measure.link_length < _LINE_TITLE_LENGTH:
        score -= 4 * (letters <= digits) + 3 * bool(digits and measure.length < 30 and locate_date(node.text))
    return score - 1.5 * (measure.length > 130) - 5 * (measure.length > _MAX_TITLE_LENGTH) - index * 1e-3


def _title_words(regions: Regions, index: int) -> str:
    """The title in a line that may also have a date or a summary: its longest link, or its first line."""
    node = regions.nodes[index]
    by_link: dict[str, str] = {}
    for run in node.runs:
        if run.link is not None:
            by_link[run.link] = by_link.get(run.link, "") + run.text
    words = max(by_link.values(), key=len, default="").strip()
    if len(words) < len(node.text) / 4 and node.kind == "heading":
        words = ""
    return (words or node.text).partition("\n")[0].strip()
