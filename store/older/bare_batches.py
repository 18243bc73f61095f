"""Schema 1 wrote Arrow batches without their schema."""

import pyarrow as pa

from store.older.released import released_columns


def read_bare_batch(table: str, declared: pa.Schema, data: bytes) -> pa.Table:
    schema = pa.schema(map(declared.field, released_columns(1)[table]))
    return pa.Table.from_batches([pa.ipc.read_record_batch(data, schema)])
