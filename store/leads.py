"""What following needs to know of a page, from the database or from rows that have yet to reach it."""

from typing import Any

from msgspec import Struct

from blocks.stages import Redirect, Status
from store.database.connections import Connection, statement, stream
from store.stored import FAILED, PageRows


class Leads(Struct, frozen=True):
    status: Status  # of the capture
    final_url: str | None
    site: str | None
    links: bytes | None  # packed
    part_urls: list[str] | None  # the pages of a paged article that its capture holds
    text: str | None  # of its content, before impurities are removed
    profile: bytes | None = None  # packed: see `scoring.skipping.page_signs`
    redirect: Redirect | None = None  # known only of a page that has just been fetched


def read_leads(connection: Connection, ids: list[int]) -> dict[int, Leads]:
    return {key: Leads(*fields) for key, *fields in stream(connection.execute(statement("leads"), {"ids": ids}))}


def leads_of(rows: PageRows) -> Leads | None:
    """None for a fetch that gave no links. An earlier capture may have some."""
    from store.arrow import read_batch  # brings Arrow, and the browser should start first

    def columns(table: str, *names: str) -> list[list[Any]]:
        batch = read_batch(table, rows.batches[table]) if table in rows.batches else None
        return [batch[name].to_pylist() if batch and name in batch.column_names else [None] for name in names]

    [[links], [status], [final_url]] = columns("captures", "links", "status", "final_url")
    if links is None or (rows.merit == FAILED and status != "redirected"):
        return None
    [[part_urls], [profile]] = columns("ledger", "part_urls", "profile")
    nodes = zip(*columns("nodes", "text", "selected", "kept"), strict=True)
    text = "\n".join(text for text, selected, kept in nodes if selected or kept)  # none of a file's is selected
    redirect = rows.gist.redirect if rows.gist else None
    return Leads(status, final_url, rows.site, links, part_urls, text, profile, redirect)
