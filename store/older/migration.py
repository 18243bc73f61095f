"""Brings an older database or dataset in line with the declared schema.

A crawl upgrades a database. A reader changes nothing, and sees the same through views. `released.toml` tells our tables
and columns from the user's. If the user has a table under the name of a new one of ours, ours goes with the internal
ones, which our own statements find first.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from store.older.released import released_columns, upgrade_sql
from store.schema import (
    ABOUT,
    COMPRESSED,
    INTERNAL_SCHEMA,
    ITEMS,
    SCHEMA_VERSION,
    TABLES,
    identifier,
    is_internal,
    quote,
)

Columns = dict[str, str]  # each one's type by its name, in order

_SCHEMA_1_CHANGED_AT = "date::TIMESTAMPTZ"
_SCHEMA_1_CHOICES = upgrade_sql("schema_1_choices")


class StoredTable(NamedTuple):
    schema: str
    columns: Columns


def is_current(connection: Connection, version: int) -> bool:
    """Whether the attached database has all that is declared."""
    ours = _our_tables(_stored_tables(connection), version)
    return version == SCHEMA_VERSION and all(
        table in ours and all(name in ours[table].columns for name, _, _ in columns)
        for table, columns in TABLES.items()
    )


def upgrade(connection: Connection, version: int) -> list[str]:
    """Completes the attached database, which may be empty. The caller holds a transaction. Returns what to tell."""
    stored = _stored_tables(connection)
    ours = _our_tables(stored, version)
    remarks = []
    if version == 1:
        connection.execute(f"INSERT INTO store.main.meta BY NAME {_SCHEMA_1_CHOICES}")
    connection.execute(f"CREATE SCHEMA IF NOT EXISTS store.{INTERNAL_SCHEMA}")
    for table in TABLES:
        old, schema = ours.get(table), _place(table, ours, stored)
        target = f"store.{schema}.{table}"
        if old and old.schema == schema:
            renamed = _renamed(table, old.columns, version)
            _alter(connection, table, old, renamed, _retired(table, old.columns, version), _widened(table, version))
            remarks += [f"Your column {table}.{name} is now {new}: blocksift needs that name." for name, new in renamed]
        else:
            _create(connection, target, table)
            if old:
                _move(connection, table, old, version)
            elif schema != "main" and not is_internal(table):
                remarks.append(f"You have a table named {table}, so that of blocksift is {schema}.{table}.")
        _comment(connection, target, table)
    if version == 1:
        connection.execute(f"UPDATE store.main.documents SET changed_at = {_SCHEMA_1_CHANGED_AT}")
    for table in ours.keys() - TABLES.keys():
        if list(ours[table].columns) == released_columns(version)[table]:
            connection.execute(f"DROP TABLE store.main.{table}")
    return remarks


def view_upgraded(connection: Connection, version: int) -> None:
    """Shows the attached database as `upgrade` would leave it, through views in memory."""
    stored = _stored_tables(connection)
    ours = _our_tables(stored, version)
    connection.execute(f"CREATE SCHEMA memory.{INTERNAL_SCHEMA}")
    for table in TABLES:
        old = ours.get(table, StoredTable("main", {}))
        query = upgraded_query(table, f"store.{old.schema}.{table}", old.columns, version)
        if table == "meta" and version == 1:
            query += f" UNION ALL BY NAME ({_SCHEMA_1_CHOICES})"
        connection.execute(f"CREATE VIEW memory.{_place(table, ours, stored)}.{table} AS {query}")


def upgraded_query(table: str, source: str = "", columns: Collection[str] = (), version: int = SCHEMA_VERSION) -> str:
    """Selects today's `table` from a source of that schema with these columns. With no columns it has no rows."""
    retired = _retired(table, columns, version)
    names = {name: name for name in columns if name not in retired} | dict(_renamed(table, columns, version))
    shown = {new: identifier(name) for name, new in names.items()}
    shown |= {name: f"NULL::{kind}" for name, kind, _ in TABLES[table] if name not in shown}
    shown |= {name: f"{name}::{kind}" for name, kind in _widened(table, version).items() if names.get(name) == name}
    if table == "documents" and version == 1 and columns:
        shown["changed_at"] = _SCHEMA_1_CHANGED_AT
    selection = ", ".join(f"{value} AS {identifier(name)}" for name, value in shown.items())
    return f"SELECT {selection} FROM {source}" if columns else f"SELECT {selection} LIMIT 0"


def compress_empty_tables(connection: Connection) -> None:
    """In the draft of an older store's copy, declares anew the tables that are to have compressed columns.

    A column's compression cannot be altered. A table to which the user has added anything stays as it is.
    """
    query = "SELECT table_name, sql FROM duckdb_tables() WHERE database_name = 'draft' AND schema_name = 'main'"
    displaced = {table for schema, table in _stored_tables(connection) if schema == INTERNAL_SCHEMA}
    for table, definition in connection.execute(f"{query} AND index_count = 0").fetchall():
        if table in COMPRESSED.keys() - displaced:
            plain = f"CREATE TABLE {table}({', '.join(f'{name} {kind}' for name, kind, _ in TABLES[table])});"
            bare = definition.replace('"', "").replace(" USING COMPRESSION ZSTD", "")  # a newer column has it
            if bare.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ") == plain:
                connection.execute(f"DROP TABLE draft.main.{table}")
                _create(connection, f"draft.main.{table}", table)
                _comment(connection, f"draft.main.{table}", table)


