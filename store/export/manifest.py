"""The hidden file that says which files an export wrote in a folder, and from which database.

Polars reads every file in a folder of shards, hidden or not, unless it is empty. So the manifest of such a folder
stands beside it, and an empty file inside shows that this is still the folder that it describes.
"""

import re
from contextlib import suppress
from pathlib import Path

import msgspec
import xxhash
from msgspec import Struct

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from store.older.released import schema_1_file_names
from store.renaming import move
from store.schema import SCHEMA_VERSION, refuse_newer

MANIFEST = ".blocksift"
CLUSTER = "cluster"  # in place of a database's id, for a dataset that a crawl on Ray wrote
PARTITION_FILE = re.compile(r"part-([0-9a-f]{32})\.parquet")
# A shard, or a Markdown file in its site's folder. No other name in a manifest may lead an export to delete a file.
EXPORTED_NAME = re.compile(r"part-\w+\.(parquet|jsonl)|[^./\\:][^/\\:]*/[^/\\]+-[0-9a-f]{16}\.md")


class Written(Struct, frozen=True, omit_defaults=True):
    """What is known of one file. A shard may have a digest, and a Markdown file has all the fields."""

    digests: list[str] = []  # of what an export left there: two while it is replacing the file
    date: str | None = None  # as in `documents`
    incomplete: str | None = None


class Manifest(Struct, frozen=True):
    files: dict[str, Written] = {}  # by path within the folder
    database: str | None = None  # its id. A database of schema 1 has none.
    choices: Choices | None = None
    schema: int = SCHEMA_VERSION
    chunk_size: int | None = None


def read_manifest(folder: Path) -> Manifest:
    """A folder of a cluster's partitions may have none."""
    file = folder / MANIFEST
    if not file.is_file():
        names = [path.name for path in folder.glob("*.parquet") if PARTITION_FILE.fullmatch(path.name)]
        return Manifest(dict.fromkeys(names, Written()), CLUSTER if names else None)
    if not file.stat().st_size and _beside(folder).is_file():
        file = _beside(folder)
    text = file.read_text(encoding="utf-8", errors="replace")
    manifest = None
    if (listed := schema_1_file_names(text)) is not None:
        manifest = Manifest(dict.fromkeys(listed, Written()), schema=1)
    else:
        with suppress(msgspec.DecodeError):
            manifest = msgspec.json.decode(text, type=Manifest)
            refuse_newer(manifest.schema, folder.parent)
    if manifest is None or not all(map(EXPORTED_NAME.fullmatch, manifest.files)):
        raise BlocksiftError(f"{file} is damaged: move {folder} away, or change --out")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    draft = folder / f"{MANIFEST}.draft"
    draft.write_bytes(msgspec.json.encode(manifest))
    move(draft, folder / MANIFEST)


def write_manifest_beside(folder: Path, manifest: Manifest) -> None:
    """For a folder of shards that is still a draft."""
    (folder / MANIFEST).touch()
    _beside(folder).write_bytes(msgspec.json.encode(manifest))


def _beside(folder: Path) -> Path:
    return folder.with_name(f"{MANIFEST}-{folder.name}")


def digest_of(file: Path) -> str | None:
    return xxhash.xxh3_128_hexdigest(file.read_bytes()) if file.is_file() and not file.is_symlink() else None


def id_in_name(name: str) -> int:
    """A Markdown file's name ends in its page's id."""
    return int.from_bytes(bytes.fromhex(name.removesuffix(".md")[-16:]), "big", signed=True)
