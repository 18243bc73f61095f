"""Which documents an export holds."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from blocks.digest import document_id
from blocks.errors import BlocksiftError
from store.database.connections import (
    Connection,
    Notify,
    explained,
    ignore,
    prefer_users_tables,
    read,
    statement,
    stream,
)
from store.database.revisions import select_revised
from store.export.images import image_links
from store.location import Location
from store.schema import EXPORTED

Dedupe = Literal["exact", "near"]


class Subset(NamedTuple):
    where: str | None = None
    dedupe: Dedupe | None = None
    since: datetime | None = None
    content_only: bool = False  # without the documents that have a `skip_reason`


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


def select(connection: Connection, subset: Subset, notify: Notify = ignore) -> dict[str, str]:
    """A query for each table. A choice of documents narrows the other tables to those documents' pages and sites."""
    where, dedupe, since, content_only = subset
    if subset == Subset():
        return {table: f"FROM {table}" for table in EXPORTED}
    with explained("apply the condition"):
        columns = "page_id, site, skip_reason"
        query = f"CREATE TABLE memory.main.chosen AS SELECT {columns} FROM documents WHERE ({where or 'true'}\n)"
        undo = prefer_users_tables(connection)
        connection.execute(connection.extract_statements(query)[0]).execute(undo)
    if content_only:
        _leave_out_skipped(connection, notify)
    if dedupe:
        from store.export.duplicates import drop_duplicates  # brings numpy

        drop_duplicates(connection, near=dedupe == "near")
    chosen = "memory.main.chosen"
    if since:
        select_revised(connection, since)
        if dedupe:  # any revision may decide which of some other documents stays
            others = "SELECT page_id FROM documents WHERE EXISTS (FROM memory.main.revised)"
            connection.execute(f"INSERT INTO memory.main.revised {others} EXCEPT FROM memory.main.revised")
        chosen = f"(FROM {chosen} SEMI JOIN memory.main.revised USING (page_id))"
    keys = dict.fromkeys(EXPORTED, "page_id") | {"impurities": "site"}
    return {table: f"FROM {table} SEMI JOIN {chosen} USING ({key})" for table, key in keys.items()}


def _leave_out_skipped(connection: Connection, notify: Notify) -> None:
    deleted = connection.execute("DELETE FROM memory.main.chosen WHERE skip_reason IS NOT NULL RETURNING skip_reason")
    if reasons := Counter(reason for (reason,) in deleted.fetchall()):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items()))
        notify(f"Left out for their skip_reason: {counts}. --all includes them.")


def with_removals(connection: Connection, documents: str, source: Location) -> str:
    """After `select` since a time: adds a row with `gone_at` for each revised page that has no chosen document."""
    connection.execute(statement("removed_documents"))
    if connection.execute("FROM memory.main.removed WHERE url IS NULL LIMIT 1").fetchall():
        raise BlocksiftError(
            f"{source} does not name the pages that were forgotten since then: export from its database"
        )
    urls = [url for (url,) in connection.execute("SELECT url FROM memory.main.removed").fetchall()]
    named = "(SELECT unnest(?::VARCHAR[]) AS url, unnest(?::VARCHAR[]) AS id) AS named"
    query = f"UPDATE memory.main.removed SET id = named.id FROM {named} WHERE removed.url = named.url"
    connection.execute(query, [urls, list(map(document_id, urls))])
    return f"{documents} UNION ALL BY NAME FROM memory.main.removed"


def revised_or_among(connection: Connection, ids: list[int]) -> str:
    """After `select` since a time: a query for the chosen documents that were revised, or that are among these."""
    connection.execute("INSERT INTO memory.main.revised SELECT unnest(?::BIGINT[])", [ids])
    return "FROM documents SEMI JOIN memory.main.chosen USING (page_id) SEMI JOIN memory.main.revised USING (page_id)"


def selected_images(source: Location, subset: Subset, notify: Notify) -> Iterator[PageImages]:
    with read(source, notify) as connection:
        documents = select(connection, subset)["documents"]
        connection.execute(f"WITH exported AS ({documents}) {statement('exported_images')}")
        for url, final_url, markdown, addresses in stream(connection):
            # Markdown escapes a few characters that a server may want as they were.
            unescaped = {unquote(address): address for address in addresses if address}
            yield PageImages(url, final_url, {x: unescaped.get(unquote(x), x) for x in image_links(markdown)})
