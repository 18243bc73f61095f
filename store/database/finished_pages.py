"""Reads back what a crawl made of its pages."""

from datetime import UTC
from typing import NamedTuple

import msgspec

from blocks.stages import Capture, Document, SkipReason, Status
from store.database.connections import Connection, statement


class PageEnding(NamedTuple):
    page_id: int
    url: str
    status: Status
    skip_reason: SkipReason | None


def page_endings(connection: Connection) -> list[PageEnding]:
    """In the order of fetching."""
    columns = "page_id, pages.url, status, skip_reason"
    query = f"SELECT {columns} FROM pages LEFT JOIN documents USING (page_id) ORDER BY fetched_at, pages.url"
    return [PageEnding(*row) for row in connection.execute(query).fetchall()]


def finished_pages(connection: Connection, ids: list[int]) -> list[tuple[Capture, Document | None]]:
    """A capture has its page's final status. A document lacks its tree, records, product and fields."""
    pages = []
    for row in connection.execute(statement("finished_pages"), {"ids": ids}).fetchall():
        url, status, fetched_at, final_url, http_status, error, snapshots, incomplete, links, document = row
        visit = url, status, fetched_at.astimezone(UTC), final_url, http_status, error
        capture = Capture(*visit, snapshots=tuple(snapshots), incomplete=incomplete, links=links)
        pages.append((capture, msgspec.convert(document, Document) if document else None))
    return pages
