"""Writes a store's documents as a Parquet dataset, as JSON Lines or as Markdown files."""

import re
import unicodedata
from pathlib import Path
from typing import Literal

import msgspec

from blocks.errors import BlocksiftError
from store.database.connections import (
    Connection,
    Notify,
    explained,
    ignore,
    read,
    side_by_side,
    statement,
    stream,
)
from store.export.card import write_card
from store.export.folders import check_replaceable, replacing
from store.location import Location, Remote
from store.schema import EXPORTED, SCHEMA_VERSION, VERSION_KEY, quote

Format = Literal["parquet", "jsonl", "markdown"]
Dedupe = Literal["exact", "near"]

FOLDERS: dict[Format, tuple[str, ...]] = {"parquet": EXPORTED, "jsonl": ("jsonl",), "markdown": ("markdown",)}
SHARD_MB = 256
NAME_BYTES = 120  # file systems allow 255, and Windows little more for the whole path
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
FRONT_MATTER = ("title", "url", "site_name", "author", "published", "language", "date")
ZSTD_PARQUET = (
    f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, KV_METADATA {{{VERSION_KEY}: '{SCHEMA_VERSION}'}}"
)
JSON_LINES = "FORMAT json, FILE_EXTENSION jsonl"
# Documents are far wider than other rows, and both writer and reader hold a whole group in memory.
ROW_GROUP_ROWS = dict.fromkeys(EXPORTED, 122_880) | {"documents": 2048}


def check_destination(out: Path, form: Format = "parquet") -> None:
    """Raises now what `export` would raise at the end of a long crawl."""
    with explained(f"write to {out}"):
        check_replaceable(out, FOLDERS[form])


def export(
    source: Location,
    out: Location,
    form: Format = "parquet",
    where: str | None = None,
    dedupe: Dedupe | None = None,
    shard_mb: float = SHARD_MB,
    notify: Notify = ignore,
) -> int:
    """Exports from a store or a dataset, and returns the number of documents."""
    if isinstance(out, Remote):
        raise BlocksiftError(f"an export cannot write to {out}: name a folder, and copy that there")
    if where is not None and not where.strip():
        raise BlocksiftError("the condition is empty")
    if not shard_mb > 0:
        raise BlocksiftError("a shard's size must be a number of megabytes above 0")
    if form == "parquet" and isinstance(source, Path) and source.resolve() == out.resolve():
        raise BlocksiftError(f"the export would replace its own source, {source}: name another folder with --out")
    check_destination(out, form)
    with read(source, notify) as connection:
        connection.execute(statement("export_settings"))
        queries = _select(connection, where, dedupe)
        if not source.is_dir() and connection.execute(statement("unfinished")).fetchall():
            notify(f"The crawl in {source} has not finished: pages may be missing, or still have their impurities.")
        count: int = connection.execute(f"SELECT count(*) FROM ({queries['documents']})").fetchall()[0][0]
        with explained(f"write to {out}"), replacing(out, FOLDERS[form]) as staging:
            shards = f"FILE_SIZE_BYTES {max(1, round(shard_mb * 1e6))}, FILENAME_PATTERN 'part-{{i}}'"
            if form == "parquet":
                layouts = {table: f"{ZSTD_PARQUET}, ROW_GROUP_SIZE {rows}" for table, rows in ROW_GROUP_ROWS.items()}
                copies = [_copy(query, staging / table, layouts[table], shards) for table, query in queries.items()]
                side_by_side(connection, copies)
                write_card(connection, queries, out, staging)
            elif form == "jsonl":
                connection.execute(_copy(queries["documents"], staging / form, JSON_LINES, shards))
            else:
                _write_markdown(connection, queries["documents"], staging / form)
    return count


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


def _write_markdown(connection: Connection, query: str, folder: Path) -> None:
    names = dict(connection.execute(statement("account_names")).fetchall())
    connection.execute(f"SELECT page_id, site, markdown, {', '.join(FRONT_MATTER)} FROM ({query})")
    rows = stream(connection)
    for identifier, site, markdown, *values in rows:
        fields = dict(zip(FRONT_MATTER, values, strict=True))
        words = f"{(fields['published'] or '')[:10]} {fields['title'] or fields['url'].partition('//')[2]}"
        site_folder = safe_name(f"{site or ''} {names.get(site, '')}")
        file = folder / site_folder / f"{safe_name(words)}-{identifier % 2**64:016x}.md"
        header = "".join(f"{name}: {_yaml_string(value)}\n" for name, value in fields.items() if value)
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"---\n{header}---\n\n{markdown.rstrip()}\n", encoding="utf-8", newline="\n")


def _yaml_string(text: str) -> str:
    """JSON's strings are YAML's too, but for some control characters that JSON leaves bare."""
    quoted = msgspec.json.encode(text).decode()
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def safe_name(text: str) -> str:
    """One visible path segment that means the same on every file system and in every shell."""
    letters = "".join(c if c == "." or unicodedata.category(c)[0] in "LMN" else " " for c in text.lower())
    name = "-".join(unicodedata.normalize("NFC", letters).split())
    name = name.encode()[:NAME_BYTES].decode(errors="ignore").strip(".-")
    return f"_{name}" if not name or DEVICE_NAME.match(name) else name
