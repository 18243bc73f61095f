"""Finds the tables that are only boxes in rows and columns.

Cards and menus line up as well. So the cells must be short and simple, and the columns must mean something: a header
row names them, or one holds numbers and another does not, or the first of two names what the second gives.
"""

from itertools import groupby, pairwise

from msgspec import Struct

from blocks.nodes.icons import cell_label
from blocks.nodes.looks import HTTP_METHOD
from blocks.nodes.tables import NO_CELL, cell_look, is_number
from blocks.tree import Tree

_NO_GRID = frozenset(("dl", "nav", "table", "tbody", "thead", "tr", "html", "body"))
_NO_CELL_PARTS = frozenset(("h1", "h2", "h3", "ul", "ol", "table", "pre", "form", "button", "iframe"))
_MIN_ROWS = 3
_MAX_CELL_CHARACTERS = 300
_MAX_CELL_BLOCKS = 2
_MAX_CELL_ELEMENTS = 20
_MAX_PICTURE_PX = 40
_ALIGNED_PX = 3


class Grid(Struct, frozen=True):
    rows: list[list[int]]
    headed: bool


def find_grid(tree: Tree, index: int) -> Grid | None:
    element = tree.elements[index]
    if len(element.children) < 2 or element.tag in _NO_GRID or not (boxes := _boxes(tree, index)):
        return None
    is_flat = len(boxes) > 1 and _is_beside(tree, boxes[0], boxes[1])
    rows = _flat_rows(tree, boxes) if is_flat else _stacked_rows(tree, boxes)
    if len(rows) < _MIN_ROWS or not (aligned := _aligned(tree, rows)):
        return None
    if not all(_is_cell(tree, cell) for row in rows for cell in row):
        return None
    if _has_header(tree, rows):
        return Grid(aligned, headed=True)
    linked = sum(tree.characters[at] for at in range(index, tree.stop[index]) if tree.elements[at].tag == "a")
    if element.tag in ("ul", "ol") or 3 * linked > tree.characters[index] or NO_CELL in aligned[0]:
        return None
    columns = [[cell for cell in column if cell != NO_CELL] for column in zip(*aligned, strict=True)]
    if len(columns) == 2:
        return Grid(aligned, headed=False) if _names_values(tree, aligned) else None
    numeric = [column for column in columns if all(is_number(tree, cell) for cell in column[1:])]
    if len(numeric) == len(columns) or not any(column is not columns[0] for column in numeric):
        return None
    return Grid(aligned, headed=not any(is_number(tree, column[0]) for column in numeric))


def _boxes(tree: Tree, index: int) -> list[int]:
    """The element's children, if they all have boxes of their own."""
    boxes = []
    for child in () if tree.has_own_text[index] else tree.elements[index].children:
        if isinstance(child, str):
            continue
        if tree.style(child).display == "contents":
            boxes += [inner for inner in tree.elements[child].children if isinstance(inner, int)]
        elif tree.elements[child].width:
            boxes.append(child)
        elif tree.characters[child]:
            return []
    return boxes


def _is_beside(tree: Tree, first: int, second: int) -> bool:
    left, right = tree.elements[first], tree.elements[second]
    overlaps = right.y < left.y + left.height and left.y < right.y + right.height
    return overlaps and (right.x >= left.x + left.width - _ALIGNED_PX or left.x >= right.x + right.width - _ALIGNED_PX)


def _is_row(tree: Tree, boxes: list[int]) -> bool:
    return all(_is_beside(tree, *pair) for pair in pairwise(boxes))


def _flat_rows(tree: Tree, boxes: list[int]) -> list[list[int]]:
    rows = [[boxes[0]]]
    for before, box in pairwise(boxes):
        if _is_beside(tree, before, box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _stacked_rows(tree: Tree, boxes: list[int], in_group: bool = False) -> list[list[int]]:
    """Each box is a row, or a group of rows such as a table's body."""
    rows: list[list[int]] = []
    for box in boxes:
        cells = _boxes(tree, box)
        while len(cells) == 1:
            cells = _boxes(tree, cells[0])
        if cells and _is_row(tree, cells):
            # The values may share a box of their own beside the row's name.
            values = _boxes(tree, cells[1]) if len(cells) == 2 else []
            rows.append([cells[0], *values] if len(values) > 2 and _is_row(tree, values) else cells)
        elif cells and not in_group and (group := _stacked_rows(tree, cells, in_group=True)):
            rows += group
        else:
            return []
    return rows


def _aligned(tree: Tree, rows: list[list[int]]) -> list[list[int]] | None:
    """The rows with each cell in its column, or None if some cell is in none."""
    columns = [tree.elements[cell].x for cell in max(rows, key=len)]
    if len(columns) < 2 or 4 * sum(map(len, rows)) < 3 * len(rows) * len(columns):
        return None
    aligned = []
    for row in rows:
        cells = {tree.elements[cell].x + off: cell for cell in row for off in range(-_ALIGNED_PX, _ALIGNED_PX + 1)}
        aligned.append([cells.get(x, NO_CELL) for x in columns])
        if [cell for cell in aligned[-1] if cell != NO_CELL] != row:
            return None
    return aligned


def _is_cell(tree: Tree, index: int) -> bool:
    if tree.characters[index] > _MAX_CELL_CHARACTERS or tree.stop[index] - index > _MAX_CELL_ELEMENTS:
        return False
    inside = tree.elements[index : tree.stop[index]]
    if any(part.tag in _NO_CELL_PARTS or (part.tag == "img" and part.height > _MAX_PICTURE_PX) for part in inside):
        return False
    blocks = sum(tree.has_own_text[at] and not tree.inline_styles[part.style] for at, part in enumerate(inside, index))
    return blocks <= _MAX_CELL_BLOCKS and bool(tree.characters[index] or cell_label(tree, index))


def _has_header(tree: Tree, rows: list[list[int]]) -> bool:
    """Whether the first row is all words in one look, which the last column has nowhere else."""
    if not all(tree.characters[cell] for cell in rows[0]):
        return False
    looks = [look for look, _ in groupby(cell_look(tree, cell) for cell in rows[0])]
    return len(looks) == 1 and all(cell_look(tree, row[-1]) != looks[0] for row in rows[1:])


def _names_values(tree: Tree, rows: list[list[int]]) -> bool:
    if any(NO_CELL in row or not any(map(str.isalpha, tree.snapshot.text(row[0]))) for row in rows):
        return False
    if HTTP_METHOD.fullmatch(tree.snapshot.text(rows[0][0])):  # each row is an operation of an API
        return False
    if any(tree.characters[name] > _MAX_CELL_CHARACTERS // 5 for name, _ in rows):
        return False
    return all(
        cell_look(tree, name) != cell_look(tree, value) or tree.snapshot.text(name).endswith((":", "："))
        for name, value in rows
    )
