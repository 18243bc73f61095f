"""A labelled page, and how much each of its nodes should count in training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from blocks.data import PageType
from blocks.layout import Floats
from blocks.nodes.node import Node
from scoring.features.columns import LAYOUT
from scoring.features.page import Features
from scoring.training.labels import f1, label_nodes

_MIN_REACHABLE_F1 = 0.7
_STYLED_WEIGHT = 1.5
_MAX_NODE_COST = 0.25


@dataclass(frozen=True, slots=True)
class Example:
    source: str  # the set that it comes from
    site: str
    features: Features
    nodes: list[Node]
    reference: str
    run_size: int  # tokens in each of the runs that F1 counts
    page_type: PageType
    labels: Floats  # for each node, from 0 to 1
    reachable_f1: float  # by perfect choices

    def text(self, scores: Floats) -> str:
        return _text(self.nodes, scores)


def _text(nodes: list[Node], scores: Floats) -> str:
    return "\n".join(node.text for node, score in zip(nodes, scores, strict=True) if score > 0.5)


def make_example(
    source: str, site: str, features: Features, nodes: list[Node], reference: str, run_size: int, page_type: PageType
) -> Example:
    labels = label_nodes([node.text for node in nodes], reference)
    reachable = f1(_text(nodes, labels), reference, run_size)
    return Example(source, site, features, nodes, reference, run_size, page_type, labels, reachable)


def fold_of(site: str, folds: int, salt: str = "") -> int:
    return (crc32(f"{site}{salt}".encode()) * 2654435761 >> 16) % folds


def page_weights(examples: Sequence[Example]) -> list[float]:
    """Evens out large sets and sites, and favours pages with their stylesheets, since users' pages have them."""
    sources, sites = Counter(e.source for e in examples), Counter(e.site for e in examples)
    return [
        (max(sources.values()) / sources[example.source]) ** 0.25
        / sites[example.site] ** 0.4
        * (_STYLED_WEIGHT if example.features[f"{LAYOUT}styled"][0] else 1)
        # A reference that the page does not bear out is a poor teacher, and an empty one is mostly a mistake.
        * (0 if not example.labels.any() else 1 if example.reachable_f1 > _MIN_REACHABLE_F1 else 0.3)
        for example in examples
    ]


def node_weights(example: Example, scores: Floats) -> Floats:
    """About what a mistake on each node costs the page's F1, given the scores so far."""
    lengths, labels = example.features.structure.lengths, example.labels
    both = (labels + scores) @ lengths + 400
    agreement = max(float(2 * (labels * scores) @ lengths / both), 0.05)
    return np.asarray(np.minimum(2 * lengths / both, _MAX_NODE_COST) ** 0.8 * agreement**0.5)
