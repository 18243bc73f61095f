"""Writes a store's documents as a Parquet dataset, as JSON Lines or as Markdown files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from blocks.errors import BlocksiftError
from store.database import connections
from store.database.connections import Connection, Notify, explained, ignore, read, side_by_side, statement
from store.export import locks
from store.export.card import write_card
from store.export.folders import check_replaceable, replacing
from store.export.manifest import Manifest
from store.export.markdown import write_markdown
from store.export.ownership import check_owner, origin_of
from store.location import Location, Remote
from store.schema import EXPORTED, SCHEMA_VERSION, VERSION_KEY, quote

Format = Literal["parquet", "jsonl", "markdown"]
Dedupe = Literal["exact", "near"]

FOLDERS: dict[Format, tuple[str, ...]] = {"parquet": EXPORTED, "jsonl": ("jsonl",), "markdown": ("markdown",)}
SHARD_MB = 256
ZSTD_PARQUET = (
    f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, KV_METADATA {{{VERSION_KEY}: '{SCHEMA_VERSION}'}}"
)
JSON_LINES = "FORMAT json, FILE_EXTENSION jsonl"
# Documents are far wider than other rows, and both writer and reader hold a whole group in memory.
ROW_GROUP_ROWS = dict.fromkeys(EXPORTED, 122_880) | {"documents": 2048}


@contextmanager
def reserve(db: Path, out: Path, replace: bool = False, notify: Notify = ignore) -> Iterator[None]:
    """Keeps `out` for a crawl into `db`, which need not exist yet. Raises now what its export would raise."""
    exists = connections.is_store(db, notify)
    with locks.crawling(out, db):
        with explained(f"read {out}"), read(db, notify) if exists else connections.empty() as connection:
            check_replaceable(out, EXPORTED)
            if not replace:
                check_owner(connection, db, origin_of(connection, db) if exists else Manifest(), out, EXPORTED)
        yield


def export(
    source: Location,
    out: Location,
    form: Format = "parquet",
    where: str | None = None,
    dedupe: Dedupe | None = None,
    shard_mb: float = SHARD_MB,
    notify: Notify = ignore,
    replace: bool = False,
) -> int:
    """Exports from a store or a dataset, and returns the number of documents.

    Without `replace` it refuses to overwrite an export of another database, or one with documents that `source` lacks.
    """
    if isinstance(out, Remote):
        raise BlocksiftError(f"an export cannot write to {out}: name a folder, and copy that there")
    if where is not None and not where.strip():
        raise BlocksiftError("the condition is empty")
    if not shard_mb > 0:
        raise BlocksiftError("a shard's size must be a number of megabytes above 0")
    if form == "parquet" and isinstance(source, Path) and source.resolve() == out.resolve():
        raise BlocksiftError(f"the export would replace its own source, {source}: name another folder with --out")
    with read(source, notify) as connection:
        connection.execute(statement("export_settings"))
        queries = _select(connection, where, dedupe)
        if not source.is_dir() and connection.execute(statement("unfinished")).fetchall():
            notify(f"The crawl in {source} has not finished: pages may be missing, or still have their impurities.")
        count: int = connection.execute(f"SELECT count(*) FROM ({queries['documents']})").fetchall()[0][0]
        origin = origin_of(connection, source)
        with explained(f"write to {out}"), locks.writing(out):
            if form == "parquet":
                locks.check_not_reserved(out, source)
            if not replace:
                check_owner(connection, source, origin, out, FOLDERS[form])
            if form == "markdown":
                write_markdown(connection, queries["documents"], out, origin, notify)
            else:
                _write_shards(connection, queries, out, origin, form, shard_mb)
    return count


def _write_shards(
    connection: Connection, queries: dict[str, str], out: Path, origin: Manifest, form: Format, shard_mb: float
) -> None:
    check_replaceable(out, FOLDERS[form])
    shards = f"FILE_SIZE_BYTES {max(1, round(shard_mb * 1e6))}, FILENAME_PATTERN 'part-{{i}}'"
    with replacing(out, FOLDERS[form], origin) as draft:
        if form == "jsonl":
            connection.execute(_copy(queries["documents"], draft / form, JSON_LINES, shards))
        else:
            layouts = {table: f"{ZSTD_PARQUET}, ROW_GROUP_SIZE {rows}" for table, rows in ROW_GROUP_ROWS.items()}
            copies = [_copy(query, draft / table, layouts[table], shards) for table, query in queries.items()]
            side_by_side(connection, copies)
            write_card(connection, queries, out, draft)


def _select(connection: Connection, where: str | None, dedupe: Dedupe | None) -> dict[str, str]:
    """A query for each table. A choice of documents narrows the other tables to those documents' pages and sites."""
    if where is None and dedupe is None:
        return {table: f"FROM {table}" for table in EXPORTED}
    with explained("apply the condition"):
        condition = "true" if where is None else where
        query = f"CREATE TABLE memory.chosen AS SELECT page_id, site FROM documents WHERE ({condition}\n)"
        connection.execute(connection.extract_statements(query)[0])
    if dedupe:
        from store.export.duplicates import drop_duplicates  # brings numpy

        drop_duplicates(connection, near=dedupe == "near")
    keys = dict.fromkeys(EXPORTED, "page_id") | {"impurities": "site"}
    return {table: f"FROM {table} SEMI JOIN memory.chosen USING ({key})" for table, key in keys.items()}


def _copy(query: str, folder: Path, *options: str) -> str:
    return f"COPY ({query}) TO {quote(folder.absolute())} ({', '.join(options)})"
