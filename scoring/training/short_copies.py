"""Copies of articles that are cut short, so that the comments, offers and notices after them outweigh them."""

import random
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from blocks.layout import Floats, Layout, lay_out
from blocks.nodes.node import Node
from blocks.snapshot import Element, Snapshot, Style
from scoring.features.page_features import Features
from scoring.features.text_features import KINDS

_PARAGRAPH_LENGTH = 100
_NOTICE_LENGTHS = (90, 1200)
_MAX_NOTICE_NODES = 9
_MIN_NOTICE_CUES = 2
_TAGS = {"heading": "h3", "list_item": "li"}
_PADDING_PX = 16
_SEQUEL_LENGTH = 400  # of boilerplate prose after the article, such as comments
# The shares of articles that get each kind of copy.
_SHARE_WITH_SEQUEL, _SHARE_WITHOUT, _SHARE_WITH_NOTICE, _SHARE_WITH_OWN_BOX = 0.6, 0.06, 0.9, 0.2


@dataclass(frozen=True, slots=True)
class Tail:
    """Nodes of the page that are moved into a box at the end of its article."""

    nodes: range
    is_content: bool


def find_notices(features: Features, labels: Floats) -> list[Tail]:
    """The page's own offers, sign-up boxes and legal notices, wherever they stand."""
    structure, regions = features.structure, features.regions
    cues = (features["wording.offer_cue"] + features["wording.legal_cue"]) * np.sqrt(features.words.sizes + 1)
    sums = np.column_stack(
        [structure.unlinked, structure.lengths, cues, labels, features["tags.kind"] > KINDS["image"]]
    )
    singles = np.arange(len(labels))
    starts, stops = np.append(regions.starts, singles), np.append(regions.stops, singles + 1)
    unlinked, length, cued, content, blocks = np.vstack([regions.sums(sums), sums]).T
    fit = (unlinked > _NOTICE_LENGTHS[0]) & (length < _NOTICE_LENGTHS[1]) & (unlinked > 0.6 * length)
    fit &= (cued > _MIN_NOTICE_CUES - 0.5) & (content + blocks < 0.01) & (stops - starts <= _MAX_NOTICE_NODES)
    fit &= (starts > features.title) | (stops <= features.title)
    return [Tail(range(start, stop), False) for start, stop in zip(starts[fit], stops[fit], strict=True)]


def shortened(
    layout: Layout, features: Features, labels: Floats, last: int, tail: Tail | None, rng: random.Random
) -> tuple[Layout, Floats] | None:
    """The article ends at node `last`, and then with the tail. None if the page's markup does not allow that."""
    end = int(np.flatnonzero(labels > 0.5)[-1])
    gone = {*range(last + 1, end + 1), *(tail.nodes if tail else ())}
    moved = [layout.nodes[index] for index in tail.nodes if layout.nodes[index].runs] if tail else []
    snapshot, bottom = layout.tree.snapshot, layout.nodes[last].box[1] + layout.nodes[last].box[3]
    added = 0
    if moved:
        snapshot, added = _with_box(layout, int(features.structure.tops[layout.nodes[last].element]), last, moved, rng)
    short = lay_out(snapshot, without={index + len(moved) * (index > last) for index in gone})
    left = [index for index in range(len(labels)) if index not in gone]
    at = sum(index <= last for index in left)
    if len(short.nodes) != len(left) + len(moved) or short.nodes[at - 1].text != layout.nodes[last].text:
        return None
    if moved and short.nodes[at].text.split() != moved[0].text.split():
        return None
    old_bottom = layout.nodes[end].box[1] + layout.nodes[end].box[3]
    for index, node in enumerate(short.nodes):
        x, y, width, height = node.box
        if y >= old_bottom >= bottom and not at <= index < at + len(moved):
            short.nodes[index] = replace(node, box=(x, y - old_bottom + bottom + added, width, height))
    return short, np.insert(labels[left], at, [bool(tail and tail.is_content)] * len(moved))


