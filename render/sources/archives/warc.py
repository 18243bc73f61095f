"""Indexes a WARC file in one pass, and reads single records back by their offset."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from msgspec import Struct
from msgspec.structs import replace

from blocks import urls
from blocks.metadata import opt_out
from render.sources.archives.http import Head, decode_body, parse_head
from render.sources.archives.index_entries import NOT_MODIFIED, ArchivedRequest, ArchiveRecord, Reference, Segment
from render.sources.archives.warc_files import CHUNK_BYTES, WarcFile, can_seek_to, ends_properly, opened, warc_file
from render.sources.file_kinds import HEAD_BYTES, is_binary, looks_like_data
from render.status import HTML_TYPES, TEXT_TYPES, bare_type
from render.target import MAX_PAGE_BYTES, PageError, Resource, check_size

MAX_HEADER_BYTES = 1024 * 1024
OPENING_BYTES = 16 * 1024
CAPTURE_TYPES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.revisit)
PARTIAL_CONTENT = 206
WHOLE_RANGE = re.compile(r"bytes 0-(\d+)/(\d+)")
_NO_HEAD = Head("", {}, 0)


class Index(Struct):
    records: list[ArchiveRecord]
    segments: list[Segment]
    damage: str | None = None  # where the file broke, if it did


class Payload(NamedTuple):
    resource: Resource
    headers: dict[str, str]
    missing: str | None  # why it lacks bytes


class _RequestRecord(NamedTuple):
    """A request record, until it is paired with its capture."""

    request: ArchivedRequest
    url: str
    date: datetime | None
    ids: tuple[str | None, str | None]  # its own record ID, and its capture's
    place: int  # how many captures precede it in the file


def is_warc(path: Path) -> bool:
    return _has_record_at(warc_file(path), 0)


@cache
def index(file: WarcFile) -> Index:
    """The file's whole records, up to any damage. Kept for the life of the process."""
    with opened(file) as stream:
        found, offsets, whole = _scan(stream, file)
    last = offsets[-1] if offsets else 0
    if not file.unpacked and not (can_seek_to(file, offsets) and _has_record_at(file, last)):
        return index(replace(file, unpacked=True))
    if not (whole and ends_properly(file, last)):
        found.damage = f"cut off or damaged after byte {last:,}{' of the unpacked file' if file.unpacked else ''}"
    return found


def read_payload(record: ArchiveRecord) -> Payload:
    """The body without its transfer and content codings. Decompression stops at the size limit."""
    message, is_http, declared_type = bytearray(), False, ""
    try:
        for file, offset in ((record.file, record.offset), *record.continuations):
            with opened(file, offset) as stream:
                entry = next(_entries(stream))
                if not message:
                    is_http, declared_type = _is_http(entry), entry.headers.get("Content-Type") or ""
                while chunk := entry.reader.read(CHUNK_BYTES):
                    message += chunk
                    check_size(len(message) - MAX_HEADER_BYTES)
        head = parse_head(bytes(message[:MAX_HEADER_BYTES])) if is_http else _NO_HEAD
        body = decode_body(bytes(memoryview(message)[head.size :]), head.headers, MAX_PAGE_BYTES + 1)
    except (OSError, ValueError, StopIteration) as error:
        where = f"byte {record.offset:,} of {record.file}"
        raise PageError("network_error", f"the body at {where} cannot be decoded") from error
    check_size(len(body.data))
    content_type = (head.headers.get("content-type") if is_http else declared_type) or record.media_type
    missing = record.missing or (None if body.whole else "the body is cut off")
    return Payload(Resource(content_type, body.data), head.headers, missing)


def _entries(stream: IO[bytes]) -> ArchiveIterator:
    return ArchiveIterator(stream, parse_http=False, max_header_len=MAX_HEADER_BYTES)


def _has_record_at(file: WarcFile, offset: int) -> bool:
    with opened(file, offset) as stream, suppress(OSError):
        return next(_entries(stream), None) is not None
    return False


def _is_http(entry: WarcRecord) -> bool:
    return (entry.headers.get("Content-Type") or "").lower().startswith("application/http")


def _scan(stream: IO[bytes], file: WarcFile) -> tuple[Index, list[int], bool]:
    """The whole records, the offset of every record that was begun, and whether the last of them was whole."""
    found, offsets, whole = Index([], []), [], False
    requests: list[_RequestRecord] = []
    places: dict[str | None, int] = {}  # of each capture, by its record ID and by its request's
    with suppress(OSError):
        for entry in _entries(stream):
            offsets.append(entry.stream_pos)
            warc, opening = entry.headers, _read_opening(entry)
            if "Content-Length" not in warc or len(opening) + entry.consume() < entry.content_length:
                break
            url = _target_url(warc.get("WARC-Target-URI"))
            ids = warc.get("WARC-Record-ID"), warc.get("WARC-Concurrent-To")
            if not urls.is_web_url(url):
                continue
            if entry.record_type in CAPTURE_TYPES:
                places |= dict.fromkeys(filter(None, ids), len(found.records))
                found.records.append(_describe(entry, file, url, opening))
            elif entry.record_type == WarcRecordType.request:
                requests.append(
                    _RequestRecord(_request(parse_head(opening)), url, entry.record_date, ids, len(found.records))
                )
            elif (number := warc.get("WARC-Segment-Number") or "").isdecimal():
                origin, is_last = warc.get("WARC-Segment-Origin-ID") or "", "WARC-Segment-Total-Length" in warc
                found.segments.append(Segment(origin, int(number), is_last, file, entry.stream_pos))
        else:
            whole = True
    _pair(found.records, requests, places)
    return found, offsets, whole


