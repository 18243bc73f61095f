"""The tables' rows in Arrow, and as the bytes that spool and shard files hold."""

import re
from functools import cache

import pyarrow as pa

from store.older.bare_batches import read_bare_batch
from store.schema import TABLES

SIMPLE_TYPES = {
    "VARCHAR": pa.string(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "TIMESTAMPTZ": pa.timestamp("us", "UTC"),
    "BLOB": pa.binary(),
}


@cache
def arrow_schema(table: str) -> pa.Schema:
    return pa.schema([(name, _arrow_type(kind)) for name, kind, _ in TABLES[table]])


def write_batch(batch: pa.RecordBatch) -> bytes:
    """An Arrow stream, which carries its schema, so that a release with other columns can read it."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as stream:
        stream.write_batch(batch)
    return bytes(sink.getvalue())


def read_batch(table: str, data: bytes) -> pa.Table:
    """The rows with those of the columns that they were written with which are still declared."""
    if pa.ipc.read_message(data).type == "schema":
        rows = pa.ipc.open_stream(data).read_all()
        declared = arrow_schema(table)
        schema = pa.schema([declared.field(name) for name in rows.column_names if name in declared.names])
        rows = rows.select(schema.names)
        # A struct may have gained fields.
        return rows if rows.schema == schema else pa.Table.from_pylist(rows.to_pylist(), schema)
    return read_bare_batch(table, arrow_schema(table), data)


def with_values(table: str, data: bytes, **values: object) -> bytes:
    """A written batch whose rows have these values in place of theirs."""
    rows = [row | values for row in read_batch(table, data).to_pylist()]
    return write_batch(pa.RecordBatch.from_pylist(rows, arrow_schema(table)))


def _arrow_type(kind: str) -> pa.DataType:
    """Reads simple types, structs of them, and lists of either."""
    if kind.endswith("[]"):
        return pa.list_(_arrow_type(kind.removesuffix("[]")))
    if struct := re.fullmatch(r"STRUCT\((.*)\)", kind):
        return pa.struct([(name, _arrow_type(inner)) for name, inner in map(str.split, struct[1].split(","))])
    return SIMPLE_TYPES[kind]
