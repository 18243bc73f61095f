"""What each stage of the model is told. Training and extraction both build their inputs here."""

import numpy as np

from blocks.layout import Floats, lay_out
from blocks.snapshot import Element, Snapshot, Style
from blocks.stages import Metadata
from scoring.features.columns import FeatureTable
from scoring.features.lexicon import KINDS_OF_PAGE, cohesion, name_columns, word_columns
from scoring.features.neighbours import VIEWS
from scoring.features.page_features import Features, read_features
from scoring.features.page_type import PAGE_TYPES, type_columns


def survey_table(features: Features, words: Floats) -> FeatureTable:
    """`words` has the lexicon's values for each token of the page's texts."""
    return features.table.without("id").beside(word_columns(features, words))


def type_table(features: Features, tokens: Floats, survey: Floats) -> FeatureTable:
    """`tokens` has the lexicon's values for `features.typical`."""
    return FeatureTable.of(type_columns(features, tokens, survey), 1)


def node_table(
    features: Features, surveyed: FeatureTable, words: Floats, names: Floats, survey: Floats, page_types: Floats
) -> FeatureTable:
    """The survey's own scores are left out: given them, the network copies them and learns less of its own."""
    types = {f"page.{name}": chance for name, chance in zip(PAGE_TYPES, page_types.tolist(), strict=True)}
    topic = {"topic.cohesion": cohesion(features, words, survey)}
    return surveyed.beside(name_columns(features, names) | types | topic)


def feature_names() -> dict[str, tuple[str, ...]]:
    """The inputs of each stage in their order, found by describing a page of one word."""
    style = Style("block", "static", "visible", 16, 400, "")
    layout = lay_out(Snapshot("", "", [Element("p", -1, 0, 0, 0, 1, 1, 1, {}, ["word"])], [style]))
    features, one = read_features(layout, Metadata()), np.ones(1)
    words, names = np.zeros((len(features.words.tokens), KINDS_OF_PAGE)), np.zeros((0, KINDS_OF_PAGE))
    surveyed = survey_table(features, words)
    return {
        "survey": surveyed.names,
        "types": type_table(features, np.zeros((len(features.typical.tokens), len(PAGE_TYPES))), one).names,
        "nodes": node_table(features, surveyed, words, names, one, np.zeros(len(PAGE_TYPES))).names,
        "views": tuple(f"{grouping}{step:+}" for grouping, step, _ in VIEWS),
    }
