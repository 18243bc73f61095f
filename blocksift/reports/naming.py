"""Finds a short CSS selector for some of a page's nodes, to be given to `--keep`."""

import re
from collections import Counter
from collections.abc import Sequence

from blocks.selectors import compile_selector, mirror_tree
from blocks.snapshot import Snapshot

MAX_ALTERNATIVES = 6  # in a selector with commas
_SPACE = re.compile(r"[ \t\r\n]")
# Names that need no escaping in CSS, in a shell's quotes or on a terminal.
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_NAME = re.compile(r"[^\W\d][\w-]{0,59}")


class Namer:
    """Names the elements of one snapshot.

    `blocks.selectors` confirms each step on its own element, and an index says what else the step matches. Running
    whole selectors would cost a pass over the page for each, and a page can need thousands.
    """

    def __init__(self, snapshot: Snapshot, holders: Sequence[int]) -> None:
        """`holders` has the element of each node."""
        self._elements = snapshot.elements
        self._mirror = mirror_tree(snapshot)
        self._confirmed: dict[int, list[str]] = {}
        self._selectors = {0: ":root"}
        self._nodes_below = Counter(holders)
        for index in range(len(self._elements) - 1, 0, -1):
            self._nodes_below[self._elements[index].parent] += self._nodes_below[index]
        self._in_page: Counter[str] = Counter()
        self._in_parent: Counter[tuple[int, str]] = Counter()
        self._places = []  # counted in the mirror, which lacks the elements that showed nothing
        for index, (element, copy) in enumerate(zip(self._elements, self._mirror, strict=True)):
            steps = {tag + suffix for tag in (copy.tag, "*") for suffix in self._suffixes(index)}
            self._in_page.update(steps)
            self._in_parent.update((element.parent, step) for step in steps)
            self._places.append(self._in_parent[element.parent, self._tag(index)])

    def select(self, holders: Sequence[int]) -> tuple[str, int]:
        """A selector for the nodes that these elements hold, and the number of other nodes that come with them."""
        wanted = Counter(index for holder in holders for index in self._lineage(holder))
        tops = {self._widest(holder, wanted) for holder in holders}
        tops = {top for top in tops if tops.isdisjoint(self._lineage(top)[1:])}
        if len(tops) > MAX_ALTERNATIVES:
            tops = {max(index for index, count in wanted.items() if count == len(holders))}
        others = sum(self._nodes_below[top] for top in tops) - len(holders)
        return ", ".join(map(self._selector, sorted(tops))), others

    def _lineage(self, index: int) -> list[int]:
        lineage = []
        while index >= 0:
            lineage.append(index)
            index = self._elements[index].parent
        return lineage

    def _widest(self, holder: int, wanted: Counter[int]) -> int:
        """The outermost ancestor of the holder that contains no unwanted node."""
        return min((at for at in self._lineage(holder) if wanted[at] == self._nodes_below[at]), default=holder)

    def _selector(self, index: int) -> str:
        """Adds ancestors to the selector until one of them is unique in the page."""
        steps = []
        while index not in self._selectors:
            names, parent = self._names(index), self._elements[index].parent
            if unique := next((name for name in names if self._in_page[name] == 1), None):
                self._selectors[index] = unique
                break
            placed = f"{names[-1]}:nth-{'child' if names[-1] == '*' else 'of-type'}({self._places[index]})"
            steps.append(next((name for name in names if self._in_parent[parent, name] == 1), placed))
            index = parent
        return " > ".join([self._selectors[index], *reversed(steps)])

    def _tag(self, index: int) -> str:
        tag = self._elements[index].tag
        return tag if _TAG.fullmatch(tag) else "*"

    def _suffixes(self, index: int) -> list[str]:
        """Classes come first, as the likeliest to hold on the site's other pages."""
        attrs = self._mirror[index].attrib
        classes = [f".{name}" for name in _SPACE.split(attrs.get("class", "")) if _NAME.fullmatch(name)]
        return [*classes, *([f"#{attrs['id']}"] if _NAME.fullmatch(attrs.get("id", "")) else []), ""]

    def _names(self, index: int) -> list[str]:
        """Steps that match the element, ending with its bare tag."""
        if index not in self._confirmed:
            copy, steps = self._mirror[index], (self._tag(index) + suffix for suffix in self._suffixes(index))
            self._confirmed[index] = [step for step in steps if copy in compile_selector(step)(copy)[:1]]
        return self._confirmed[index]
