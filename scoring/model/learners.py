"""Trained trees and a regression as plain arrays, so that extraction needs numpy and no training library."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats, Ints
from scoring.features.columns import MISSING, Matrix

_ROWS_AT_ONCE = 256  # keeps the working arrays in the processor's cache
_MAX_DEVIATIONS = 4


def sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2))


@dataclass(frozen=True, slots=True)
class Forest:
    """Boosted trees in one table of forks. A fork's children are neighbours, and a leaf leads to itself."""

    roots: NDArray[np.int32]  # output x tree
    columns: NDArray[np.int32]
    thresholds: Matrix  # above it a row goes to the second child
    children: NDArray[np.int32]  # the first child
    values: Matrix
    depth: NDArray[np.int32]
    credit: Matrix  # fork x family of `EVIDENCE`: what the forks on the way to it added to its value

    def leaves(self, matrix: Matrix) -> Ints:
        """The leaf that each row reaches in each tree."""
        leaves = np.empty((len(matrix), self.roots.size), dtype=np.intp)
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            rows = np.ascontiguousarray(matrix[start : start + _ROWS_AT_ONCE])
            offsets = np.arange(0, rows.size, rows.shape[1])[:, None]
            at = np.broadcast_to(self.roots.ravel().astype(np.intp), (len(rows), self.roots.size))
            for _ in range(int(self.depth)):
                beyond = rows.take(offsets + self.columns.take(at)) > self.thresholds.take(at)
                at = np.add(self.children.take(at), beyond, dtype=np.intp)
            leaves[start : start + len(rows)] = at
        return leaves

    def margins(self, leaves: Ints) -> Floats:
        """The log-odds of each output, for each row of leaves."""
        return np.asarray(self.values.take(leaves).reshape(len(leaves), *self.roots.shape).sum(2, dtype=np.float64))

    def chances(self, leaves: Ints) -> Floats:
        """For a forest with one output."""
        return sigmoid(self.margins(leaves)[:, 0])

    def evidence(self, leaves: Ints) -> Floats:
        """How far each family of `EVIDENCE` moved each row's log-odds."""
        moved = np.zeros((len(leaves), self.credit.shape[1]))
        for start in range(0, len(leaves), _ROWS_AT_ONCE):
            moved[start : start + _ROWS_AT_ONCE] = self.credit.take(leaves[start : start + _ROWS_AT_ONCE].T, 0).sum(0)
        return moved


def squash(matrix: Matrix) -> Matrix:
    """Counts and lengths on a logarithmic scale."""
    return np.asarray(np.copysign(np.log1p(np.abs(matrix)), matrix) * (matrix > MISSING), dtype=np.float32)


def standardise(squashed: Matrix, mean: Matrix, deviation: Matrix) -> Matrix:
    return np.clip((squashed - mean) / deviation, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)


@dataclass(frozen=True, slots=True)
class Regression:
    """Linear in the squashed features. With few rows to learn from, it steadies the trees."""

    mean: Matrix
    deviation: Matrix
    weights: Matrix  # feature x output
    bias: Matrix

    def margins(self, matrix: Matrix) -> Floats:
        inputs = standardise(squash(matrix), self.mean, self.deviation)
        return np.asarray(np.einsum("ij,jk->ik", inputs, self.weights) + self.bias)
