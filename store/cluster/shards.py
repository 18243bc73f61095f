"""A cluster's spool: workers add shards of decided pages, each with a small index. Only `erase` changes one.

A shard counts once its index is there. A page may be in several, as work can be done twice: `best_entries` picks one.
"""

import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from posixpath import basename
from uuid import uuid4

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from blocks.stages import Source, Status
from store.cluster.volume import DRAFTS, Volume
from store.database.spool import EXTENSION, SUFFIX, pack_rows, unpack_rows
from store.location import WORK
from store.older.spooled import is_outdated, upgraded_entry
from store.refetch import PageState, after_fetch, is_rewritten, shared_texts
from store.schema import refuse_newer
from store.stored import FAILED, HAS_CONTENT, NOT_MODIFIED, Check, Deletion, Gist, KnownPage, PageRows, Quality

SHARDS = f"{WORK}/shards"
SHARED_TEXTS = f"{WORK}/shared-texts.json"
INDEX = ".index"
READERS = 16  # an object store is slow to answer, but answers many at once
_FROM_ROWS = (
    "site",
    "round",
    "merit",
    "incomplete",
    "fetched_at",
    "url",
    "source",
    "validators",
    "deletion",
    "gist",
    "failure",
)


_SharedText = tuple[str | None, int]  # a round, and the digest of a text that several pages showed in it


class Finished(Struct, frozen=True):
    rows: PageRows
    status: Status
    grouped_as: str | None


class ShardEntry(Struct, frozen=True, array_like=True, gc=False):
    """Where a page's rows are, and what planning needs to know of them. One without a shard withdraws the page."""

    page_id: int
    written_ns: int
    shard: str | None = None
    offset: int = 0
    size_bytes: int = 0
    site: str | None = None
    status: Status = "ok"
    grouped_as: str | None = None
    round: str | None = None
    merit: int = 0
    incomplete: str | None = None
    fetched_at: datetime | None = None
    url: str = ""
    source: Source | None = None
    validators: str | None = None
    deletion: Deletion | None = None
    turned_away: bool = False  # the page's last fetch gave a worse capture than this one
    _unused_1: bool | None = None  # schema 3 stored other values in these two places, so new fields go after them
    _unused_2: bool | None = None
    gist: Gist | None = None
    failure: str | None = None
    check: Check | None = None

    @property
    def quality(self) -> Quality:
        failure = self.failure or (None if self.merit == HAS_CONTENT else self.status)
        return Quality(self.merit, self.incomplete, self.fetched_at, self.gist, failure)

    @property
    def state(self) -> PageState:
        return PageState(self.quality, self.deletion, self.check)

    def known(self) -> KnownPage:
        status = self.deletion.status if self.deletion and self.merit > FAILED else self.status
        visit = self.grouped_as, self.round, self.incomplete, self.fetched_at
        stale = self.check.stale if self.check else None
        return KnownPage(status, *visit, self.url, self.source, self.source is not None, self.validators, stale)


def write_shard(volume: Volume, folder: str, pages: Sequence[Finished]) -> None:
    stem, now_ns = _new_stem(folder, len(pages)), time.time_ns()
    body, entries = bytearray(), []
    for page in sorted(pages, key=lambda page: page.rows.site or ""):  # a site's pages are then one range
        rows, packed = page.rows, pack_rows(page.rows)
        place = stem + SUFFIX, len(body), len(packed)
        known = {name: getattr(rows, name) for name in _FROM_ROWS}
        entries.append(
            ShardEntry(rows.page_id, now_ns, *place, status=page.status, grouped_as=page.grouped_as, **known)
        )
        body += packed
    volume.write(stem + SUFFIX, bytes(body))
    volume.write(stem + INDEX, msgspec.msgpack.encode(entries))


def withdraw(volume: Volume, ids: Iterable[int]) -> None:
    entries = [ShardEntry(identifier, time.time_ns()) for identifier in ids]
    volume.write(_new_stem(SHARDS, 0) + INDEX, msgspec.msgpack.encode(entries))


def erase(volume: Volume, ids: Container[int], spared_folder: str) -> None:
    """Overwrites these pages' rows, and deletes what killed workers left. The other pages stay where they are."""
    names = {name for name in volume.names(SHARDS) if not name.startswith(spared_folder)}
    unindexed = (name for name in names if EXTENSION in basename(name) and name.rpartition(".")[0] + INDEX not in names)
    for name in (*unindexed, *volume.names(DRAFTS)):
        volume.delete(name)
    for name in (name for name in names if name.endswith(INDEX)):
        entries = _index(volume, name)
        if unwanted := [entry for entry in entries if entry.shard and entry.page_id in ids]:
            shard = str(unwanted[0].shard)
            body = bytearray(volume.read(shard))
            for entry in unwanted:
                body[entry.offset : _end(entry)] = bytes(entry.size_bytes)
            volume.write(shard, bytes(body))
            volume.write(name, msgspec.msgpack.encode([entry for entry in entries if entry.page_id not in ids]))


