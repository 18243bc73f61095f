"""A dataset that many workers write: each part is one Parquet file in every table, for a group of whole sites.

A part is named by a digest of all that it follows from, so writing it twice changes nothing.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from posixpath import basename

import msgspec
from msgspec import Struct

from blocks.data import Status
from blocks.errors import BlocksiftError
from store.cluster.volume import WORK, Volume
from store.export.card import CARD, Counts, card_text, is_sealed
from store.export.formats import export
from store.schema import EXPORTED

RECEIPTS = f"{WORK}/parts"
PART_FILE = re.compile(r"\w+/part-([0-9a-f]{32})\.parquet")
UNSPLIT_MB = 1e9  # a second attempt might split a table elsewhere, and leave a file of the first behind


class Receipt(Struct, frozen=True):
    """Written last: the part is complete."""

    rows: dict[str, int]  # by table
    statuses: dict[int, Status]  # by page id, where the site pass or new choices changed it


def check_dataset(volume: Volume) -> None:
    for name in _table_files(volume):
        if not PART_FILE.fullmatch(name):
            raise BlocksiftError(
                f"{volume.location} holds {name}, which no cluster job wrote: move it, or change --out"
            )


def write_part(volume: Volume, part: str, database: Path, receipt: Receipt) -> None:
    staging = database.with_name("export")
    export(database, staging, shard_mb=UNSPLIT_MB)
    for table in EXPORTED:
        (file,) = (staging / table).glob("*.parquet")
        volume.write(f"{table}/part-{part}.parquet", file)
    volume.write(f"{RECEIPTS}/{part}", msgspec.msgpack.encode(receipt))


def keep_only(volume: Volume, parts: Collection[str]) -> set[str]:
    """Removes the other parts, before any page can be in two. Returns those of `parts` that are complete."""
    files: Counter[str] = Counter()
    for name in _table_files(volume):
        if found := PART_FILE.fullmatch(name):
            if found[1] in parts:
                files[found[1]] += 1
            else:
                volume.delete(name)
    return {part for part in map(basename, volume.names(RECEIPTS)) if files[part] == len(EXPORTED)}


def seal(volume: Volume, parts: Iterable[str]) -> Receipt:
    """Writes the dataset's card, and returns the sum of the parts' receipts."""
    receipts = [msgspec.msgpack.decode(volume.read(f"{RECEIPTS}/{part}"), type=Receipt) for part in parts]
    rows = {table: sum(receipt.rows[table] for receipt in receipts) for table in EXPORTED}
    if not volume.has(CARD) or is_sealed(volume.read(CARD).decode(errors="replace")):
        volume.write(CARD, card_text(rows, Counts()).encode())
    return Receipt(rows, {key: status for receipt in receipts for key, status in receipt.statuses.items()})


def _table_files(volume: Volume) -> list[str]:
    return [name for table in EXPORTED for name in volume.names(table) if not basename(name).startswith(".")]
