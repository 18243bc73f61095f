"""Cuts the tree into nodes, so that every piece of text belongs to exactly one."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from blocks import text
from blocks.measure import Measure
from blocks.nodes.code import code_language, code_text, is_code
from blocks.nodes.lines import BREAK, plain, set_line
from blocks.nodes.looks import join_markers, promote_headings
from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, STRUCK, SUBSCRIPT, SUPERSCRIPT, Kind, Nest, Node, Run
from blocks.nodes.tables import Cell, lists_properties, table_grid, table_rows
from blocks.nodes.tex import displayed_formula, has_typesetter, mark_formulas
from blocks.snapshot import Element
from blocks.tree import Tree, absolute_link

_TAG_MARKS = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    "sup": SUPERSCRIPT,
    "sub": SUBSCRIPT,
}
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_CAPTION_TAGS = ("figcaption", "caption")
_BLANK_LINE = re.compile(r"\n[ \t\xa0\u3000]*\n")
_FORMULA_NAME = re.compile(r"\b(math|arithmatex)\b")
_INTEGER = re.compile(r"\d{1,8}", re.ASCII)
_BOLD_WEIGHT = 600
_MAX_NESTING = 12
_DROP_CAP_CHARACTERS = 2
_ICON_PX = 32
_MAX_HEADING_LENGTH = 300


class _Context(Struct, frozen=True, gc=False):
    holder: int
    marks: int = 0
    link: str | None = None
    nesting: tuple[Nest, ...] = ()
    kind: Kind = "paragraph"
    level: int = 0


def cut_nodes(tree: Tree) -> tuple[list[Node], list[Measure]]:
    """The page's nodes in reading order. Their links stay as written: most nodes are never shown."""
    cutter = _Cutter(tree)
    if tree.elements:
        cutter.cut(0)
    nodes, measures = join_markers(cutter.nodes, cutter.measures)
    promote_headings(tree, nodes, measures)
    return nodes, measures


