"""Fits the model. The sites are split in halves, so that each stage learns from scores of pages that were not seen."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from blocks.errors import BlocksiftError
from blocks.layout import Flags, Floats, Ints
from scoring.features.columns import Matrix, Table, family_of
from scoring.features.page_type import PAGE_TYPES
from scoring.features.region_features import body_candidates, region_table
from scoring.model.inputs import context_table, node_table, survey_table, type_table
from scoring.model.learners import Forest, Regression
from scoring.model.stages import HOPELESS, Model, judge_rows, named_inputs, open_regions, type_chances
from scoring.training.examples import Example, error_costs, fold_of, node_weights, page_weights, trust
from scoring.training.learners import boost, fit_network, fit_regression, to_forest
from scoring.training.lexicons import learn_names, learn_types, learn_words

_TREES = {"objective": "cross_entropy", "min_data_in_leaf": 60, "lambda_l2": 20, "feature_fraction": 0.25}
SURVEY = _TREES | {"num_iterations": 40, "learning_rate": 0.22, "num_leaves": 40, "max_depth": 7}
SHARES = _TREES | {"num_iterations": 35, "learning_rate": 0.2, "num_leaves": 32, "max_depth": 6}
FITS = _TREES | {"num_iterations": 40, "learning_rate": 0.18, "num_leaves": 16, "max_depth": 5, "min_data_in_leaf": 30}
NODES = _TREES | {"num_iterations": 100, "learning_rate": 0.08, "num_leaves": 48, "max_depth": 8}
TYPES = {
    "objective": "multiclass", "num_class": len(PAGE_TYPES), "num_iterations": 40, "learning_rate": 0.15,
    "num_leaves": 8, "max_depth": 4, "min_data_in_leaf": 8, "feature_fraction": 0.2, "lambda_l2": 50,
}  # fmt: skip
# Lighter rows are drawn with a chance in proportion to their weight.
_SURE_WEIGHT = 0.03
_MAX_REGION_COST = 0.15
_MIN_PAGES_A_HALF = 5

Lesson = tuple[Table, Floats, Floats]  # a page's rows, with a target and a weight for each


@dataclass(frozen=True, slots=True)
class _Sample:
    names: tuple[str, ...]
    rows: Matrix
    targets: Floats
    weights: Floats
    pages: Ints


def _draw(lessons: Iterable[Lesson], by_page: Floats, blind_to: Collection[str]) -> _Sample:
    """The features of the families in `blind_to` are set to zero, so that no learner can use them."""
    parts = []
    for at, (table, targets, weights) in enumerate(lessons):
        weights = weights * by_page[at] / _SURE_WEIGHT
        drawn = np.random.default_rng(at).random(len(weights)) < weights
        parts.append((table.values[drawn], targets[drawn], np.maximum(weights[drawn], 1), np.full(drawn.sum(), at)))
    sample = _Sample(table.names, *map(np.concatenate, zip(*parts, strict=True)))
    sample.rows[:, [family_of(name) in blind_to for name in table.names]] = 0
    return sample


def fit(examples: Sequence[Example], blind_to: Collection[str] = ()) -> Model:
    """The model, still without its calibration. It makes no use of the families of features in `blind_to`."""
    halves = np.array([fold_of(example.site, 2, "half") for example in examples])
    if np.bincount(halves[[not example.altered for example in examples]], minlength=2).min() < _MIN_PAGES_A_HALF:
        raise BlocksiftError("there are too few sites to train on: give labelled pages of at least 30")
    by_page, pages = page_weights(examples), [example.features for example in examples]

    def grow(settings: dict[str, Any], lessons: Iterable[Lesson], *hidden: str) -> tuple[Forest, list[Forest]]:
        """The forest to ship, and for each example the half of it that never saw the example's site."""
        sample = _draw(lessons, by_page, (*blind_to, *hidden))
        others = [halves[sample.pages] != half for half in (0, 1)]
        boosters = [boost(settings, sample.rows[own], sample.targets[own], sample.weights[own]) for own in others]
        unseen = [to_forest([booster], sample.names) for booster in boosters]
        return to_forest(boosters, sample.names), [unseen[half] for half in halves]

    words, word_values = learn_words(examples)
    names, name_values = learn_names(examples)
    typical, typical_values = learn_types(examples)

    tables = list(map(survey_table, pages, word_values))
    survey, unseen = grow(SURVEY, map(_survey_lesson, examples, tables), "names")
    scores = list(map(judge_rows, unseen, tables, (page.structure.lengths > 0 for page in pages)))

    profiles = list(map(type_table, pages, typical_values, scores))
    sample = _draw(map(_type_lesson, examples, profiles), by_page, blind_to)
    parts = halves[sample.pages]
    by_half, typers = [_fit_types(sample, parts != half) for half in (0, 1)], _fit_types(sample, parts >= 0)

    for at, profile in enumerate(profiles):
        trees, regression = by_half[halves[at]]
        chances = type_chances(trees, regression, profile)
        tables[at] = context_table(pages[at], tables[at], word_values[at], name_values[at], scores[at], chances)
    regions = list(map(region_table, pages, tables, name_values))
    shares, unseen = grow(SHARES, map(_share_lesson, examples, regions, scores))
    region_shares = list(map(judge_rows, unseen, regions, map(open_regions, regions)))
    fits, unseen = grow(FITS, map(_fit_lesson, examples, regions))
    region_fits = map(judge_rows, unseen, regions, map(body_candidates, regions))

    final = map(node_table, pages, tables, region_shares, region_fits)
    sample = _draw(map(_node_lesson, examples, final, scores), by_page, blind_to)
    nodes = to_forest([boost(NODES, sample.rows, sample.targets, sample.weights)], sample.names)
    network = fit_network(sample.rows, sample.targets, sample.weights)
    return Model(words, names, typical, survey, *typers, shares, fits, nodes, network, np.zeros(0), named_inputs())


def _fit_types(sample: _Sample, own: Flags) -> tuple[Forest, Regression]:
    lessons = sample.rows[own], sample.targets[own], sample.weights[own]
    return to_forest([boost(TYPES, *lessons)], sample.names), fit_regression(*lessons, len(PAGE_TYPES))


def _survey_lesson(example: Example, table: Table) -> Lesson:
    structure = example.features.structure
    guess = (example.labels + structure.unlinked / (structure.lengths + 1)) / 2
    return table, example.labels, node_weights(example, guess) * trust(example)


def _type_lesson(example: Example, table: Table) -> Lesson:
    return table, np.array([PAGE_TYPES.index(example.page_type)]), np.ones(1)


def _region_lengths(example: Example) -> tuple[Floats, Floats]:
    """Of all the text in each region, and of its content."""
    regions, lengths = example.features.regions, example.features.structure.lengths
    return regions.sums(lengths) + 1e-3, regions.sums(lengths * example.labels)


def _share_lesson(example: Example, table: Table, survey: Floats) -> Lesson:
    length, content = _region_lengths(example)
    weights = error_costs(example, length, survey, _MAX_REGION_COST) / 2
    return table, (content / length).clip(0, 1), weights * open_regions(table)


def _fit_lesson(example: Example, table: Table) -> Lesson:
    length, content = _region_lengths(example)
    candidates = body_candidates(table)
    return table, (2 * content / (length + content[0])).clip(0, 1), 0.1 * candidates / np.sqrt(candidates.sum())


def _node_lesson(example: Example, table: Table, survey: Floats) -> Lesson:
    return table, example.labels, node_weights(example, survey) * trust(example) * (survey > HOPELESS)
