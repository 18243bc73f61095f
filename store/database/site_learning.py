"""The store's side of the site pass: pages out in the order of learning, and their impurities back in."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import astuple

from blocks.impurities import Finding, Impurity, PageHeader, SiteImpurities
from blocks.stages import Skip
from store.database.connections import Connection, Notify, read, statement, stream
from store.database.user_columns import keeping_user_columns
from store.schema import PAGE_ID, SITE, TABLES, page_id
from store.stored import pack_removals

GROUP_PAGES = 10_000  # small sites share a query up to this many pages

_IMPURITY = "hash, kind, text, pages, counter, retired, evidence"
REMOVALS = (("page_id", "BIGINT", ""), ("removals", "VARCHAR", ""))
_SKIPS = (PAGE_ID, ("skip_reason", "VARCHAR", ""), ("duplicate_of", "VARCHAR", ""))
_FINDINGS = (
    SITE,
    PAGE_ID,
    ("node_id", "INTEGER", ""),
    *(column for column in TABLES["impurities"] if column[0] in Finding.__struct_fields__),
)


class SitePage(NamedTuple):
    header: PageHeader
    outline: bytes  # packed, as the profile is
    profile: bytes
    was_listed: bool
    is_gone: bool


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
    """Streams each site's pages, in the order of learning."""
    connection.execute(statement("site_pages"), {"sites": sites})
    for site, rows in groupby(stream(connection), itemgetter(0)):
        yield site, (SitePage(PageHeader(*row[1:5]), *row[5:]) for row in rows)


def save_skips(connection: Connection, sites: list[str], skips: Mapping[str, Skip]) -> None:
    """`skips` has, by URL, all those of these sites' documents that are no content pages."""
    stage(connection, "skips", _SKIPS, ((page_id(url), *astuple(skip)) for url, skip in skips.items()))
    connection.execute(statement("save_skips"), {"sites": sites})


def count_skipped(connection: Connection) -> dict[str, int]:
    query = "SELECT skip_reason, count(*) FROM documents WHERE skip_reason IS NOT NULL GROUP BY ALL"
    return dict(connection.execute(query).fetchall())


def save_impurities(connection: Connection, learned: Mapping[str, SiteImpurities]) -> None:
    """Replaces what these sites had taught, and marks as outdated the pages whose removals have changed."""
    removals = [
        (page_id(url), pack_removals(nodes)) for each in learned.values() for url, nodes in each.removals.items()
    ]
    stage(connection, "removals", REMOVALS, removals)
    stage(connection, "pending_sites", TABLES["pending_sites"], [(site,) for site in learned])
    node_hashes = ((site, *astuple(row)) for site, each in learned.items() for row in each.node_hashes)
    stage(connection, "node_hashes", TABLES["node_hashes"], node_hashes)
    findings = [(site, page_id(row.url), row) for site, each in learned.items() for row in each.findings]
    names = [name for name, _, _ in _FINDINGS[2:]]
    stage(connection, "findings", _FINDINGS, ((*key, *attrgetter(*names)(row)) for *key, row in findings))
    with keeping_user_columns(connection, "site", list(learned)):
        connection.execute(statement("save_impurities"))


def read_impurities(path: Path, site: str, notify: Notify) -> list[Impurity]:
    with read(path, notify) as connection:
        return site_impurities(connection, site)


def site_impurities(connection: Connection, site: str) -> list[Impurity]:
    query = f"SELECT {_IMPURITY} FROM impurities WHERE site = ? ORDER BY hash"
    return [Impurity(*row) for row in connection.execute(query, [site]).fetchall()]


def all_impurities(connection: Connection) -> dict[str, list[Impurity]]:
    connection.execute(f"SELECT site, {_IMPURITY} FROM impurities ORDER BY site, hash")
    return {site: [Impurity(*row[1:]) for row in rows] for site, rows in groupby(stream(connection), itemgetter(0))}


def stage(
    connection: Connection, name: str, columns: tuple[tuple[str, str, str], ...], rows: Iterable[tuple[Any, ...]]
) -> None:
    """Passes whole columns as list parameters: building Arrow arrays from Python objects would import pandas."""
    values = list(map(list, zip(*rows, strict=True))) or [[] for _ in columns]
    selection = ", ".join(f'unnest(?::{kind}[]) AS "{column}"' for column, kind, _ in columns)
    connection.execute(f"CREATE OR REPLACE TEMP TABLE new_{name} AS SELECT {selection}", values)
