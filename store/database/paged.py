"""The store's side of finding the listed parts of a paged article that another page's document holds."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from store.database.connections import Connection, statement, stream
from store.schema import page_id


class PagedPage(NamedTuple):
    site: str
    url: str
    part_urls: list[str]  # where each of its parts was read, the page itself first
    part_of: str | None  # the page whose document holds it


def paged_sites(connection: Connection) -> Iterator[list[PagedPage]]:
    """The pages of each site that has changed and that has paged articles."""
    connection.execute(statement("paged_sites"))
    for _, pages in groupby(map(PagedPage._make, stream(connection)), attrgetter("site")):
        yield list(pages)


def with_unheld_content(connection: Connection, urls: Iterable[str], holders: Iterable[str]) -> set[str]:
    """Those of the pages that have content which none of the holders has."""
    ids = {"ids": list(map(page_id, urls)), "holders": list(map(page_id, holders))}
    return {url for (url,) in connection.execute(statement("unheld_content"), ids).fetchall()}


def save_holders(connection: Connection, holders: Mapping[str, str | None]) -> None:
    """Sets each page's `part_of`, and marks the page to be decided again."""
    connection.execute(statement("save_holders"), {"ids": list(map(page_id, holders)), "urls": list(holders.values())})
