"""Finds a short CSS selector for some of a page's nodes, to be given to `--keep`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from blocks.selectors import compile_selector, mirror_tree
from blocks.snapshot import Snapshot

MAX_ALTERNATIVES = 6  # in a selector with commas
MAX_CLASSES = 4  # tried for one element
# Names that need no escaping in CSS, in a shell's quotes or on a terminal.
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_NAME = re.compile(r"[^\W\d][\w-]{0,59}")


class Namer:
    """Names the elements of one snapshot.

    What each step of a selector matches is asked of `blocks.selectors`, once. Whole selectors are not: each would
    cost a pass over the page, and a page can need thousands.
    """

    def __init__(self, snapshot: Snapshot, holders: Sequence[int]) -> None:
        """`holders` has the element of each node."""
        self._elements = snapshot.elements
        self._mirror = mirror_tree(snapshot)
        self._indices = {copy: index for index, copy in enumerate(self._mirror)}
        self._matches: dict[str, Counter[int]] = {}
        self._selectors = {0: ":root"}
        self._nodes_below = Counter(holders)
        for index in range(len(self._elements) - 1, 0, -1):
            self._nodes_below[self._elements[index].parent] += self._nodes_below[index]
        # Places are counted in the mirror, which lacks the elements that showed nothing.
        counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._places = []
        for element, copy in zip(self._elements, self._mirror, strict=True):
            siblings = counts[element.parent]
            siblings.update((copy.tag, "*"))
            self._places.append(siblings[self._tag(len(self._places))])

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
        """The highest element around the holder that brings nothing unwanted."""
        return min((at for at in self._lineage(holder) if wanted[at] == self._nodes_below[at]), default=holder)

    def _selector(self, index: int) -> str:
        """Goes up until a step matches one element in the whole page."""
        steps = []
        while index not in self._selectors:
            names, parent = self._names(index), self._elements[index].parent
            if unique := next((name for name in names if self._parents(name).total() == 1), None):
                self._selectors[index] = unique
                break
            placed = f"{names[-1]}:nth-{'child' if names[-1] == '*' else 'of-type'}({self._places[index]})"
            steps.append(next((name for name in names if self._parents(name)[parent] == 1), placed))
            index = parent
        return " > ".join([self._selectors[index], *reversed(steps)])

    def _tag(self, index: int) -> str:
        tag = self._elements[index].tag
        return tag if _TAG.fullmatch(tag) else "*"

    def _names(self, index: int) -> list[str]:
        """Steps that match the element. Classes come first, as the likeliest to hold on the site's other pages."""
        attrs, tag = self._mirror[index].attrib, self._tag(index)
        classes = [f"{tag}.{name}" for name in attrs.get("class", "").split(" ") if _NAME.fullmatch(name)]
        ids = [f"{tag}#{attrs['id']}"] if _NAME.fullmatch(attrs.get("id", "")) else []
        return [*classes[:MAX_CLASSES], *ids, tag]

    def _parents(self, step: str) -> Counter[int]:
        """How many of each element's children the step matches."""
        if step not in self._matches:
            found = compile_selector(step)(self._mirror[0])
            self._matches[step] = Counter(self._elements[self._indices[copy]].parent for copy in found)
        return self._matches[step]
