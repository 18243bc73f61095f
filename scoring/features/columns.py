"""Named columns of numbers, with a value for each node or one for the whole page."""

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats
from scoring.model.learners import MISSING

Columns = dict[str, Floats | NDArray[np.generic] | float]
LAYOUT = "layout_"  # the prefix of every feature that needs a rendered page


def stack(columns: Columns, rows: int) -> NDArray[np.float32]:
    values = np.empty((len(columns), rows), dtype=np.float32)
    for row, column in zip(values, columns.values(), strict=True):
        row[:] = column
    values[np.isnan(values)] = MISSING
    return values.T


def shifted(values: Floats, by: int) -> Floats:
    """Each node gets the value of the node `by` places later; -1 past either end."""
    result = np.full(len(values), -1.0)
    if by > 0:
        result[:-by] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def window(values: Floats, before: int, after: int) -> Floats:
    """The sum over nodes from `before` places earlier to `after` places later."""
    running = np.concatenate([[0], np.cumsum(values)])
    index = np.arange(len(values))
    return np.asarray(running.take(index + after + 1, mode="clip") - running.take(index - before, mode="clip"))
