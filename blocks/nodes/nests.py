"""The list, definition list, quotation or callout that a block opens."""

import re

from blocks.nodes.node import LABEL, Nest, TextRun
from blocks.nodes.numbering import HTML_TYPES, counter_style, item_label
from blocks.snapshot import Element
from blocks.tree import Tree

_INTEGER = re.compile(r"\d{1,8}", re.ASCII)
_CALLOUT_NAME = re.compile(r"(?:^|[\s_-])(?:admonition(?:block)?|callout|markdown-alert|custom-block|notecard)(?:\s|$)")
_NOTICE_NAME = re.compile(
    r"(?:^|[\s_-])(?:alert|aside|note|notice|tips?|hint|warning|caution|important|danger)(?:box|block)?(?:\s|$)", re.I
)
_ALERT = re.compile(r"(?:^|[\s_-])(note|tip|important|warning|caution|danger)(?:\s|$)")
_LABEL_NAME = re.compile("title|heading|header|label", re.I)
_BOXES = frozenset(("div", "aside", "p", "section", "details", "blockquote"))
_SECTION_PARTS = frozenset(("h1", "h2", "h3", "h4", "hr"))
_MAX_CALLOUT_CHARACTERS = 4000
_MAX_LABEL_CHARACTERS = 80
_MAX_RUN_IN_CHARACTERS = 24
_MAX_TERM_CHARACTERS = 300


class Nests:
    """Is asked about a page's blocks in reading order, since a definition's term depends on it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._numbers: dict[int, int] = {}  # by item, of the ordered lists met so far
        self._terms: dict[int, Nest] = {}  # the latest term of each definition list
        self._labels: dict[int, TextRun] = {}  # of the lettered items that have had no line yet

    def take_labels(self, nesting: tuple[Nest, ...]) -> tuple[TextRun, ...]:
        """The letters or Roman numerals that stand before the next line in these nests."""
        return tuple([self._labels.pop(nest.item) for nest in nesting if nest.item in self._labels])

    def opened_by(self, index: int, element: Element, outer: tuple[Nest, ...]) -> Nest | None:
        tag = element.tag
        if tag == "li":
            return None if self._only_wraps(index, element) else self._list_item(index, element)
        if tag in ("dt", "dd"):
            return self._definition(index, element)
        if element.attrs and tag in _BOXES and self._is_callout(index, element):
            return (
                None
                if any(nest.tag == "callout" for nest in outer)
                else Nest("callout", index, alert=self._alert(index))
            )
        return Nest("blockquote", index) if tag == "blockquote" else None

    def _only_wraps(self, index: int, element: Element) -> bool:
        """Whether this is the one item of a list that holds a section of the page."""
        tree, owner = self._tree, element.parent
        if tree.elements[owner].tag != "ul" or tree.characters[index] != tree.characters[owner]:
            return False
        return tree.has_tag(index, _SECTION_PARTS)

    def _list_item(self, index: int, element: Element) -> Nest:
        owner = self._tree.elements[element.parent]
        style = counter_style(element, owner)
        if owner.tag != "ol" and style != "decimal" and not item_label(style, 1):
            return Nest("ul", element.parent, index)
        if index not in self._numbers:
            self._count_items(owner)
        number = self._numbers[index]
        if not (label := item_label(style, number)):
            return Nest("ol", element.parent, index, number)
        numbering = HTML_TYPES.get(style, "")  # HTML has no type for other alphabets, so their letters are mere text
        self._labels[index] = TextRun(f"{label}. ", LABEL if numbering else 0)
        return Nest("ol" if numbering else "ul", element.parent, index, number, numbering=numbering)

    def _count_items(self, owner: Element) -> None:
        """An item that gives no line takes its number all the same."""
        elements = self._tree.elements
        items = [child for child in owner.children if isinstance(child, int) and elements[child].tag == "li"]
        step, number = (-1, len(items)) if "reversed" in owner.attrs else (1, 1)
        number = _integer(owner, "start", number)
        for item in items:
            self._numbers[item] = _integer(elements[item], "value", number)
            number = max(self._numbers[item] + step, 0)

    def _definition(self, index: int, element: Element) -> Nest | None:
        """A term with its definitions is one item. Without a term in words, the list only lays the page out."""
        tree, owner = self._tree, element.parent
        if tree.elements[owner].tag != "dl" and owner > 0:
            owner = tree.elements[owner].parent
        if element.tag == "dt":
            self._terms.pop(owner, None)
            is_defined = tree.stop[index] < tree.stop[owner] and tree.elements[owner].tag == "dl"
            has_heading = tree.has_tag(index, ("h1", "h2", "h3"))
            if is_defined and not has_heading and 0 < tree.characters[index] <= _MAX_TERM_CHARACTERS:
                self._terms[owner] = Nest("dl", owner, index)
        return self._terms.get(owner)

    def _alert(self, index: int) -> str:
        """The kind that a callout's class names, unless the callout starts with a label in words."""
        tree = self._tree
        kind = _ALERT.search(tree.elements[index].attrs.get("class", ""))
        first = next(at for at in range(index, tree.stop[index]) if tree.has_own_text[at])
        opening = tree.snapshot.text(index)[:_MAX_RUN_IN_CHARACTERS].lower()
        is_label = tree.characters[first] < min(tree.characters[index], _MAX_LABEL_CHARACTERS)
        if not kind or is_label or kind[1] in opening or re.search("[:：]", opening):
            return ""
        return "caution" if kind[1] == "danger" else kind[1]

    def _is_callout(self, index: int, element: Element) -> bool:
        tree, names = self._tree, element.attrs.get("class", "")
        if not 0 < tree.characters[index] <= _MAX_CALLOUT_CHARACTERS or element.parent < 0:
            return False
        if not _CALLOUT_NAME.search(names):
            style = tree.styles[element.style]
            is_set_off = style.bordered or style.background != tree.style(element.parent).background
            if not (is_set_off and (_NOTICE_NAME.search(names) or element.attrs.get("role") == "note")):
                return False
        return not tree.has_tag(index, ("h1", "h2", "nav", "form"))


def _integer(element: Element, attribute: str, default: int) -> int:
    value = element.attrs.get(attribute, "")
    return int(value) if _INTEGER.fullmatch(value) else default


def is_callout_label(tree: Tree, index: int, element: Element) -> bool:
    """Whether a block inside a callout is its title."""
    is_named = element.tag == "summary" or _LABEL_NAME.search(element.attrs.get("class", "")) is not None
    return is_named and tree.characters[index] <= _MAX_LABEL_CHARACTERS
