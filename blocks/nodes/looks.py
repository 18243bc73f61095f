"""Mends nodes whose meaning shows only in how they look: markers beside their text, and headings made by font."""

import re

from msgspec.structs import replace

from blocks import text
from blocks.measure import Measure
from blocks.nodes.headings import heading_anchor
from blocks.nodes.node import BOLD, Node, TextRun
from blocks.snapshot import TAB_LABEL
from blocks.tree import Tree

_PRICE = re.compile(r"[A-Z]{0,3} ?[$€£¥￥₹₩] ?\d[\d.,]*+(?! [a-z])|\d[\d.,]* ?[$€£元円]$")
_MAX_STYLED_HEADING_LENGTH = 100
_SENTENCE_END = tuple(".,;。，；、")
_MARKER = re.compile(r"\[\d{1,3}\]|\d{1,3}[.)、]|[•·▪◦]")
HTTP_METHOD = re.compile("GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE", re.I)
_PATH = re.compile(r"/\S*")
_MAX_MARKER_CHARACTERS = 7
_SAME_LINE_PX = 12


def join_markers(nodes: list[Node], measures: list[Measure]) -> tuple[list[Node], list[Measure]]:
    """Joins a number, a bullet or an HTTP method, set in a box of its own, to the text or the path on its right."""
    joined: list[Node] = []
    joined_measures: list[Measure] = []
    for node, measure in zip(nodes, measures, strict=True):
        if joined and _marks(joined[-1], node):
            marker, added = joined.pop(), joined_measures.pop().length + 1
            body = f"{marker.text} {node.text}"
            node = replace(node, text=body, hash=text.identity(body), runs=(*marker.runs, TextRun(" "), *node.runs))
            if HTTP_METHOD.fullmatch(marker.text):
                node, measure = (
                    replace(node, kind="code", runs=(), level=0),
                    replace(measure, link_length=0, link_count=0),
                )
            measure = replace(measure, length=measure.length + added)
        joined.append(node)
        joined_measures.append(measure)
    return joined, joined_measures


def _marks(marker: Node, node: Node) -> bool:
    if len(marker.text) > _MAX_MARKER_CHARACTERS or not (marker.runs and node.runs and node.text):
        return False
    if not (_MARKER.fullmatch(marker.text) or (HTTP_METHOD.fullmatch(marker.text) and _PATH.fullmatch(node.text))):
        return False
    return node.box[0] > marker.box[0] and abs(node.box[1] - marker.box[1]) <= _SAME_LINE_PX


def promote_headings(tree: Tree, nodes: list[Node], measures: list[Measure]) -> None:
    """Makes headings of short lines that stand out by font size, or by weight above a longer paragraph."""
    body_size = tree.body_font_size()
    for index, (node, measure) in enumerate(zip(nodes[:-1], measures, strict=False)):
        if (
            node.kind != "paragraph"
            or measure.length > _MAX_STYLED_HEADING_LENGTH
            or measure.link_length
            or node.nesting
            or TAB_LABEL in tree.elements[measure.holder].attrs
        ):
            continue
        scale = tree.style(measure.lead).font_size / body_size
        bold = all(run.marks & BOLD or run.text.isspace() for run in node.runs)
        following, longer = nodes[index + 1], measures[index + 1].length > 2 * measure.length
        leads = longer and (following.kind == "list_item" or not any(run.marks & BOLD for run in following.runs[:1]))
        labels_a_value = node.text.endswith((":", "：")) and following.kind == "paragraph" and not longer
        stands_out = scale >= 1.3 or (bold and (scale >= 1.1 or (scale >= 1 and leads)))
        if not stands_out or labels_a_value or _PRICE.match(node.text):
            continue
        is_one_of_many = index > 0 and measures[index - 1].lead == measure.lead  # paragraphs of a text in large type
        if (
            not is_one_of_many
            and any(map(str.isalnum, node.text))
            and "\n" not in node.text
            and not node.text.endswith(_SENTENCE_END)
        ):
            level = 2 if scale >= 1.4 else 3 if scale >= 1.15 else 4
            nodes[index] = replace(node, kind="heading", level=level, anchor=heading_anchor(tree, measure.holder))
