"""What learning fields, and reporting on them, ask of a database or a dataset."""

from collections.abc import Iterable, Sequence

from store.database.connections import Connection, read, statement
from store.database.site_learning import stage
from store.location import Location

PagesByField = dict[tuple[str, str], tuple[set[int], set[int]]]

_READ_FIELDS = (("page_id", "BIGINT", ""), ("fields", "VARCHAR", ""), ("site_fields", "VARCHAR", ""))


def like_pages(path: Location, ids: Sequence[int], count: int) -> dict[int, tuple[str, list[int]]]:
    """For each of these that is a document, its site, and the site's pages whose URLs are most like its own."""
    with read(path) as connection:
        rows = connection.execute(statement("like_pages"), {"ids": ids, "count": count}).fetchall()
    return {key: (site, others) for key, site, others in rows}


def pages_by_field(path: Location) -> PagesByField:
    """By site and field, the documents that have a value, and those that have none."""
    with read(path) as connection:
        rows = connection.execute(statement("pages_by_field")).fetchall()
    return {(site, name): (set(having or ()), set(lacking or ())) for site, name, having, lacking in rows}


def first_snapshots_in(connection: Connection, ids: Sequence[int]) -> dict[int, bytes]:
    query = "SELECT page_id, snapshots[1] FROM captures WHERE page_id IN (SELECT unnest(?::BIGINT[]))"
    return dict(connection.execute(query, [ids]).fetchall())


def save_fields(connection: Connection, rows: Iterable[tuple[int, str | None, str | None]]) -> None:
    """Each row has a page's id, its values as JSON, and the digest of the fields that they were read with."""
    stage(connection, "fields", _READ_FIELDS, rows)
    for table, column in (("documents", "fields"), ("ledger", "site_fields")):
        connection.execute(
            f"UPDATE {table} SET {column} = new.{column} FROM new_fields AS new WHERE {table}.page_id = new.page_id"
        )
