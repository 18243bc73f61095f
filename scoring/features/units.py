"""The groups of nodes that are kept or dropped together, and the nodes that follow another's verdict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from blocks.layout import Flags, Ints, Layout
from blocks.nodes.node import NOTE, Node
from blocks.text import length
from scoring.features.structure import Structure

_MAX_NODES_AN_ITEM = 2  # a list with more only lays out posts or cards
_HANDLE = re.compile(r"\(@[\w.@-]+\)")  # how the markup for embedding a post names its author
_BARE_HANDLE = re.compile(r"@\w{2}")
_POST_LINK = re.compile(r"https?://(?:www\.)?([^/]+)/[^/?]+/.*\d")  # deeper than a profile, and with an id
_MIN_CARD_LENGTH = 40
_MAX_UNIT_SHARE = 0.5  # of the page's text; a quotation or callout with more is only a wrapper


@dataclass(frozen=True, slots=True)
class Units:
    wholes: Ints  # the nodes of one list, callout, quotation, note or caption share a number
    media: Flags  # images and embeds
    embedded: Flags  # posts on social networks, quoted or shown as cards
    citations: list[tuple[int, int]]  # a node with a note's mark, and a node of that note


def find_units(layout: Layout, structure: Structure) -> Units:
    nodes = layout.nodes
    media = np.array([node.kind in ("image", "embed") for node in nodes])
    members: dict[tuple[str, int, int], list[int]] = {}
    for index, node in enumerate(nodes):
        if not media[index]:
            for nest in node.nesting:
                members.setdefault((nest.tag, nest.container, nest.item * (nest.tag == "note")), []).append(index)
    wholes = np.arange(len(nodes))
    captions = np.array([node.kind == "caption" for node in nodes])
    wholes = np.maximum.accumulate(np.where(captions & np.append(False, captions[:-1]), 0, wholes))
    # The outermost unit comes first, and is applied last.
    for (tag, container, _), indices in reversed(members.items()):
        if len(indices) > 1 and _goes_whole(tag, container, indices, nodes, structure):
            wholes[indices] = indices[0]
    embedded = np.zeros_like(media)
    for (tag, _, _), indices in members.items():
        if tag == "blockquote" and _is_signed(nodes[indices[-1]]):
            embedded[indices] = True
    for card in _linked_posts(nodes, layout.tree.snapshot.url):
        embedded[card] = True
    return Units(wholes, media, embedded, _citations(nodes, members))


def _is_signed(node: Node) -> bool:
    return bool(_HANDLE.search(node.text)) and any(run.link for run in node.runs)


def _linked_posts(nodes: list[Node], url: str) -> Iterator[list[int]]:
    """The cards that are one link to a post on another site, and show its author's handle and its words."""

    def link(index: int) -> str | None:
        return nodes[index].runs[0].link if nodes[index].linked else None

    for target, group in groupby((index for index, node in enumerate(nodes) if node.text), link):
        if target and (post := _POST_LINK.match(target)) and post[1] not in url:
            card = list(group)
            text = " ".join(nodes[index].text for index in card)
            if _BARE_HANDLE.search(text) and length(text) >= _MIN_CARD_LENGTH:
                yield card


def _goes_whole(tag: str, container: int, indices: list[int], nodes: list[Node], structure: Structure) -> bool:
    if tag in ("ul", "ol", "dl"):
        items = {nest.item for index in indices for nest in nodes[index].nesting if nest.container == container}
        return len(indices) <= _MAX_NODES_AN_ITEM * len(items)
    return bool(structure.lengths[indices].sum() < _MAX_UNIT_SHARE * structure.lengths.sum())


def _citations(nodes: list[Node], members: dict[tuple[str, int, int], list[int]]) -> list[tuple[int, int]]:
    notes: dict[str, list[int]] = {}
    for (tag, _, _), indices in members.items():
        if tag == "note" and (runs := nodes[indices[0]].runs):
            notes.setdefault(runs[0].text.strip(), []).extend(indices)
    if not notes:
        return []
    marks = ((index, run.text.strip()) for index, node in enumerate(nodes) for run in node.runs if run.marks & NOTE)
    return [(index, note) for index, mark in marks for note in notes.get(mark, ()) if note != index]
