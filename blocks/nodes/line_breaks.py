"""Tells where a line reads otherwise than the display of its boxes says."""

from blocks.snapshot import Element
from blocks.tree import Tree

_PHRASES = frozenset(("a", "span", "b", "strong", "i", "em", "code", "kbd", "time", "small", "sup", "sub", "abbr"))
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_LINES = _HEADINGS | {"p", "dt", "summary"}
_DROP_CAP_CHARACTERS = 2
_ONE_LINE_EM = 2.5


def is_drop_cap(tree: Tree, index: int, element: Element) -> bool:
    is_short = 0 < tree.characters[index] <= _DROP_CAP_CHARACTERS
    return tree.styles[element.style].floated and is_short and element.tag not in ("li", "a")


def is_lone_heading(tree: Tree, element: Element) -> bool:
    """Whether this is a heading that is inline only to have a badge or a button beside it."""
    return element.tag in _HEADINGS and not tree.has_own_text[element.parent]


def runs_on(tree: Tree, element: Element, holder: int) -> bool:
    """Whether this is a word in a flex row that is one line, or in a small inline box within a sentence."""
    parent, line = tree.elements[element.parent], tree.elements[holder]
    display = tree.styles[parent.style].display
    if display == "flex":
        is_word = element.tag in _PHRASES and parent.height < 2 * element.height and element.width < parent.width
    elif display.startswith("inline-") or (element.parent != holder and display == "block"):
        is_word = parent.height <= _ONE_LINE_EM * tree.styles[line.style].font_size
    else:
        return False
    return is_word and element.tag not in _HEADINGS and (line.tag in _LINES or tree.has_own_text[holder])
