"""Decides which captures in WARC files are pages, and gives each the files that were archived with it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

from msgspec.structs import replace

from render.sources.file_kinds import HTML_TYPES, media_type, type_by_name
from render.sources.warc import Record, WarcFile, index, read_body, warc_file
from render.sources.written_urls import address_key, public_url
from render.target import PageError, Resource, SavedPage, Target

MAX_REDIRECTS = 10
NOT_MODIFIED = 304

_in_use: WeakValueDictionary[Record, Resource] = WeakValueDictionary()  # each page of a site asks for the same files


def archive_targets(paths: Iterable[Path], notify: Callable[[str], None]) -> list[Target]:
    """One target for each archived page, from its best capture in any of the files."""
    records: list[Record] = []
    for path in paths:
        found = index(warc_file(path))
        if found.damage:
            notify(f"{path} is {found.damage}; reading the {len(found.records):,} whole captures before that")
        records += found.records
    pages = _best(filter(_is_page, _follow_revisits(records)), public_url)
    return [Target(url, open=partial(_open_page, record)) for url, record in pages.items()]


def _open_page(record: Record) -> SavedPage:
    if record.revisit_of:
        raise PageError("network_error", "the archive only refers to an earlier capture: add the file that holds it")
    page = Resource(record.content_type or "text/html", read_body(record))
    return SavedPage(record.url, page, partial(_find, record.file), record.http_status, record.date)


def _find(file: WarcFile, url: str) -> Resource | None:
    for _ in range(MAX_REDIRECTS):
        record = _files(file).get(address_key(url))
        if record is None or record.revisit_of:
            break
        if record.location:
            url = record.location
            continue
        if _succeeded(record):
            with suppress(PageError):
                resource = _in_use[record] = _in_use.get(record) or Resource(record.content_type, read_body(record))
                return resource
        break
    return None


@cache
def _files(file: WarcFile) -> dict[str, Record]:
    return _best(_follow_revisits(index(file).records), address_key)


def _follow_revisits(records: Sequence[Record]) -> list[Record]:
    """Points each revisit at the body that it stands for, where that is at hand."""
    originals = [record for record in records if not record.revisit_of and not record.location]
    by_digest = {record.digest: record for record in originals if record.digest}
    by_url = _best(originals, str)

    def follow(record: Record) -> Record:
        if not record.revisit_of:
            return record
        if record.location:
            return replace(record, revisit_of=None)
        original = by_digest.get(record.digest or "") or by_url.get(record.revisit_of)
        return replace(original, url=record.url, date=record.date) if original else record

    return [follow(record) for record in records]


def _best(records: Iterable[Record], key: Callable[[str], str]) -> dict[str, Record]:
    best: dict[str, Record] = {}
    for record in records:
        url = key(record.url)
        if url not in best or _rank(record) > _rank(best[url]):
            best[url] = record
    return best


def _rank(record: Record) -> tuple[bool, bool, bool, float, str, int]:
    """A failure never replaces a good capture; of equals the latest wins, in whatever order the files were named."""
    time_s = record.date.timestamp() if record.date else 0.0
    return not record.revisit_of, _succeeded(record), bool(record.location), time_s, record.file.path, record.offset


def _succeeded(record: Record) -> bool:
    return record.http_status is None or 200 <= record.http_status < 300


def _is_page(record: Record) -> bool:
    """A redirect is no page, as its destination has a record of its own; nor is the error page of a missing asset."""
    if record.location or record.http_status == NOT_MODIFIED:
        return False
    named_as_page = type_by_name(record.url.partition("?")[0].split("/", 3)[-1]) in (None, *HTML_TYPES)
    if not record.content_type:
        return named_as_page and record.http_status == 200
    return media_type(record.content_type) in HTML_TYPES and (_succeeded(record) or named_as_page)
