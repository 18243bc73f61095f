"""A folder that many machines share. Each file in it is either whole or absent; nothing else is guaranteed."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from posixpath import dirname
from shutil import copyfileobj
from typing import Any
from uuid import uuid4

from pyarrow.fs import FileSelector, FileType
from pyarrow.parquet import ParquetFile

from store.location import WORK, Location, file_system

DRAFTS = f"{WORK}/drafts"
OBJECT_STORES = ("s3", "gcs", "abfs")  # they have no folders, and show a file only once it is closed


class Volume:
    """Names are relative to the folder. Every method may raise OSError."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._system, self._root = file_system(location)

    def names(self, folder: str) -> list[str]:
        """The files at any depth below a folder, less hidden ones, such as those that macOS adds."""
        found = self._system.get_file_info(FileSelector(self._path(folder), allow_not_found=True, recursive=True))
        files = (info for info in found if info.type == FileType.File and not info.base_name.startswith("."))
        return sorted(info.path.removeprefix(f"{self._root}/") for info in files)

    def has(self, name: str) -> bool:
        return bool(self._system.get_file_info(self._path(name)).type == FileType.File)

    def read(self, name: str) -> bytes:
        with self._system.open_input_stream(self._path(name), compression=None) as file:
            return bytes(file.read())

    def read_ranges(self, name: str, ranges: Iterable[tuple[int, int]]) -> Iterator[bytes]:
        with self._system.open_input_file(self._path(name)) as file:
            for offset, size_bytes in ranges:
                yield file.read_at(size_bytes, offset)

    def read_column(self, names: Iterable[str], column: str) -> Iterator[Any]:
        """The values of one column of some Parquet files."""
        for name in names:
            with self._system.open_input_file(self._path(name)) as file:
                yield from ParquetFile(file).read([column])[column].to_pylist()

    def write(self, name: str, content: bytes | Path) -> None:
        path = draft = self._path(name)
        if self._system.type_name not in OBJECT_STORES:
            draft = self._path(f"{DRAFTS}/{uuid4().hex}")
            for folder in (dirname(path), dirname(draft)):
                self._system.create_dir(folder)
        with (
            content.open("rb") if isinstance(content, Path) else BytesIO(content) as source,
            self._system.open_output_stream(draft, compression=None) as file,
        ):
            copyfileobj(source, file)
        if draft != path:
            self._system.move(draft, path)

    def move(self, name: str, new_name: str) -> None:
        if self._system.type_name not in OBJECT_STORES:
            self._system.create_dir(dirname(self._path(new_name)))
        self._system.move(self._path(name), self._path(new_name))

    def delete(self, name: str) -> None:
        self._system.delete_file(self._path(name))

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"
