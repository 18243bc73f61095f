"""Reads some pages' snapshots from a database, or from the dataset of a crawl on Ray."""

from collections.abc import Sequence

from store.database.connections import read
from store.database.field_queries import first_snapshots_in
from store.database.spool import stored_value
from store.location import Location


def first_snapshots(location: Location, ids: Sequence[int]) -> dict[int, bytes]:
    """By page id, the snapshot of each page's first part. All must have one."""
    if not location.is_dir():
        with read(location) as connection:
            return first_snapshots_in(connection, ids)
    from store.cluster import shards  # with Arrow's file systems, which are slow to import
    from store.cluster.volume import Volume

    volume = Volume(location)
    found = shards.read_rows(volume, map(shards.best_entries(volume).__getitem__, ids))
    return {rows.page_id: stored_value(rows, "captures", "snapshots")[0] for rows in found}