def _read_opening(entry: WarcRecord) -> bytes:
    """The record's first bytes: its HTTP head, however long, and the start of its body."""
    opening = entry.reader.read(OPENING_BYTES)
    if _is_http(entry) and len(opening) == OPENING_BYTES and parse_head(opening).size > OPENING_BYTES // 2:
        opening += entry.reader.read(MAX_HEADER_BYTES)
    return opening


def _target_url(field: str | None) -> str:
    return (field or "").strip("<>")  # wget writes the brackets of WARC 1.0's grammar


def _describe(entry: WarcRecord, file: WarcFile, url: str, opening: bytes) -> ArchiveRecord:
    warc = entry.headers
    head = parse_head(opening) if _is_http(entry) else _NO_HEAD
    status, headers = head.status, head.headers
    declared = headers.get("content-type") if _is_http(entry) else warc.get("Content-Type")
    kind = bare_type(declared or warc.get("WARC-Identified-Payload-Type") or "")
    is_revisit = entry.record_type == WarcRecordType.revisit
    is_redirect = status and 300 <= status < 400 and status != NOT_MODIFIED and "location" in headers
    may_be_page = not is_revisit and kind in ("", *HTML_TYPES, *TEXT_TYPES)
    return ArchiveRecord(
        file=file,
        offset=entry.stream_pos,
        url=url,
        date=entry.record_date,
        media_type=sys.intern(kind),
        digest=warc.get("WARC-Payload-Digest"),
        http_status=status,
        location=urls.join(url, headers["location"]) if is_redirect else None,
        revisit_of=_reference(entry, url, status) if is_revisit else None,
        missing=None if is_revisit else _missing(entry, head),
        segmented_id=warc.get("WARC-Record-ID") if "WARC-Segment-Number" in warc else None,
        is_data=may_be_page and _is_data(opening[head.size :], headers),
        request=ArchivedRequest(destination=_destination(warc.get("WARC-Resource-Type"))),
        own_headers=_revisit_headers(head) if is_revisit else (),
    )


def _revisit_headers(head: Head) -> tuple[tuple[str, str], ...]:
    """A 304 updates the headers that it names. A whole response also withdraws those that it lacks."""
    is_whole = head.status not in (None, NOT_MODIFIED)
    return tuple((name, head.headers.get(name, "")) for name in opt_out.HEADERS if is_whole or name in head.headers)


def _destination(resource_type: str | None) -> str:
    """Browsertrix notes the browser's resource type, in which a frame is a `document` too."""
    return "" if (resource_type or "document").lower() == "document" else "empty"


def _reference(entry: WarcRecord, url: str, status: int | None) -> Reference:
    warc, date = entry.headers, None
    with suppress(ValueError):
        date = datetime.fromisoformat(warc.get("WARC-Refers-To-Date") or "")
    not_modified = status == NOT_MODIFIED or "not-modified" in (warc.get("WARC-Profile") or "")
    return Reference(_target_url(warc.get("WARC-Refers-To-Target-URI")) or url, date, not_modified)


def _missing(entry: WarcRecord, head: Head) -> str | None:
    if "WARC-Truncated" in entry.headers:
        return f"the archiver cut it off ({(entry.headers.get('WARC-Truncated') or 'unspecified')[:20]})"
    if "WARC-Segment-Number" in entry.headers:
        return "further segments of the record are missing"
    if head.status == PARTIAL_CONTENT:
        span = WHOLE_RANGE.fullmatch(head.headers.get("content-range", ""))
        if not span or int(span[1]) + 1 != int(span[2]):
            return "only a range of it was fetched (HTTP 206)"
    length = head.headers.get("content-length", "")
    # With a coding, the length may be that of a form which was not stored. Decoding tells whether such a body is whole.
    is_coded = "transfer-encoding" in head.headers or "content-encoding" in head.headers
    stored = entry.content_length - head.size
    if length.isdecimal() and stored < int(length[:20]) and not (is_coded and stored):
        return "the body is shorter than its Content-Length"
    return None


def _is_data(opening: bytes, headers: Mapping[str, str]) -> bool:
    with suppress(ValueError):
        start = decode_body(opening, headers, HEAD_BYTES).data
        return looks_like_data(start) or (is_binary(start) and "content-type" not in headers)
    return False


def _request(head: Head) -> ArchivedRequest:
    headers = head.headers
    is_script = headers.get("x-requested-with", "").lower() == "xmlhttprequest"
    return ArchivedRequest(
        method=sys.intern(head.first_line.partition(" ")[0].upper() or "GET"),
        destination=sys.intern(headers.get("sec-fetch-dest", "empty" if is_script else "").lower()),
        accepts_html="text/html" in headers["accept"] if "accept" in headers else None,
        referrer=sys.intern(headers.get("referer", "")),
        agent=sys.intern(headers.get("user-agent", "")),
    )


def _pair(records: list[ArchiveRecord], requests: list[_RequestRecord], places: Mapping[str | None, int]) -> None:
    """Gives each capture its request: the one linked to it by ID, or else its neighbour that is nearest in time."""
    paired: set[int] = set()
    for asked in requests:
        linked = [places[name] for name in asked.ids if name in places]
        beside = [at for at in (asked.place - 1, asked.place) if 0 <= at < len(records) and at not in paired]
        gaps = {at: _seconds_between(records[at].date, asked.date) for at in linked or beside}
        candidates = [at for at in gaps if records[at].url == asked.url]
        if candidates:
            paired.add(at := min(candidates, key=gaps.__getitem__))
            destination = asked.request.destination or records[at].request.destination
            records[at] = replace(records[at], request=replace(asked.request, destination=destination))


def _seconds_between(first: datetime | None, second: datetime | None) -> float:
    return abs(first.timestamp() - second.timestamp()) if first and second else 0
