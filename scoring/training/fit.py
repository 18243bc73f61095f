"""Fits the model to labelled pages. Whatever one part learns from another comes from sites that the other never saw."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

import lightgbm
import numpy as np

from blocks.layout import Floats, Ints
from blocks.records import Node, PageType
from scoring.features import Features
from scoring.lexicon import Lexicon
from scoring.model import PAGE_TYPES, Matrix, Model, first_matrix, page_matrix, predict, second_matrix
from scoring.structure import Bags

_COMMON = {"verbosity": -1, "deterministic": True, "force_col_wise": True, "seed": 0, "max_bin": 63, "num_threads": 1}
_NODES = _COMMON | {"objective": "cross_entropy", "min_data_in_leaf": 60, "lambda_l2": 20, "feature_fraction": 0.3}
FIRST = _NODES | {"num_iterations": 70, "learning_rate": 0.15, "num_leaves": 40}
SECOND = _NODES | {"num_iterations": 160, "learning_rate": 0.06, "num_leaves": 48}
TYPES = _COMMON | {
    "objective": "multiclass", "num_class": len(PAGE_TYPES), "num_iterations": 40, "learning_rate": 0.15,
    "num_leaves": 8, "min_data_in_leaf": 8, "feature_fraction": 0.3, "lambda_l2": 2,
}  # fmt: skip
_MIN_SITES = 4
_PRIOR_SITES = 8
# Lighter nodes are drawn with a chance in proportion to their weight.
_SURE_WEIGHT = 0.02


@dataclass(frozen=True, slots=True)
class Example:
    site: str
    features: Features
    labels: Floats  # for each node, from 0 to 1
    page_type: PageType
    nodes: list[Node]
    reference: str
    run_size: int  # tokens in each of the runs that F1 counts
    weight: float = 1.0


def fold_of(site: str, folds: int, salt: str = "") -> int:
    return (crc32(f"{site}{salt}".encode()) * 2654435761 >> 16) % folds


def _learn_lexicon(
    examples: Sequence[Example], bags: Sequence[Bags], outcomes: Sequence[Floats], bases: Sequence[Floats]
) -> tuple[Lexicon, list[Floats]]:
    """Each site has one vote on a token. Also returns the values of each example's tokens without its own site's vote."""
    sites = np.unique([example.site for example in examples], return_inverse=True)[1]
    sizes = [len(bag.tokens) for bag in bags]
    vocabulary, token_ids = np.unique(np.concatenate([bag.tokens for bag in bags]), return_inverse=True)
    votes, vote_ids = np.unique(token_ids * len(examples) + np.repeat(sites, sizes), return_inverse=True)
    surprises = np.concatenate(
        [np.repeat(o - b, bag.sizes, axis=0) for bag, o, b in zip(bags, outcomes, bases, strict=True)]
    )
    voted = votes // len(examples)
    opinions = (
        np.column_stack([np.bincount(vote_ids, column) for column in surprises.T]) / np.bincount(vote_ids)[:, None]
    )
    totals = np.column_stack([np.bincount(voted, column) for column in opinions.T])
    voters = np.bincount(voted)[:, None]

    def value(total: Floats, count: Ints) -> Floats:
        return np.asarray(total / (count + _PRIOR_SITES) * (count >= _MIN_SITES))

    known = voters[:, 0] >= _MIN_SITES
    lexicon = Lexicon(vocabulary[known], value(totals, voters)[known].astype(np.float16).astype(np.float32))
    return lexicon, np.split(
        value(totals[token_ids] - opinions[vote_ids], voters[token_ids] - 1), np.cumsum(sizes)[:-1]
    )


def _learn_lexicons(examples: Sequence[Example]) -> list[tuple[Lexicon, list[Floats]]]:
    # A word's worth is what it adds to the knowledge that long lines are content more often.
    bands = [np.log2(example.features.structure.lengths + 1).astype(np.intp).clip(0, 9) for example in examples]
    every = np.concatenate(bands)
    by_band = np.bincount(every, np.concatenate([e.labels for e in examples]), 10) / (
        np.bincount(every, None, 10) + 1e-9
    )
    shares = []
    for example in examples:
        structure = example.features.structure
        shares.append(
            (structure.below(example.labels * structure.lengths) / (structure.below(structure.lengths) + 1))[:, None]
        )
    types = [np.eye(len(PAGE_TYPES))[[PAGE_TYPES.index(example.page_type)]] for example in examples]
    count = len(examples)
    return [
        _learn_lexicon(examples, [e.features.words for e in examples], [e.labels[:, None] for e in examples], [by_band[b, None] for b in bands]),
        _learn_lexicon(examples, [e.features.structure.names for e in examples], shares, [np.concatenate(shares).mean(axis=0)] * count),
        _learn_lexicon(examples, [e.features.declared for e in examples], types, [np.mean(types, axis=0)] * count),
    ]  # fmt: skip


def _node_weights(example: Example, pages_of_site: int) -> Floats:
    """About what a mistake on the node costs the page's F1, evened out a little."""
    lengths = example.features.structure.lengths
    cost = np.minimum(lengths / (example.labels @ lengths + 300), 0.25)
    return np.asarray(cost**0.8 * example.weight / pages_of_site**0.4)


def fit(examples: Sequence[Example], with_layout: bool = True) -> Model:
    """The model, still without its calibration."""
    (words, word_values), (names, name_values), (declared, declared_values) = _learn_lexicons(examples)
    halves = [fold_of(example.site, 2, "half") for example in examples]
    pages_of = Counter(example.site for example in examples)
    random = np.random.default_rng(0)
    weights = [_node_weights(example, pages_of[example.site]) for example in examples]
    drawn = [random.random(len(weight)) * _SURE_WEIGHT < weight for weight in weights]

    def boost(settings: dict[str, object], matrix: Callable[[int], Matrix], chosen: Sequence[int]) -> lightgbm.Booster:
        rows = np.concatenate([matrix(at)[drawn[at]] for at in chosen])
        labels = np.concatenate([examples[at].labels[drawn[at]] for at in chosen])
        weight = np.concatenate([np.maximum(weights[at][drawn[at]] / _SURE_WEIGHT, 1) for at in chosen])
        return lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weight, params=settings))

    pages = np.concatenate(
        [page_matrix(e.features, values) for e, values in zip(examples, declared_values, strict=True)]
    )
    types = np.array([PAGE_TYPES.index(example.page_type) for example in examples])
    firsts = [
        first_matrix(e.features, *values, with_layout)
        for e, *values in zip(examples, word_values, name_values, strict=True)
    ]
    others = [[at for at, half in enumerate(halves) if half != own] for own in (0, 1)]
    typers = [lightgbm.train(TYPES, lightgbm.Dataset(pages[chosen], types[chosen], params=TYPES)) for chosen in others]
    first = [boost(FIRST, firsts.__getitem__, chosen) for chosen in others]

    def second(at: int) -> Matrix:
        features, half = examples[at].features, halves[at]
        scores = predict([first[half]], firsts[at]) * (features.structure.lengths > 0)
        return second_matrix(features, firsts[at], scores, predict([typers[half]], pages[at : at + 1])[0], with_layout)

    return Model(words, names, declared, typers, first, boost(SECOND, second, range(len(examples))), [], with_layout)
