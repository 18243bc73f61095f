"""Reads a spreadsheet as a list of URLs, if it is one."""

import csv
import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from blocks.nodes.lines import plain
from blocks.nodes.node import Row
from blocks.text import length
from render.files.reading import read_file
from render.sources.link_lists import URL_NAMES
from render.sources.saved import saved_target
from render.sources.url_list import list_targets
from render.sources.written_urls import is_url
from render.target import MAX_PAGE_BYTES, PageError, Target

MAX_NOTES_PER_ROW = 60  # characters beside each URL: more than a name and a date are data in their own right


def spreadsheet_targets(path: Path, notify: Callable[[str], None]) -> list[Target]:
    """Those of each sheet in which most rows have a URL, read as a CSV file is. There are none for other files.

    A workbook whose other sheets have more rows only cites those URLs. One with much beside them is a document as well.
    """
    try:
        with zipfile.ZipFile(path) as package:
            if "xl/workbook.xml" not in package.NameToInfo or path.stat().st_size > MAX_PAGE_BYTES:
                return []
        passages = read_file(path.read_bytes()).passages
    except (zipfile.BadZipFile, PageError):  # as a document, it gets a status that says why
        return []
    targets: list[Target] = []
    listed_rows = other_rows = notes = 0
    for passage in passages:
        rows = [_texts(row) for row in passage.cells or ((passage.runs,),) * (passage.kind == "paragraph")]
        is_named = bool(rows) and any(text.lower() in URL_NAMES for text in rows[0])
        with_url = sum(any(is_url(text) and (is_named or "://" in text) for text in row) for row in rows)
        notes += sum(length(text) for row in rows for text in row if not is_url(text))
        if with_url and 2 * with_url >= len(rows):
            table = io.StringIO()
            csv.writer(table, "excel-tab").writerows(rows)
            targets += list_targets(table.getvalue().encode(), str(path))
            listed_rows += len(rows)
        else:
            other_rows += len(rows)
    if not targets or other_rows > listed_rows:
        return []
    if notes > MAX_NOTES_PER_ROW * listed_rows:
        notify(f"{path} is read both as a list of URLs and as a document")
        return [saved_target(path), *targets]
    notify(f"{path} is read as a list of URLs: to have its cells as a document, give the folder that it is in")
    return targets


def _texts(row: Row) -> list[str]:
    return [" ".join(plain(cell).split()) for cell in row]
