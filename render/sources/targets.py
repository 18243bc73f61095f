"""Turns what the user names into targets: URLs, lists, feeds, archives, saved pages and folders."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from blocks.errors import BlocksiftError
from render.sources.archive import archive_targets
from render.sources.feeds import feed_targets, is_feed, source_target
from render.sources.file_kinds import GZIP_ERRORS, GZIP_MAGIC, HEAD_BYTES, gunzip, looks_like_html, looks_like_mhtml
from render.sources.saved import folder_files, html_target, is_named_as_page, saved_target
from render.sources.url_list import list_targets
from render.sources.written_urls import url_target, with_scheme
from render.target import MAX_PAGE_BYTES, Target, distinct

__all__ = ["html_target", "read_sources", "url_target"]

MAX_LIST_BYTES = 1024 * 1024 * 1024
WARC_MAGIC = b"WARC/"
WARC_SUFFIXES = (".warc", ".warc.gz")
# Top-level domains too, but a name that ends in one is likelier a mistyped file.
FILE_LIKE_DOMAINS = (".md", ".py", ".sh", ".zip")


def read_sources(sources: Iterable[str | os.PathLike[str]], notify: Callable[[str], None]) -> list[Target]:
    """One target for each distinct page of the sources. Nothing is fetched, and no page is held in memory."""
    targets: list[Target] = []
    archives: list[Path] = []
    names = [os.fspath(source) for source in sources]
    try:
        for name in names:
            if name == "-":
                targets += _stream_targets(sys.stdin.buffer.read(MAX_LIST_BYTES + 1), "standard input")
            elif _is_url(name):
                targets.append(source_target(name))
            else:
                for path in _files(_path(name), notify):
                    if _is_warc(path):
                        archives.append(path)
                    else:
                        targets += _file_targets(path)
        targets += archive_targets(archives, notify)
    except OSError as error:
        raise BlocksiftError(f"cannot read {error.filename or 'a source'}: {error.strerror or error}") from error
    if names and not targets:
        raise BlocksiftError(f"there is no URL or page in {names[0] if len(names) == 1 else 'any of the sources'}")
    return distinct(targets)


def _is_url(name: str) -> bool:
    if "://" in name:
        return not name.startswith("file://")
    with suppress(ValueError):
        return not os.path.lexists(name) and not name.endswith(FILE_LIKE_DOMAINS) and bool(with_scheme(name))
    return False


def _path(name: str) -> Path:
    if name.startswith("file://"):
        from urllib.request import url2pathname  # slow to import

        name = url2pathname(urlsplit(name).path)
    if not name:
        raise BlocksiftError("a source is empty: give a URL, a file or a folder")
    return Path(name).expanduser() if name.startswith("~/") else Path(name)


def _files(path: Path, notify: Callable[[str], None]) -> Iterator[Path]:
    """A folder gives its pages and archives only: a stray text file in it must not start a live crawl."""
    if not path.is_dir():
        yield path
        return
    for file in folder_files(path, notify):
        if is_named_as_page(file) or file.name.lower().endswith(WARC_SUFFIXES):
            yield file


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _is_warc(path: Path) -> bool:
    if not path.is_file() or is_named_as_page(path):
        return False
    head = _head(path)
    if head.startswith(GZIP_MAGIC):
        with gzip.open(path) as file, suppress(*GZIP_ERRORS):
            head = file.read(len(WARC_MAGIC))
    return head.startswith(WARC_MAGIC) or path.name.lower().endswith(WARC_SUFFIXES)


def _file_targets(path: Path) -> Iterable[Target]:
    if path.is_file() and (is_named_as_page(path) or looks_like_html(head := _head(path)) or looks_like_mhtml(head)):
        return [saved_target(path)]
    with path.open("rb") as file:
        return _stream_targets(file.read(MAX_LIST_BYTES + 1), str(path), path.absolute().as_uri())


def _stream_targets(data: bytes, name: str, url: str | None = None) -> Iterable[Target]:
    """What may come through a pipe as well as from a file: a list, a feed or one page."""
    try:
        data = gunzip(data, MAX_LIST_BYTES + 1)
    except GZIP_ERRORS as error:
        raise BlocksiftError(f"cannot unpack {name}: {error}") from error
    if data.startswith(WARC_MAGIC):
        raise BlocksiftError(f"{name} is a WARC archive, which cannot be read from a pipe: give its file")
    if looks_like_html(data[:HEAD_BYTES]):
        return [html_target(data, url)]
    limit = MAX_PAGE_BYTES if is_feed(data) else MAX_LIST_BYTES
    if len(data) > limit:
        raise BlocksiftError(f"{name} is larger than the limit of {limit // 2**20:,} MB: split it")
    return feed_targets(data, name) if is_feed(data) else list_targets(data, name)
