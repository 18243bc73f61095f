"""Reads a spreadsheet as a list of URLs, if it is one."""

import csv
import io
import zipfile
from pathlib import Path

from blocks.nodes.lines import plain
from blocks.nodes.node import Row
from render.files.reading import read_file
from render.sources.link_lists import URL_NAMES
from render.sources.url_list import list_targets
from render.sources.written_urls import is_url
from render.target import MAX_PAGE_BYTES, PageError, Target


def spreadsheet_targets(path: Path) -> list[Target]:
    """Those of each sheet in which most rows have a URL, read as a CSV file is. There are none for other files."""
    try:
        with zipfile.ZipFile(path) as package:
            if "xl/workbook.xml" not in package.NameToInfo or path.stat().st_size > MAX_PAGE_BYTES:
                return []
        passages = read_file(path.read_bytes()).passages
    except (zipfile.BadZipFile, PageError):  # as a document, it gets a status that says why
        return []
    targets: list[Target] = []
    for passage in passages:
        rows = [_texts(row) for row in passage.cells or ((passage.runs,),) * (passage.kind == "paragraph")]
        is_named = bool(rows) and any(text.lower() in URL_NAMES for text in rows[0])
        with_url = sum(any(is_url(text) and (is_named or "://" in text) for text in row) for row in rows)
        if with_url and 2 * with_url >= len(rows):
            table = io.StringIO()
            csv.writer(table, "excel-tab").writerows(rows)
            targets += list_targets(table.getvalue().encode(), str(path))
    return targets


def _texts(row: Row) -> list[str]:
    return [" ".join(plain(cell).split()) for cell in row]
