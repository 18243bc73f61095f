"""Which documents an export holds."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from blocks.errors import BlocksiftError
from store.database.connections import Connection, Notify, explained, prefer_users_tables, read, statement, stream
from store.export.images import image_links
from store.location import Location
from store.schema import EXPORTED, quote

Dedupe = Literal["exact", "near"]


class PageImages(Struct, frozen=True):
    url: str
    final_url: str
    images: dict[str, str]  # each image's address, by the link that the Markdown has for it


def read_time(time: str | date) -> datetime:
    """A date is its first moment. A time without an offset is in UTC."""
    try:
        moment = datetime.fromisoformat(time.isoformat() if isinstance(time, date) else time)
    except (ValueError, TypeError):
        raise BlocksiftError(f"{time!r} is no time: write 2025-01-31 or 2025-01-31T09:30:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def select(connection: Connection, where: str | None, dedupe: Dedupe | None, since: datetime | None) -> dict[str, str]:
    """A query for each table. A choice of documents narrows the other tables to those documents' pages and sites."""
    if where is None and dedupe is None and since is None:
        return {table: f"FROM {table}" for table in EXPORTED}
    documents = "documents"
    if since:
        # A document of which it is unknown when it changed may have.
        changed = f"greatest(coalesce(changed_at, 'infinity'), gone_at) >= {quote(since.isoformat())}::TIMESTAMPTZ"
        documents = f"(FROM documents WHERE {changed}) AS documents"
    with explained("apply the condition"):
        condition = "true" if where is None else where
        query = f"CREATE TABLE memory.chosen AS SELECT page_id, site FROM {documents} WHERE ({condition}\n)"
        undo = prefer_users_tables(connection)
        connection.execute(connection.extract_statements(query)[0]).execute(undo)
    if dedupe:
        from store.export.duplicates import drop_duplicates  # brings numpy

        drop_duplicates(connection, near=dedupe == "near")
    keys = dict.fromkeys(EXPORTED, "page_id") | {"impurities": "site"}
    return {table: f"FROM {table} SEMI JOIN memory.chosen USING ({key})" for table, key in keys.items()}


def selected_images(
    source: Location, where: str | None, dedupe: Dedupe | None, since: datetime | None, notify: Notify
) -> Iterator[PageImages]:
    with read(source, notify) as connection:
        documents = select(connection, where, dedupe, since)["documents"]
        connection.execute(f"WITH exported AS ({documents}) {statement('exported_images')}")
        for url, final_url, markdown, addresses in stream(connection):
            # Markdown escapes a few characters that a server may want as they were.
            unescaped = {unquote(address): address for address in addresses if address}
            yield PageImages(url, final_url, {x: unescaped.get(unquote(x), x) for x in image_links(markdown)})