def accounted_for(volume: Volume) -> set[int]:
    """The ids of the pages that are in a shard, or that were withdrawn on purpose."""
    return {entry.page_id for entry in _entries(volume, SHARDS, _index)}


def count_pages(names: Iterable[str]) -> int:
    """The pages in the shards among these files, from their names alone."""
    return sum(int(name.removesuffix(INDEX).rpartition("-")[2]) for name in names if name.endswith(INDEX))


def best_entries(volume: Volume, folder: str = SHARDS) -> dict[int, ShardEntry]:
    """One entry for each page: that of its best capture, with the round that last visited the page."""
    return _replay(volume, folder)[0]


def save_shared_texts(volume: Volume) -> None:
    """Before pages are erased, since they may be the only evidence that another page's fetch was a notice."""
    volume.write(SHARED_TEXTS, msgspec.json.encode(_replay(volume, SHARDS)[1]))


def _replay(volume: Volume, folder: str) -> tuple[dict[int, ShardEntry], set[_SharedText]]:
    """Judges every fetch in the order of writing."""
    entries = _entries(volume, folder, _upgraded_index)
    saved = volume.read(SHARED_TEXTS) if volume.has(SHARED_TEXTS) else b"[]"
    all_shared = msgspec.json.decode(saved, type=set[_SharedText])
    best: dict[int, ShardEntry] = {}
    for name, visited in groupby(sorted(entries, key=attrgetter("written_ns")), attrgetter("round")):
        one_round = list(visited)
        all_shared |= {(name, text) for text in _shared_texts(best, one_round)}
        shared = {text for seen_in, text in all_shared if seen_in == name}
        for entry in one_round:
            old = best.pop(entry.page_id, None)
            if entry.shard:
                best[entry.page_id] = _after(old, entry, shared) if old else entry
    return best, all_shared


def _shared_texts(best: dict[int, ShardEntry], fetched: list[ShardEntry]) -> set[int]:
    known = (entry for entry in fetched if entry.gist and entry.page_id in best)
    fetches = {e.page_id: e.quality for e in known if is_rewritten(best[e.page_id].quality, e.quality)}
    return shared_texts((entry.state, fetches.get(key)) for key, entry in best.items()) if fetches else set()


def _after(old: ShardEntry, new: ShardEntry, shared: set[int]) -> ShardEntry:
    is_taken, (_, deletion, check) = after_fetch(old.state, new.quality, new.deletion, shared)
    turned_away = not is_taken and new.merit != NOT_MODIFIED and not new.deletion
    return replace(new if is_taken else old, round=new.round, deletion=deletion, check=check, turned_away=turned_away)


def last_written(volume: Volume) -> ShardEntry | None:
    entries = (entry for entry in _entries(volume, SHARDS, _index) if entry.shard)
    return max(entries, key=attrgetter("written_ns"), default=None)


def read_rows(volume: Volume, entries: Iterable[ShardEntry]) -> Iterator[PageRows]:
    """Neighbours in a shard are fetched with one request."""
    for shard, within in groupby(sorted(entries, key=attrgetter("shard", "offset")), attrgetter("shard")):
        spans: list[list[ShardEntry]] = []
        for entry in within:
            if not spans or _end(spans[-1][-1]) != entry.offset:
                spans.append([])
            spans[-1].append(entry)
        ranges = [(span[0].offset, _end(span[-1]) - span[0].offset) for span in spans]
        for span, data in zip(spans, volume.read_ranges(shard, ranges), strict=True):
            start = span[0].offset
            yield from (unpack_rows(data[entry.offset - start : _end(entry) - start]) for entry in span)


def _entries(volume: Volume, folder: str, read: Callable[[Volume, str], list[ShardEntry]]) -> list[ShardEntry]:
    names = [name for name in volume.names(folder) if name.endswith(INDEX)]
    with ThreadPoolExecutor(READERS) as threads:
        return [entry for index in threads.map(lambda name: read(volume, name), names) for entry in index]


def _index(volume: Volume, name: str) -> list[ShardEntry]:
    entries = msgspec.msgpack.decode(volume.read(name), type=list[ShardEntry])
    if entries and entries[0].shard:
        refuse_newer(int(entries[0].shard.rpartition(EXTENSION)[2]), volume.location)
    return entries


def _upgraded_index(volume: Volume, name: str) -> list[ShardEntry]:
    """An outdated index is rewritten, so that its shard is read for it only once."""
    entries = _index(volume, name)
    if any(is_outdated(entry) for entry in entries if entry.shard and not entry.shard.endswith(SUFFIX)):
        entries = [upgraded_entry(*pair) for pair in zip(entries, read_rows(volume, entries), strict=True)]
        volume.write(name, msgspec.msgpack.encode(entries))
    return entries


def _end(entry: ShardEntry) -> int:
    return entry.offset + entry.size_bytes


def _new_stem(folder: str, pages: int) -> str:
    return f"{folder}/{uuid4().hex}-{pages}"
