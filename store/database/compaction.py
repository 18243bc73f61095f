"""Gives back the space that replaced rows leave behind. DuckDB never shrinks a file, so the store is copied."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from blocks.errors import BlocksiftError
from store.database import connections
from store.database.connections import BLOCK_BYTES, Connection, Notify, explained, statement
from store.older import migration
from store.schema import INTERNAL_SCHEMA

# Pages are taken in as small row groups, which are merged after this many. Merging at each intake, as DuckDB would,
# writes a page dozens of times.
MERGE_PAGES = 2000
ROW_GROUP_WASTE_BYTES = 200_000  # of an intake that has not been merged: its columns end in part-filled blocks
MUST_COMPACT_KEY = "must_compact"
MIN_WASTE_BYTES = 400_000
MAX_WASTE_SHARE = 0.1
MAX_FRESH_WASTE_SHARE = 0.02  # after a run that wrote most of the pages, beside which a copy costs little


def allow_merging(connection: Connection) -> None:
    """At the end of this connection, small row groups are merged and their deleted rows dropped."""
    connection.execute("RESET max_vacuum_tasks")


def demand_compaction(connection: Connection) -> None:
    """Deleted rows stay in the file's bytes until it is copied. This outlasts a kill."""
    connections.write_setting(connection, MUST_COMPACT_KEY, "true")


def compact_if_wasteful(connection: Connection, path: Path, written_pages: int, notify: Notify) -> None:
    """`written_pages` are those of this run. A file of an older layout is always worth a copy."""
    [(block_bytes, used, free, live_share, row_groups, pages)] = connection.execute(statement("space")).fetchall()
    file_bytes, live_bytes = (used + free) * block_bytes, live_share * used * block_bytes
    unmerged = max(0, row_groups - 1 - pages // MERGE_PAGES)
    waste_bytes = file_bytes - live_bytes + unmerged * ROW_GROUP_WASTE_BYTES
    share = MAX_FRESH_WASTE_SHARE if 2 * written_pages > pages else MAX_WASTE_SHARE
    if connections.read_setting(connection, MUST_COMPACT_KEY):
        left = "The bytes of forgotten pages are in it until a crawl can copy it."
    elif block_bytes != BLOCK_BYTES or waste_bytes > max(MIN_WASTE_BYTES, share * file_bytes):
        left = "It is whole, and only larger than it need be."
    else:
        return
    try:
        _compact(connection, path, live_bytes)
    except BlocksiftError as error:
        notify(f"{error}. {left}")


def _compact(connection: Connection, path: Path, live_bytes: float) -> None:
    """Replaces the file by a copy of all that is in it, the user's own tables included. A failure changes nothing.

    `connection` reads the store, which keeps writers out until the copy is in place.
    """
    if connections.has_log(path):
        return  # it would be applied to the copy a second time
    with explained(f"compact {path}"), connections.drafting(connection, path) as draft:
        if shutil.disk_usage(path.parent).free < live_bytes:
            raise BlocksiftError(f"cannot compact {path}: the disk has no room for a copy")
        _copy_access(path, draft)
        connection.execute("COPY FROM DATABASE store TO draft (SCHEMA)")
        migration.compress_empty_tables(connection)
        connection.execute("COPY FROM DATABASE store TO draft (DATA)")
        connection.execute(f"DELETE FROM draft.{INTERNAL_SCHEMA}.meta WHERE key = ?", [MUST_COMPACT_KEY])


def _copy_access(old: Path, new: Path) -> None:
    shutil.copymode(old, new)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(new, old.stat().st_uid, old.stat().st_gid)
