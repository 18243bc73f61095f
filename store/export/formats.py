"""Writes a store's documents as a Parquet dataset, as JSON Lines, as Markdown files or as chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from blocks.errors import BlocksiftError
from blocks.writers.data import CHUNK_CHARACTERS, check_size
from store.database import connections
from store.database.connections import Connection, Notify, explained, ignore, read, side_by_side, statement
from store.export import locks
from store.export.card import write_card
from store.export.folders import check_replaceable, replacing
from store.export.manifest import Manifest
from store.export.markdown import write_markdown
from store.export.ownership import check_owner, origin_of
from store.export.selection import Dedupe, select
from store.location import Location, Remote
from store.schema import EXPORTED, SCHEMA_VERSION, VERSION_KEY, quote

Format = Literal["parquet", "jsonl", "markdown", "chunks"]

FOLDERS: dict[Format, tuple[str, ...]] = {form: (form,) for form in get_args(Format)} | {"parquet": EXPORTED}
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
    since: datetime | None = None,
    chunk_size: int = CHUNK_CHARACTERS,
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
    check_size(chunk_size)
    if form == "parquet" and isinstance(source, Path) and source.resolve() == out.resolve():
        raise BlocksiftError(f"the export would replace its own source, {source}: name another folder with --out")
    with read(source, notify) as connection:
        connection.execute(statement("export_settings"))
        queries = select(connection, where, dedupe, since)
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
                write_markdown(connection, queries["documents"], out, origin, notify, only_changes=bool(since))
            else:
                check_replaceable(out, FOLDERS[form])
                shard_bytes = max(1, round(shard_mb * 1e6))
                with replacing(out, FOLDERS[form], origin) as draft:
                    if form == "chunks":
                        from store.export.chunks import write_chunks  # brings Arrow's Parquet writer

                        documents = queries["documents"]
                        write_chunks(
                            connection, documents, draft / form, chunk_size, shard_bytes, list_deleted=bool(since)
                        )
                    else:
                        _write_tables(connection, queries, out, draft, form, shard_bytes)
    return count


def _write_tables(
    connection: Connection, queries: dict[str, str], out: Path, draft: Path, form: Format, shard_bytes: int
) -> None:
    shards = f"FILE_SIZE_BYTES {shard_bytes}, FILENAME_PATTERN 'part-{{i}}'"
    if form == "jsonl":
        connection.execute(_copy(queries["documents"], draft / form, JSON_LINES, shards))
    else:
        layouts = {table: f"{ZSTD_PARQUET}, ROW_GROUP_SIZE {rows}" for table, rows in ROW_GROUP_ROWS.items()}
        copies = [_copy(query, draft / table, layouts[table], shards) for table, query in queries.items()]
        side_by_side(connection, copies)
        write_card(connection, queries, out, draft)


def _copy(query: str, folder: Path, *options: str) -> str:
    return f"COPY ({query}) TO {quote(folder.absolute())} ({', '.join(options)})"
