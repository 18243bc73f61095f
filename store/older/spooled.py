"""Completes the pages of an older spool or shard, and their index entries, from their rows."""

from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from store.refetch import gist_of
from store.stored import HAS_CONTENT, PageRows

if TYPE_CHECKING:
    from store.cluster.shards import ShardEntry


def upgraded_rows(rows: PageRows) -> PageRows:
    """Schema 1 had a page's time and URL only in its table."""
    if rows.fetched_at or "ledger" not in rows.batches:
        return rows
    [page] = _table(rows, "pages")
    return replace(rows, fetched_at=page["fetched_at"], url=page["url"])


def is_outdated(entry: "ShardEntry") -> bool:
    """Before schema 4 an index had no gists, and in schema 1 no times or URLs."""
    return not entry.fetched_at or (entry.merit == HAS_CONTENT and not entry.gist)


def upgraded_entry(entry: "ShardEntry", rows: PageRows) -> "ShardEntry":
    gist = entry.gist
    if not gist and rows.merit == HAS_CONTENT:
        [page] = _table(rows, "pages")
        selected = ((node["text"], node["hash"]) for node in _table(rows, "nodes") if node["selected"])
        gist = gist_of(selected, page["title"], page["final_url"] or rows.url)
    return replace(entry, fetched_at=rows.fetched_at, url=rows.url, gist=gist)


def _table(rows: PageRows, table: str) -> list[dict[str, Any]]:
    from store.arrow import read_batch  # brings Arrow, and the browser should start first

    return read_batch(table, rows.batches[table]).to_pylist() if table in rows.batches else []
