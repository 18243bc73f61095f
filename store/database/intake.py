"""Puts decided pages into the database, in place of their earlier rows."""

from collections.abc import Collection, Mapping

from msgspec.structs import astuple

from store.database.change_log import set_aside
from store.database.connections import Connection, statement
from store.database.lessons import stage
from store.schema import PER_PAGE, TABLES
from store.stored import NOT_MODIFIED, Deletion, PageRows, Quality, is_better, latest_deletion

AMONG = "page_id IN (SELECT unnest($ids))"
SELECT_DATES = f"CREATE OR REPLACE TEMP TABLE dates AS SELECT page_id, changed_at, gone_at FROM documents WHERE {AMONG}"
RESTORE_DATES = """UPDATE documents SET changed_at = dates.changed_at, gone_at = dates.gone_at
FROM dates WHERE documents.page_id = dates.page_id"""
NUMBERED = "COLUMNS(lambda name: name <> 'serial'), {} + row_number() OVER () - 1 AS serial"


def insert_pages(connection: Connection, pages: Collection[PageRows]) -> int:
    """Returns how many were turned away, as worse than an earlier capture. Doing it twice changes nothing."""
    ids = {"ids": [page.page_id for page in pages]}
    found = connection.execute(statement("qualities"), ids).fetchall()
    old_sites = {identifier: site for identifier, site, *_ in found}
    best = {identifier: Quality(*quality) for identifier, _, *quality in found}
    stored = connection.execute(f"FROM deletions WHERE {AMONG}", ids).fetchall() if found else []
    deletions: dict[int, Deletion | None] = {identifier: Deletion(*fields) for identifier, *fields in stored}
    taken: dict[int, PageRows] = {}
    worse: list[PageRows] = []
    for page in pages:
        key = page.page_id
        # A stored page that was decided again is no rival of its own earlier rows.
        if page.merit == NOT_MODIFIED or (page.fetched and key in best and not is_better(page.quality, best[key])):
            worse.append(page)
        else:
            taken[key], best[key] = page, page.quality
        if key in best and (page.deletion or key in deletions):
            deletions[key] = latest_deletion(deletions.get(key), page.deletion, page.quality, best[key])

    changed = [page for page in taken.values() if page.changed]
    if sites := {site for page in changed for site in (page.site, old_sites.get(page.page_id)) if site}:
        connection.execute("INSERT INTO pending_sites SELECT unnest(?) EXCEPT FROM pending_sites", [list(sites)])
    _replace_rows(connection, taken.values(), old_sites.keys() & taken.keys())
    if deletions:
        _save_deletions(connection, deletions)
    for name in {page.round for page in worse}:
        visited = [page.page_id for page in worse if page.round == name]
        connection.execute(f"UPDATE ledger SET round = $name WHERE {AMONG}", {"name": name, "ids": visited})
    return sum(page.merit != NOT_MODIFIED and not page.deletion for page in worse)


def _replace_rows(connection: Connection, pages: Collection[PageRows], stored: set[int]) -> None:
    if fetched_again := [page.page_id for page in pages if page.fetched and page.page_id in stored]:
        set_aside(connection, fetched_again)
    if stored:
        connection.execute(SELECT_DATES, {"ids": list(stored)})
    serial = next_serial(connection)
    for table in PER_PAGE:
        # A page that was decided from its cached analysis brings no capture, and keeps the one it has.
        writers = [page for page in pages if table != "captures" or table in page.batches]
        if replaced := [page.page_id for page in writers if page.page_id in stored]:
            delete_pages(connection, table, replaced)
        if batches := [page.batches[table] for page in writers if table in page.batches]:
            _insert(connection, table, batches, NUMBERED.format(serial) if table == "ledger" else "*")
    if stored:
        connection.execute(RESTORE_DATES)


def _save_deletions(connection: Connection, deletions: Mapping[int, Deletion | None]) -> None:
    delete_pages(connection, "deletions", list(deletions))
    stage(connection, "deletions", TABLES["deletions"], [(key, *astuple(d)) for key, d in deletions.items() if d])
    connection.execute("INSERT INTO deletions FROM new_deletions")
    # A page that has come back with a worse capture is decided again, which restores its status.
    back = {"ids": [key for key, deletion in deletions.items() if not deletion]}
    connection.execute(statement("undo_deletions"), back)
    connection.execute(statement("show_deletions"))


def next_serial(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(serial) + 1, 0) FROM ledger").fetchall()[0][0])


def delete_pages(connection: Connection, table: str, ids: list[int]) -> None:
    connection.execute(f"DELETE FROM {table} WHERE {AMONG}", {"ids": ids})


def _insert(connection: Connection, table: str, batches: list[bytes], columns: str) -> None:
    import pyarrow as pa  # slow to import, and the browser should start first

    from store.arrow import read_batch

    rows = pa.concat_tables([read_batch(table, batch) for batch in batches], promote_options="default")
    connection.register("new_rows", rows.combine_chunks().__arrow_c_stream__())  # a table would import pandas
    connection.execute(f"INSERT INTO {table} BY NAME SELECT {columns} FROM new_rows")
    connection.unregister("new_rows")
