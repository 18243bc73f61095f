"""Reads URL lists as people save them: a URL a line, or a table with a column of URLs."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from blocks.errors import BlocksiftError
from render.sources import link_lists
from render.sources.file_kinds import HEAD_BYTES, looks_like_bookmarks, type_by_name, why_not_a_list
from render.sources.link_lists import SITE_NAME, URL_NAMES, line_target, row_without_url
from render.sources.written_urls import BLANKS, is_url, unwrap
from render.target import Target

SEPARATORS = "\t,;|，"
SAMPLE_LINES = 200
MAX_STRAY_NULS = 3
TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
MAX_LINES_WITHOUT_URL = 10

COMMENT = re.compile(r"#(?!\d)|//\s|```|:?-{3}[-:| ]*$")  # "#1" numbers a row; "---" rules a table
TRAILING_COMMENT = re.compile(r"\s#")


@dataclass(frozen=True, slots=True)
class UrlTable:
    separator: str
    first_line: int  # the index of the line after the header
    url_column: int
    site_column: int | None = None
    header: tuple[str, ...] = ()


def list_targets(data: bytes, name: str) -> list[Target]:
    """One target for each entry of the list; an entry without a URL is an invalid one."""
    if why := why_not_a_list(data[:HEAD_BYTES]):
        raise BlocksiftError(f"{name} {why}")
    # Guessing at a legacy encoding from a few characters would fetch the wrong URLs without a word. So only the
    # Unicode encodings are read, and other bytes stay as escapes, which matter only in a URL or a site's name.
    text = data.decode(json.detect_encoding(data), "backslashreplace").rstrip("\x00\x1a")
    if text.count("\x00", 0, HEAD_BYTES) > MAX_STRAY_NULS:
        raise BlocksiftError(f"{name} is binary data, not text: give a list of URLs, a saved page or an archive")
    targets = list(_text_targets(text.replace("\r\n", "\n").replace("\r", "\n"), name))
    # Each line of some other text, such as a program or its settings, would be stored as a row.
    if len(targets) > MAX_LINES_WITHOUT_URL and all(target.invalid for target in targets):
        raise BlocksiftError(f"{name} is text with no web address in it; the first fault is {targets[0].invalid}")
    return targets


def _text_targets(text: str, name: str) -> Iterable[Target]:
    lines = text.split("\n")
    if looks_like_bookmarks(text[:HEAD_BYTES].encode()):
        return link_lists.bookmark_targets(lines, name)
    sample = list(islice(_content_lines(lines, 0), SAMPLE_LINES))
    if link_lists.looks_like_json("".join(line for _, line in sample[:2])):
        return link_lists.json_targets(["" if COMMENT.match(line) else line for line in lines], name)
    is_markdown = link_lists.is_markdown_list(line for _, line in sample)
    table = None if is_markdown else _named_table(sample)
    if is_markdown or (not table and type_by_name(name) == "text/markdown"):
        return link_lists.markdown_targets(lines, name)
    if table := table or _unnamed_table(sample, name):
        return _table_targets(lines, table, name)
    return _line_targets(lines, _after_lone_header(sample), name)


def _content_lines(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    for index in range(start, len(lines)):
        if _has_content(lines[index]):
            yield index, lines[index]


def _has_content(line: str) -> bool:
    line = line.lstrip(BLANKS + SEPARATORS + '"')
    return bool(line) and not COMMENT.match(line)


def _line_targets(lines: list[str], start: int, name: str) -> Iterator[Target]:
    for index, line in _content_lines(lines, start):
        line = line.strip(BLANKS)
        if comment := "#" in line and TRAILING_COMMENT.search(line):
            line = line[: comment.start()].strip(BLANKS)
        if line.endswith(('",', "',")):  # pasted from a program's list
            line = line[:-1]
        yield line_target(line, None, f"{name}, line {index + 1}")


def _table_targets(lines: list[str], table: UrlTable, name: str) -> Iterator[Target]:
    for index, cells in _rows(lines, table):
        place = f"{name}, line {index + 1}"
        url = _cell(cells, table.url_column)
        if table.header and url.lower() == table.header[table.url_column]:
            continue  # the header again, where files were joined
        if table.header and "".join(cells[len(table.header) :]).strip():
            reason = f"more cells than the header has: put quotes around a cell that holds {table.separator!r}"
            yield row_without_url(place, reason)
        elif url:
            yield line_target(url, _cell(cells, table.site_column), place)
        else:
            yield row_without_url(place, "the URL column is empty")


def _rows(lines: list[str], table: UrlTable) -> Iterator[tuple[int, list[str]]]:
    """Each row with the index of its first line. A stray quote spoils its own line only."""
    start = table.first_line
    while start < len(lines):
        line, length = lines[start], 1
        if _has_content(line):
            cells = line.split(table.separator)
            if '"' in line:
                rest = (lines[index] + "\n" for index in range(start, len(lines)))
                reader = csv.reader(rest, delimiter=table.separator, skipinitialspace=True, strict=True)
                try:
                    cells, length = next(reader), reader.line_num
                except csv.Error:
                    cells = _cells(line, table.separator)
            yield start, cells
        start += length


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def _cell(cells: list[str], column: int | None) -> str:
    return unwrap(cells[column]) if column is not None and column < len(cells) else ""


def _names(cells: list[str]) -> tuple[str, ...]:
    return tuple(unwrap(cell).lower() for cell in cells)


def _preamble(sample: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines that may be a title or a header: those above the first that starts with a URL."""
    for index, line in sample:
        if is_url(line):
            return
        yield index, line


