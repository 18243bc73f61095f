"""What each stage of the model is told. Training and extraction both build their inputs here."""

import numpy as np

from blocks.data import Metadata
from blocks.layout import Floats, lay_out
from blocks.snapshot import Element, Snapshot, Style
from scoring.features.columns import Table
from scoring.features.context import context_columns
from scoring.features.lexicon import KINDS_OF_PAGE, name_columns, word_columns
from scoring.features.page import Features, read_features
from scoring.features.page_type import PAGE_TYPES, type_columns
from scoring.features.region_features import region_table, verdict_columns


def survey_table(features: Features, words: Floats) -> Table:
    """`words` has the lexicon's values for each token of the page's texts."""
    return features.table.beside(word_columns(features, words))


def type_table(features: Features, tokens: Floats, survey: Floats) -> Table:
    """`tokens` has the lexicon's values for `features.typical`."""
    return Table.of(type_columns(features, tokens, survey), 1)


def context_table(
    features: Features, surveyed: Table, words: Floats, names: Floats, survey: Floats, page_types: Floats
) -> Table:
    """Each node with what the survey found around it. Regions are described from this."""
    types = {f"page.{name}": chance for name, chance in zip(PAGE_TYPES, page_types.tolist(), strict=True)}
    return surveyed.beside(name_columns(features, names) | context_columns(features, words, survey) | types)


def node_table(features: Features, context: Table, shares: Floats, fits: Floats) -> Table:
    return context.beside(verdict_columns(features, shares, fits))


def feature_names() -> dict[str, tuple[str, ...]]:
    """The inputs of each stage in their order, found by describing a page of one word."""
    style = Style("block", "static", "visible", 16, 400, "")
    layout = lay_out(Snapshot("", "", [Element("p", -1, 0, 0, 0, 1, 1, 1, {}, ["word"])], [style]))
    features, one = read_features(layout, Metadata()), np.ones(1)
    words, names = np.zeros((len(features.words.tokens), KINDS_OF_PAGE)), np.zeros((0, KINDS_OF_PAGE))
    surveyed = survey_table(features, words)
    context = context_table(features, surveyed, words, names, one, np.zeros(len(PAGE_TYPES)))
    return {
        "survey": surveyed.names,
        "types": type_table(features, np.zeros((len(features.typical.tokens), len(PAGE_TYPES))), one).names,
        "regions": region_table(features, context, names).names,
        "nodes": node_table(features, context, one, one).names,
    }
