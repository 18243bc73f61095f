"""Opens a WARC file at any record, whether it is plain, compressed with gzip or Zstandard, or inside a WACZ."""

import gzip
import io
import os
import struct
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import IO, Any

import zstandard
from msgspec import Struct

from render.sources.file_kinds import GZIP_ERRORS, GZIP_MAGIC, ZSTD_DICTIONARY_MAGIC, ZSTD_MAGIC, unzstd

CHUNK_BYTES = 1024 * 1024
MAX_DICTIONARY_BYTES = 64 * 1024 * 1024
MAX_UNPACKED_FILES = 32
UNPACKING_ERRORS = (*GZIP_ERRORS, zstandard.ZstdError, zipfile.BadZipFile, struct.error)
ZIP_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extra field

_unpacked_lock = threading.Lock()


class WarcFile(Struct, frozen=True):
    path: str
    modified_ns: int  # so that a file that changes is indexed anew
    member: str = ""  # its name inside the WACZ at `path`
    unpacked: bool = False  # compressed as a whole, which allows no seeking: offsets are into an unpacked copy

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else self.path


def warc_file(path: Path, member: zipfile.ZipInfo | None = None) -> WarcFile:
    where = str(path.resolve()), path.stat().st_mtime_ns
    return WarcFile(*where, member.filename, member.compress_type != zipfile.ZIP_STORED) if member else WarcFile(*where)


@contextmanager
def opened(file: WarcFile, offset: int = 0) -> Iterator[IO[bytes]]:
    """The file from the record at `offset` on. Records that are compressed one by one are still compressed."""
    if file.unpacked:
        with _unpacked_lock:
            copy, _ = _unpacked_copy(file, os.getpid())
            copy.seek(offset)
            yield copy
        return
    with Path(file.path).open("rb") as stream:
        start, end = _extent(file)
        dictionary = _dictionary_frame(file) if offset else b""
        yield io.BufferedReader(_Window(stream, start + offset, end, dictionary))


def can_seek_to(file: WarcFile, offsets: list[int]) -> bool:
    """Whether each record is compressed by itself, or not at all. One that is not is reported at a later offset."""
    with opened(file) as stream:
        if not _is_compressed(stream):
            return True
        return len(set(offsets)) == len(offsets) and all(_is_compressed(stream, offset) for offset in offsets)


def ends_properly(file: WarcFile, last_offset: int) -> bool:
    """The record reader takes a compressed stream that is cut between two records for one that has ended."""
    if file.unpacked:
        with _unpacked_lock:
            return _unpacked_copy(file, os.getpid())[1]
    with opened(file, last_offset) as stream, suppress(*UNPACKING_ERRORS):
        for _ in _unpack(stream):
            pass
        return True
    return False


class _Window(io.RawIOBase):
    """A prefix, then a range of a file's bytes, as one stream."""

    def __init__(self, file: IO[bytes], start: int, end: int, prefix: bytes) -> None:
        self._file, self._prefix, self._position = file, prefix, 0
        self._shift = start - len(prefix)
        self._size = end - self._shift

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(0, min(len(buffer), self._size - self._position))
        data = self._prefix[self._position : self._position + count]
        if not data:
            self._file.seek(self._shift + self._position)
            data = self._file.read(count)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@cache
def _extent(file: WarcFile) -> tuple[int, int]:
    """Where the WARC's bytes lie in the file on disk. `zipfile` seeks in a member by reading all that comes before."""
    if not file.member:
        return 0, Path(file.path).stat().st_size
    with Path(file.path).open("rb") as stream, zipfile.ZipFile(stream) as package:
        member = package.getinfo(file.member)
        stream.seek(member.header_offset)
        name_bytes, extra_bytes = ZIP_LOCAL_HEADER.unpack(stream.read(ZIP_LOCAL_HEADER.size))
        start = stream.tell() + name_bytes + extra_bytes
    return start, start + member.file_size


@lru_cache(MAX_UNPACKED_FILES)
def _dictionary_frame(file: WarcFile) -> bytes:
    with opened(file) as stream:
        return _read_dictionary_frame(stream)


def _read_dictionary_frame(stream: IO[bytes]) -> bytes:
    """A `.warc.zst` may begin with the dictionary that all its records were compressed with."""
    head = stream.read(8)
    if head.startswith(ZSTD_DICTIONARY_MAGIC):
        return head + stream.read(min(int.from_bytes(head[4:], "little"), MAX_DICTIONARY_BYTES))
    stream.seek(0)
    return b""


def _is_compressed(stream: IO[bytes], offset: int = 0) -> bool:
    stream.seek(offset)
    return stream.read(4).startswith((GZIP_MAGIC, ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC))


def _unpack(stream: IO[bytes]) -> Iterator[bytes]:
    """All of a stream, decompressed if need be. Raises one of UNPACKING_ERRORS where it is cut off or damaged."""
    magic = stream.read(4)
    stream.seek(0)
    if magic.startswith(GZIP_MAGIC):
        with gzip.open(stream) as unzipped:
            yield from iter(lambda: unzipped.read1(CHUNK_BYTES), b"")
    elif magic in (ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC):
        yield from _unpack_zstd(stream)
    else:
        yield from iter(lambda: stream.read(CHUNK_BYTES), b"")


def _unpack_zstd(stream: IO[bytes]) -> Iterator[bytes]:
    dictionary = _read_dictionary_frame(stream)[8:]
    if dictionary.startswith(ZSTD_MAGIC):
        dictionary = zstandard.ZstdDecompressor().stream_reader(dictionary).read(MAX_DICTIONARY_BYTES)
    return unzstd(stream, dictionary)


@lru_cache(MAX_UNPACKED_FILES)
def _unpacked_copy(file: WarcFile, _pid: int) -> tuple[IO[bytes], bool]:
    """A nameless temporary file, and whether it is whole. One a process, as a fork would share its position."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with Path(file.path).open("rb") as stream, suppress(*UNPACKING_ERRORS):
        with zipfile.ZipFile(stream).open(file.member) if file.member else stream as packed:
            copy.writelines(_unpack(packed))
        return copy, True
    return copy, False
