"""Finished pages wait here, a file each, until the database is free to take them in."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
import zstandard

from store.data import PageRows
from store.database.connections import explained
from store.schema import SCHEMA_VERSION

SUFFIX = f".rows{SCHEMA_VERSION}"
BATCH_BYTES = 64 * 1024 * 1024


def pack_rows(rows: PageRows) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(msgspec.msgpack.encode(rows))


def unpack_rows(packed: bytes) -> PageRows:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=PageRows)


class Spool:
    """A file outlives any kill of the process. One that a power cut has torn fails its checksum, and is made again."""

    def __init__(self, database: Path) -> None:
        self.folder = Path(f"{database}.spool")

    def put(self, rows: PageRows) -> None:
        draft = self.folder / "draft"
        with explained(f"write to {self.folder}"):
            self.folder.mkdir(exist_ok=True)
            draft.write_bytes(pack_rows(rows))
            draft.replace(self.folder / f"{rows.page_id:x}{SUFFIX}")

    def files(self) -> list[Path]:
        return list(self.folder.glob(f"*{SUFFIX}"))

    def batches(self) -> Iterator[dict[Path, PageRows]]:
        """What is here now, in portions that bound memory."""
        batch: dict[Path, PageRows] = {}
        size_bytes = 0
        for file in self.files():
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
