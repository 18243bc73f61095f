"""A labelled page, and how much each of its nodes should count in training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from blocks.layout import Floats
from blocks.nodes.node import Node
from blocks.stages import PageType
from scoring.features.page_features import Features
from scoring.features.page_type import PROSE_TYPES

_MIN_REACHABLE_F1 = 0.7
_STYLED_WEIGHT = 1.8
_RARE_TYPE_WEIGHT = 1.6  # of any page but an article or documentation
_COPY_WEIGHT = 0.5
_MAX_NODE_COST = 0.25
_LINE_COST = 20  # a stray or missing line also breaks the runs of tokens across it, which costs this many letters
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
    complete: bool = True  # else the reference has only some of the content, and says nothing of the rest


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
        * (1 if example.page_type in PROSE_TYPES else _RARE_TYPE_WEIGHT)
        * (_COPY_WEIGHT if example.altered else 1)
        # A reference that the page does not bear out is a poor teacher, and an empty one is mostly a mistake.
        * (0 if not example.labels.any() else 1 if example.reachable_f1 > _MIN_REACHABLE_F1 else 0.3)
        for example in examples
    ])  # fmt: skip


def node_weights(example: Example, scores: Floats) -> Floats:
    """About what a mistake on each node costs the page's F1, lowered where the reference is likely to be at fault."""
    lengths, labels = example.features.structure.lengths, example.labels
    sizes = lengths + _LINE_COST * (lengths > 0) * (example.run_size > 1)
    both = float((labels + scores) @ sizes + 400)
    agreement = max(float(2 * (labels * scores) @ sizes / both), 0.05)
    return np.asarray(np.minimum(2 * sizes / both, _MAX_NODE_COST) ** 0.8 * agreement**0.5)


def trust(example: Example) -> Floats:
    """Many references stop short of an article's end, so a left-out paragraph on the body's own path counts less."""
    structure, labels = example.features.structure, example.labels
    content = np.bincount(structure.paths, labels * structure.prose)
    on_main_path = (content > 0.3 * max(content.sum(), 1))[structure.paths]
    omitted = on_main_path & (labels < 0.3) & (structure.prose > _PARAGRAPH_LENGTH)
    return np.where(omitted & (example.page_type in PROSE_TYPES), 0.3, 1)