def _stored_tables(connection: Connection) -> dict[tuple[str, str], Columns]:
    """The attached database's tables and views, by schema and name. DuckDB ignores the case of a name."""
    query = """SELECT schema_name, lower(table_name), column_name, data_type FROM duckdb_columns()
        WHERE database_name = 'store' ORDER BY column_index"""
    tables: defaultdict[tuple[str, str], Columns] = defaultdict(dict)
    for schema, table, column, kind in connection.execute(query).fetchall():
        tables[schema, table][column] = kind
    return dict(tables)


def _our_tables(stored: dict[tuple[str, str], Columns], version: int) -> dict[str, StoredTable]:
    ours = {}
    for table, released in released_columns(version).items():
        columns = stored.get(("main", table))
        if version >= 4:
            if (INTERNAL_SCHEMA, table) in stored:
                ours[table] = StoredTable(INTERNAL_SCHEMA, stored[INTERNAL_SCHEMA, table])
            elif columns and not is_internal(table):
                ours[table] = StoredTable("main", columns)
        # 0.2.0 added its columns to any table of the user's that had the name of a new one. That is still theirs.
        elif columns and (table in released_columns(1) or list(columns)[: len(released)] == released):
            ours[table] = StoredTable("main", columns)
    return ours


def _place(table: str, ours: dict[str, StoredTable], stored: Collection[tuple[str, str]]) -> str:
    """The schema in which a table belongs."""
    if is_internal(table):
        return INTERNAL_SCHEMA
    if table in ours:
        return ours[table].schema
    return INTERNAL_SCHEMA if ("main", table) in stored else "main"


def _widened(table: str, version: int) -> dict[str, str]:
    """The columns whose structs have gained fields since that schema, with today's types."""
    return {"items": ITEMS} if table == "documents" and 1 < version < 4 else {}


def _retired(table: str, columns: Collection[str], version: int) -> list[str]:
    declared = {name for name, _, _ in TABLES[table]}
    return [name for name in released_columns(version).get(table, ()) if name in columns and name not in declared]


def _renamed(table: str, columns: Collection[str], version: int) -> list[tuple[str, str]]:
    """The user's columns that have the name of a new one of ours, each with a name that is free."""
    if version == SCHEMA_VERSION:
        return []
    new = {name for name, _, _ in TABLES[table]}.difference(released_columns(version).get(table, ()))
    taken = {name.lower() for name in columns}

    def free(name: str) -> str:
        return free(f"my_{name}") if name.lower() in taken else name

    return [(name, free(name)) for name in columns if name.lower() in new]


def _alter(
    connection: Connection,
    table: str,
    old: StoredTable,
    renamed: list[tuple[str, str]],
    retired: list[str],
    widened: dict[str, str],
) -> None:
    changes = [f"RENAME {identifier(name)} TO {identifier(new)}" for name, new in renamed]
    changes += [f"DROP {name}" for name in retired]
    changes += [f"ALTER {name} TYPE {kind}" for name, kind in widened.items()]
    # DuckDB renames or drops no column of a table that has an index.
    query = """SELECT index_name, sql FROM duckdb_indexes()
        WHERE database_name = 'store' AND schema_name = ? AND table_name = ?"""
    indexes = connection.execute(query, [old.schema, table]).fetchall() if changes else []
    changes += (f"ADD {each}" for each in _definitions(table, old.columns.keys() - dict(renamed).keys()))
    for statement in (
        *(f"DROP INDEX store.{old.schema}.{identifier(name)}" for name, _ in indexes),
        *(f"ALTER TABLE store.{old.schema}.{table} {change}" for change in changes),
        *(definition for _, definition in indexes),
    ):
        connection.execute(statement)


def _move(connection: Connection, table: str, old: StoredTable, version: int) -> None:
    """From `main` into the new internal table, with any column of the user's."""
    source, target = f"store.main.{table}", f"store.{INTERNAL_SCHEMA}.{table}"
    renamed = dict(_renamed(table, old.columns, version))
    for name, kind in old.columns.items():
        if name not in released_columns(version)[table]:
            connection.execute(f"ALTER TABLE {target} ADD {identifier(renamed.get(name, name))} {kind}")
    connection.execute(f"INSERT INTO {target} BY NAME {upgraded_query(table, source, old.columns, version)}")
    connection.execute(f"DROP TABLE {source}")


def _create(connection: Connection, target: str, table: str) -> None:
    connection.execute(f"CREATE TABLE {target} ({', '.join(_definitions(table))})")


def _definitions(table: str, present: Collection[str] = ()) -> Iterator[str]:
    for name, kind, _ in TABLES[table]:
        if name not in present:
            yield f'"{name}" {kind}' + " USING COMPRESSION zstd" * (name in COMPRESSED.get(table, ()))


def _comment(connection: Connection, target: str, table: str) -> None:
    statements = [f"COMMENT ON TABLE {target} IS {quote(ABOUT[table])}"]
    statements += [f'COMMENT ON COLUMN {target}."{name}" IS {quote(comment)}' for name, _, comment in TABLES[table]]
    connection.execute("; ".join(statements))
