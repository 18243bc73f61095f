"""Finds the place in a document's `text` that belongs to a place in its body.

The two have the same lines, except in threads and listings: there the body also names authors and orders each item.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, islice

from rapidfuzz.distance import Levenshtein

_LINE = re.compile(r"\S(?:.*\S)?")
_INK = re.compile(r"\S")


def squeezed(text: str) -> str:
    """Without white space, in which the writers differ."""
    return "".join(text.split())


class Alignment:
    def __init__(self, body: Iterable[str], text: str) -> None:
        """`body` is the text of each node."""
        own = [squeezed(line) for each in body for line in _LINE.findall(each)]
        lines = list(_LINE.finditer(text))
        self._text = text
        self._ends = [0, *accumulate(map(len, own))]
        self._spans: list[tuple[int, int]] = []  # in the text, of each line of the body; empty if it is not there
        place = 0
        for step in Levenshtein.opcodes(own, [squeezed(line[0]) for line in lines]):
            if step.tag == "delete":
                self._spans += [(place, place)] * (step.src_end - step.src_start)
            elif step.tag != "insert":
                self._spans += [line.span() for line in lines[step.dest_start : step.dest_end]]
                place = self._spans[-1][1]

    def offset(self, ink: int) -> int:
        """Where in the text the body's first `ink` characters end, white space not counted."""
        line = bisect_left(self._ends, ink) - 1
        if line < 0:
            return 0
        start, stop = self._spans[line]
        if ink == self._ends[line + 1]:
            return stop
        last = next(islice(_INK.finditer(self._text, start, stop), ink - self._ends[line] - 1, None), None)
        return last.end() if last else stop
