"""Reads a WACZ package: a ZIP file of WARC files, with a list of the pages that were recorded."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from blocks import urls
from blocks.errors import BlocksiftError
from render.sources.archives.warc_files import WarcFile, warc_file
from render.sources.file_kinds import WARC_SUFFIXES, ZIP_ERRORS


class Package(NamedTuple):
    files: list[WarcFile]
    pages: list[str]  # empty if it has no list


def is_wacz(path: Path) -> bool:
    if path.suffix.lower() == ".wacz":
        return True
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(path) as package:
        return bool(_warc_members(package))
    return False


def read_wacz(path: Path) -> Package:
    try:
        with zipfile.ZipFile(path) as package:
            members = _warc_members(package)
            lists = [name for name in package.namelist() if name.startswith("pages/") and name.endswith(".jsonl")]
            pages = [url for name in lists for line in package.open(name) if (url := _page_url(line))]
    except ZIP_ERRORS as error:
        raise BlocksiftError(f"{path} is a WACZ package that is cut off or damaged: {error}") from error
    if not members:
        raise BlocksiftError(f"{path} has no WARC file in its archive/ folder: if it holds other packages, unzip it")
    return Package([warc_file(path, member) for member in members], pages)


def _warc_members(package: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = (member for member in package.infolist() if member.filename.startswith("archive/"))
    return [member for member in members if member.filename.lower().endswith(WARC_SUFFIXES)]


def _page_url(line: bytes) -> str | None:
    """The list's first line describes the list, and has no URL."""
    entry = json.loads(line) if line.strip() else None
    url = entry.get("url") if isinstance(entry, dict) else None
    return url if isinstance(url, str) and urls.is_web_url(url) else None
