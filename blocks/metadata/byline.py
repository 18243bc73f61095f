"""The short lines around the headline, where a page shows who wrote it and when."""

import re
from typing import NamedTuple

from blocks.nodes.node import Node
from blocks.snapshot import Element, Snapshot
from blocks.text import length

_NODES_AFTER, _NODES_BEFORE = 30, 5
_PROSE_LENGTH = 200
_MAX_PROSE_NODES = 3  # a standfirst and a caption may come between the headline and the byline
_MAX_ELEMENTS = 60
_ANCESTORS = 3
_ELSEWHERE = re.compile(r"(?<![a-z-])(?:comment|related|sidebar|recommend)", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    names: str  # the classes, ids and microdata properties of the elements just around it
    elements: list[int]  # the one that holds it, and those within


def names_of(element: Element) -> str:
    attrs = element.attrs
    return " ".join(
        [attrs[name] for name in ("class", "id", "itemprop", "property", "rel", "data-testid") if name in attrs]
    ).lower()


def byline_nodes(snapshot: Snapshot, nodes: list[Node], headline: int | None) -> list[Line]:
    """The lines that follow the headline until the prose is under way, then those before it, nearest first."""
    if headline is None:
        headline = next((index for index, node in enumerate(nodes) if length(node.text) > _PROSE_LENGTH), None)
        if headline is None:
            return []
    near, prose = [], 0
    for node in nodes[headline + 1 : headline + 1 + _NODES_AFTER]:
        if length(node.text) <= _PROSE_LENGTH:
            near.append(node)
        elif (prose := prose + 1) >= _MAX_PROSE_NODES:
            break
    near[_NODES_BEFORE:_NODES_BEFORE] = reversed(nodes[max(headline - _NODES_BEFORE, 0) : headline])
    return [line for node in near if len(node.text) <= _PROSE_LENGTH and (line := line_of(snapshot, node))]


def line_of(snapshot: Snapshot, node: Node) -> Line | None:
    """The node as a line, unless it is code or an image, or belongs to a comment or to another page's teaser."""
    if not node.text or node.kind == "code":
        return None
    elements = snapshot.elements
    names: list[str] = []
    index = node.element
    while index > 1 and len(names) < _ANCESTORS:
        names.append(names_of(elements[index]))
        index = elements[index].parent
    if _ELSEWHERE.search(" ".join(names)):
        return None
    stop = node.element + 1
    while stop < min(len(elements), node.element + _MAX_ELEMENTS) and elements[stop].parent >= node.element:
        stop += 1
    return Line(node.text, " ".join(names), list(range(node.element, stop)))
