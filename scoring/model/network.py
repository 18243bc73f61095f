"""The network that judges nodes with their regions. Each round sums up every region and tells the nodes in it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from blocks.layout import Floats
from scoring.features.columns import Matrix
from scoring.features.neighbours import VIEWS, Neighbours
from scoring.model.learners import squash, standardise

# OpenBLAS wakes its threads for a product of more multiplications, and they then spin for longer than a page takes.
_MAX_PRODUCT = 1 << 18

Product = Callable[[Matrix, Matrix], Matrix]


def small_products(left: Matrix, right: Matrix) -> Matrix:
    """`left @ right`, a few rows at a time."""
    step = max(_MAX_PRODUCT // right.size, 1)
    whole = len(left) // step * step
    stacked = left[:whole].reshape(-1, step, len(right)) @ right
    return np.concatenate([stacked.reshape(whole, right.shape[1]), left[whole:] @ right])


@dataclass(frozen=True, slots=True)
class Pass:
    """What the network computed on its way, which both learning and the reasons need."""

    first: Matrix  # each row's state from its own features
    heard: list[Matrix]  # for each round: each row's state, and beside it the summaries of its regions
    added: list[Matrix]  # for each round: what it added to the state
    last: Matrix
    margins: Matrix


@dataclass(frozen=True, slots=True)
class NodeNetwork:
    mean: Matrix
    deviation: Matrix
    first: Matrix  # feature x state
    first_bias: Matrix
    rounds: Matrix  # round x (state and summaries) x state
    round_biases: Matrix
    output: Matrix
    output_bias: Matrix
    families: Matrix  # (feature, then view) x family of `EVIDENCE`

    @property
    def copies(self) -> int:
        """Each view sums up its own slice of the state. This many copies of the state make one slice for each."""
        return int(self.rounds.shape[1] // len(self.output)) - 1

    def inputs(self, rows: Matrix) -> Matrix:
        return standardise(squash(rows), self.mean, self.deviation)

    def run(self, inputs: Matrix, summarise: Callable[[Matrix], Matrix], product: Product) -> Pass:
        """`summarise` turns a slice for each row and view into the mean slice of the group that is seen there."""
        first = state = np.maximum(product(inputs, self.first) + self.first_bias, 0)
        heard, added = [], []
        for weights, bias in zip(self.rounds, self.round_biases, strict=True):
            summaries = summarise(np.tile(state, self.copies).reshape(len(state) * len(VIEWS), -1))
            heard.append(np.hstack([state, summaries.reshape(len(state), -1)]))
            added.append(np.maximum(product(heard[-1], weights) + bias, 0))
            state = state + added[-1]
        return Pass(first, heard, added, state, np.einsum("ij,j->i", state, self.output) + self.output_bias)

    def judge(self, inputs: Matrix, neighbours: Neighbours) -> Pass:
        """Runs on one page."""
        width = self.copies * len(self.output) // len(VIEWS)
        places = (neighbours.members.reshape(-1, 1) * np.intp(width) + np.arange(width)).ravel()

        def summarise(slices: Matrix) -> Matrix:
            sums = np.bincount(places, (slices * neighbours.shares.reshape(-1, 1)).ravel())
            return sums.astype(np.float32).reshape(-1, width).take(neighbours.seen.ravel(), 0)

        return self.run(inputs, summarise, small_products)

    def evidence(self, inputs: Matrix, done: Pass) -> Floats:
        """How far each family of `EVIDENCE` raised each row's log-odds: its values times the slopes along them.

        A region is mostly made of nodes like the row, so its summary counts only by how it differs from the row.
        """
        rows, size = len(inputs), len(self.output)
        slope, by_view = np.tile(self.output, (rows, 1)), np.zeros((rows, len(VIEWS)), np.float32)
        for weights, heard, added in reversed(list(zip(self.rounds, done.heard, done.added, strict=True))):
            back = small_products(slope * (added > 0), weights.T).reshape(rows, -1, size)
            slope += back.sum(axis=1)
            parts = heard.reshape(back.shape)
            moved = back[:, 1:] * (parts[:, 1:] - parts[:, :1])
            by_view += np.einsum("ijk->ij", moved.reshape(rows, len(VIEWS), -1))
        by_feature = small_products(slope * (done.first > 0), self.first.T) * inputs
        return small_products(np.hstack([by_feature, by_view]), self.families).astype(np.float64)
