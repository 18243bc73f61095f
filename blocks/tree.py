"""Facts about each element's subtree, gathered in one pass from the leaves."""

from collections import Counter
from collections.abc import Container
from functools import cached_property
from urllib.parse import urljoin

from blocks.snapshot import Snapshot, Style
from blocks.text import printable

HEADING_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_SAFE_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:", "file:")
_INLINE_DISPLAYS = ("inline", "contents", "ruby", "math")


class Tree:
    """A snapshot with its subtree sums. Elements are in document order, so a subtree is a range of indices."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.elements = elements = snapshot.elements
        self.styles = styles = snapshot.styles
        self.inline_styles = [style.display.startswith(_INLINE_DISPLAYS) for style in styles]
        self.stop = stop = list(range(1, len(elements) + 1))
        self.characters = characters = [0] * len(elements)
        self.has_own_text = has_own_text = [False] * len(elements)
        self.monospace_characters = monospace = [0] * len(elements)
        by_style = [0] * len(styles)
        for index in range(len(elements) - 1, -1, -1):
            element = elements[index]
            own = 0
            for child in element.children:
                if isinstance(child, str):
                    own += len(child.strip())
            if own:
                has_own_text[index] = True
                characters[index] += own
                by_style[element.style] += own
                if styles[element.style].monospace:
                    monospace[index] += own
            parent = element.parent
            if parent >= 0:
                characters[parent] += characters[index]
                monospace[parent] += monospace[index]
                if stop[index] > stop[parent]:
                    stop[parent] = stop[index]
        self._characters_by_style = by_style
        self._xpaths: dict[int, str] = {-1: ""}

    @cached_property
    def has_monospaced_prose(self) -> bool:
        """Some themes set everything in such a font, which then says nothing about what is code."""
        throughout = self.monospace_characters[0] > 0.95 * self.characters[0]
        return throughout and any(element.tag == "p" for element in self.elements)

    def style(self, index: int) -> Style:
        return self.styles[self.elements[index].style]

    def box(self, index: int) -> tuple[int, int, int, int]:
        element = self.elements[index]
        return element.x, element.y, element.width, element.height

    def holds(self, ancestor: int, index: int) -> bool:
        return ancestor <= index < self.stop[ancestor]

    def has_tag(self, index: int, tags: Container[str]) -> bool:
        """Whether the element, or one inside it, has one of these tags."""
        return any(element.tag in tags for element in self.elements[index : self.stop[index]])

    def common_ancestor(self, first: int, second: int) -> int:
        while not first <= second < self.stop[first]:
            first = self.elements[first].parent
        return first

    def body_font_size(self) -> float:
        """The size that most of the page's text is set in."""
        sizes: Counter[float] = Counter()
        for style, characters in zip(self.styles, self._characters_by_style, strict=True):
            sizes[style.font_size] += 0 if style.monospace else characters
        size, characters = max(sizes.items(), key=lambda pair: pair[1], default=(0, 0))
        return size if characters and size else 16.0

    def xpath(self, index: int) -> str:
        unknown = []
        while index not in self._xpaths:
            unknown.append(index)
            index = self.elements[index].parent
        path = self._xpaths[index]
        for index in reversed(unknown):
            element = self.elements[index]
            path = self._xpaths[index] = f"{path}/{element.tag}[{element.nth}]"
        return path


def absolute_link(base: str, link: str) -> str | None:
    """The link as an absolute URL, or None if it is malformed or would run something."""
    link = "".join(printable(link).strip().splitlines()).replace("\t", "")
    if not link.startswith(("https://", "http://")):
        try:
            link = urljoin(base, link)
        except ValueError:
            return None
    return link if link[:8].lower().startswith(_SAFE_SCHEMES) else None
