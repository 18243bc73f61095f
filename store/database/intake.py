"""Puts decided pages into the database, in place of their earlier rows."""

from collections.abc import Collection

from store.data import PageRows
from store.database.connections import Connection
from store.schema import PER_PAGE, arrow_schema

AMONG = "page_id IN (SELECT unnest($ids))"


def insert_pages(connection: Connection, pages: Collection[PageRows]) -> int:
    """Returns how many were turned away, as worse than the capture that is there. Doing it twice changes nothing."""
    query = f"SELECT page_id, merit, site FROM ledger JOIN pages USING (page_id) WHERE {AMONG}"
    found = connection.execute(query, {"ids": [page.page_id for page in pages]}).fetchall()
    merits = {identifier: merit for identifier, merit, _ in found}
    old_sites = {identifier: site for identifier, _, site in found}
    worse = {page.page_id: page.round for page in pages if page.fetched and page.merit < merits.get(page.page_id, 0)}
    taken = [page for page in pages if page.page_id not in worse]

    for name in set(worse.values()):
        ids = [identifier for identifier, round_name in worse.items() if round_name == name]
        connection.execute(f"UPDATE ledger SET round = $name WHERE {AMONG}", {"name": name, "ids": ids})
    sites = {site for page in taken if page.changed for site in (page.site, old_sites.get(page.page_id)) if site}
    if sites:
        connection.execute("INSERT INTO pending_sites SELECT unnest(?) EXCEPT FROM pending_sites", [list(sites)])
    for table in PER_PAGE:
        # A page that was decided from its cached analysis brings no capture, and keeps the one it has.
        writers = [page for page in taken if table != "captures" or table in page.batches]
        if replaced := [page.page_id for page in writers if page.page_id in merits]:
            delete_pages(connection, table, replaced)
        if batches := [page.batches[table] for page in writers if table in page.batches]:
            _insert(connection, table, batches)
    return len(worse)


def delete_pages(connection: Connection, table: str, ids: list[int]) -> None:
    connection.execute(f"DELETE FROM {table} WHERE {AMONG}", {"ids": ids})


def _insert(connection: Connection, table: str, batches: list[bytes]) -> None:
    import pyarrow as pa  # slow to import, and the browser should start first

    schema = arrow_schema(table)
    rows = pa.Table.from_batches([pa.ipc.read_record_batch(batch, schema) for batch in batches], schema)
    connection.from_arrow(rows.combine_chunks()).insert_into(table)
