"""Writes the documents' chunks as Parquet."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import asdict
from pyarrow import parquet

from blocks.document_tree import Branch, unpack_tree
from blocks.writers.chunks import chunks_of
from store.database.connections import Connection, Notify, stream
from store.older.trees import older_trees
from store.schema import SCHEMA_VERSION, VERSION_KEY

ROW_GROUP_ROWS = 2048
OF_DOCUMENT = ("title", "published", "language", "page_type")  # the columns that each chunk has from its document
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("url", pa.string()),
        ("link", pa.string()),
        ("headings", pa.list_(pa.string())),
        ("markdown", pa.string()),
        ("text", pa.string()),
        *((name, pa.string()) for name in OF_DOCUMENT),
    ],
    {VERSION_KEY: str(SCHEMA_VERSION)},
)


def write_chunks(
    connection: Connection, query: str, folder: Path, size: int, shard_bytes: int, notify: Notify, *, list_deleted: bool
) -> None:
    """A deleted page has no chunks. With `list_deleted` it has one row, in which only `url` is set."""
    rows = _rows(connection, query, size, notify, list_deleted)
    group = list(islice(rows, ROW_GROUP_ROWS))
    for number in count():
        path = folder / f"part-{number}.parquet"
        with path.open("wb") as file, parquet.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
            while group:
                writer.write_table(pa.Table.from_pylist(group, SCHEMA))
                group = list(islice(rows, ROW_GROUP_ROWS))
                if file.tell() >= shard_bytes:
                    break
        if not group:
            return


def _rows(
    connection: Connection, query: str, size: int, notify: Notify, list_deleted: bool
) -> Iterator[dict[str, Any]]:
    def chunks(url: str, tree: Branch, values: Sequence[str | None]) -> Iterator[dict[str, Any]]:
        shared = dict(zip(OF_DOCUMENT, values, strict=True))
        return (asdict(chunk) | shared for chunk in chunks_of(url, shared["title"], tree, size))

    connection.execute(f"SELECT url, tree, gone_at IS NOT NULL, {', '.join(OF_DOCUMENT)} FROM ({query})")
    older = {}
    for url, tree, is_gone, *values in stream(connection):
        if is_gone:
            yield from [{"url": url}] * list_deleted
        elif tree:
            yield from chunks(url, unpack_tree(tree), values)
        else:
            older[url] = values
    for url, tree in older_trees(connection, query, notify) if older else ():
        yield from chunks(url, tree, older[url])
