"""Named columns of numbers. A name is `family.feature`, and the family says what kind of evidence it is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Flags, Floats, Ints

Matrix = NDArray[np.float32]
Columns = dict[str, Floats | NDArray[np.generic] | float]

MISSING = -1e9  # stands for a feature that a row lacks; it is below every threshold

# Each family that can be the reason for a verdict, in the words of that reason.
EVIDENCE = {
    "text": "its length and punctuation",
    "links": "its share of links",
    "wording": "its wording",
    "topic": "how it relates to the page's subject",
    "order": "its place in the reading order",
    "container": "the text around it",
    "repeats": "its likeness to other parts of the page",
    "tags": "its tags",
    "names": "its class names",
    "block": "the size and place of its block",
    "position": "its position on the page",
    "font": "its font",
    "box": "its background, borders and spacing",
}
# Two more families are never a reason. `page` is the same for every row, and `id` only numbers groups of nodes.
LAYOUT = ("block", "position", "font", "box")  # the families that need a rendered page


@dataclass(frozen=True, slots=True)
class FeatureTable:
    names: tuple[str, ...]
    values: Matrix  # row x name
    _places: dict[str, int] = field(default_factory=dict, init=False, repr=False)  # filled on the first look-up

    @classmethod
    def of(cls, columns: Columns, rows: int) -> "FeatureTable":
        values = np.empty((len(columns), rows), dtype=np.float32)
        for row, column in zip(values, columns.values(), strict=True):
            row[:] = column
        values[np.isnan(values)] = MISSING
        return cls(tuple(columns), values.T)

    def __getitem__(self, name: str) -> Matrix:
        if not self._places:
            self._places.update(zip(self.names, range(len(self.names)), strict=True))
        return self.values[:, self._places[name]]

    def without(self, family: str) -> "FeatureTable":
        names, places = _other_families(self.names, family)
        return FeatureTable(names, self.values[:, places])

    def beside(self, columns: Columns) -> "FeatureTable":
        added = FeatureTable.of(columns, len(self.values))
        return FeatureTable(self.names + added.names, np.hstack([self.values, added.values]))


@cache
def _other_families(names: tuple[str, ...], family: str) -> tuple[tuple[str, ...], Ints]:
    places = [place for place, name in enumerate(names) if family_of(name) != family]
    return tuple(names[place] for place in places), np.array(places)


def one_hot(name: str, values: Floats | Matrix, choices: Iterable[int]) -> Columns:
    """A column for each choice, for a number that names a kind and is no amount."""
    return {f"{name}={choice}": values == choice for choice in choices}


def family_of(name: str) -> str:
    return name.partition(".")[0]


def shifted(values: Floats, by: int) -> Floats:
    """Each node gets the value of the node `by` places later; -1 past either end."""
    result = np.full(len(values), -1.0)
    if by > 0:
        result[:-by] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def running(values: Floats | Flags) -> Floats:
    """The sum of the rows before each row, and last the sum of all."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def window(values: Floats, before: int, after: int) -> Floats:
    """The sum over nodes from `before` places earlier to `after` places later."""
    sums, index = running(values), np.arange(len(values))
    return np.asarray(sums.take(index + after + 1, mode="clip") - sums.take(index - before, mode="clip"))
