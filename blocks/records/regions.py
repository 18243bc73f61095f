"""Each element as a region of the page: the nodes that it holds, and a summary of how it is built."""

from functools import cached_property

from blocks.measure import Measure
from blocks.nodes.node import Node
from blocks.snapshot import PICTURE
from blocks.tree import Tree, absolute_link

# Paths share this many bits, so that comparing two regions takes the same time on a page of any size.
_SHAPE_BITS = 509
_FORMATTING = frozenset(("a", "b", "i", "u", "s", "em", "strong", "font", "small", "big", "nobr"))

Font = tuple[float, int, str] | None  # size, weight and colour; None for an image


class Regions:
    """Lists by element index, gathered in one pass from the root and one from the leaves."""

    def __init__(self, tree: Tree, nodes: list[Node], measures: list[Measure]) -> None:
        self.tree, self.nodes, self.measures = tree, nodes, measures
        elements, count = tree.elements, len(nodes)
        self.parents = parents = [element.parent for element in elements]
        # Elements have the same path if the same tags lead to them from the root.
        self.paths = paths = [0] * (len(elements) + 1)
        known: dict[tuple[int, str], int] = {}
        for index, element in enumerate(elements):
            paths[index] = known.setdefault((paths[element.parent], element.tag), len(known) + 1)
        self.start = start = [count] * len(elements)
        self.stop = stop = [0] * len(elements)
        # A bit for the path of each of the region's nodes.
        self.shapes = shapes = [0] * len(elements)
        for index, (node, measure) in enumerate(zip(nodes, measures, strict=True)):
            own = node.element
            if not stop[own]:
                start[own] = index
            stop[own] = index + 1
            shapes[own] |= 1 << paths[measure.holder] % _SHAPE_BITS | 1 << paths[own] % _SHAPE_BITS
        # The children that hold nodes, in order.
        self.children: dict[int, list[int]] = {}
        for index in range(len(elements) - 1, 0, -1):
            if stop[index]:
                parent = parents[index]
                shapes[parent] |= shapes[index]
                if start[index] < start[parent]:
                    start[parent] = start[index]
                if stop[index] > stop[parent]:
                    stop[parent] = stop[index]
                self.children.setdefault(parent, []).append(index)
        for children in self.children.values():
            children.reverse()

    def font(self, node: int) -> Font:
        if self.nodes[node].image:
            return None
        style = self.tree.style(self.measures[node].lead)
        return style.font_size, style.font_weight, style.color

    def background(self, span: range) -> str | None:
        """The first background picture of an element that holds some of these nodes, and no others."""
        found = (url for node in span for stop, url in self._backgrounds.get(node, ()) if stop <= span.stop)
        return next(found, None)

    @cached_property
    def _backgrounds(self) -> dict[int, list[tuple[int, str]]]:
        """By the first node of each element that has one: where its nodes stop, and the picture's URL."""
        found: dict[int, list[tuple[int, str]]] = {}
        for index, element in enumerate(self.tree.elements):
            if PICTURE in element.attrs and (url := absolute_link(self.tree.snapshot.base, element.attrs[PICTURE])):
                found.setdefault(self.start[index], []).append((self.stop[index], url))
        return found

    def tag(self, element: int) -> str:
        return self.tree.elements[element].tag

    def box(self, first: int, last: int) -> tuple[int, int, int, int]:
        """The box around two elements."""
        a, b = self.tree.elements[first], self.tree.elements[last]
        x, y = min(a.x, b.x), min(a.y, b.y)
        return x, y, max(a.x + a.width, b.x + b.width) - x, max(a.y + a.height, b.y + b.height) - y

    def route(self, root: int, element: int) -> list[int]:
        """The elements from just below `root` down to `element`. Empty if `element` is not below it.

        Inline formatting on the way is left out, since one unclosed `<a>` wraps the blocks that follow it.
        """
        route: list[int] = []
        elements = self.tree.elements
        while element > root:
            if not route or elements[element].tag not in _FORMATTING:
                route.append(element)
            element = elements[element].parent
        return route[::-1] if element == root else []

    def around(self, element: int) -> int:
        """The element's parent, apart from inline formatting."""
        element = self.parents[element]
        while element > 0 and self.tag(element) in _FORMATTING:
            element = self.parents[element]
        return element
