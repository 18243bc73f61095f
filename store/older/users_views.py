"""Tells which of the user's own views an upgrade has broken, by trying each before and after it."""

from contextlib import suppress

import duckdb

from store.schema import INTERNAL_SCHEMA, identifier


def working_views(connection: duckdb.DuckDBPyConnection) -> set[str]:
    """Those of the attached database that a plain DuckDB client could read. A failure would end a transaction."""
    query = "SELECT schema_name, view_name FROM duckdb_views() WHERE database_name = 'store' AND NOT internal"
    working = set()
    for schema, name in connection.execute("USE store.main").execute(query).fetchall():
        with suppress(duckdb.Error):
            connection.execute(f"DESCRIBE FROM store.{identifier(schema)}.{identifier(name)}")
            working.add(f"{schema}.{name}".removeprefix("main."))
    return working


def broken_view_remark(view: str) -> str:
    return (
        f"Your view {view} no longer works: a table or column that it reads has moved. "
        f"Create it again, with {INTERNAL_SCHEMA}.captures for captures and the like."
    )
