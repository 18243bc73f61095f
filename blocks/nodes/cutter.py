"""Cuts the tree into nodes, so that every piece of text belongs to exactly one."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from blocks import text
from blocks.measure import Measure
from blocks.nodes.code import is_code, is_signature, read_code, signature_text
from blocks.nodes.footnotes import (
    Footnotes,
    as_mark,
    find_notes,
    is_backlink,
    is_side_note,
    listed_copy,
    repeats_footnote,
    with_mark,
    wording,
)
from blocks.nodes.grids import find_grid
from blocks.nodes.headings import heading_anchor, leads_to_itself
from blocks.nodes.icons import TICKS, emoji_of, image_label, is_icon_image
from blocks.nodes.line_breaks import is_drop_cap, is_lone_heading, runs_on
from blocks.nodes.lines import BREAK, GAP, plain, set_line
from blocks.nodes.looks import join_markers, promote_headings
from blocks.nodes.media import media_node
from blocks.nodes.nests import Nests, is_callout_label
from blocks.nodes.node import (
    BOLD,
    CODE,
    ITALIC,
    MATH,
    NOTE,
    STRUCK,
    SUBSCRIPT,
    SUPERSCRIPT,
    TASK,
    Kind,
    Nest,
    Node,
    TextRun,
)
from blocks.nodes.tables import has_header_row, table_nodes, table_rows, table_tag
from blocks.nodes.tex import displayed_formula, has_typesetter, mark_formulas
from blocks.snapshot import EMBED, ICON, POPUP_NOTE, SHIFT, SIGN, TAB_LABEL, TASK_BOX, Element
from blocks.tree import Tree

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
_MAX_NESTING = 12
_MAX_HEADING_LENGTH = 300
_MAX_LABELLED_CHARACTERS = 300

_Piece = tuple[str, int, str | None]  # text, marks, link


class _Context(Struct, frozen=True, gc=False):
    holder: int
    marks: int = 0
    link: str | None = None
    nesting: tuple[Nest, ...] = ()
    kind: Kind = "paragraph"
    level: int = 0
    anchor: str | None = None

    @property
    def in_note(self) -> bool:
        return bool(self.nesting) and self.nesting[0].tag == "note"


def cut_nodes(tree: Tree) -> tuple[list[Node], list[Measure]]:
    """The page's nodes in reading order. Their links stay as written: most nodes are never shown."""
    cutter = _Cutter(tree, find_notes(tree))
    if tree.elements:
        cutter.cut(0, _Context(0))
    nodes, measures = join_markers(cutter.nodes, cutter.measures)
    promote_headings(tree, nodes, measures)
    if any(style.folded for style in tree.styles):
        nodes = [
            replace(node, folded=True) if tree.style(measure.lead).folded else node
            for node, measure in zip(nodes, measures, strict=True)
        ]
    return nodes, measures