class _Cutter:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self.measures: list[Measure] = []
        self._pieces: list[tuple[str, int, str | None]] = []
        self._inked: list[tuple[int, int]] = []  # (characters, element) of each piece that is not blank
        self._after_break = False
        self._looks = [
            BOLD * (style.font_weight >= _BOLD_WEIGHT) + ITALIC * style.italic + STRUCK * style.struck
            for style in tree.styles
        ]
        self._reads_tex = has_typesetter(tree.snapshot)

    def cut(self, root: int) -> None:
        elements, inline_styles = self.tree.elements, self.tree.inline_styles
        stack: list[tuple[Iterator[int | str], int, _Context]] = [(iter(elements[root].children), root, _Context(root))]
        while stack:
            children, parent, context = stack[-1]
            for child in children:
                if isinstance(child, str):
                    self._add_text(child, parent, context)
                    continue
                element = elements[child]
                inline = inline_styles[element.style] or self._is_drop_cap(child, element)
                if not inline:
                    self._end_line(context)
                if not self._add_whole(child, element, inline, context):
                    stack.append((iter(element.children), child, self._enter(child, element, inline, context)))
                    break
            else:
                stack.pop()
                if context.holder == parent:
                    self._end_line(context)

    def _is_drop_cap(self, index: int, element: Element) -> bool:
        if not self.tree.styles[element.style].floated or not 0 < self.tree.characters[index] <= _DROP_CAP_CHARACTERS:
            return False
        return element.tag not in ("li", "a") and not self._inked

    def _enter(self, index: int, element: Element, inline: bool, outer: _Context) -> _Context:
        tag, attrs = element.tag, element.attrs
        marks = outer.marks | _TAG_MARKS.get(tag, 0)
        link = attrs.get("href", outer.link) if tag == "a" else outer.link
        nesting, kind, level = outer.nesting, outer.kind, outer.level
        if inline:
            same = marks == outer.marks and link is outer.link
            return outer if same else _Context(outer.holder, marks, link, nesting, kind, level)
        if tag in _HEADING_LEVELS:
            kind, level = "heading", _HEADING_LEVELS[tag]
        elif tag in _CAPTION_TAGS or "caption" in attrs.get("class", ""):
            kind = "caption" if self.tree.characters[index] < _MAX_HEADING_LENGTH or tag in _CAPTION_TAGS else kind
        elif tag == "li" and len(nesting) < _MAX_NESTING:
            kind, nesting = "list_item", (*nesting, self._list_item(index, element))
        elif tag == "blockquote" and len(nesting) < _MAX_NESTING:
            nesting = (*nesting, Nest("blockquote", index))
        return _Context(index, marks, link, nesting, kind, level)

    def _list_item(self, index: int, element: Element) -> Nest:
        owner = self.tree.elements[element.parent]
        if owner.tag != "ol":
            return Nest("ul", element.parent, index)
        step = -1 if "reversed" in owner.attrs else 1
        if _INTEGER.fullmatch(element.attrs.get("value", "")):
            return Nest("ol", element.parent, index, int(element.attrs["value"]))
        for node in reversed(self.nodes):
            if node.element < element.parent:
                break
            for nest in node.nesting:
                if nest.container == element.parent:
                    return Nest("ol", element.parent, index, max(nest.number + step, 0))
        if _INTEGER.fullmatch(owner.attrs.get("start", "")):
            return Nest("ol", element.parent, index, int(owner.attrs["start"]))
        return Nest(
            "ol", element.parent, index, sum(isinstance(item, int) for item in owner.children) if step < 0 else 1
        )

    def _add_text(self, piece: str, parent: int, context: _Context) -> None:
        style = self.tree.elements[parent].style
        marks = context.marks | self._looks[style]
        piece = text.printable(piece)
        if "\\" in piece and _FORMULA_NAME.search(self.tree.elements[parent].attrs.get("class", "")):
            self._reads_tex = True
        if self.tree.styles[style].white_space == "collapse":
            self._add_piece(piece, marks, parent, context)
            return
        for count, paragraph in enumerate(_BLANK_LINE.split(piece)):
            if count:
                self._end_line(context)
            self._add_piece(paragraph.replace("\n", BREAK), marks, parent, context)

    def _add_piece(self, piece: str, marks: int, parent: int, context: _Context) -> None:
        if piece and not piece.isspace():
            self._inked.append((len(piece), parent))
            self._after_break = False
        if self._inked:
            self._pieces.append((piece, marks, context.link))

    def _add_whole(self, index: int, element: Element, inline: bool, context: _Context) -> bool:
        """Takes an element that is not entered, and says whether this is one."""
        tag, tree = element.tag, self.tree
        if tag == "br":
            if self._after_break:
                self._end_line(context)
            self._add_piece(BREAK, 0, index, context)
            self._after_break = True
        elif tag == "img":
            self._add_image(index, element, context)
        elif tag == "math":
            tex = text.printable(" ".join(re.sub(r"(?<!\\)%.*", "", str(element.children[0])).split()))
            if inline:
                self._add_piece(tex, MATH, index, context)
            elif tex:
                self._add_block("formula", f"$${tex}$$", index, context)
        elif tag == "table" and (rows := table_rows(tree, index)):
            self._end_line(context)
            self._add_table(index, rows, context)
        elif (not inline or tag == "pre") and tree.monospace_characters[index] > 0.9 * tree.characters[index]:
            if not is_code(tree, index):
                return False
            self._end_line(context)
            if code := code_text(tree, index):
                self._add_block("code", code, index, context, language=code_language(tree, index))
        else:
            return False
        return True

    def _add_image(self, index: int, element: Element, context: _Context) -> None:
        alt = text.printable(" ".join(element.attrs.get("alt", "").split()))
        if re.search("emoji|smil", element.attrs.get("class", "")):
            if len(alt) <= 8 and not alt.isascii():
                self._add_piece(alt, context.marks, index, context)
            return
        # An image that was not loaded and declares no size is laid out as small as an icon.
        declared = element.attrs.get("height") or element.attrs.get("width") or ""
        if self._inked and _INTEGER.fullmatch(declared) and int(declared) <= _ICON_PX:
            return
        url = absolute_link(self.tree.snapshot.base, element.attrs["src"])
        if url is None or (not self._inked and self.nodes and self.nodes[-1].image == url):
            return
        self._end_line(context)
        box = self.tree.box(index)
        self.nodes.append(
            Node("image", "", text.identity(url), index, box, (), context.nesting, image=url, alt=alt or None)
        )
        self.measures.append(Measure(context.holder, index, link_count=context.link is not None))

    def _add_block(self, kind: Kind, body: str, index: int, context: _Context, language: str | None = None) -> None:
        box = self.tree.box(index)
        self.nodes.append(Node(kind, body, text.identity(body), index, box, (), context.nesting, language=language))
        self.measures.append(
            Measure(index, index, text.length(body), text.punctuation(body), pieces=body.count("\n") + 1)
        )

    def _add_table(self, index: int, rows: list[list[int]], context: _Context) -> None:
        tree, inner = self.tree, _Cutter(self.tree)
        for child in tree.elements[index].children:
            if isinstance(child, int) and tree.elements[child].tag == "caption":
                self._add_nodes(inner, child, "caption", context)
        images: list[tuple[Node, Measure]] = []
        parts: list[Measure] = []

        def read(cell: int) -> Cell:
            inner.nodes, inner.measures = [], []
            inner.cut(cell)
            runs: list[Run] = []
            for node, measure in zip(inner.nodes, inner.measures, strict=True):
                if node.image:
                    images.append((replace(node, nesting=context.nesting), measure))
                else:
                    parts.append(measure)
                    runs += [Run("\n")] * bool(runs) + list(node.runs or (_as_run(node),))
            return tuple(runs)

        cells = table_grid(tree, rows, read)
        if lists_properties(tree, rows):
            cells = (((),) * len(cells[0]), *cells)
        lines = ("\t".join([plain(cell).replace("\n", " ") for cell in row]) for row in cells)
        body = "\n".join([line.rstrip("\t") for line in lines if line.strip()])
        if body:
            self.nodes.append(
                Node("table", body, text.identity(body), index, tree.box(index), (), context.nesting, cells=cells)
            )
            sums = zip(*((p.length, p.punctuation, p.link_length, p.link_count, p.pieces) for p in parts), strict=True)
            self.measures.append(Measure(index, parts[-1].lead, *map(sum, sums)))
        self.nodes += [node for node, _ in images]
        self.measures += [measure for _, measure in images]

    def _add_nodes(self, inner: "_Cutter", root: int, kind: Kind, context: _Context) -> None:
        inner.nodes, inner.measures = [], []
        inner.cut(root)
        self.nodes += [
            replace(node, kind=kind if node.runs else node.kind, nesting=context.nesting) for node in inner.nodes
        ]
        self.measures += inner.measures

    def _end_line(self, context: _Context) -> None:
        if not self._inked:
            return
        runs, inked = set_line(self._pieces), self._inked
        self._pieces, self._inked, self._after_break = [], [], False
        if self._reads_tex:
            if len(runs) == 1 and not runs[0].marks & (CODE | MATH) and (tex := displayed_formula(runs[0].text)):
                self._add_block("formula", f"$${tex}$$", inked[0][1], context)
                return
            runs = mark_formulas(runs)
        body = plain(runs)
        size = text.length(body)
        kind = "paragraph" if context.kind == "heading" and size > _MAX_HEADING_LENGTH else context.kind
        element = self.tree.common_ancestor(inked[0][1], inked[-1][1])
        box = self.tree.box(context.holder)
        level = context.level if kind == "heading" else 0
        self.nodes.append(Node(kind, body, text.identity(body), element, box, runs, context.nesting, level))
        links = [run for run in runs if run.link is not None]
        link_length = sum([text.length(run.text) for run in links]) if links else 0
        link_count = len({run.link for run in links}) if links else 0
        self.measures.append(
            Measure(context.holder, max(inked)[1], size, text.punctuation(body), link_length, link_count, len(inked))
        )


def _as_run(block: Node) -> Run:
    """A formula or a piece of code, for a table's cell."""
    return Run(block.text[2:-2], MATH) if block.kind == "formula" else Run(block.text, CODE)
