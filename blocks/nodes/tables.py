"""Tells data tables from layout tables, and makes a node of a data table's cells on their logical grid."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from blocks import text
from blocks.measure import Measure
from blocks.nodes.icons import cell_label, is_icon_image
from blocks.nodes.lines import table_text
from blocks.nodes.node import CODE, MATH, Cell, Node, TextRun
from blocks.snapshot import Element
from blocks.tree import Tree

NO_CELL = -1  # stands in a row for a cell that shows nothing

_PAGE_PARTS = frozenset(("table", "h1", "h2", "form", "iframe", "nav", "article", "blockquote", "hr"))
_ROLE_TAGS = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
}
_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,  ]*\S{0,6}")
_MAX_CELL_CHARACTERS = 300
_MAX_HEADED_CELL_CHARACTERS = 2000
_MAX_CELL_BLOCKS = 3
_MAX_HEADER_ROWS = 4
_MAX_SPAN = 100
# A long text that spans cells is a note across the table, and not a value of each cell.
_MAX_REPEATED_CHARACTERS = 80
_MAX_GRID_GROWTH = 20


def table_tag(element: Element) -> str:
    """The element's tag, or that of the part of a table which its ARIA role names."""
    return _ROLE_TAGS.get(element.attrs["role"], element.tag) if "role" in element.attrs else element.tag


def table_rows(tree: Tree, index: int) -> list[list[int]] | None:
    """The cells of each row if this is a data table; None if it only lays the page out."""
    elements = tree.elements
    if elements[index].attrs.get("role") in ("presentation", "none"):
        return None
    rows: list[list[int]] = []
    headed = crowded = False
    blocks = longest = in_cells = 0
    for below in range(index + 1, tree.stop[index]):
        element = elements[below]
        tag = table_tag(element)
        if tag in _PAGE_PARTS or (tag == "pre" and not headed):
            return None
        if tag == "tr":
            rows.append([])
        elif tag in ("td", "th") and rows:
            rows[-1].append(below)
            headed = headed or tag == "th"
            longest, blocks = max(longest, tree.characters[below]), 0
            in_cells += tree.characters[below]
        elif tag == "caption":
            in_cells += tree.characters[below]
        elif rows and not tree.inline_styles[element.style] and tree.characters[below]:
            blocks += 1
            crowded = crowded or blocks > _MAX_CELL_BLOCKS * (3 if headed else 1)
    filled = [sum(bool(tree.characters[cell] or cell_label(tree, cell)) for cell in row) for row in rows]
    if crowded or in_cells != tree.characters[index] or sum(count > 0 for count in filled) < 2:
        return None
    if headed:
        return rows if longest <= _MAX_HEADED_CELL_CHARACTERS else None
    return rows if longest <= _MAX_CELL_CHARACTERS and 2 * sum(count > 1 for count in filled) > len(rows) else None


def cell_look(tree: Tree, cell: int) -> tuple[bool, str, str, float]:
    """That of the first text in a cell."""
    style = tree.style(next((at for at in range(cell, tree.stop[cell]) if tree.has_own_text[at]), cell))
    return style.bold, style.background, style.color, style.font_size


def is_number(tree: Tree, cell: int) -> bool:
    return _NUMBER.fullmatch(tree.snapshot.text(cell)) is not None


def has_header_row(tree: Tree, rows: list[list[int]]) -> bool:
    """Whether the first row names the columns: by its tags, by its look, or by words above numbers."""
    first, second = [row for row in rows if row][:2]
    tags = [table_tag(tree.elements[cell]) for cell in first]
    if "th" in tags:
        return not all([table_tag(tree.elements[cell]) for cell in row] == ["th", "td"] for row in rows)
    if tree.elements[tree.elements[tree.elements[first[0]].parent].parent].tag == "thead":
        return True
    pairs = [(above, below) for above, below in zip(first, second, strict=False) if tree.characters[above]]
    is_set_off = all(cell_look(tree, above) != cell_look(tree, below) for above, below in pairs)
    is_striped = len(rows) > 2 and bool(rows[2]) and cell_look(tree, first[-1]) == cell_look(tree, rows[2][-1])
    names_numbers = any(is_number(tree, below) and not is_number(tree, above) for above, below in pairs)
    return (is_set_off and not is_striped) or names_numbers


