"""The store's side of the site pass: pages out in the order of learning, and lessons back in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec import Struct

from blocks.lessons import Impurity, Item, Lesson, SitePage
from store.database.compaction import allow_merging
from store.database.connections import Connection, Notify, read, statement, stream
from store.schema import TABLES, page_id, quote
from store.stored import pack_removals

GROUP_PAGES = 10_000  # small sites share a query up to this many pages
LARGE_SITE_PAGES = 500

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


def large_sites(connection: Connection, sites: list[str]) -> list[str]:
    """Those that are worth the notes by which their learning can go on."""
    query = "SELECT site FROM pages WHERE site IN (SELECT unnest(?)) GROUP BY site HAVING count(*) >= ?"
    return [site for (site,) in connection.execute(query, [sites, LARGE_SITE_PAGES]).fetchall()]


def site_pages(connection: Connection, sites: list[str]) -> Iterator[tuple[str, Iterator[SitePage]]]:
    """Streams each site's pages that have a selected node. It reads `pages` and `nodes`, so a dataset serves too."""
    connection.execute(statement("site_pages"), {"sites": sites})
    for site, found in groupby(_pages(connection, "true", _items("true")), itemgetter(1)):
        yield site, map(itemgetter(2), found)


class StoredSite:
    """A `PageSource`. The nodes lie in another order than that of learning, so they are sorted into a table first."""

    def __init__(self, connection: Connection, site: str) -> None:
        self._connection, self._site = connection, site
        connection.execute(statement("site_pages"), {"sites": [site]})
        connection.execute(f"CREATE OR REPLACE TEMP TABLE fetched AS {_items('false')}")
        self.names = [name for (name,) in connection.execute(statement("site_names")).fetchall()]
        self._turns = {name: turn for turn, name in enumerate(self.names, 1)}
        self._fetched: set[int] = set()

    def notes(self) -> dict[int, bytes]:
        return dict(self._connection.execute("SELECT name, note FROM notes WHERE site = ?", [self._site]).fetchall())

    def expect(self, names: Iterable[int]) -> None:
        if wanted := set(names) - self._fetched:
            self._connection.execute(f"INSERT INTO fetched {_items(self._among(wanted))}")
            self._fetched |= wanted

    def read(self, names: Sequence[int]) -> list[tuple[int, SitePage]]:
        if not names:
            return []
        if not self._fetched.issuperset(names):
            # A change that reaches this far may reach the end, and each fetch can cost a scan of all nodes.
            last = max(map(self._turns.__getitem__, names))
            self.expect([*names, *self.names[last : last + len(self._fetched)]])
        among = self._among(names)
        found = _pages(self._connection, among, f"FROM fetched WHERE {among} ORDER BY turn, node_id")
        return [(self.names[turn - 1], page) for turn, _, page in found]

    def _among(self, names: Iterable[int]) -> str:
        turns = [self._turns[name] for name in names]
        listed = f"SELECT unnest({quote(turns)}::BIGINT[])"
        return f"turn BETWEEN {min(turns)} AND {max(turns)} AND turn IN ({listed})"


def _items(condition: str) -> str:
    return statement("site_items").format(condition=condition)


def _pages(connection: Connection, condition: str, items: str) -> Iterator[tuple[int, str, SitePage]]:
    """The turn, site and content of the `site_pages` that meet the condition. `items` is the query for their nodes."""
    found = connection.execute(f"SELECT * EXCLUDE (page_id) FROM site_pages WHERE {condition}").fetchall()
    headers = {row[0]: row[1:] for row in found}
    for turn, nodes in groupby(stream(connection.execute(items)), itemgetter(0)):
        site, url, published, title, canonical_url = headers[turn]
        yield turn, site, SitePage(url, published, title, canonical_url, [Item(*row[1:]) for row in nodes])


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
    kept = ((site, name) for site, lesson in lessons.items() for name in lesson.kept_notes)
    stage(connection, "kept_notes", TABLES["notes"][:2], kept)
    added = ((site, *note) for site, lesson in lessons.items() for note in lesson.added_notes.items())
    stage(connection, "notes", TABLES["notes"], added)
    connection.execute(statement("save_lessons"))
    if connection.execute(statement("stale_notes")).fetchall():
        allow_merging(connection)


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
