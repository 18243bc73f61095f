"""A labelled page, and how much each of its nodes should count in training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from blocks.data import PageType
from blocks.layout import Floats
from blocks.nodes.node import Node
from scoring.features.page import Features

_MIN_REACHABLE_F1 = 0.7
_STYLED_WEIGHT = 1.5
_COPY_WEIGHT = 0.5
_MAX_NODE_COST = 0.25
_PARAGRAPH_LENGTH = 150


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
    altered: bool = False  # a copy of a page, which is trained on and never measured


def text_of(nodes: list[Node], scores: Floats) -> str:
    return "\n".join(node.text for node, score in zip(nodes, scores, strict=True) if score > 0.5)


def fold_of(site: str, folds: int, salt: str = "") -> int:
    return (crc32(f"{site}{salt}".encode()) * 2654435761 >> 16) % folds


def page_weights(examples: Sequence[Example]) -> Floats:
    """Evens out large sets and sites, and favours pages with their stylesheets, since users' pages have them."""
    originals = [example for example in examples if not example.altered]
    sources, sites = Counter(e.source for e in originals), Counter(e.site for e in originals)
    return np.array([
        (max(sources.values()) / sources[example.source]) ** 0.25
        / sites[example.site] ** 0.4
        * (_STYLED_WEIGHT if example.features["box.styled"][0] else 1)
        * (_COPY_WEIGHT if example.altered else 1)
        # A reference that the page does not bear out is a poor teacher, and an empty one is mostly a mistake.
        * (0 if not example.labels.any() else 1 if example.reachable_f1 > _MIN_REACHABLE_F1 else 0.3)
        for example in examples
    ])  # fmt: skip


def error_costs(example: Example, lengths: Floats, scores: Floats, limit: float = _MAX_NODE_COST) -> Floats:
    """About what a mistake on text of each of these lengths costs the page's F1, given the nodes' scores so far."""
    return np.asarray(np.minimum(2 * lengths / _both(example, scores), limit) ** 0.8)


def _both(example: Example, scores: Floats) -> float:
    return float((example.labels + scores) @ example.features.structure.lengths + 400)


def node_weights(example: Example, scores: Floats) -> Floats:
    """The cost of a mistake on each node, lowered where the reference is likely to be the one at fault."""
    structure, labels = example.features.structure, example.labels
    agreement = max(float(2 * (labels * scores) @ structure.lengths / _both(example, scores)), 0.05)
    return np.asarray(error_costs(example, structure.lengths, scores) * agreement**0.5)


def trust(example: Example) -> Floats:
    """Many references stop short of an article's end, so a left-out paragraph on the body's own path counts less."""
    structure, labels = example.features.structure, example.labels
    content = np.bincount(structure.paths, labels * structure.prose)
    on_main_path = (content > 0.3 * max(content.sum(), 1))[structure.paths]
    omitted = on_main_path & (labels < 0.3) & (structure.prose > _PARAGRAPH_LENGTH)
    return np.where(omitted & (example.page_type in ("article", "documentation")), 0.3, 1)
