"""A page's tree as arrays, for asking one question about every node at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from blocks.layout import LENGTH, LINK_LENGTH, Flags, Floats, Ints, Layout
from scoring.features.hints import HINTS, read_hints

LEVELS = 4
NO_HINT = 2.0  # in place of a share of the page, where no element has the hint
_PROSE_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Bags:
    """A bag of hashed tokens for each row."""

    tokens: NDArray[np.uint32]
    sizes: Ints

    @classmethod
    def of(cls, bags: Sequence[tuple[int, ...]]) -> "Bags":
        return cls(np.fromiter(chain.from_iterable(bags), np.uint32), np.fromiter(map(len, bags), np.intp))


@dataclass(frozen=True, slots=True)
class Structure:
    parents: Ints  # the root is its own
    stops: Ints
    depths: Ints
    tops: Ints  # the outermost element that holds the same nodes as each element
    firsts: Ints  # the first node in each element
    counts: Floats  # of the nodes in each element
    shares: Floats  # of the page's text in each element
    elements: Ints  # of each node
    ancestors: Ints  # for each level, each node's next ancestor that holds more nodes than the one before
    lengths: Floats  # of each node
    unlinked: Floats
    prose: Floats  # the unlinked length of each node that is long enough to be running text
    paths: Ints  # nodes with one number here have the same tags and classes above them
    # Node x hint: the smallest share of the page's text among the elements above the node that have the hint.
    hints: NDArray[np.float32]
    names: Bags  # of each element
    marks: Ints  # each element's own bits of `HINTS`

    def inherit(self, values: Floats, combine: np.ufunc) -> Floats:
        """Combines each element's value with those of all its ancestors, by a minimum or a maximum."""
        return _inherit(self.parents, values, combine)

    def nearest(self, elements: Flags) -> Ints:
        """For each node, the lowest of these elements at or above it; else the root."""
        indices = np.arange(len(elements), dtype=np.float64)
        return self.inherit(indices * elements, np.maximum).astype(np.intp)[self.elements]

    def below(self, values: Floats) -> Floats:
        """For each element, the sum of a value over the nodes that it holds."""
        running = np.concatenate([[0], np.cumsum(np.bincount(self.elements, values, len(self.parents)))])
        return np.asarray(running[self.stops] - running[:-1])

    def means(self, values: Floats) -> Floats:
        """For each level, the mean of a value over the nodes that each node's ancestor holds."""
        return np.asarray(self.below(values)[self.ancestors] / self.counts[self.ancestors])

    def within(self, element: int) -> Flags:
        return np.asarray((self.elements >= element) & (self.elements < self.stops[element]))

    def marked(self, *hints: str) -> Flags:
        """Which elements have one of the hints themselves."""
        return np.asarray(self.marks & sum(1 << HINTS.index(hint) for hint in hints) > 0)

    def above(self, element: int) -> Flags:
        """Which elements hold this one, itself included."""
        return np.asarray((np.arange(len(self.stops)) <= element) & (self.stops > element))

    def has(self, *hints: str, under: float = 1.01) -> Flags:
        """Which nodes lie in an element that has one of the hints and less than that share of the page's text."""
        return np.asarray((self.hints[:, [HINTS.index(hint) for hint in hints]] < under).any(axis=1))


def _inherit(parents: Ints, values: Floats, combine: np.ufunc) -> Floats:
    # Each round doubles the reach, so that depth costs only its logarithm.
    while parents.any():
        values, parents = combine(values, values[parents]), parents[parents]
    return np.asarray(combine(values, values[0]))


def read_structure(layout: Layout) -> Structure:
    elements = layout.tree.elements
    bits, names, steps = zip(*map(read_hints, elements), strict=True)
    depths, paths = [0] * len(elements), [0] * len(elements)
    for index, (element, step) in enumerate(zip(elements, steps, strict=True)):
        depths[index] = depths[element.parent] + 1
        paths[index] = crc32(step, paths[element.parent])
    parents = np.maximum(np.array([element.parent for element in elements]), 0)
    lengths = layout.sums[:, LENGTH]
    held = layout.subtree_sums(np.column_stack([np.ones(len(lengths)), lengths]))
    counts, shares = held[:, 0], held[:, 1] / max(lengths.sum(), 1)

    indices = np.arange(len(elements))
    tops = _inherit(parents, np.where(counts > counts[parents] - 1, 0, indices), np.maximum).astype(np.intp)
    above = parents[tops]
    ancestors = [np.where(counts[layout.node_elements] > 1, layout.node_elements, above[layout.node_elements])]
    while len(ancestors) < LEVELS:
        ancestors.append(above[ancestors[-1]])

    marks = np.array(bits, dtype=np.int64)
    leads = np.array([measure.lead for measure in layout.measures])
    hints = _read_hint_shares(parents, marks, shares, np.where(shares[leads] > 0, leads, layout.node_elements))
    unlinked = np.maximum(lengths - layout.sums[:, LINK_LENGTH], 0)
    return Structure(
        parents=parents,
        stops=np.array(layout.tree.stop),
        depths=np.array(depths),
        tops=tops,
        firsts=np.searchsorted(np.maximum.accumulate(layout.node_elements), indices),
        counts=counts,
        shares=shares,
        elements=layout.node_elements,
        ancestors=np.array(ancestors),
        lengths=lengths,
        unlinked=unlinked,
        prose=unlinked * (unlinked > _PROSE_LENGTH),
        paths=np.unique([paths[measure.holder] for measure in layout.measures], return_inverse=True)[1],
        hints=hints,
        names=Bags.of(names),
        marks=marks,
    )


def _read_hint_shares(parents: Ints, marks: Ints, shares: Floats, elements: Ints) -> NDArray[np.float32]:
    """Most elements have no hint, so the work is done on the tree of those that have."""
    hinted = marks != 0
    hinted[0] = True
    nearest = _inherit(parents, np.where(hinted, np.cumsum(hinted) - 1.0, 0), np.maximum).astype(np.intp)
    own = np.where(marks[hinted, None] >> np.arange(len(HINTS)) & 1, shares[hinted, None], NO_HINT)
    return _inherit(nearest[parents[hinted]], own, np.minimum)[nearest[elements]].astype(np.float32)
