"""Fits the model. The sites are split in halves, so that each stage learns from scores of pages that were not seen."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from blocks.errors import BlocksiftError
from blocks.layout import Flags, Floats, Ints
from scoring.features.columns import FeatureTable, Matrix, family_of
from scoring.features.neighbours import find_neighbours
from scoring.features.page_type import PAGE_TYPES
from scoring.model.inputs import node_table, survey_table, type_table
from scoring.model.learners import Forest, Regression
from scoring.model.page_model import HOPELESS, Model, judge_rows, named_inputs, type_chances
from scoring.training.examples import Example, fold_of, node_weights, page_weights, trust
from scoring.training.fit_network import PageLesson, fit_network
from scoring.training.fit_trees import boost, fit_regression, to_forest
from scoring.training.lexicons import learn_names, learn_types, learn_words

SURVEY = {
    "objective": "cross_entropy", "num_iterations": 28, "learning_rate": 0.3, "num_leaves": 40, "max_depth": 7,
    "min_data_in_leaf": 40, "feature_fraction": 0.25, "lambda_l2": 10,
}  # fmt: skip
TYPES = {
    "objective": "multiclass", "num_class": len(PAGE_TYPES), "num_iterations": 40, "learning_rate": 0.15,
    "num_leaves": 8, "max_depth": 4, "min_data_in_leaf": 8, "feature_fraction": 0.2, "lambda_l2": 50,
}  # fmt: skip
# Lighter rows are drawn with a chance in proportion to their weight.
_SURE_WEIGHT = 0.06
_LISTED_LINE_WEIGHT, _GUESSED_LINE_WEIGHT = 3, 0.3  # on a page whose reference is incomplete
_ARTICLE_DISCOUNT = 0.5  # in log-odds: most labelled pages are articles, which would draw every doubtful page
_LEAST_ERROR = 0.03  # that the survey is taken to make on any node
_PAGE_COST_ROWS = 20  # a page costs the network as much as this many more rows
_MIN_PAGES_A_HALF = 5

Lesson = tuple[FeatureTable, Floats, Floats]  # a page's rows, with a target and a weight for each


@dataclass(frozen=True, slots=True)
class _TrainingSample:
    names: tuple[str, ...]
    rows: Matrix
    targets: Floats
    weights: Floats
    pages: Ints


def _draw(lessons: Iterable[Lesson], by_page: Floats, blind_to: Collection[str]) -> _TrainingSample:
    """The features of the families in `blind_to` are set to zero, so that no learner can use them."""
    parts = []
    for at, (table, targets, weights) in enumerate(lessons):
        weights = weights * by_page[at] / _SURE_WEIGHT
        drawn = np.random.default_rng(at).random(len(weights)) < weights
        parts.append((table.values[drawn], targets[drawn], np.maximum(weights[drawn], 1), np.full(drawn.sum(), at)))
    sample = _TrainingSample(table.names, *map(np.concatenate, zip(*parts, strict=True)))
    sample.rows[:, _hidden(table.names, tuple(blind_to))] = 0
    return sample


@cache
def _hidden(names: tuple[str, ...], families: tuple[str, ...]) -> Ints:
    return np.flatnonzero([family_of(name) in families for name in names])


def fit(examples: Sequence[Example], blind_to: Collection[str] = ()) -> Model:
    """The model, still without its calibration. It makes no use of the families of features in `blind_to`."""
    halves = np.array([fold_of(example.site, 2, "half") for example in examples])
    if np.bincount(halves[[not example.altered for example in examples]], minlength=2).min() < _MIN_PAGES_A_HALF:
        raise BlocksiftError("there are too few sites to train on: give labelled pages of at least 30")
    by_page, pages = page_weights(examples), [example.features for example in examples]

    words, word_values = learn_words(examples)
    names, name_values = learn_names(examples)
    typical, typical_values = learn_types(examples)

    tables = list(map(survey_table, pages, word_values))
    by_whole_page = by_page * [example.complete for example in examples]
    sample = _draw(map(_survey_lesson, examples, tables), by_whole_page, (*blind_to, "names"))
    others = [halves[sample.pages] != half for half in (0, 1)]
    boosters = [boost(SURVEY, sample.rows[own], sample.targets[own], sample.weights[own]) for own in others]
    survey, unseen = to_forest(boosters, sample.names), [to_forest([each], sample.names) for each in boosters]
    scores = [judge_rows(unseen[h], t, p.structure.lengths > 0) for h, t, p in zip(halves, tables, pages, strict=True)]

    profiles = list(map(type_table, pages, typical_values, scores))
    sample = _draw(map(_type_lesson, examples, profiles), by_whole_page, blind_to)
    parts = halves[sample.pages]
    by_half, typers = [_fit_types(sample, parts != half) for half in (0, 1)], _fit_types(sample, parts >= 0)

    lessons = []
    for at, example in enumerate(examples):
        trees, regression = by_half[halves[at]]
        chances = type_chances(trees, regression, profiles[at])
        table = node_table(pages[at], tables[at], word_values[at], name_values[at], scores[at], chances)
        table.values[:, _hidden(table.names, tuple(blind_to))] = 0
        lessons.append(_node_lesson(example, table, scores[at], by_page[at]))
    first, second = (fit_network(lessons, table.names, seed) for seed in (0, 1))
    return Model(words, names, typical, survey, *typers, first, second, np.zeros(0), named_inputs())


def _fit_types(sample: _TrainingSample, own: Flags) -> tuple[Forest, Regression]:
    lessons = sample.rows[own], sample.targets[own], sample.weights[own]
    regression = fit_regression(*lessons, len(PAGE_TYPES))
    # Twice, since the regression's margins are averaged with the trees'.
    regression.bias[PAGE_TYPES.index("article")] -= 2 * _ARTICLE_DISCOUNT
    return to_forest([boost(TYPES, *lessons)], sample.names), regression


def _survey_lesson(example: Example, table: FeatureTable) -> Lesson:
    structure = example.features.structure
    guess = (example.labels + structure.unlinked / (structure.lengths + 1)) / 2
    return table, example.labels, node_weights(example, guess) * trust(example)


def _type_lesson(example: Example, table: FeatureTable) -> Lesson:
    return table, np.array([PAGE_TYPES.index(example.page_type)]), np.ones(1)


def _node_lesson(example: Example, table: FeatureTable, survey: Floats, page_weight: float) -> PageLesson:
    """Where the reference is incomplete, the survey stands in for the rest of it."""
    hopeful = survey > HOPELESS
    labels = example.labels if example.complete else np.maximum(example.labels, survey)
    weights = (node_weights(replace(example, labels=labels), survey) * trust(example))[hopeful]
    if not example.complete:
        weights *= np.where(example.labels[hopeful] > 0, _LISTED_LINE_WEIGHT, _GUESSED_LINE_WEIGHT)
    unlearned = weights @ (np.abs(labels - survey)[hopeful] + _LEAST_ERROR)
    worth = float(page_weight * np.sqrt(unlearned / (len(weights) + _PAGE_COST_ROWS)))
    neighbours = find_neighbours(example.features, survey, hopeful)
    return PageLesson(table.values[hopeful], neighbours, labels[hopeful], weights * page_weight, worth)