class _Cutter:
    def __init__(self, tree: Tree, notes: Footnotes, in_table: bool = False) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self.measures: list[Measure] = []
        self._notes, self._nests, self._in_table = notes, Nests(tree), in_table
        self._pieces: list[_Piece] = []
        self._visible: list[tuple[int, int]] = []  # (characters, element) of each piece that is not blank
        self._after_break = False
        self._opening: tuple[int, _Piece] | None = None  # an icon that waits for the first words in an element
        self._mark: str | None = None  # of a note whose first line is still to come
        self._side_notes: list[int] = []  # met in the current line, and cut after it
        self._looks = [BOLD * style.bold + ITALIC * style.italic + STRUCK * style.struck for style in tree.styles]
        self._reads_tex = has_typesetter(tree.snapshot)

    def cut(self, root: int, outer: _Context) -> None:
        tree, elements = self.tree, self.tree.elements
        stack: list[tuple[Iterator[int | str], int, _Context, bool]] = [
            (iter(elements[root].children), root, outer, False)
        ]
        while stack:
            children, parent, context, is_spaced = stack[-1]
            for child in children:
                if isinstance(child, str):
                    self._add_text(child, parent, context)
                    continue
                element = elements[child]
                if self._takes_note_part(child, element, context):
                    continue
                inline = tree.inline_styles[element.style]
                if not self._visible:
                    inline = not is_lone_heading(tree, element) if inline else is_drop_cap(tree, child, element)
                is_word = not inline and runs_on(tree, element, context.holder)
                if is_word:
                    self._add_piece(GAP, 0, child, context)
                elif not inline:
                    self._end_line(context)
                if not self._add_whole(child, element, inline or is_word, context):
                    inner = self._enter(child, element, inline or is_word, context)
                    stack.append((iter(element.children), child, inner, is_word))
                    break
            else:
                stack.pop()
                if context.holder == parent:
                    self._end_line(context)
                elif is_spaced:
                    self._add_piece(GAP, 0, parent, stack[-1][2])

    def _takes_note_part(self, index: int, element: Element, context: _Context) -> bool:
        """Deals with a note's mark, its backlink or a note in the margin, and says whether this is one."""
        notes = self._notes
        if index in notes.references:
            self._add_piece(notes.references[index], NOTE, index, replace(context, link=None))
            return True
        if POPUP_NOTE in element.attrs and (context.in_note or self._in_table or not self._visible):
            self._add_in_parentheses(index, element, context)
            return True
        if context.in_note:
            return is_backlink(self.tree, index, element)
        if self._visible and not self._in_table and is_side_note(self.tree, index, element):
            self._add_side_note(index, element, context)
            return True
        return index in notes.labels or (bool(notes.bodies) and repeats_footnote(self.tree, index, element, notes))

    def _add_in_parentheses(self, index: int, note: Element, context: _Context) -> None:
        """A pop-up note where it cannot follow the line. Its parts hold only text."""
        tree = self.tree
        for part in (" (", *note.children, ")"):
            if isinstance(part, str):
                self._add_text(part, index, context)
            elif not self._add_whole(part, tree.elements[part], True, context):
                self._add_text(tree.snapshot.text(part), part, self._enter(part, tree.elements[part], True, context))

    def _add_side_note(self, index: int, element: Element, context: _Context) -> None:
        """Leaves its mark in the line. The note follows the line, unless the page has it a second time."""
        notes = self._notes
        if index in notes.bodies:
            self._side_notes.append(index)
            return
        place = next((at for at in reversed(range(len(self._pieces))) if self._pieces[at][0].strip()), 0)
        last, marks, _ = self._pieces[place]
        is_popup = POPUP_NOTE in element.attrs
        shown = as_mark(element.attrs[POPUP_NOTE] if is_popup else last if marks & (SUPERSCRIPT | NOTE) else "")
        copy, key = listed_copy(self.tree, index, notes, shown), (shown, wording(self.tree, index))
        mark = shown or f"[{len(notes.bodies) + 1}]"
        if copy is not None:
            mark = notes.bodies.setdefault(copy, mark)
        elif not (shown and key in notes.side_marks):
            # A linked mark before it belongs to another note.
            mark = f"[{len(notes.bodies) + 1}]" if marks & NOTE and not is_popup else mark
            notes.bodies[index] = mark
            notes.side_marks.add(key)
            self._side_notes.append(index)
        if shown and not is_popup and (mark == shown or not marks & NOTE):
            del self._pieces[place:]
        self._add_piece(mark, NOTE, element.parent, replace(context, link=None))

    def _enter(self, index: int, element: Element, inline: bool, outer: _Context) -> _Context:
        tree, tag, attrs = self.tree, element.tag, element.attrs
        marks = outer.marks | _TAG_MARKS.get(attrs.get(SHIFT, tag), 0)
        link = attrs.get("href", outer.link) if tag == "a" else outer.link
        if link is not None and (outer.level or tag in _HEADING_LEVELS) and leads_to_itself(tree, link):
            link = None
        if inline:
            return outer if marks == outer.marks and link is outer.link else replace(outer, marks=marks, link=link)
        if index in self._notes.bodies and not outer.in_note and not self._in_table:
            self._mark = self._notes.bodies[index]
            return _Context(index, nesting=(Nest("note", element.parent, index),))
        nesting, kind, level, anchor = outer.nesting, outer.kind, outer.level, outer.anchor
        if tag in _HEADING_LEVELS:
            kind, level, anchor = "heading", _HEADING_LEVELS[tag], heading_anchor(tree, index)
        elif tag in _CAPTION_TAGS or "caption" in attrs.get("class", ""):
            kind = "caption" if tree.characters[index] < _MAX_HEADING_LENGTH or tag in _CAPTION_TAGS else kind
        elif len(nesting) < _MAX_NESTING and (nest := self._nests.opened_by(index, element, nesting)):
            nesting = (*nesting, nest)
            kind = "list_item" if tag in ("li", "dt") else "paragraph" if tag == "dd" else kind
        elif TAB_LABEL in attrs or (
            nesting and nesting[-1].tag == "callout" and is_callout_label(tree, index, element)
        ):
            marks |= BOLD
        return _Context(index, marks, link, nesting, kind, level, anchor)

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
            if self._opening and self.tree.holds(self._opening[0], parent):
                self._pieces += [self._opening[1], (" ", 0, None)]
            self._visible.append((len(piece), parent))
            self._after_break, self._opening = False, None
        if self._visible:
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
        elif not element.children:
            self._add_drawn(index, element, context)
        elif tag == "math":
            tex = text.tidy(re.sub(r"(?<!\\)%.*", "", str(element.children[0])))
            if inline:
                self._add_piece(tex, MATH, index, context)
            elif tex:
                self._add_block("formula", f"$${tex}$$", index, context)
        elif table_tag(element) == "table" and (rows := table_rows(tree, index)):
            self._add_table(index, rows, has_header_row(tree, rows), context)
        elif inline and tag != "pre":
            return False
        elif is_signature(tree, index):
            self._add_block("code", signature_text(tree, index), index, context)
        elif is_code(tree, index):
            code, language = read_code(tree, index)
            self._add_block("code", code, index, context, language)
        elif not self._in_table and (grid := find_grid(tree, index)):
            self._add_table(index, grid.rows, grid.headed, context)
        else:
            return False
        return True

    def _add_drawn(self, index: int, element: Element, context: _Context) -> None:
        """A player, a checkbox or an icon."""
        attrs = element.attrs
        if EMBED in attrs:
            self._add_media(index, context)
        elif TASK_BOX in attrs and context.nesting and not self._visible:
            self._opening = context.nesting[-1].item, (f"[{attrs[TASK_BOX]}]", TASK, None)
        elif ICON in attrs or (attrs.get(SIGN) in TICKS and (self._in_table or context.kind == "list_item")):
            self._add_label(text.printable(attrs.get(ICON) or attrs[SIGN]), index, context)

    def _add_label(self, label: str, index: int, context: _Context) -> None:
        """An icon's label is part of the words beside it, and no line of its own."""
        tree = self.tree
        if self._visible:
            self._pieces.append((f"{GAP}{label}{GAP}" if context.link is None else "", 0, None))
            return
        while index > 0 and not tree.characters[index]:
            index = tree.elements[index].parent
        if tree.characters[index] <= _MAX_LABELLED_CHARACTERS or (
            context.nesting and context.nesting[-1].tag == "callout"
        ):
            self._opening = self._opening if self._opening and self._opening[0] == index else (index, (label, 0, None))

    def _add_image(self, index: int, element: Element, context: _Context) -> None:
        if (emoji := emoji_of(element)) is not None:
            self._add_piece(emoji, context.marks, index, context)
        elif not (self._visible and is_icon_image(element)):
            self._add_media(index, context)
        elif label := image_label(element):
            self._add_label(label, index, context)

    def _add_media(self, index: int, context: _Context) -> None:
        node = media_node(self.tree, index, context.nesting)
        if node and (self._visible or not self.nodes or self.nodes[-1].hash != node.hash):
            self._end_line(context)
            self._add(node, Measure(context.holder, index, link_count=context.link is not None))

    def _add(self, node: Node, measure: Measure) -> None:
        self.nodes.append(node)
        self.measures.append(measure)

    def _add_block(self, kind: Kind, body: str, index: int, context: _Context, language: str | None = None) -> None:
        self._end_line(context)
        if body:
            node = Node(kind, body, text.identity(body), index, self.tree.box(index), (), context.nesting)
            measure = Measure(index, index, text.length(body), text.punctuation(body), pieces=body.count("\n") + 1)
            self._add(replace(node, language=language), measure)

    def _add_table(self, index: int, rows: list[list[int]], headed: bool, context: _Context) -> None:
        self._end_line(context)
        inner = _Cutter(self.tree, self._notes, in_table=True)

        def cut_alone(root: int) -> list[tuple[Node, Measure]]:
            inner.nodes, inner.measures = [], []
            inner.cut(root, _Context(root))
            return list(zip(inner.nodes, inner.measures, strict=True))

        for node, measure in table_nodes(self.tree, index, rows, headed, cut_alone):
            self._add(replace(node, nesting=context.nesting), measure)

    def _end_line(self, context: _Context) -> None:
        if not self._visible:
            return
        runs, visible, side_notes = set_line(self._pieces), self._visible, self._side_notes
        self._pieces, self._visible, self._side_notes, self._after_break = [], [], [], False
        if self._mark and context.in_note and runs and (runs := with_mark(runs, self._mark)):
            self._mark = None
        if runs:
            self._add_line(runs, visible, context)
        for index in side_notes:
            self.cut(index, self._enter(index, self.tree.elements[index], False, context))

    def _add_line(self, runs: tuple[TextRun, ...], visible: list[tuple[int, int]], context: _Context) -> None:
        if self._reads_tex:
            if len(runs) == 1 and not runs[0].marks & (CODE | MATH) and (tex := displayed_formula(runs[0].text)):
                self._add_block("formula", f"$${tex}$$", visible[0][1], context)
                return
            runs = mark_formulas(runs)
        if context.nesting and (labels := self._nests.take_labels(context.nesting)):
            # A cell's list is flattened, so that only its text can show the label.
            runs = (*(TextRun(label.text) if self._in_table else label for label in labels), *runs)
        body = plain(runs)
        size = text.length(body)
        kind = "paragraph" if context.kind == "heading" and size > _MAX_HEADING_LENGTH else context.kind
        element = self.tree.common_ancestor(visible[0][1], visible[-1][1])
        box = self.tree.box(context.holder)
        level, anchor = (context.level, context.anchor) if kind == "heading" else (0, None)
        self.nodes.append(
            Node(kind, body, text.identity(body), element, box, runs, context.nesting, level, anchor=anchor)
        )
        links = [run for run in runs if run.link is not None]
        link_length = sum([text.length(run.text) for run in links]) if links else 0
        link_count = len({run.link for run in links}) if links else 0
        self.measures.append(
            Measure(
                context.holder, max(visible)[1], size, text.punctuation(body), link_length, link_count, len(visible)
            )
        )
