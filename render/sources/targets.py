"""Turns what the user names into targets: URLs, lists, feeds, archives, saved pages and folders."""

import glob
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from blocks.errors import BlocksiftError
from render.files.file_formats import may_be_file
from render.sources.archives.pages import archive_targets
from render.sources.archives.wacz import is_wacz
from render.sources.archives.warc import is_warc
from render.sources.feeds import FEED_HEAD_BYTES, feed_targets, is_feed, source_target
from render.sources.file_kinds import (
    GZIP_ERRORS,
    WARC_SUFFIXES,
    gunzip,
    looks_like_bookmarks,
    looks_like_html,
    unpacks_past,
)
from render.sources.saved import (
    begins_as_page,
    folder_files,
    html_target,
    is_document_file,
    is_named_as_page,
    is_saved_page,
    path_of,
    read_head,
    saved_target,
)
from render.sources.spreadsheet_list import spreadsheet_targets
from render.sources.url_list import list_targets
from render.sources.written_urls import is_url, mask_login, url_target
from render.sources.zipped_pages import is_zip, zip_targets
from render.target import MAX_PAGE_BYTES, Target, distinct

__all__ = ["html_target", "read_sources", "source_path", "url_target"]

MAX_LIST_BYTES = 1024 * 1024 * 1024
READ_BYTES = 1024 * 1024
WARC_MAGIC = b"WARC/"
ARCHIVE_SUFFIXES = (*WARC_SUFFIXES, ".wacz")
# Top-level domains too, but a name that ends in one is likelier a mistyped file.
FILE_LIKE_DOMAINS = (".md", ".py", ".sh", ".zip")


def read_sources(sources: Iterable[str | os.PathLike[str]], notify: Callable[[str], None]) -> list[Target]:
    """One target for each distinct page of the sources. Nothing is fetched, and no page is held in memory."""
    targets: list[Target] = []
    archives: list[Path] = []
    names = [name for source in sources for name in _expanded(source)]
    try:
        for name in names:
            if name == "-":
                targets += _stream_targets(_read_list(sys.stdin.buffer), "standard input")
            elif _is_url(name):
                targets.append(source_target(name))
            elif (path := source_path(name)).is_dir():
                for file in folder_files(path, notify):
                    # Only pages and archives: a stray list in a folder must not start a live crawl.
                    if file.name.lower().endswith(ARCHIVE_SUFFIXES):
                        archives.append(file)
                    elif is_saved_page(file):
                        targets.append(saved_target(file, path))
                    elif file.suffix.lower() == ".zip" and is_zip(file):
                        notify(f"{file} is not opened: give it as a source of its own")
            elif _is_archive(path):
                archives.append(path)
            else:
                targets += _file_targets(path, notify)
        targets += archive_targets(archives, notify)
    except OSError as error:
        raise BlocksiftError(f"cannot read {error.filename or 'a source'}: {error.strerror or error}") from error
    if names and not targets:
        raise BlocksiftError(f"there is no URL or page in {names[0] if len(names) == 1 else 'any of the sources'}")
    return distinct(targets)


def _expanded(source: str | os.PathLike[str]) -> list[str]:
    """The shells of Windows leave `~` and a pattern such as `saved\\*.html` to the program."""
    name = os.fspath(source)
    if sys.platform != "win32" or not isinstance(source, str) or "://" in name or os.path.lexists(name):
        return [name]
    return sorted(glob.glob(os.path.expanduser(name), recursive=True)) or [name]  # noqa: PTH111, PTH207


def _is_url(name: str) -> bool:
    if "://" in name:
        return not name.startswith("file://")
    if os.path.lexists(name) or name.endswith(FILE_LIKE_DOMAINS):
        return False
    return is_url(name) or mask_login(name) != name  # the message about a missing file would show the password


def source_path(name: str) -> Path:
    if name.startswith("file://"):
        return path_of(name)
    if not name:
        raise BlocksiftError("a source is empty: give a URL, a file or a folder")
    return Path(name).expanduser() if name.startswith("~/") else Path(name)


def _is_archive(path: Path) -> bool:
    if not path.is_file() or is_named_as_page(path):
        return False
    return path.name.lower().endswith(ARCHIVE_SUFFIXES) or is_warc(path) or is_wacz(path)


def _file_targets(path: Path, notify: Callable[[str], None]) -> Iterable[Target]:
    if path.is_file():  # and not a pipe, which can be read only once
        if is_document_file(path):
            return spreadsheet_targets(path, notify) or [saved_target(path)]
        if is_zip(path):
            return zip_targets(path)
        head = read_head(path)
        if not looks_like_bookmarks(head) and (is_named_as_page(path) or begins_as_page(head)):
            return [saved_target(path)]
    with path.open("rb") as file:
        return _stream_targets(_read_list(file), str(path), path.absolute().as_uri())


def _read_list(stream: BinaryIO) -> bytes:
    """Up to just past the limit. One `read` of that size would reserve all of it."""
    pieces = iter(partial(stream.read, READ_BYTES), b"")
    return b"".join(islice(pieces, MAX_LIST_BYTES // READ_BYTES + 1))


def _stream_targets(data: bytes, name: str, url: str | None = None) -> Iterable[Target]:
    """What may come through a pipe as well as from a file: a list, a feed or one page."""
    try:
        head = gunzip(data, FEED_HEAD_BYTES)[:FEED_HEAD_BYTES]
        if head.startswith(WARC_MAGIC):
            raise BlocksiftError(f"{name} is a WARC archive, which cannot be read from a pipe: give its file")
        if looks_like_html(head) or (url is None and may_be_file(head)):
            return [html_target(gunzip(data, MAX_PAGE_BYTES + 1), url)]
        holds_feed = is_feed(data)
        limit = MAX_PAGE_BYTES if holds_feed else MAX_LIST_BYTES
        if unpacks_past(data, limit):
            raise BlocksiftError(f"{name} is larger than the limit of {limit // 2**20:,} MB: split it")
        data = gunzip(data, -1)
    except GZIP_ERRORS as error:
        raise BlocksiftError(f"cannot unpack {name}: {error}") from error
    return feed_targets(data, name) if holds_feed else list_targets(data, name)
