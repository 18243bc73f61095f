"""What the model is told about a page."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.data import Metadata
from blocks.layout import Floats, Layout
from scoring.features.columns import stack
from scoring.features.hints import HINTS
from scoring.features.place import block_columns, layout_columns, order_columns, pattern_columns, tree_columns
from scoring.features.structure import Bags, Structure, read_structure
from scoring.features.wording import declared_words, find_title, opening_words, text_columns, topic_columns


@dataclass(frozen=True, slots=True)
class Features:
    """All that the model needs of a page. Training stores it, and extraction makes it afresh."""

    names: tuple[str, ...]
    values: NDArray[np.float32]  # node x name
    structure: Structure
    words: Bags  # that open each node
    declared: Bags  # one bag: the words of the page's address, title, declared types and body class
    title: int  # the node that is the headline, or -1

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.values[:, self.names.index(name)]


def read_features(layout: Layout, metadata: Metadata, density: Floats, visual: Floats) -> Features:
    """`density` and `visual` are the two rules' scores for each block."""
    structure = read_structure(layout)
    title = find_title(layout, structure, metadata.title)
    words = Bags.of([opening_words(node.text) for node in layout.nodes])
    texts = text_columns(layout)
    columns = {
        **texts,
        **order_columns(layout, structure, title),
        **tree_columns(layout, structure),
        **pattern_columns(structure, texts, title),
        **topic_columns(layout, structure, words),
        **block_columns(layout, density, visual),
        **layout_columns(layout, structure),
        **dict(zip(HINTS, structure.hints.T, strict=True)),
    }
    declared = Bags.of([declared_words(layout)])
    return Features(tuple(columns), stack(columns, len(layout.nodes)), structure, words, declared, title)
