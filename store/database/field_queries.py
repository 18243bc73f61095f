"""What learning fields, and reporting on them, ask of a database or a dataset."""

from collections.abc import Sequence

from store.database.connections import read, statement
from store.location import Location

PagesByField = dict[tuple[str, str], tuple[set[int], set[int]]]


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
