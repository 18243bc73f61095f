"""Finds the block elements that a reader sees as part of a line, and the inline ones that are a line of their own."""

from blocks.snapshot import Element
from blocks.tree import HEADING_TAGS, Tree

_WORD_TAGS = frozenset(("a", "span", "b", "strong", "i", "em", "code", "kbd", "time", "small", "sup", "sub", "abbr"))
_LINE_TAGS = HEADING_TAGS | {"p", "dt", "summary"}
_DROP_CAP_CHARACTERS = 2
_ONE_LINE_EM = 2.5


def is_drop_cap(tree: Tree, index: int, element: Element) -> bool:
    is_short = 0 < tree.characters[index] <= _DROP_CAP_CHARACTERS
    return tree.styles[element.style].floated and is_short and element.tag not in ("li", "a")


def is_lone_heading(tree: Tree, element: Element) -> bool:
    """Whether this is a heading that is inline only to have a badge or a button beside it."""
    return element.tag in HEADING_TAGS and not tree.has_own_text[element.parent]


def runs_on(tree: Tree, element: Element, holder: int) -> bool:
    """Whether this is a word in a flex row that is one line, or in a small inline box within a sentence."""
    parent, line = tree.elements[element.parent], tree.elements[holder]
    display = tree.styles[parent.style].display
    if display == "flex":
        is_word = element.tag in _WORD_TAGS and parent.height < 2 * element.height and element.width < parent.width
    elif display.startswith("inline-") or (element.parent != holder and display == "block"):
        is_word = parent.height <= _ONE_LINE_EM * tree.styles[line.style].font_size
    else:
        return False
    return is_word and element.tag not in HEADING_TAGS and (line.tag in _LINE_TAGS or tree.has_own_text[holder])
