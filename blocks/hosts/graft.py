"""Adds a post that exists only as script data to a snapshot, below all else on the page."""

import re

from lxml import etree
from msgspec.structs import replace

from blocks.snapshot import Element, Snapshot, Style
from blocks.text import length

# No browser laid these elements out, so their boxes are those of a plain reading column.
_LEFT_PX, _WIDTH_PX, _PICTURE_PX, _LINE_PX = 300, 680, 680, 28
_LETTERS_A_LINE = 120
_BLOCK = Style("block", "static", "visible", 17, 400, "rgb(0, 0, 0)", "rgb(255, 255, 255)")
_BLOCK_TAGS = "article blockquote center dd div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr img ol p pre section ul"
_DISPLAYS = {
    **dict.fromkeys(_BLOCK_TAGS.split(), "block"),
    **dict.fromkeys(("thead", "tbody", "tfoot"), "table-row-group"),
    **{"li": "list-item", "table": "table", "tr": "table-row", "td": "table-cell", "th": "table-cell"},
}
_BOLD = frozenset({"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"})
_UNSEEN = frozenset({"script", "style", "template", "svg", "iframe"})
_HIDDEN = re.compile(r"display\s*:\s*none")
_KEPT_ATTRIBUTES = ("href", "alt", "colspan", "rowspan")


def graft_post(snapshot: Snapshot, markup: str) -> tuple[Snapshot, int]:
    """The longer snapshot and the post's element. As the root's last child it leaves every index as it was."""
    parser = etree.HTMLParser(huge_tree=True, remove_comments=True, remove_pis=True)
    post = etree.fromstring(f"<body>{markup}", parser).find("body")
    post.tag = "article"
    column = _Column(snapshot)
    walk = etree.iterwalk(post, events=("start", "end"))
    for event, node in walk:
        is_shown = node.tag not in _UNSEEN and not _HIDDEN.search(node.get("style", ""))
        if event == "start":
            column.open(node) if is_shown else walk.skip_subtree()
        elif is_shown:
            column.close()
        column.write(node.tail if event == "end" else node.text if is_shown else None)
    styles = [*snapshot.styles, *column.styles]
    return replace(snapshot, elements=column.elements, styles=styles, height=column.bottom), column.post


class _Column:
    """Stacks the post's elements, in document order, after those of the snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._first_style = len(snapshot.styles)
        blank = Element("html", -1, self._first_style, 0, 0, snapshot.width, 0, 1, {}, [])
        root, *rest = snapshot.elements or [blank]
        self.elements = [replace(root, children=[*root.children]), *rest]
        self.styles: dict[Style, int] = {}
        self.post, self.bottom = len(self.elements), snapshot.height
        self._open: list[tuple[int, Style, dict[str, int]]] = [(0, _BLOCK, {})]  # each with its children's tag counts

    def open(self, node: etree._Element) -> None:
        tag, (parent, inherited, counts) = str(node.tag), self._open[-1]
        style = replace(
            inherited,
            display=_DISPLAYS.get(tag, "inline"),
            font_weight=700 if tag in _BOLD else inherited.font_weight,
            italic=inherited.italic or tag in ("em", "i"),
            monospace=inherited.monospace or tag in ("code", "pre"),
            white_space="preserve" if tag == "pre" else inherited.white_space,
        )
        attrs = {name: node.get(name) for name in _KEPT_ATTRIBUTES if name in node.attrib}
        if tag == "img":
            attrs["src"] = node.get("data-src") or node.get("src", "")
        counts[tag] = counts.get(tag, 0) + 1
        index = self.styles.setdefault(style, self._first_style + len(self.styles))
        self.elements[parent].children.append(len(self.elements))
        self._open.append((len(self.elements), style, {}))
        self.elements.append(Element(tag, parent, index, _LEFT_PX, self.bottom, _WIDTH_PX, 0, counts[tag], attrs, []))
        self.bottom += _PICTURE_PX if tag == "img" else 0

    def write(self, text: str | None) -> None:
        if text and len(self._open) > 1:
            self.elements[self._open[-1][0]].children.append(text)
            self.bottom += _LINE_PX * (1 + length(text) // _LETTERS_A_LINE) if text.strip() else 0

    def close(self) -> None:
        at = self._open.pop()[0]
        self.elements[at] = replace(self.elements[at], height=self.bottom - self.elements[at].y)