def _after_lone_header(sample: list[tuple[int, str]]) -> int:
    return next((index + 1 for index, line in _preamble(sample) if unwrap(line).lower() in URL_NAMES), 0)


def _named_table(sample: list[tuple[int, str]]) -> UrlTable | None:
    for index, line in _preamble(sample):
        for separator in SEPARATORS:
            header = _names(_cells(line, separator))
            named = [header.index(name) for name in URL_NAMES if name in header]
            if named and len(header) > 1 and not any("://" in name for name in header):
                return _with_header(separator, index, header, named[0])
    return None


def _with_header(separator: str, index: int, header: tuple[str, ...], url_column: int) -> UrlTable:
    has_site = SITE_NAME in header and header[url_column] != SITE_NAME
    return UrlTable(separator, index + 1, url_column, header.index(SITE_NAME) if has_site else None, header)


def _unnamed_table(sample: list[tuple[int, str]], name: str) -> UrlTable | None:
    """A table whose header, if it has one, does not say which column holds the URLs."""
    for separator in SEPARATORS:
        rows = [_cells(line, separator) for _, line in sample]
        wide = [row for row in rows if len(row) > 1]
        counts = Counter(column for row in wide for column, cell in enumerate(row) if "://" in cell and is_url(cell))
        columns = [column for column, count in counts.items() if count >= len(wide) / 2]
        if not columns or (columns != [0] and any(len(row) == 1 and is_url(row[0]) for row in rows)):
            continue
        first = next(at for at, row in enumerate(rows) if is_url(_cell(row, columns[0])))
        has_header = first > 0 and len(rows[first - 1]) == len(rows[first]) > 1
        # Commas and semicolons are part of many URLs, so after one they need more evidence to be separators.
        is_even = sum(len(row) == len(rows[first]) > 1 for row in rows) >= len(rows[first:]) / 2
        is_named = name.lower().endswith(TABLE_SUFFIXES)
        is_declared = is_even and (has_header or is_named or separator == "\t")
        if 0 in columns and not is_declared:
            continue
        if len(columns) > 1:
            raise BlocksiftError(f"{name} has several columns of URLs: put `url` in the header of the one to crawl")
        if has_header:
            return _with_header(separator, sample[first - 1][0], _names(rows[first - 1]), columns[0])
        return UrlTable(separator, 0, columns[0])
    return None