def _header_rows(tree: Tree, rows: list[list[int]]) -> int:
    """The first row, and those under it that also name columns. A single header cell names only the rows after it."""

    def names_columns(row: list[int]) -> bool:
        cells = [tree.elements[cell] for cell in row if cell != NO_CELL]
        if cells and tree.elements[tree.elements[cells[0].parent].parent].tag == "thead":
            return True
        filled = [tree.elements[cell] for cell in row if cell != NO_CELL and tree.characters[cell]]
        return len(filled) > 1 and all(table_tag(cell) == "th" for cell in filled)

    rest = [row for row in rows if row][1:]
    count = len(list(takewhile(names_columns, rest)))
    return 1 + count if count < min(len(rest), _MAX_HEADER_ROWS) else 1


def _span(value: str | None, limit: int) -> int:
    digits = (value or "").strip()[:5]
    return min(int(digits) or limit, limit) if digits.isascii() and digits.isdigit() else 1


def _grid(tree: Tree, rows: list[list[int]], read: Callable[[int], Cell]) -> tuple[tuple[Cell, ...], ...]:
    """Expands spans. Only the first row is padded to the grid's width, so ragged rows cost no more than their cells."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    room = _MAX_GRID_GROWTH * sum(map(len, rows)) + 1000
    for top, row in enumerate(rows):
        left = 0
        for index in row:
            while left in grid[top]:
                left += 1
            attrs, cell = ({}, ()) if index == NO_CELL else (tree.elements[index].attrs, read(index))
            down = _span(attrs.get("rowspan") or attrs.get("aria-rowspan"), len(rows) - top)
            columns = attrs.get("colspan") or attrs.get("aria-colspan")
            across = 1 if columns == "0" else _span(columns, _MAX_SPAN)
            if 1 < down * across <= room:
                room -= down * across
                copy = cell if tree.characters[index] <= _MAX_REPEATED_CHARACTERS else ()
                for spanned in grid[top : top + down]:
                    for column in range(left, left + across):
                        spanned.setdefault(column, copy)
            grid[top][left] = cell
    # A span such as colspan="99" only means "to the end of the row".
    grid = [row for row in grid if row]
    width = max((1 + column for row in grid for column in row if row[column] is not row.get(column - 1)), default=1)
    width = max(width, min(max(row) + 1 for row in grid))
    pad = width * len(grid) <= room + sum(map(len, grid))
    return tuple(
        tuple([row.get(column, ()) for column in range(width if pad or not top else min(max(row) + 1, width))])
        for top, row in enumerate(grid)
    )


def table_nodes(
    tree: Tree, index: int, rows: list[list[int]], headed: bool, cut: Callable[[int], list[tuple[Node, Measure]]]
) -> Iterator[tuple[Node, Measure]]:
    """The caption, the table, and then the images and players in its cells. `cut` gives the nodes of one element."""
    media: list[tuple[Node, Measure]] = []
    measures: list[Measure] = []

    def read(cell: int) -> Cell:
        if not tree.characters[cell] and (label := cell_label(tree, cell)):
            measures.append(Measure(cell, cell, text.length(label), pieces=1))
            media.extend(pair for pair in cut(cell) if not is_icon_image(tree.elements[pair[0].element]))
            return (TextRun(label),)
        runs: list[TextRun] = []
        for node, measure in cut(cell):
            if node.text:
                measures.append(measure)
                runs += [TextRun("\n")] * bool(runs) + list(node.runs or (_as_run(node),))
            else:
                media.append((node, measure))
        return tuple(runs)

    for child in tree.elements[index].children:
        if isinstance(child, int) and tree.elements[child].tag == "caption":
            for node, measure in cut(child):
                yield replace(node, kind="caption") if node.runs and node.text else node, measure
    cells = _grid(tree, rows, read)
    if not headed:
        cells = (((),) * len(cells[0]), *cells)
    if body := table_text(cells):
        sums = zip(*((m.length, m.punctuation, m.link_length, m.link_count, m.pieces) for m in measures), strict=True)
        count = _header_rows(tree, rows) if headed else 1
        node = Node("table", body, text.identity(body), index, tree.box(index), cells=cells, header_rows=count)
        yield node, Measure(index, measures[-1].lead, *map(sum, sums))
    yield from media


def _as_run(block: Node) -> TextRun:
    """A formula or a piece of code, for a table's cell."""
    return TextRun(block.text[2:-2], MATH) if block.kind == "formula" else TextRun(block.text, CODE)
