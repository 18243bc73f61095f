"""Brings an older database or dataset in line with the declared schema, by comparing the two.

A crawl adds the tables and columns that a database lacks. A reader changes nothing, and sees them through views.
"""

from collections import defaultdict
from collections.abc import Collection

from duckdb import DuckDBPyConnection as Connection

from store.schema import ABOUT, COMPRESSED, SCHEMA_VERSION, TABLES, Column, quote


def is_current(connection: Connection, version: int) -> bool:
    """Whether the attached database has all that is declared."""
    present = _present_columns(connection)
    return version == SCHEMA_VERSION and not any(_missing(table, present[table]) for table in TABLES)


def add_missing(connection: Connection) -> None:
    """Completes the tables of the attached database, which may be empty. The caller holds a transaction."""
    present = _present_columns(connection)
    for table in TABLES:
        _complete_table(connection, table, present[table])


def compress_empty_tables(connection: Connection) -> None:
    """In the draft of an older store's copy, declares anew the tables that are to have compressed columns.

    A column's compression cannot be altered. A table to which the user has added anything stays as it is.
    """
    query = "SELECT table_name, sql FROM duckdb_tables() WHERE database_name = 'draft' AND schema_name = 'main'"
    for table, definition in connection.execute(f"{query} AND index_count = 0").fetchall():
        if table in COMPRESSED and _unquoted(definition) == _unquoted(_older_definition(table)):
            connection.execute(f"DROP TABLE {table}")
            _complete_table(connection, table, ())


def _older_definition(table: str) -> str:
    return f"CREATE TABLE {table}({', '.join(f'{name} {kind}' for name, kind, _ in TABLES[table])});"


def _unquoted(definition: str) -> str:
    return definition.replace('"', "").replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")


def _complete_table(connection: Connection, table: str, present: Collection[str]) -> None:
    definitions = [
        f'"{name}" {kind}' + " USING COMPRESSION zstd" * (name in COMPRESSED.get(table, ()))
        for name, kind, _ in _missing(table, present)
    ]
    if present:
        statements = [f"ALTER TABLE {table} ADD COLUMN {definition}" for definition in definitions]
    else:
        statements = [f"CREATE TABLE {table} ({', '.join(definitions)})"]
    statements.append(f"COMMENT ON TABLE {table} IS {quote(ABOUT[table])}")
    statements += [f'COMMENT ON COLUMN {table}."{name}" IS {quote(comment)}' for name, _, comment in TABLES[table]]
    connection.execute("; ".join(statements))


def view_missing(connection: Connection) -> None:
    """Puts views in memory in front of those tables of the attached database that lack a column."""
    present = _present_columns(connection)
    connection.execute("SET search_path = 'memory.main,store.main'")
    for table in TABLES:
        if _missing(table, present[table]):
            create_view(connection, table, f"store.main.{table}", present[table])


def create_view(connection: Connection, table: str, source: str, present: Collection[str]) -> None:
    """Shows `source`, which has the columns `present`, as `table`. With no columns it stands for an absent table."""
    nulls = [f'NULL::{kind} AS "{name}"' for name, kind, _ in _missing(table, present)]
    query = f"SELECT {', '.join(['*', *nulls])} FROM {source}" if present else f"SELECT {', '.join(nulls)} LIMIT 0"
    connection.execute(f"CREATE VIEW {table} AS {query}")


def _missing(table: str, present: Collection[str]) -> list[Column]:
    return [column for column in TABLES[table] if column[0] not in present]


def _present_columns(connection: Connection) -> defaultdict[str, set[str]]:
    query = (
        "SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = 'store' AND schema_name = 'main'"
    )
    present: defaultdict[str, set[str]] = defaultdict(set)
    for table, column in connection.execute(query).fetchall():
        present[table].add(column)
    return present
