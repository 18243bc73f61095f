"""Prints a query's result on standard output. Only the table shortens anything."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from numbers import Number
from typing import Any

import msgspec

from blocksift.messages import printable

Rows = Iterator[tuple[Any, ...]]

TABLE_ROWS = 1000
CELL_CHARACTERS = 300
PIPE_WIDTH = 10_000
# A spreadsheet computes a cell that starts so, even after blanks. Some take the full-width signs of CJK text too.
FORMULA_START = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
# The csv module would leave a carriage return, a semicolon or a tab bare, where a spreadsheet may start a new cell.
NEEDS_QUOTES = re.compile(r'[,"\n\r;\t]')
SIGNED_NUMBER = re.compile(r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")

_ENCODER = msgspec.json.Encoder(enc_hook=str, decimal_format="number")


def print_table(names: list[str], rows: Rows) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = list(islice(rows, TABLE_ROWS))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(names):
        numeric = any(isinstance(row[index], Number) for row in shown)
        table.add_column(Text(printable(name)), justify="right" if numeric else "left", overflow="fold")
    for row in shown:
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(table)
    if next(rows, None):
        print(f"These are the first {TABLE_ROWS:,} rows; --format csv prints them all.", file=sys.stderr)


def print_csv(names: list[str], rows: Rows) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    sys.stdout.writelines(_csv_line(row) for row in chain([names], rows))


def print_json(names: list[str], rows: Rows) -> None:
    sys.stdout.write("[")
    sys.stdout.writelines(f"{',' * bool(index)}\n{line}" for index, line in enumerate(_objects(names, rows)))
    sys.stdout.write("\n]\n")


def print_json_lines(names: list[str], rows: Rows) -> None:
    sys.stdout.writelines(f"{line}\n" for line in _objects(names, rows))


PRINTERS: dict[str, Callable[[list[str], Rows], None]] = {
    "table": print_table,
    "csv": print_csv,
    "json": print_json,
    "jsonl": print_json_lines,
}


def _objects(names: list[str], rows: Rows) -> Iterator[str]:
    keys: list[str] = []
    for name in names:
        while name in keys:  # a join can give two columns one name
            name += "_1"
        keys.append(name)
    return (_ENCODER.encode(dict(zip(keys, row, strict=True))).decode() for row in rows)


def _csv_line(row: Sequence[object]) -> str:
    """A lone empty cell is quoted, as readers skip a blank line."""
    return (",".join(map(_csv_cell, row)) or '""') + "\n"


def _csv_cell(value: object) -> str:
    text = "" if value is None else str(_flat(value))
    if isinstance(value, str) and FORMULA_START.match(text) and not SIGNED_NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _flat(value: object) -> object:
    return _ENCODER.encode(value).decode() if isinstance(value, bool | list | dict | tuple | bytes) else value


def _cell(value: object) -> str:
    text = "NULL" if value is None else str(round(value, 4) if isinstance(value, float) else _flat(value))
    return printable(text[:CELL_CHARACTERS]) + "…" * (len(text) > CELL_CHARACTERS)
