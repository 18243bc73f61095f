"""Writes a store's documents as a Parquet dataset, as JSON Lines, as Markdown files or as chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from msgspec import structs

from blocks.errors import BlocksiftError
from blocks.writers.chunk_record import CHUNK_CHARACTERS, check_size
from store.database import connections
from store.database.connections import Notify, explained, ignore, read, side_by_side, statement
from store.database.revisions import note_early_export
from store.database.spool import Spool
from store.export import locks
from store.export.card import write_card
from store.export.folders import check_replaceable, replacing
from store.export.manifest import Manifest, read_manifest
from store.export.markdown_folder import write_markdown
from store.export.ownership import check_owner, exported_ids, origin_of
from store.export.subset import Dedupe, Subset, select, with_removals
from store.export.table_shards import Shards, describe, link_unchanged, plan_shards
from store.location import Location, Remote
from store.schema import EXPORTED, SCHEMA_VERSION, VERSION_KEY, quote

Format = Literal["parquet", "jsonl", "markdown", "chunks"]

FOLDERS: dict[Format, tuple[str, ...]] = {form: (form,) for form in get_args(Format)} | {"parquet": EXPORTED}
SHARD_MB = 256
ZSTD_PARQUET = (
    f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 3, KV_METADATA {{{VERSION_KEY}: '{SCHEMA_VERSION}'}}"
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
    shard_mb: float | None = None,
    notify: Notify = ignore,
    replace: bool = False,
    since: datetime | None = None,
    chunk_size: int = CHUNK_CHARACTERS,
    content_only: bool = False,
    is_recorded: bool = False,
) -> int:
    """Exports from a store or a dataset, and returns the number of documents.

    Without `replace` it refuses to overwrite an export of another database, or one with documents that `source` lacks.
    Without `shard_mb` or a choice of documents, a store's Parquet is cut by pages, and unchanged shards are kept.
    `is_recorded` says that the caller has just recorded the store's revisions, which spares a pass over its documents.
    """
    if isinstance(out, Remote):
        raise BlocksiftError(f"an export cannot write to {out}: name a folder, and copy that there")
    if where is not None and not where.strip():
        raise BlocksiftError("the condition is empty")
    if shard_mb is not None and not shard_mb > 0:
        raise BlocksiftError("a shard's size must be a number of megabytes above 0")
    check_size(chunk_size)
    if form == "parquet" and isinstance(source, Path) and source.resolve() == out.resolve():
        raise BlocksiftError(f"the export would replace its own source, {source}: name another folder with --out")
    with read(source, notify) as connection:
        connection.execute(statement("export_settings"))
        if source.is_dir():
            from store.cluster.run_log import load_forgotten  # brings Arrow's file systems

            load_forgotten(connection, source)
        elif (
            not is_recorded
            and isinstance(source, Path)
            and ((spool := Spool(source.resolve()).folder).is_dir() or since)
        ):
            note_early_export(connection, spool)
        queries = select(connection, Subset(where, dedupe, since, content_only), notify)
        if since and form != "markdown":
            queries["documents"] = with_removals(connection, queries["documents"], source)
        if not source.is_dir() and connection.execute(statement("unfinished")).fetchall():
            notify(f"The crawl in {source} has not finished: pages may be missing, or still have their impurities.")
        written = "gone_at IS NULL" if form == "chunks" and not since else "true"  # a deleted page has no chunks
        counting = f"SELECT count(*) FROM ({queries['documents']}) WHERE {written}"
        count: int = connection.execute(counting).fetchall()[0][0]
        origin = structs.replace(origin_of(connection, source), chunk_size=chunk_size if form == "chunks" else None)
        with explained(f"write to {out}"), locks.writing(out):
            if form == "parquet":
                locks.check_not_reserved(out, source)
            if not replace:
                check_owner(connection, source, origin, out, FOLDERS[form])
            if form == "markdown":
                write_markdown(connection, queries["documents"], out, origin, notify, only_changes=bool(since))
            else:
                check_replaceable(out, FOLDERS[form])
                shard_bytes = max(1, round((shard_mb or SHARD_MB) * 1e6))
                shards: Shards = {}
                if form == "parquet" and isinstance(source, Path) and source.is_file():
                    shards = {} if shard_mb or where or dedupe or since else plan_shards(connection)
                with replacing(out, FOLDERS[form], origin, partial(describe, shards)) as draft:
                    if form == "chunks":
                        from store.export.chunk_files import write_chunks  # brings Arrow's Parquet writer

                        documents = queries["documents"]
                        write_chunks(
                            connection,
                            documents,
                            draft / form,
                            chunk_size,
                            shard_bytes,
                            notify,
                            list_deleted=bool(since),
                        )
                    elif form == "jsonl":
                        documents = f"SELECT * EXCLUDE (tree) FROM ({queries['documents']})"
                        connection.execute(_copy(documents, draft / form, JSON_LINES, _by_size(shard_bytes)))
                    else:
                        side_by_side(connection, _parquet_copies(queries, shards, out, draft, shard_bytes))
                        write_card(connection, queries, out, draft)
    return count


def update_other_formats(source: Location, out: Path, notify: Notify) -> None:
    """Writes again what this source has exported beside its Parquet tables, each with the documents that it holds."""
    for form in ("jsonl", "markdown", "chunks"):
        if not (manifest := read_manifest(out / form)).files:
            continue
        with read(source, notify) as connection:
            if manifest.database not in (None, origin_of(connection, source).database):
                continue
            where = f"page_id IN (SELECT unnest({quote(exported_ids(connection, out / form))}::BIGINT[]))"
        export(source, out, form, where, notify=notify, chunk_size=manifest.chunk_size or CHUNK_CHARACTERS)


def _parquet_copies(queries: dict[str, str], shards: Shards, out: Path, draft: Path, shard_bytes: int) -> list[str]:
    layouts = {table: f"{ZSTD_PARQUET}, ROW_GROUP_SIZE {rows}" for table, rows in ROW_GROUP_ROWS.items()}
    if not shards:
        return [_copy(query, draft / table, layouts[table], _by_size(shard_bytes)) for table, query in queries.items()]
    changed = link_unchanged(shards, out, draft)
    return [_copy(shard.query, draft / path, layouts[path.partition("/")[0]]) for path, shard in changed.items()]


def _by_size(shard_bytes: int) -> str:
    return f"FILE_SIZE_BYTES {shard_bytes}, FILENAME_PATTERN 'part-{{i}}'"


def _copy(query: str, target: Path, *options: str) -> str:
    return f"COPY ({query}) TO {quote(target.absolute())} ({', '.join(options)})"
