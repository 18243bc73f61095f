"""What the model is told about a page, before anything learned is applied."""

from dataclasses import dataclass

import numpy as np

from blocks.layout import Floats, Layout
from blocks.stages import Metadata
from scoring.features.appearance import column_columns, look_columns, read_frames
from scoring.features.columns import FeatureTable, Matrix
from scoring.features.cues import cue_columns
from scoring.features.headline import find_opening, find_title, headline_columns
from scoring.features.hints import HINT_COLUMNS
from scoring.features.page_regions import NodeRanges, find_regions, record_columns
from scoring.features.place import block_columns, order_columns, pattern_columns, tree_columns
from scoring.features.structure import Bags, Structure, read_structure
from scoring.features.text_features import declared_words, opening_words, template_columns, text_columns, topic_columns
from scoring.features.units import Units, find_units
from scoring.rules import density_rule, visual_rule


@dataclass(frozen=True, slots=True)
class Features:
    """All that the model needs of a page. Training stores it, and extraction makes it afresh."""

    table: FeatureTable  # a row for each node
    structure: Structure
    regions: NodeRanges
    units: Units
    frames: Floats  # element x `FRAMES`
    words: Bags  # that open each node
    typical: Bags  # three bags that hint at the page's type: what it declares, its words, and its class names
    title: int  # the node that is the headline, or -1

    def __getitem__(self, name: str) -> Matrix:
        return self.table[name]


def read_features(layout: Layout, metadata: Metadata) -> Features:
    """The features of a page with at least one node, for training and extraction alike."""
    structure = read_structure(layout)
    title = find_title(layout, structure, metadata.title)
    words = Bags.of([opening_words(node.text) for node in layout.nodes])
    texts, frames = text_columns(layout), read_frames(layout, structure)
    regions, order = find_regions(layout, structure), order_columns(layout, structure, title)
    headings = np.arange(len(layout.nodes)) - np.asarray(order["order.from_heading"])
    columns = {
        **texts,
        **order,
        **cue_columns(structure, words, headings, find_opening(structure, title)),
        **record_columns(regions, structure, texts, title),
        **tree_columns(layout, structure),
        **pattern_columns(structure, texts, title),
        **template_columns(structure, words),
        **topic_columns(layout, structure, words),
        **block_columns(layout, density_rule(layout), visual_rule(layout)),
        **look_columns(layout, structure, frames, title),
        # The smaller the part of the page that a hint marks, the more it says.
        **dict(zip(HINT_COLUMNS, np.maximum(1.1 - structure.hints.T, 0), strict=True)),
    }
    table = FeatureTable.of(columns, len(layout.nodes))
    main_column = column_columns(table, structure.unlinked**2 + 1e-3)
    table = table.beside(main_column | headline_columns(layout, structure, table, title))
    # The names' hashes are inverted, to keep them apart from the same words in the text.
    bags = np.array(declared_words(layout), np.uint32), np.unique(words.tokens), ~np.unique(structure.names.tokens)
    typical = Bags(np.concatenate(bags), np.array([len(bag) for bag in bags]))
    return Features(table, structure, regions, find_units(layout, structure), frames, words, typical, title)
