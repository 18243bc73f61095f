"""Spells a block of code as a diff where only its style says which lines are added and which removed."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from blocks.snapshot import DIFF_SIGN
from blocks.tree import Tree

_NAMED = re.compile(r"(?:^|[\s_-])(?:(?P<added>ins|inserted|add|added|addition)|del|deleted|deletion|removed?)(?:\s|$)")
_OWN_SIGNS = tuple("+-−<>!")


class LineChange(NamedTuple):
    sign: str
    is_drawn: bool  # the page shows the sign. Otherwise a tag or a class names the change.


def changed_elements(tree: Tree, block: int) -> dict[int, LineChange]:
    """The elements of a block of code whose text is added or removed."""
    changes: dict[int, LineChange] = {}
    for index in range(block, tree.stop[block]):
        element = tree.elements[index]
        if sign := element.attrs.get(DIFF_SIGN):
            is_for_parent = not element.children and element.parent == index - 1 and element.parent > block
            changes[index - is_for_parent] = LineChange(sign, True)
        elif element.parent in changes:
            changes[index] = changes[element.parent]
        elif index > block and (sign := _named_sign(element.tag, element.attrs.get("class", ""))):
            changes[index] = LineChange(sign, False)
    return changes


@lru_cache(maxsize=1 << 10)
def _named_sign(tag: str, names: str) -> str:
    named = _NAMED.search(f"{tag} {names}")
    return "" if not named else "+" if named["added"] else "-"


def as_diff(parts: Sequence[str], changes: Mapping[int, LineChange]) -> str | None:
    """The parts joined, with a sign or a space before each line. None if the code says the same without.

    `changes` is by place in `parts`.
    """
    visible: list[list[LineChange | None]] = [[]]  # of each line's pieces that are not blank
    for place, part in enumerate(parts):
        for count, piece in enumerate(part.split("\n")):
            visible += [[]] * bool(count)
            visible[-1] += [changes.get(place)] * bool(piece.strip())
    lines = "".join(parts).split("\n")
    marked = {
        number: first
        for number, pieces in enumerate(visible)
        if pieces and (first := pieces[0]) and (first.is_drawn or len(set(pieces)) == 1)
    }
    if not any(change.is_drawn for change in marked.values()) and (
        all(change.sign == "+" for change in marked.values())  # which only highlights the new lines
        or all(lines[number].lstrip().startswith(_OWN_SIGNS) for number in marked)
    ):
        return None
    signs = [marked[number].sign if number in marked else " " * bool(line) for number, line in enumerate(lines)]
    return "\n".join(map(str.__add__, signs, lines))
