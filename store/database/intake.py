"""Puts decided pages into the database, in place of their earlier rows."""

from collections.abc import Collection

from store.data import PageRows, Quality, is_better
from store.database.connections import Connection, statement
from store.schema import PER_PAGE

AMONG = "page_id IN (SELECT unnest($ids))"


def insert_pages(connection: Connection, pages: Collection[PageRows]) -> int:
    """Returns how many were turned away, as worse than an earlier capture. Doing it twice changes nothing."""
    found = connection.execute(statement("qualities"), {"ids": [page.page_id for page in pages]}).fetchall()
    old_sites = {identifier: site for identifier, site, *_ in found}
    best = {identifier: Quality(*quality) for identifier, _, *quality in found}
    taken: dict[int, PageRows] = {}
    worse: list[PageRows] = []
    for page in pages:
        # A stored page that was decided again is no rival of its own earlier rows.
        if page.fetched and page.page_id in best and not is_better(page.quality, best[page.page_id]):
            worse.append(page)
        else:
            taken[page.page_id], best[page.page_id] = page, page.quality

    changed = [page for page in taken.values() if page.changed]
    if sites := {site for page in changed for site in (page.site, old_sites.get(page.page_id)) if site}:
        connection.execute("INSERT INTO pending_sites SELECT unnest(?) EXCEPT FROM pending_sites", [list(sites)])
    for table in PER_PAGE:
        # A page that was decided from its cached analysis brings no capture, and keeps the one it has.
        writers = [page for page in taken.values() if table != "captures" or table in page.batches]
        if replaced := [page.page_id for page in writers if page.page_id in old_sites]:
            delete_pages(connection, table, replaced)
        if batches := [page.batches[table] for page in writers if table in page.batches]:
            _insert(connection, table, batches)
    for name in {page.round for page in worse}:
        ids = [page.page_id for page in worse if page.round == name]
        connection.execute(f"UPDATE ledger SET round = $name WHERE {AMONG}", {"name": name, "ids": ids})
    return len(worse)


def delete_pages(connection: Connection, table: str, ids: list[int]) -> None:
    connection.execute(f"DELETE FROM {table} WHERE {AMONG}", {"ids": ids})


def _insert(connection: Connection, table: str, batches: list[bytes]) -> None:
    import pyarrow as pa  # slow to import, and the browser should start first

    from store.arrow import read_batch

    rows = pa.concat_tables([read_batch(table, batch) for batch in batches], promote_options="default")
    connection.register("new_rows", rows.combine_chunks())
    connection.execute(f"INSERT INTO {table} BY NAME FROM new_rows")
    connection.unregister("new_rows")
