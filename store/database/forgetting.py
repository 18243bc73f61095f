"""Removes pages from a database for good, and their parts from the captures of paged articles."""

from collections.abc import Iterator, Mapping, Sequence

from store.database.compaction import demand_compaction
from store.database.connections import Connection, statement, stream
from store.database.intake import delete_pages
from store.schema import HISTORY, PER_PAGE

Snapshots = Sequence[bytes]


def paged_captures(connection: Connection, hosts: list[str]) -> Iterator[tuple[int, Snapshots]]:
    """The id and snapshots of each page of several parts on these hosts."""
    query = "SELECT page_id FROM pages WHERE parts > 1 AND list_contains(?::VARCHAR[], split_part(url, '/', 3))"
    return stream(
        connection.execute(f"SELECT page_id, snapshots FROM captures WHERE page_id IN ({query})", [hosts]), 16
    )


def forgotten_ids(connection: Connection) -> set[int]:
    return {key for (key,) in connection.execute("SELECT page_id FROM forgotten").fetchall()}


def forget_pages(connection: Connection, ids: list[int], shortened: Mapping[int, Snapshots]) -> None:
    """`shortened` has the snapshots that are left to other pages. The site pass then decides those again."""
    connection.execute("CREATE TEMP TABLE unwanted AS SELECT unnest(?::BIGINT[]) AS page_id", [[*ids, *shortened]])
    connection.execute(statement("forget"))
    for table in (*PER_PAGE, *HISTORY, "user_values"):
        delete_pages(connection, table, ids)
    for table in ("changes", "earlier"):
        delete_pages(connection, table, list(shortened))
    for key, snapshots in shortened.items():
        connection.execute("UPDATE captures SET snapshots = ?, analysis = NULL WHERE page_id = ?", [snapshots, key])
        connection.execute("UPDATE ledger SET analyser = '', choices = NULL WHERE page_id = ?", [key])
    demand_compaction(connection)
