"""Cuts a database's tables into shards by the order in which pages were written, and tells which have changed.

A page that is written again goes to the end of that order, so most shards stay as they are, and a shard's rows lie
together in the database. A digest of its rows tells whether it has changed, whoever changed it.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from blocks.digest import digest
from store.database.connections import Connection
from store.export.folders import link_or_copy
from store.export.manifest import Written, read_manifest
from store.schema import EXPORTED, PER_PAGE, SCHEMA_VERSION

SHARD_PAGES = 2048  # at most


class Shard(NamedTuple):
    query: str
    digest: int  # changes whenever its rows do


Shards = dict[str, Shard]  # by path within the dataset


def plan_shards(connection: Connection) -> Shards:
    """Empty for a database that has yet to be upgraded, or that has pages whose order is unknown."""
    if connection.execute("FROM duckdb_views() WHERE database_name = 'memory' AND view_name = 'pages'").fetchall():
        return {}
    connection.execute(f"CREATE TABLE memory.main.slots AS SELECT page_id, serial // {SHARD_PAGES} AS slot FROM ledger")
    pages = dict(connection.execute("SELECT slot, count(*) FROM memory.main.slots GROUP BY slot").fetchall())
    if not pages or None in pages:
        return {}
    spans = list(_spans(pages, range(1 << max(pages).bit_length())))
    shards: Shards = {}
    for table in EXPORTED:
        columns = connection.execute(f"DESCRIBE {table}").fetchall()
        for number, query, content in _cut(connection, table, spans if table in PER_PAGE else []):
            shards[f"{table}/part-{number}.parquet"] = Shard(query, digest([SCHEMA_VERSION, columns, content]))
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


def _cut(connection: Connection, table: str, spans: list[range]) -> Iterator[tuple[int, str, object]]:
    """Each shard's number, query and sums of rows. A table with a row that belongs to no stored page is one shard."""
    slots = {}
    if len(spans) > 1:
        rows = f"(SELECT page_id, rowid AS place, hash(*COLUMNS(*)) AS content FROM {table})"
        query = f"SELECT slot, min(place), max(place), sum(content)::VARCHAR FROM {rows}"
        found = connection.execute(f"{query} LEFT JOIN memory.main.slots USING (page_id) GROUP BY slot").fetchall()
        slots = {slot: rest for slot, *rest in found}
    if not slots or None in slots:
        yield 0, f"FROM {table}", connection.execute(f"SELECT sum(hash(*COLUMNS(*)))::VARCHAR FROM {table}").fetchall()
        return
    for span in spans:
        if within := [slots[slot] for slot in span if slot in slots]:
            firsts, lasts, sums = zip(*within, strict=True)
            ids = f"SELECT page_id FROM memory.main.slots WHERE slot BETWEEN {span[0]} AND {span[-1]}"
            yield (
                span[0],
                f"FROM {table} WHERE rowid BETWEEN {min(firsts)} AND {max(lasts)} AND page_id IN ({ids})",
                sums,
            )
