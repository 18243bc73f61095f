"""A page cut into nodes, blocks and records, with the densities of each block."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.measure import Measure
from blocks.nodes.cutter import cut_nodes
from blocks.nodes.node import Node
from blocks.records.record import Record
from blocks.records.regions import Regions
from blocks.records.runs import find_records
from blocks.segment import segment
from blocks.snapshot import Snapshot
from blocks.stages import Block
from blocks.tree import HEADING_TAGS, Tree

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Columns of `Layout.sums`.
LENGTH, PUNCTUATION, LINK_LENGTH, LINK_COUNT, PIECES, IMAGES = range(6)

BLOCK_IMPORTANCE, INLINE_IMPORTANCE, EMPHASIS_IMPORTANCE, OTHER_IMPORTANCE = 10, 8, 6, 2
_BLOCK_TAGS = (
    "html body main article section div p pre blockquote ul ol li dl dt dd table tbody thead tr td th figure center "
    "details summary"
)
_IMPORTANCE = {
    **dict.fromkeys(_BLOCK_TAGS.split(), BLOCK_IMPORTANCE),
    **dict.fromkeys("a span font i em u code q cite small sub sup mark abbr math".split(), INLINE_IMPORTANCE),
    **dict.fromkeys(("b", "strong", *HEADING_TAGS), EMPHASIS_IMPORTANCE),
}


@dataclass(frozen=True, slots=True)
class Layout:
    tree: Tree
    nodes: list[Node]
    measures: list[Measure]
    blocks: list[Block]
    sums: Floats  # a row for each node
    node_elements: Ints
    regions: Regions
    records: list[Record]

    def subtree_sums(self, values: Floats) -> Floats:
        """For each element, the sum of the rows of `values` over the nodes that it holds."""
        order = np.argsort(self.node_elements, kind="stable")
        running = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values[order], axis=0)])
        before = np.searchsorted(self.node_elements[order], np.arange(len(self.tree.elements) + 1))
        return np.asarray(running[before[self.tree.stop]] - running[before[:-1]])

    def node_blocks(self) -> Ints:
        """The id of each node's block."""
        return np.repeat(np.arange(len(self.blocks)), [block.stop - block.start for block in self.blocks])


def densities(sums: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Text, punctuation, link and combined density for each row of sums."""
    pieces = np.maximum(sums[:, PIECES], 1)
    text_density, punct_density = sums[:, LENGTH] / pieces, sums[:, PUNCTUATION] / pieces
    link_density = np.minimum(sums[:, LINK_LENGTH] / np.maximum(sums[:, LENGTH], 1), 1)
    return text_density, punct_density, link_density, text_density * punct_density * (1 - link_density)


def lay_out(snapshot: Snapshot, without: Collection[int] = ()) -> Layout:
    """`without` names nodes to leave out, as if the page had never had them."""
    tree = Tree(snapshot)
    nodes, measures = cut_nodes(tree)
    if without:
        nodes = [node for index, node in enumerate(nodes) if index not in without]
        measures = [measure for index, measure in enumerate(measures) if index not in without]
    rows = [(m.length, m.punctuation, m.link_length, m.link_count, m.pieces, not m.pieces) for m in measures]
    sums = np.array(rows, dtype=np.float64).reshape(-1, 6)
    blocks = _describe(tree, nodes, measures, sums, segment(tree, nodes, measures)) if nodes else []
    elements = np.array([node.element for node in nodes], dtype=np.intp)
    regions = Regions(tree, nodes, measures)
    return Layout(tree, nodes, measures, blocks, sums, elements, regions, find_records(regions))


def _path_importances(tree: Tree, measures: list[Measure]) -> Floats:
    """The mean importance of the tags on each node's path."""
    totals, depths = [0] * (len(tree.elements) + 1), [0] * (len(tree.elements) + 1)
    for index, element in enumerate(tree.elements):
        totals[index] = totals[element.parent] + _IMPORTANCE.get(element.tag, OTHER_IMPORTANCE)
        depths[index] = depths[element.parent] + 1
    return np.array([totals[measure.lead] / depths[measure.lead] for measure in measures])


def _describe(
    tree: Tree, nodes: list[Node], measures: list[Measure], sums: Floats, ranges: list[tuple[int, int]]
) -> list[Block]:
    starts = [start for start, _ in ranges]
    totals = np.add.reduceat(sums, starts)
    weights = np.maximum(sums[:, LENGTH], 1)
    importance = np.add.reduceat(_path_importances(tree, measures) * weights, starts) / np.add.reduceat(weights, starts)
    boxes = np.array([node.box for node in nodes])
    corner = np.minimum.reduceat(boxes[:, :2], starts)
    size = np.maximum.reduceat(boxes[:, :2] + boxes[:, 2:], starts) - corner
    counts = totals[:, [LENGTH, LINK_COUNT, IMAGES]].astype(int).tolist()
    figures = np.column_stack([*densities(totals), importance]).tolist()
    blocks = []
    for (start, stop), box, count, figure in zip(
        ranges, np.hstack([corner, size]).tolist(), counts, figures, strict=True
    ):
        element = tree.common_ancestor(measures[start].holder, measures[stop - 1].holder)
        frame = tree.style(element)
        font = tree.style(max(measures[start:stop], key=lambda measure: measure.length).lead)
        look = frame.display, frame.position, font.font_size, font.font_weight, font.color
        blocks.append(Block(start, stop, element, tree.xpath(element), tuple(box), *look, *count, *figure))
    return blocks
