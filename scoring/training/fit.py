"""Fits the model. The sites are split in halves, so that each stage learns from scores of pages that were not seen."""

from collections.abc import Callable, Sequence

import numpy as np

from blocks.errors import BlocksiftError
from blocks.layout import Floats
from scoring.features.context import first_guess
from scoring.model.learners import Matrix
from scoring.model.stages import (
    HOPELESS,
    PAGE_TYPES,
    Model,
    feature_names,
    first_matrix,
    first_scores,
    page_matrix,
    second_matrix,
    type_chances,
)
from scoring.training.examples import Example, fold_of, node_weights, page_weights
from scoring.training.learners import boost, fit_network, to_forest
from scoring.training.lexicons import learn_declared, learn_names, learn_words

_NODES = {"objective": "cross_entropy", "min_data_in_leaf": 60, "lambda_l2": 20, "feature_fraction": 0.3}
FIRST = _NODES | {"num_iterations": 50, "learning_rate": 0.2, "num_leaves": 40, "max_depth": 7}
SECOND = _NODES | {"num_iterations": 140, "learning_rate": 0.06, "num_leaves": 48, "max_depth": 8}
TYPES = {
    "objective": "multiclass", "num_class": len(PAGE_TYPES), "num_iterations": 40, "learning_rate": 0.15,
    "num_leaves": 8, "max_depth": 4, "min_data_in_leaf": 8, "feature_fraction": 0.3, "lambda_l2": 2,
}  # fmt: skip
# Lighter nodes are drawn with a chance in proportion to their weight.
_SURE_WEIGHT = 0.02
_MIN_PAGES_A_HALF = 5


def fit(examples: Sequence[Example], with_layout: bool = True) -> Model:
    """The model, still without its calibration."""
    halves = [fold_of(example.site, 2, "half") for example in examples]
    others = [[at for at, half in enumerate(halves) if half != own] for own in (0, 1)]
    if min(map(len, others)) < _MIN_PAGES_A_HALF:
        raise BlocksiftError("there are too few sites to train on: give labelled pages of at least 30")
    words, word_values = learn_words(examples)
    names, name_values = learn_names(examples)
    declared, declared_values = learn_declared(examples)
    by_page = page_weights(examples)

    def draw(
        chosen: Sequence[int], matrix: Callable[[int], Matrix], scores: Sequence[Floats], least: float
    ) -> tuple[Matrix, Floats, Floats]:
        rows, labels, weights = [], [], []
        for at in chosen:
            weight = node_weights(examples[at], scores[at]) * by_page[at] / _SURE_WEIGHT
            drawn = (np.random.default_rng(at).random(len(weight)) < weight) & (scores[at] > least)
            rows.append(matrix(at)[drawn])
            labels.append(examples[at].labels[drawn])
            weights.append(np.maximum(weight[drawn], 1))
        return np.concatenate(rows), np.concatenate(labels), np.concatenate(weights)

    pages = np.concatenate([page_matrix(e.features, v) for e, v in zip(examples, declared_values, strict=True)])
    types = np.array([PAGE_TYPES.index(example.page_type) for example in examples])
    typers = [boost(TYPES, pages[chosen], types[chosen]) for chosen in others]
    chances = [type_chances(to_forest([typer]), pages) for typer in typers]

    firsts = [
        first_matrix(example.features, word_values[at], name_values[at], chances[halves[at]][at], with_layout)
        for at, example in enumerate(examples)
    ]
    guesses = [(e.labels + first_guess(e.features) / (e.features.structure.lengths + 1)) / 2 for e in examples]
    first = [boost(FIRST, *draw(chosen, firsts.__getitem__, guesses, 0)) for chosen in others]
    forests = [to_forest([booster]) for booster in first]
    scores = [first_scores(forests[halves[at]], e.features, firsts[at]) for at, e in enumerate(examples)]

    def second(at: int) -> Matrix:
        return second_matrix(examples[at].features, firsts[at], scores[at], with_layout)

    drawn = draw(range(len(examples)), second, scores, HOPELESS)
    second_stage = to_forest([boost(SECOND, *drawn)]), fit_network(*drawn)
    return Model(
        words,
        names,
        declared,
        to_forest(typers),
        to_forest(first),
        *second_stage,
        np.zeros(0),
        with_layout,
        feature_names(with_layout),
    )
