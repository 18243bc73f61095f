"""Reads a record as an item: its title, link, text and image."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from blocks.metadata.locales import page_locale
from blocks.nodes.node import BOLD, TextRun
from blocks.records.record import Field, ItemNodes, Record
from blocks.records.regions import Regions
from blocks.records.stamps import locate_date
from blocks.tree import absolute_link

LINE_TITLE_LENGTH = 20  # a line with a shorter link is more likely a tag or a menu's entry than a title
MAX_ITEM_NODES = 60
_MOST = 0.6
_NEARLY_ALL = 0.8
_MAX_TITLE_LENGTH = 300
_MAX_BUTTON_LENGTH = 40
_OPENING = 10  # characters
_LINK_REACH = 6
_NO_PAGE = ("javascript:", "tel:", "mailto:")


def read_run(regions: Regions, run: Sequence[Record]) -> list[ItemNodes]:
    """The run's records as items, if most have a title of their own and something that goes with it."""
    run = [record for record in run if record.stop - record.start <= MAX_ITEM_NODES]
    nodes = regions.nodes
    counts = Counter(text for r in run for text in {node.image or node.text for node in nodes[r.start : r.stop]})
    same = {text for text, count in counts.items() if count >= max(2, _NEARLY_ALL * len(run))}
    openings = Counter(opening for r in run for opening in {node.text[:_OPENING] for node in nodes[r.start : r.stop]})
    labels = {opening for opening, count in openings.items() if count >= max(3, _NEARLY_ALL * len(run))}
    states = _states(regions, run, same)
    found = (read_item(regions, range(record.start, record.stop), same, labels, states) for record in run)
    items = list(filter(None, found))
    if len({item.url for item in items}) == 1:  # a link that all have, such as "Reply", is no item's own
        items = [replace(item, url=None) for item in items]
    if len({item.background for item in items}) == 1:  # and such a background is decoration
        items = [replace(item, background=None) for item in items]
    if 2 * sum(is_section(regions, item) for item in items) >= len(items):
        return []
    if len(items) < 2 or len(items) < _MOST * len(run):
        return []
    entries = sum(bool(item.url or item.image or (item.body and _stands_out(regions, item))) for item in items)
    return items if entries >= _MOST * len(items) else []


def _states(regions: Regions, run: Sequence[Record], same: set[str]) -> set[str]:
    """The texts of nearly every record in whose place another says something else, as "In stock" and "Sold out" do."""
    nodes = regions.nodes
    lines = [
        {(regions.paths[nodes[at].element], nodes[at].text) for at in range(r.start, r.stop) if _is_button(regions, at)}
        for r in (run if same else ())
    ]
    # For each such text, the fewest lines that a record which has it has in that place.
    fewest: dict[tuple[int, str], int] = {}
    for own in lines:
        counts = Counter(path for path, _ in own)
        for path, text in own:
            if text and text in same:
                fewest[path, text] = min(counts[path], fewest.get((path, text), MAX_ITEM_NODES))
    return {
        text
        for own in lines
        for path, text in fewest.keys() - own
        if any(other == path and words and words not in same for other, words in own)
        and sum(other == path for other, _ in own) >= fewest[path, text]
    }


def is_section(regions: Regions, item: ItemNodes) -> bool:
    """Whether it is part of the page's own text, as in an API reference: it has code, or links to itself."""
    page, _, fragment = (item.url or "").partition("#")
    anchored = bool(fragment) and fragment[0] not in "/!" and page == regions.tree.snapshot.url.partition("#")[0]
    return anchored or any(regions.nodes[node].kind == "code" for node in item.body)


def _stands_out(regions: Regions, item: ItemNodes) -> bool:
    return regions.font(item.title.node) != regions.font(item.body[0])


def read_item(
    regions: Regions,
    span: range,
    same: Collection[str] = (),
    labels: Collection[str] = (),
    states: Collection[str] = (),
) -> ItemNodes | None:
    """`same` holds the texts and images that nearly every record of the run has, and `labels` such first words.

    Those of them that are `states` are no furniture.
    """
    nodes = regions.nodes
    images = [index for index in span if nodes[index].image]
    links = {index: link_of(regions, index) for index in span}
    votes = Counter(link for link in links.values() if link)
    lines = [index for index in span if nodes[index].runs and nodes[index].text not in same]
    ranks = {n: _prominence(regions, n, links[n], votes) - 2.5 * (nodes[n].text[:_OPENING] in labels) for n in lines}
    title = max(ranks, key=ranks.__getitem__, default=None)
    pictures = [index for index in images if nodes[index].image not in same] or images
    image = max(pictures, key=lambda index: nodes[index].box[2] * nodes[index].box[3], default=None)
    if title is not None and regions.measures[title].length <= _MAX_TITLE_LENGTH:
        name = _title_words(regions, title)
    elif image is not None and nodes[image].alt and links[image]:
        title, name = image, nodes[image].alt or ""
    else:
        return None
    link = links[title] or (links[image] if image is not None else None) or next(iter(votes), None)
    repeated = (index for index in span if nodes[index].text in same and nodes[index].text not in states)
    furniture = [index for index in repeated if _is_button(regions, index)]
    body = [i for i in span if nodes[i].text and i not in furniture and (i != title or name != nodes[i].text)]
    body = [index for index in body if index == title or nodes[index].text != name]
    url = absolute_link(regions.tree.snapshot.base, link) if link else None
    background = regions.background(span) if image is None else None
    return ItemNodes(span.start, span.stop, Field(title, name), url, body, image, furniture, background=background)


def _is_button(regions: Regions, index: int) -> bool:
    """A price or a size is a field even where all the items happen to agree in it."""
    return regions.measures[index].length <= _MAX_BUTTON_LENGTH and not any(map(str.isdigit, regions.nodes[index].text))


def link_of(regions: Regions, index: int) -> str | None:
    """Where most of the node leads, unless that is nowhere."""
    node = regions.nodes[index]
    link = None
    if node.image:
        element = node.element
        for _ in range(_LINK_REACH):
            element = max(regions.parents[element], 0)
            link = link or (regions.tag(element) == "a" and regions.tree.elements[element].attrs.get("href")) or None
    elif regions.measures[index].link_length:
        link = max(node.runs, key=lambda run: len(run.text) * (run.link is not None), default=TextRun("")).link
    return link if link and link != "#" and not link.startswith(_NO_PAGE) else None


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
    if not link or measure.link_length < LINE_TITLE_LENGTH:
        score -= 4 * (letters <= digits) + 3 * bool(digits and measure.length < 30 and _is_dated(regions, node.text))
    return score - 1.5 * (measure.length > 130) - 5 * (measure.length > _MAX_TITLE_LENGTH) - index * 1e-3


def _is_dated(regions: Regions, line: str) -> bool:
    return locate_date(line, page_locale(tag=regions.tree.snapshot.language)) is not None


def _title_words(regions: Regions, index: int) -> str:
    """The title in a line that may also have a date or a summary: its longest link, or its first line."""
    node = regions.nodes[index]
    by_link: dict[str, str] = {}
    for run in node.runs:
        if run.link is not None:
            by_link[run.link] = by_link.get(run.link, "") + run.text
    words = max(by_link.values(), key=len, default="").strip()
    first_line = node.text.partition("\n")[0]
    if (node.kind == "heading" and 4 * len(words) < len(node.text)) or (
        words.partition("\n")[0] not in first_line and (node.runs[0].marks & BOLD or not _is_dated(regions, first_line))
    ):
        words = ""  # a link such as "Read more", after or below the title
    return (words or node.text).partition("\n")[0].strip()
