"""Learned values of hashed words: how much more often than usual a word goes with each outcome."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats
from scoring.features.structure import Bags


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
