"""Tells data tables from layout tables, and puts a data table's cells on their logical grid."""

from collections.abc import Callable

from blocks.nodes.icons import cell_label
from blocks.nodes.node import Run
from blocks.snapshot import Element
from blocks.tree import Tree

Cell = tuple[Run, ...]
NO_CELL = -1  # stands in a row for a cell that shows nothing

_PAGE_PARTS = frozenset(("table", "h1", "h2", "form", "iframe", "nav", "article", "blockquote", "hr"))
_ROLE_TAGS = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
}
_MAX_CELL_CHARACTERS = 300
_MAX_HEADED_CELL_CHARACTERS = 2000
_MAX_CELL_BLOCKS = 3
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
        elif not tree.inline_styles[element.style] and tree.characters[below]:
            blocks += 1
            crowded = crowded or blocks > _MAX_CELL_BLOCKS * (3 if headed else 1)
    filled = [sum(bool(tree.characters[cell] or cell_label(tree, cell)) for cell in row) for row in rows]
    if crowded or in_cells != tree.characters[index] or sum(count > 0 for count in filled) < 2:
        return None
    if headed:
        return rows if longest <= _MAX_HEADED_CELL_CHARACTERS else None
    return rows if longest <= _MAX_CELL_CHARACTERS and 2 * sum(count > 1 for count in filled) > len(rows) else None


def lists_properties(tree: Tree, rows: list[list[int]]) -> bool:
    """Whether each row is a name and its value, so that the first row heads no columns."""
    return all([table_tag(tree.elements[cell]) for cell in row] == ["th", "td"] for row in rows)


def _span(value: str | None, limit: int) -> int:
    digits = (value or "").strip()[:5]
    return min(int(digits) or limit, limit) if digits.isascii() and digits.isdigit() else 1


def table_grid(tree: Tree, rows: list[list[int]], read: Callable[[int], Cell]) -> tuple[tuple[Cell, ...], ...]:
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
