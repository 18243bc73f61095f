"""Indexes a WARC file in one pass, and reads single records back by their offset."""

import gzip
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import BinaryIO, Final
from urllib.parse import urljoin

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from msgspec import Struct

from render.sources.file_kinds import GZIP_ERRORS, GZIP_MAGIC
from render.target import MAX_PAGE_BYTES, PageError, check_size

CHUNK_BYTES = 1024 * 1024
MAX_HEADER_BYTES = 1024 * 1024
MAX_UNPACKED_FILES = 32
CAPTURE_TYPES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.revisit)

# Some crawlers store a body decoded, yet keep the headers that call it chunked or compressed.
DECODINGS: Final = ("all", "transfer", "content", "none")
BINARY = re.compile(rb"[\x00-\x08]")
SNIFF_BYTES = 1024

_unpacked_lock = threading.Lock()


class WarcFile(Struct, frozen=True):
    path: str
    modified_ns: int  # so that a file that changes is indexed anew
    unpacked: bool = False  # gzipped as a whole, which allows no seeking: offsets are into an unpacked copy


class Record(Struct, frozen=True, gc=False):
    """One capture of a URL, less its body."""

    file: WarcFile
    offset: int
    url: str
    date: datetime | None
    content_type: str
    digest: str | None
    http_status: int | None = None
    location: str | None = None  # of a redirect
    revisit_of: str | None = None  # the URL of an earlier capture that holds the body


class Index(Struct, frozen=True):
    records: list[Record]
    damage: str | None  # where the file broke, if it did


def warc_file(path: Path) -> WarcFile:
    return WarcFile(str(path.resolve()), path.stat().st_mtime_ns)


@cache
def index(file: WarcFile) -> Index:
    """The file's whole captures, up to any damage. Kept for the life of the process."""
    with _opened(file) as stream:
        gzipped = stream.read(len(GZIP_MAGIC)) == GZIP_MAGIC
        stream.seek(0)
        records, offsets, whole = _scan(stream, file)
        seekable = not gzipped or _are_gzip_members(stream, offsets)
    if not seekable:
        return index(WarcFile(file.path, file.modified_ns, unpacked=True))
    if whole and _ends_properly(file, offsets[-1] if gzipped and offsets else 0):
        return Index(records, None)
    where = f"byte {offsets[-1] if offsets else 0:,}{' of the unpacked file' if file.unpacked else ''}"
    return Index(records, f"cut off or damaged after {where}")


def read_body(record: Record) -> bytes:
    """The body without its transfer and content encodings. Decompression stops at the size limit."""
    for decoding in DECODINGS:
        with _opened(record.file) as stream, suppress(OSError):
            stream.seek(record.offset)
            entry = next(_entries(stream))
            entry.parse_http(decoding, MAX_HEADER_BYTES, strict_mode=False)
            body = _read_up_to_limit(entry)
            if decoding == "all" or not BINARY.search(body, 0, SNIFF_BYTES):
                check_size(len(body))
                return body
    raise PageError("network_error", f"the body at byte {record.offset:,} of {record.file.path} cannot be decoded")


def _read_up_to_limit(entry: WarcRecord) -> bytes:
    body = bytearray()
    while len(body) <= MAX_PAGE_BYTES and (chunk := entry.reader.read(CHUNK_BYTES)):
        body += chunk
    return bytes(body)


def _entries(stream: BinaryIO) -> ArchiveIterator:
    return ArchiveIterator(stream, parse_http=False, max_header_len=MAX_HEADER_BYTES)


def _scan(stream: BinaryIO, file: WarcFile) -> tuple[list[Record], list[int], bool]:
    """The whole captures, the offset of every record that was begun, and whether the last of them was whole."""
    records: list[Record] = []
    offsets: list[int] = []
    try:
        for entry in _entries(stream):
            offsets.append(entry.stream_pos)
            record = _describe(entry, file)
            if "Content-Length" not in entry.headers or entry.consume() < entry.content_length:
                return records, offsets, False
            if record:
                records.append(record)
    except OSError:
        return records, offsets, False
    return records, offsets, True


def _describe(entry: WarcRecord, file: WarcFile) -> Record | None:
    warc = entry.headers
    url = (warc.get("WARC-Target-URI") or "").strip("<>")  # wget writes the brackets of WARC 1.0's grammar
    if entry.record_type not in CAPTURE_TYPES or not url.lower().startswith(("http://", "https://")):
        return None
    content_type, status, location = warc.get("Content-Type"), None, None
    if entry.is_http:
        try:
            entry.parse_http("none", MAX_HEADER_BYTES, strict_mode=False)
            http = entry.http_headers
            content_type, status = http.get("Content-Type"), http.status_code
            if status and 300 <= status < 400 and (given := http.get_bytes(b"Location")):
                location = urljoin(url, given.decode(errors="replace"))
        except (OSError, ValueError):  # a server's malformed answer is no damage to the archive
            return None
    is_revisit = entry.record_type == WarcRecordType.revisit
    return Record(
        file=file,
        offset=entry.stream_pos,
        url=url,
        date=entry.record_date,
        content_type=content_type or warc.get("WARC-Identified-Payload-Type") or "",
        digest=warc.get("WARC-Payload-Digest"),
        http_status=status,
        location=location,
        revisit_of=(warc.get("WARC-Refers-To-Target-URI") or url).strip("<>") if is_revisit else None,
    )


def _are_gzip_members(stream: BinaryIO, offsets: list[int]) -> bool:
    """Whether each record has a gzip member of its own. One that has not is reported at some later offset."""
    for offset in offsets:
        stream.seek(offset)
        if stream.read(len(GZIP_MAGIC)) != GZIP_MAGIC:
            return False
    stream.seek(offsets[-1] if offsets else 0)
    with suppress(OSError):
        return len(set(offsets)) == len(offsets) and next(_entries(stream), None) is not None
    return False


def _ends_properly(file: WarcFile, last_member: int) -> bool:
    """The record reader takes a gzip stream that is cut between two records for one that has ended."""
    with Path(file.path).open("rb") as stream:
        if stream.read(len(GZIP_MAGIC)) != GZIP_MAGIC:
            return True
        stream.seek(last_member)
        try:
            with gzip.open(stream) as unpacked:
                unpacked.seek(0, os.SEEK_END)
        except GZIP_ERRORS:
            return False
    return True


@contextmanager
def _opened(file: WarcFile) -> Iterator[BinaryIO]:
    if not file.unpacked:
        with Path(file.path).open("rb") as stream:
            yield stream
        return
    with _unpacked_lock:
        copy = _unpacked_copy(file, os.getpid())
        copy.seek(0)
        yield copy


@lru_cache(MAX_UNPACKED_FILES)
def _unpacked_copy(file: WarcFile, _pid: int) -> BinaryIO:
    """A nameless file, so that it goes with the process. One a process, as a fork would share its position."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with gzip.open(file.path) as stream, suppress(*GZIP_ERRORS):
        while chunk := stream.read1(CHUNK_BYTES):
            copy.write(chunk)
    return copy
