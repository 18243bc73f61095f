"""Makes a large store out of a small one, as crawling so many pages would take hours."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from store.database.connections import write
from store.database.intake import next_serial
from store.database.site_learning import stage
from store.schema import PER_PAGE, TABLES, page_id

SITE_COPIES = 1000
PAGES_AT_ONCE = 8000
COPIES = (("original", "BIGINT", ""), ("n", "BIGINT", ""), ("new_url", "VARCHAR", ""), ("new_id", "BIGINT", ""))
COPY = """INSERT INTO {table} SELECT {columns}
FROM {table} AS t JOIN new_copies ON page_id = original ORDER BY n, t.rowid"""


def multiply(db: Path, times: int) -> None:
    """Each page then stands so many times, under other ids and sites, and without its capture."""
    tables = [table for table in PER_PAGE if table != "captures"]
    copy_pages(db, times, "{}{}".format, {"site": f"concat(site, n % {SITE_COPIES})"}, tables)


def copy_pages(
    db: Path,
    times: int,
    rename: Callable[[str, int], str],
    changed: Mapping[str, str],
    tables: Sequence[str] = PER_PAGE,
) -> None:
    """For copy number `n`, `rename` gives a page's URL, and `changed` the SQL for a `column` or a `table.column`."""
    with write(db) as connection:
        serials, urls = next_serial(connection), connection.execute("SELECT page_id, url FROM pages").fetchall()
    changed = {"page_id": "new_id", "url": "new_url", "serial": f"serial + n * {serials}", **changed}
    step = max(1, PAGES_AT_ONCE // len(urls))
    for start in range(1, times, step):
        renamed = [(key, n, rename(url, n)) for n in range(start, min(start + step, times)) for key, url in urls]
        with write(db) as connection:
            stage(connection, "copies", COPIES, [(*row, page_id(row[-1])) for row in renamed])
            for table in tables:
                names = [name for name, _, _ in TABLES[table]]
                columns = [changed.get(f"{table}.{name}", changed.get(name, f't."{name}"')) for name in names]
                connection.execute(COPY.format(table=table, columns=", ".join(columns)))
