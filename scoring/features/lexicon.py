"""Learned values of hashed words: how much more often than usual a word goes with each outcome."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats
from scoring.features.columns import Columns, shifted, window
from scoring.features.page_features import Features
from scoring.features.structure import Bags

KINDS_OF_PAGE = 3  # a word or a name has a value on any page, one in a forum, and one on a listing or in a shop


@dataclass(frozen=True, slots=True)
class Lexicon:
    tokens: NDArray[np.uint32]  # sorted
    values: NDArray[np.float16]  # token x outcome

    def look_up(self, bags: Bags) -> Floats:
        """A row of values for each token of the bags; zeros for one that is unknown."""
        if not len(self.tokens):
            return np.zeros((len(bags.tokens), self.values.shape[1]))
        places = np.minimum(np.searchsorted(self.tokens, bags.tokens), len(self.tokens) - 1)
        return np.asarray(self.values[places] * (self.tokens[places] == bags.tokens)[:, None], dtype=np.float64)


def pool(values: Floats, bags: Bags) -> tuple[Floats, Floats, Floats]:
    """The sum, the least and the greatest of each bag's values; zeros for an empty bag."""
    filled = bags.sizes > 0
    starts = (np.cumsum(bags.sizes) - bags.sizes)[filled]
    pooled = np.zeros((3, len(bags.sizes), values.shape[1]))
    if len(starts):
        for row, combine in zip(pooled, (np.add, np.minimum, np.maximum), strict=True):
            row[filled] = combine.reduceat(values, starts)
    return pooled[0], pooled[1], pooled[2]


def word_columns(features: Features, words: Floats) -> Columns:
    """`words` has the lexicon's values for each token of the page's texts."""
    totals, least, most = pool(words, features.words)
    means = totals / np.sqrt(features.words.sizes + 1)[:, None]
    mean, index = means[:, 0], np.arange(len(means))
    heading = (index - features["order.from_heading"]).astype(np.intp)
    later_heading = (features["tags.level"] > 0) & (index > features.title)
    return {
        **{f"wording.mean{kind}": column for kind, column in enumerate(means.T)},
        **{f"wording.heading{kind}": column for kind, column in enumerate(means[heading].T)},
        **{f"wording.up{level}": column for level, column in enumerate(features.structure.means(mean)[:3])},
        "wording.least": least[:, 0],
        "wording.most": most[:, 0],
        "wording.-1": shifted(mean, -1),
        "wording.+1": shifted(mean, 1),
        "wording.behind": window(mean, 6, -1),
        "wording.ahead": window(mean, -1, 6),
        "wording.worst_heading_so_far": np.minimum.accumulate(mean * later_heading),
    }


def cohesion(features: Features, words: Floats, scores: Floats) -> Floats:
    """The share of a node's rare words that other content of the page has too. A word is rare if no lexicon has it."""
    rare = words[:, 0] == 0
    owners = np.repeat(np.arange(len(scores)), features.words.sizes)[rare]
    tokens = np.unique(features.words.tokens[rare], return_inverse=True)[1]
    elsewhere = np.minimum(np.bincount(tokens, scores[owners])[tokens] - scores[owners], 1)
    return np.asarray(np.bincount(owners, elsewhere, len(scores)) / (np.bincount(owners, None, len(scores)) + 1))


def name_columns(features: Features, names: Floats) -> Columns:
    """`names` has the lexicon's values for each token of the page's class names."""
    structure = features.structure
    totals, least, most = pool(names, structure.names)
    named, owner = totals[:, 0], structure.elements
    # The names on a wrapper of the whole page say nothing about one part of it.
    local, nearby = (structure.shares[:, None] < share for share in (0.9, 0.4))
    lows = np.hstack([least[:, :1] * local, totals[:, :1] * local, totals * nearby])
    highs = np.hstack([most[:, :1] * local, totals * nearby])
    inherited = structure.inherit(np.hstack([lows, -highs]), np.minimum)[owner]
    return {
        **{f"names.inherited{number}": column for number, column in enumerate(inherited.T)},
        "names.own": named[owner] + named[structure.parents[owner]],
        "names.up0": named[structure.ancestors[0]],
        "names.up1": named[structure.ancestors[1]],
        "names.known": np.count_nonzero(names[:, 0]) / len(named),
    }
