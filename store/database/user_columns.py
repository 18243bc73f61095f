"""Keeps the values in the columns that the user has added to our tables, while the rows are written anew."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from store.database.connections import Connection
from store.schema import TABLES, identifier, quote

# What makes a new row the same as an old one. Rows with equal keys are paired in their order.
KEYS = {
    "documents": "page_id",
    "pages": "page_id",
    "blocks": "page_id, xpath",
    "nodes": "page_id, hash",
    "links": "page_id, target",
    "impurities": "site, hash",
    "node_hashes": "site, hash",
}


@contextmanager
def keeping_user_columns(connection: Connection, column: str, values: Sequence[object]) -> Iterator[None]:
    """Around the replacement of the rows that have one of the values in `page_id`, or else in `site`."""
    added = {table: columns for table, columns in _user_columns(connection).items() if KEYS[table].startswith(column)}
    among, parameters = f"{column} IN (SELECT unnest($values))", {"values": list(values)}

    def numbered(table: str, selection: str) -> str:
        turn = f"row_number() OVER (PARTITION BY {KEYS[table]} ORDER BY rowid) AS blocksift_turn"
        return f"SELECT {KEYS[table]}, {turn}, {selection} FROM {table} WHERE {among}"

    for table, columns in added.items():
        query = numbered(table, ", ".join(map(identifier, columns)))
        connection.execute(f"CREATE OR REPLACE TEMP TABLE held_{table} AS {query}", parameters)
    yield
    for table, columns in added.items():
        settings = ", ".join(f"{name} = held.{name}" for name in map(identifier, columns))
        new = numbered(table, "rowid AS blocksift_row")
        paired = f"FROM held_{table} JOIN ({new}) USING ({KEYS[table]}, blocksift_turn)"
        query = f"UPDATE {table} SET {settings} FROM ({paired}) AS held WHERE {table}.rowid = held.blocksift_row"
        connection.execute(query, parameters)
    if "documents" in added:
        _keep_without_document(connection, added["documents"])


def _keep_without_document(connection: Connection, columns: dict[str, str]) -> None:
    """A page may lose its document for a while, as by a rule that is then removed. Its values wait as text."""
    for name, kind in columns.items():
        connection.execute(f"""
            UPDATE documents SET {identifier(name)} = TRY_CAST(waiting.value AS {kind}) FROM user_values AS waiting
            WHERE documents.page_id = waiting.page_id AND waiting.name = {quote(name)};
            INSERT INTO user_values SELECT page_id, {quote(name)}, {identifier(name)}::VARCHAR
            FROM held_documents ANTI JOIN documents USING (page_id)""")
    connection.execute("DELETE FROM user_values WHERE page_id IN (SELECT page_id FROM documents)")


def _user_columns(connection: Connection) -> dict[str, dict[str, str]]:
    """By table, each one's type by its name. Of two tables with one name, ours is the one outside `main`."""
    query = """SELECT lower(table_name), column_name, data_type FROM (
            FROM duckdb_columns() WHERE database_name = 'store' AND schema_name IN ('main', 'blocksift_internal')
            QUALIFY schema_name = min(schema_name) OVER (PARTITION BY lower(table_name))
        ) WHERE NOT is_generated"""
    added: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for table, name, kind in connection.execute(query).fetchall():
        if table in KEYS and all(name != declared for declared, _, _ in TABLES[table]):
            added[table][name] = kind
    return added