def _with_box(layout: Layout, after: int, last: int, nodes: list[Node], rng: random.Random) -> tuple[Snapshot, int]:
    """Adds a box with the nodes' text after an element, in the font of node `last`. Also returns the box's height."""
    snapshot, at = layout.tree.snapshot, layout.tree.stop[after]
    x, top, width, height = layout.nodes[last].box
    text = replace(layout.tree.style(layout.measures[last].lead), display="block", position="static", floated=False)
    inset = _PADDING_PX * (rng.random() < 0.6)
    shade = "rgb(244, 244, 240)" if inset and rng.random() < 0.7 else text.background
    text = replace(text, background=shade, bordered=False, font_size=text.font_size * rng.choice((1, 1, 1, 0.8)))
    looks: list[Style] = [
        replace(text, bordered=bool(inset) and rng.random() < 0.6),
        text,
        replace(text, font_size=text.font_size * 1.3, font_weight=700),
        replace(text, display="inline"),
    ]
    first_look, top = len(snapshot.styles), top + height + _PADDING_PX
    added: list[Element] = []
    lines: list[int | str] = []
    y = top + inset
    for node in nodes:
        look = first_look + 1 + (node.kind == "heading")
        tall = round(text.font_size * 1.5 * (1 + len(node.text) * text.font_size // 2 // max(width, 100)))
        own, box = at + 1 + len(added), (x + inset, y, width - 2 * inset, tall)
        lines.append(own)
        added.append(
            Element(_TAGS.get(node.kind, "p"), at, look, *box, 1, {}, [own + 1] if node.linked else [node.text])
        )
        if node.linked:
            added.append(Element("a", own, first_look + 3, *box, 1, {"href": "/"}, [node.text]))
        y += tall + _PADDING_PX
    parent = snapshot.elements[after].parent
    added.insert(0, Element("div", parent, first_look, x, top, width, y - top, 1, {}, lines))

    def moved(index: int) -> int:
        return index + len(added) * (index >= at)

    elements = [
        replace(old, parent=moved(old.parent), children=[moved(c) if isinstance(c, int) else c for c in old.children])
        for old in snapshot.elements
    ]
    siblings = elements[parent].children
    siblings.insert(siblings.index(after) + 1, at)
    elements[at:at] = added
    return replace(snapshot, elements=elements, styles=snapshot.styles + looks), y - top + _PADDING_PX


def short_copies(layout: Layout, features: Features, labels: Floats, rng: random.Random) -> list[tuple[Layout, Floats]]:
    """A copy that ends early, and one that ends in a box: of a notice from the page, or of the article's own text."""
    structure = features.structure
    paragraphs = np.flatnonzero((labels > 0.5) & (structure.lengths > _PARAGRAPH_LENGTH)).tolist()
    if len(paragraphs) < 4:
        return []
    wanted: list[tuple[int, Tail | None]] = []
    has_sequel = structure.prose[paragraphs[-1] :] @ (labels[paragraphs[-1] :] < 0.5) > _SEQUEL_LENGTH
    if rng.random() < (_SHARE_WITH_SEQUEL if has_sequel else _SHARE_WITHOUT):
        wanted.append((paragraphs[rng.choice((0, 0, 1, 2))], None))
    last = paragraphs[rng.choice((0, 0, 0, 1, 1, 2))]
    if structure.counts[layout.nodes[last].element] == 1:
        notices = find_notices(features, labels)
        if notices and rng.random() < _SHARE_WITH_NOTICE:
            wanted.append((last, rng.choices(notices, [len(notice.nodes) for notice in notices])[0]))
        elif rng.random() < _SHARE_WITH_OWN_BOX:
            # Without these, any box at an article's end would be taken for a notice.
            start = rng.choice([index for index in paragraphs if index > last]) - rng.randrange(2)
            own = range(max(start, last + 1), min(start + rng.randint(2, 5), paragraphs[-1] + 1))
            if (labels[own] > 0.5).all():
                wanted.append((last, Tail(own, True)))
    return [copy for last, tail in wanted if (copy := shortened(layout, features, labels, last, tail, rng))]
