"""Decides whether a source may replace an earlier export: it must be the same database, and lack none of its pages.

The id in the manifest tells another database. The pages tell a copy that has fallen behind, which has the same id,
and are all there is to go by for an export of schema 1.
"""

import glob
from collections.abc import Sequence
from pathlib import Path

import duckdb

from blocks.errors import BlocksiftError
from store.database.connections import IDENTITY_KEY, Connection, read_setting, statement
from store.database.saved_choices import stored_choices
from store.export.manifest import CLUSTER, Manifest, id_in_name, read_manifest
from store.location import Location, Remote
from store.schema import page_id, quote

MAX_LINE_BYTES = 2**28  # of JSON Lines; DuckDB's own limit is below the size of the largest documents


def origin_of(connection: Connection, source: Location) -> Manifest:
    """What the manifests of an export from this source say of it. A dataset passes on its own database."""
    if isinstance(source, Remote):
        return Manifest()
    if source.is_dir():
        manifest = read_manifest(source / "documents")
        return Manifest(database=manifest.database, choices=manifest.choices)
    return Manifest(database=read_setting(connection, IDENTITY_KEY), choices=stored_choices(connection))


def check_owner(connection: Connection, source: Location, origin: Manifest, out: Path, names: Sequence[str]) -> None:
    """`names` are the folders to be replaced, the first of which holds the documents."""
    place = out if len(names) > 1 else out / names[0]
    manifests = [read_manifest(out / name) for name in names]
    if others := {manifest.database for manifest in manifests} - {None, origin.database}:
        writer = "by a crawl on Ray, not from" if CLUSTER in others else "from another database than"
        raise not_ours(f"{place} was written {writer} {source}")
    try:
        query, parameters = _exported_documents(connection, out / names[0], manifests[0])
        query = f"WITH exported AS ({query}) {statement('lost_documents')}"
        [(lost,)] = connection.execute(query, parameters).fetchall()
    except (duckdb.InvalidInputException, duckdb.IOException, duckdb.BinderException) as error:
        raise not_ours(f"{out / names[0]} cannot be read, so what it holds is unknown") from error
    if lost:
        raise not_ours(f"{source} lacks {lost:,} of the documents in {place}, or has only earlier captures of them")


def exported_ids(connection: Connection, folder: Path) -> list[int]:
    query, parameters = _exported_documents(connection, folder, read_manifest(folder))
    return [key for (key,) in connection.execute(f"SELECT page_id FROM ({query})", parameters).fetchall()]


def not_ours(cause: str) -> BlocksiftError:
    return BlocksiftError(f"{cause}: change --out, or add --replace to overwrite it")


def _exported_documents(connection: Connection, folder: Path, manifest: Manifest) -> tuple[str, list[object]]:
    """A query for the `page_id`, `date` and `incomplete` of the documents in a folder, with its parameters."""
    present = {name: written for name, written in manifest.files.items() if (folder / name).is_file()}
    paths = ", ".join(quote(glob.escape(str((folder / name).absolute()))) for name in present)
    if present and folder.name == "documents":
        files = f"read_parquet([{paths}], hive_partitioning = false)"
        return f"FROM {files} UNION ALL BY NAME (SELECT NULL::VARCHAR AS incomplete LIMIT 0)", []
    if present and folder.name == "jsonl":
        columns = "{page_id: 'BIGINT', date: 'VARCHAR', incomplete: 'VARCHAR'}"
        options = f"columns = {columns}, maximum_object_size = {MAX_LINE_BYTES}, hive_partitioning = false"
        return f"FROM read_ndjson([{paths}], {options})", []
    if present and folder.name == "chunks":
        found = connection.execute(f"SELECT DISTINCT url FROM read_parquet([{paths}], hive_partitioning = false)")
        query = "SELECT unnest(?::BIGINT[]) AS page_id, NULL::VARCHAR AS date, NULL::VARCHAR AS incomplete"
        return query, [[page_id(url) for (url,) in found.fetchall()]]
    query = "SELECT unnest(?::BIGINT[]) AS page_id, unnest(?::VARCHAR[]) AS date, unnest(?::VARCHAR[]) AS incomplete"
    return query, [
        list(map(id_in_name, present)),
        [written.date for written in present.values()],
        [written.incomplete for written in present.values()],
    ]
