"""Makes whole captures of an archive's records, ranks those of one URL, and finds the files that a page asks for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from weakref import WeakValueDictionary

from msgspec.structs import replace

from render.sources.archives.index_entries import NOT_MODIFIED, ArchiveRecord, Segment
from render.sources.archives.warc import index, read_payload
from render.sources.archives.warc_files import WarcFile
from render.sources.written_urls import address_key
from render.target import PageError, Resource

MAX_REDIRECTS = 10
WITHOUT_BODY = ("HEAD", "OPTIONS")

# Each page of a site asks for the same files.
_in_use: WeakValueDictionary[ArchiveRecord, Resource] = WeakValueDictionary()


def captures(files: Iterable[WarcFile]) -> list[ArchiveRecord]:
    """The files' captures, with segments joined, and each revisit pointed at its body where that is at hand."""
    indexes = [index(file) for file in files]
    segments = defaultdict[str | None, list[Segment]](list)
    for segment in (segment for found in indexes for segment in found.segments):
        segments[segment.origin_id].append(segment)
    records = [
        _joined(record, segments[record.segmented_id]) if record.segmented_id else record
        for found in indexes
        for record in found.records
        if record.request.method not in WITHOUT_BODY and (record.revisit_of or record.http_status != NOT_MODIFIED)
    ]
    return _follow_revisits(records)


def ranked(records: Iterable[ArchiveRecord], key: Callable[[str], str]) -> dict[str, list[ArchiveRecord]]:
    """The captures of each URL, best first."""
    by_url = defaultdict[str, list[ArchiveRecord]](list)
    for record in records:
        by_url[key(record.url)].append(record)
    return {url: sorted(group, key=_rank, reverse=True) for url, group in by_url.items()}


def follow_redirects(url: str, look_up: Callable[[str], ArchiveRecord | None]) -> ArchiveRecord | None:
    """`look_up` takes an `address_key`."""
    for _ in range(MAX_REDIRECTS):
        record = look_up(address_key(url))
        if record is None or not record.location:
            return record
        url = record.location
    return None


def best_by_address(records: Iterable[ArchiveRecord]) -> Mapping[str, ArchiveRecord]:
    return {key: group[0] for key, group in ranked(records, address_key).items()}


def find(own: WarcFile, shared: tuple[WarcFile, ...], url: str) -> Resource | None:
    """A file that a page asks for: from the page's own WARC, which is nearest in time, or else from any in `shared`."""
    for files in ((own,), shared):
        record = follow_redirects(url, _addresses(files).get)
        if record and record.succeeded and not record.revisit_of:
            with suppress(PageError):
                resource = _in_use[record] = _in_use.get(record) or read_payload(record).resource
                return resource
    return None


@cache
def _addresses(files: tuple[WarcFile, ...]) -> Mapping[str, ArchiveRecord]:
    return best_by_address(captures(files))


def _rank(record: ArchiveRecord) -> tuple[object, ...]:
    """A failure or a part never beats a whole capture. Of equals the latest wins, in any order of the files."""
    quality = record.request.method == "GET", not record.revisit_of, record.succeeded, not record.missing
    return *quality, bool(record.location), _time_s(record), record.file.path, record.file.member, record.offset


def _time_s(record: ArchiveRecord) -> float:
    return record.date.timestamp() if record.date else 0


def _joined(first: ArchiveRecord, segments: list[Segment]) -> ArchiveRecord:
    """The record with as many of its continuations as follow it without a gap."""
    by_number = {segment.number: segment for segment in segments}
    chain: list[Segment] = []
    while segment := by_number.get(len(chain) + 2):
        chain.append(segment)
    missing = None if chain and chain[-1].is_last else first.missing
    return replace(first, continuations=tuple((each.file, each.offset) for each in chain), missing=missing)


def _follow_revisits(records: list[ArchiveRecord]) -> list[ArchiveRecord]:
    if not any(record.revisit_of for record in records):
        return records
    originals = [record for record in records if not record.revisit_of and not record.location]
    by_digest = {record.digest: record for record in sorted(originals, key=_rank) if record.digest}
    by_url = ranked(originals, str)

    def follow(record: ArchiveRecord) -> ArchiveRecord:
        if not record.revisit_of:
            return record
        if record.location:
            return replace(record, revisit_of=None)
        same_body = None if record.revisit_of.not_modified else by_digest.get(record.digest or "")
        original = same_body or _referred_to(record, by_url.get(record.revisit_of.url, ()))
        if original is None:
            return record
        status = original.http_status if record.http_status in (None, NOT_MODIFIED) else record.http_status
        own = {name: getattr(record, name) for name in ("url", "date", "request", "own_headers")}
        return replace(original, http_status=status, **own)

    return [follow(record) for record in records]


def _referred_to(revisit: ArchiveRecord, earlier: Sequence[ArchiveRecord]) -> ArchiveRecord | None:
    """The capture that a revisit names by its date, or the one that the server said was unchanged."""
    reference = revisit.revisit_of
    assert reference
    if reference.date:
        named = (record for record in earlier if abs(_time_s(record) - reference.date.timestamp()) < 1)
        return next(
            (record for record in named if reference.not_modified or not _digests_differ(record, revisit)), None
        )
    if reference.not_modified:
        before = [record for record in earlier if record.succeeded and _time_s(record) <= _time_s(revisit)]
        return max((record for record in before if record.request.method == "GET"), key=_time_s, default=None)
    return None


def _digests_differ(first: ArchiveRecord, second: ArchiveRecord) -> bool:
    """Digests made by different algorithms say nothing."""
    (algorithm, _, value), (other_algorithm, _, other) = (
        (each.digest or "").partition(":") for each in (first, second)
    )
    return bool(value and other) and algorithm == other_algorithm and value != other
