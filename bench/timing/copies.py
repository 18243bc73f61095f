"""Makes a large store out of a small one, as crawling so many pages would take hours."""

from pathlib import Path

import duckdb

from store.database.connections import ROW_GROUP_ROWS
from store.schema import quote

SITE_COPIES = 1000
COPY = """INSERT INTO {table} SELECT t.* REPLACE (xor(t.page_id, n) AS page_id, t.url || n AS url{site})
FROM range(1, {times}) copies(n), {table} t ORDER BY n, t.rowid"""


def multiply(db: Path, times: int) -> None:
    """Each page then stands so many times, under other ids and sites."""
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH {quote(db)} AS store (ROW_GROUP_SIZE {ROW_GROUP_ROWS}); USE store")
        for table in ("pages", "blocks", "nodes", "documents"):
            site = "" if table == "blocks" else f", concat(t.site, n % {SITE_COPIES}) AS site"
            connection.execute(COPY.format(table=table, times=times, site=site))
