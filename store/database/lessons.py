"""The store's side of the site pass: pages out in the order of learning, and lessons back in."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec import Struct

from blocks.lessons import Impurity, Item, Lesson, SitePage
from store.data import pack_removals
from store.database.connections import Connection, Notify, read, statement, stream
from store.schema import TABLES, page_id

GROUP_PAGES = 10_000  # small sites share a query up to this many pages

_IMPURITY = "hash, kind, text, pages, counter, retired"
REMOVALS = (("page_id", "BIGINT", ""), ("removals", "VARCHAR", ""))


def pending_groups(connection: Connection) -> list[list[str]]:
    """The sites that are still to be learned, in groups to be read and saved together."""
    query = "SELECT site, count(*) FROM pending_sites LEFT JOIN pages USING (site) GROUP BY site ORDER BY site"
    groups: list[list[str]] = []
    room = 0
    for site, pages in connection.execute(query).fetchall():
        if pages > room:
            groups.append([])
            room = GROUP_PAGES
        groups[-1].append(site)
        room -= pages
    return groups


def site_pages(connection: Connection, sites: list[str]) -> Iterator[tuple[str, Iterator[SitePage]]]:
    """Streams each site's pages that have a selected node. It reads `pages` and `nodes`, so a dataset serves too."""
    connection.execute(statement("site_pages"), {"sites": sites})
    headers = connection.execute("SELECT * EXCLUDE (turn, page_id) FROM site_pages ORDER BY turn").fetchall()
    connection.execute(statement("site_items"))

    def pages() -> Iterator[tuple[str, SitePage]]:
        rows = stream(connection)
        for turn, nodes in groupby(rows, itemgetter(0)):
            site, url, published, title, canonical_url = headers[turn - 1]
            yield site, SitePage(url, published, title, canonical_url, [Item(*row[1:]) for row in nodes])

    for site, pairs in groupby(pages(), itemgetter(0)):
        yield site, map(itemgetter(1), pairs)


def save_lessons(connection: Connection, lessons: Mapping[str, Lesson]) -> None:
    """Replaces what these sites had taught, and marks as outdated the pages whose removals have changed."""
    removals = [
        (page_id(url), pack_removals(nodes)) for each in lessons.values() for url, nodes in each.removals.items()
    ]
    stage(connection, "removals", REMOVALS, removals)
    stage(connection, "pending_sites", TABLES["pending_sites"], [(site,) for site in lessons])
    for table in ("impurities", "node_hashes"):
        rows = (_row(table, site, record) for site, lesson in lessons.items() for record in getattr(lesson, table))
        stage(connection, table, TABLES[table], rows)
    connection.execute(statement("save_lessons"))


def read_impurities(path: Path, site: str, notify: Notify) -> list[Impurity]:
    with read(path, notify) as connection:
        return site_impurities(connection, site)


def site_impurities(connection: Connection, site: str) -> list[Impurity]:
    query = f"SELECT {_IMPURITY} FROM impurities WHERE site = ? ORDER BY hash"
    return [Impurity(*row) for row in connection.execute(query, [site]).fetchall()]


def all_impurities(connection: Connection) -> dict[str, list[Impurity]]:
    connection.execute(f"SELECT site, {_IMPURITY} FROM impurities ORDER BY site, hash")
    return {site: [Impurity(*row[1:]) for row in rows] for site, rows in groupby(stream(connection), itemgetter(0))}


def _row(table: str, site: str, record: Struct) -> tuple[Any, ...]:
    return site, *(getattr(record, name) for name, _, _ in TABLES[table][1:])


def stage(
    connection: Connection, name: str, columns: tuple[tuple[str, str, str], ...], rows: Iterable[tuple[Any, ...]]
) -> None:
    """Passes whole columns as list parameters: building Arrow arrays from Python objects would import pandas."""
    values = list(map(list, zip(*rows, strict=True))) or [[] for _ in columns]
    selection = ", ".join(f'unnest(?::{kind}[]) AS "{column}"' for column, kind, _ in columns)
    connection.execute(f"CREATE OR REPLACE TEMP TABLE new_{name} AS SELECT {selection}", values)
