"""Carries the pages' history from one set of partitions to the next. The published tables hold the old versions."""

from collections.abc import Collection
from pathlib import Path

from store.cluster.run_log import load_forgotten
from store.cluster.volume import Volume
from store.database.change_log import set_aside
from store.database.connections import Connection, parquet_files
from store.export.manifest import PARTITION_FILE
from store.older.released import upgrade_sql

VERSION_TABLES = ("documents", "pages", "nodes", "links")


def published_files(volume: Volume) -> dict[int, str]:
    """For each page that is published, the name of its partition's files."""
    files = {name: name.partition("/")[2] for name in volume.names("pages")}
    ours = {name: file for name, file in files.items() if PARTITION_FILE.fullmatch(file)}
    return {key: file for name, file in ours.items() for key in volume.read_column([name], "page_id")}


def load_history(connection: Connection, volume: Volume, files: Collection[str], ids: list[int], copy: Path) -> None:
    """Gives an empty database the changes and the published versions of these pages. `copy` is a scratch file."""
    for table in (*VERSION_TABLES, "changes", "revisions"):
        for name in filter(volume.has, (f"{table}/{file}" for file in files)):
            copy.write_bytes(volume.read(name))
            rows = parquet_files(connection, copy.parent, copy.name).query(table, volume.location)
            connection.execute(
                f"INSERT INTO {table} BY NAME FROM ({rows}) WHERE page_id IN (SELECT unnest(?::BIGINT[]))", [ids]
            )
    connection.execute(upgrade_sql("seed_revisions"))
    # An article's earlier versions may hold a part that has been forgotten.
    load_forgotten(connection, volume.location)
    connection.execute(
        "DELETE FROM changes USING forgotten WHERE changes.page_id = forgotten.page_id AND seen_at < forgotten_at"
    )
    set_aside(connection, ids)
    for table in VERSION_TABLES:
        connection.execute(f"DELETE FROM {table}")
