"""Cuts a database's tables into shards by the order in which pages were written, and tells which have changed.

A page that is written again goes to the end of that order. So a shard changes only by losing pages, by gaining the
newest, or by the few columns that are updated in place, and its rows lie together in the database.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from blocks.digest import digest
from store.database.connections import Connection, edition, statement
from store.export.folders import link_or_copy
from store.export.manifest import Written, read_manifest
from store.schema import EXPORTED, PER_PAGE, SCHEMA_VERSION

SHARD_PAGES = 2048  # at most
FIRST_FILE = "part-0.parquet"


class Shard(NamedTuple):
    query: str
    digest: int  # changes whenever its rows do


Shards = dict[str, Shard]  # by path within the dataset


def plan_shards(connection: Connection, db: Path) -> Shards:
    """Empty for a database with rows whose order is unknown, such as one of an older schema."""
    connection.execute(statement("page_versions"), {"size": SHARD_PAGES})
    found = connection.execute("SELECT slot, count(*), sum(version)::VARCHAR FROM memory.versions GROUP BY slot")
    slots = {slot: (pages, version) for slot, pages, version in found.fetchall()}
    if not slots or None in slots:
        return {}
    basis = [SCHEMA_VERSION, edition(connection, db)]
    spans = list(_spans({slot: pages for slot, (pages, _) in slots.items()}, range(1 << max(slots).bit_length())))
    digests = {span: digest([basis, [slots[slot] for slot in span if slot in slots]]) for span in spans}
    shards: Shards = {}
    for table in EXPORTED:
        if table not in PER_PAGE:
            [content] = connection.execute(f"SELECT sum(hash(t))::VARCHAR FROM {_versioned(table)} AS t").fetchall()
            shards[f"{table}/{FIRST_FILE}"] = Shard(f"FROM {table}", digest([basis, content]))
        elif len(spans) == 1:
            shards[f"{table}/{FIRST_FILE}"] = Shard(f"FROM {table}", digests[spans[0]])
        elif cut := _cut(connection, table, digests):
            shards |= cut
        else:
            return {}
    return shards


def link_unchanged(shards: Shards, out: Path, draft: Path) -> Shards:
    """Puts in the draft the files of `out` that would be written just as they are. Returns the other shards."""
    written = {f"{table}/{name}": file for table in EXPORTED for name, file in read_manifest(out / table).files.items()}
    rest = dict(shards)
    for path in shards.keys() & written.keys():
        if (out / path).is_file() and written[path] == describe(shards, out, path):
            link_or_copy(out / path, draft / path)
            del rest[path]
    return rest


def describe(shards: Shards, folder: Path, path: str) -> Written:
    """A file's entry in the manifest. Its size and time show whether anyone has touched it since."""
    if path not in shards:
        return Written()
    status = (folder / path).stat()
    return Written([str(digest([shards[path].digest, status.st_size, status.st_mtime_ns]))])


def _spans(pages: Mapping[int, int], span: range) -> Iterator[range]:
    """Halves a span of slots until it has few enough pages, so that shards which have dwindled are joined."""
    count = sum(pages.get(slot, 0) for slot in span)
    if count > SHARD_PAGES and len(span) > 1:
        yield from _spans(pages, span[: len(span) // 2])
        yield from _spans(pages, span[len(span) // 2 :])
    elif count:
        yield span


def _versioned(table: str) -> str:
    """A row of `changes` is never updated, so its text need not be read."""
    return "(SELECT * EXCLUDE (previous_markdown) FROM changes)" if table == "changes" else table


def _cut(connection: Connection, table: str, digests: Mapping[range, int]) -> Shards:
    """Empty if the table has a row that belongs to no stored page."""
    query = f"SELECT slot, min(t.rowid), max(t.rowid) FROM {table} AS t LEFT JOIN memory.versions USING (page_id)"
    places = {slot: rows for slot, *rows in connection.execute(f"{query} GROUP BY slot").fetchall()}
    if None in places:
        return {}
    shards = {}
    for span, version in digests.items():
        if rows := [row for slot in span for row in places.get(slot, ())]:
            ids = f"SELECT page_id FROM memory.versions WHERE slot BETWEEN {span[0]} AND {span[-1]}"
            query = f"FROM {table} WHERE rowid BETWEEN {min(rows)} AND {max(rows)} AND page_id IN ({ids})"
            shards[f"{table}/part-{span[0]}.parquet"] = Shard(query, version)
    return shards or {f"{table}/{FIRST_FILE}": Shard(f"FROM {table}", SCHEMA_VERSION)}
