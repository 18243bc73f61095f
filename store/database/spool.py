"""Finished pages wait here, a file each, until the database is free to take them in."""

import shutil
import time
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from store.database.connections import explained
from store.location import VISIBLE
from store.older.spooled import upgraded_rows
from store.renaming import move
from store.schema import SCHEMA_VERSION
from store.stored import PageRows

EXTENSION = ".rows"  # followed by the schema's version
SUFFIX = f"{EXTENSION}{SCHEMA_VERSION}"
BATCH_BYTES = 64 * 1024 * 1024


def pack_rows(rows: PageRows) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(msgspec.msgpack.encode(rows))


def unpack_rows(packed: bytes) -> PageRows:
    return upgraded_rows(msgspec.msgpack.decode(zstandard.decompress(packed), type=PageRows))


def stored_value(rows: PageRows, table: str, column: str) -> Any:
    """From a table in which a page has one row."""
    from store.arrow import read_batch  # brings Arrow, and the browser should start first

    return read_batch(table, rows.batches[table])[column][0].as_py()


class Spool:
    """Its files survive a kill. One that a power cut has damaged fails its checksum, and its page is redone."""

    def __init__(self, database: Path) -> None:
        self.folder = Path(f"{database}.spool")
        self._last_ns = 0

    def put(self, rows: PageRows) -> None:
        """File names sort in the order of arrival. A page may come twice: the intake keeps the better capture."""
        draft = self.folder / "draft"
        self._last_ns = max(self._last_ns + 1, time.time_ns())
        with explained(f"write to {self.folder}"):
            self.folder.mkdir(exist_ok=True)
            draft.write_bytes(pack_rows(rows))
            move(draft, self.folder / f"{self._last_ns}{SUFFIX}")

    def files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{VISIBLE}{EXTENSION}*"))

    def batches(self, skip: Container[Path] = ()) -> Iterator[dict[Path, PageRows]]:
        """What is here now, in portions that bound memory."""
        batch: dict[Path, PageRows] = {}
        size_bytes = 0
        for file in [file for file in self.files() if file not in skip]:
            try:
                batch[file] = unpack_rows(file.read_bytes())
            except (zstandard.ZstdError, msgspec.DecodeError):
                file.unlink()
                continue
            size_bytes += sum(map(len, batch[file].batches.values()))
            if size_bytes > BATCH_BYTES:
                yield batch
                batch, size_bytes = {}, 0
        if batch:
            yield batch

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
