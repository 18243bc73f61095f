"""Reads a ZIP file of saved pages as the folder that it would unpack to. Nothing is written to disk."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path

from blocks.errors import BlocksiftError
from render.files.file_formats import ZIP_MAGIC, pdf_start
from render.sources.file_kinds import HEAD_BYTES, ZIP_ERRORS, looks_like_html
from render.sources.saved import COMPANION_FOLDER, is_named_as_page, is_page_by_name, read_head, saved_page
from render.target import PageError, SavedPage, Target, check_size, public_url

_UTF_8_FLAG, _ENCRYPTED_FLAG = 0x800, 1
_UNREADABLE = (*ZIP_ERRORS, OSError)


class _ZipFolder:
    def __init__(self, path: Path) -> None:
        self._package = zipfile.ZipFile(path)
        parts = ((_name(member).replace("\\", "/").split("/"), member) for member in self._package.infolist())
        # A name with ".." counts as hidden, so none leads out of the folder.
        self.members = {
            path.joinpath(*names): member
            for names, member in parts
            if not member.is_dir() and not any(name.startswith((".", "__MACOSX")) or name[1:] == ":" for name in names)
        }

    def read(self, path: Path, size: int | None = None) -> bytes | None:
        """All of a member, or its first bytes. Raises PageError."""
        if (member := self.members.get(path)) is None:
            return None
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise PageError("encrypted", "the ZIP file needs a password")
        check_size(size or member.file_size)
        with _as_page_error(), self._package.open(member) as stream:
            return stream.read(size or member.file_size)


def is_zip(path: Path) -> bool:
    return read_head(path).startswith(ZIP_MAGIC)


def zip_targets(path: Path) -> list[Target]:
    path = path.resolve()
    try:
        folder = _opened(path, path.stat().st_mtime_ns)
    except _UNREADABLE as error:
        raise BlocksiftError(f"{path} is a ZIP file that is cut off or damaged: {error}") from error
    pages = {member.with_suffix("") for member in folder.members if is_named_as_page(member)}

    def is_part_of_page(member: Path) -> bool:
        named = ((above, COMPANION_FOLDER.fullmatch(above.name)) for above in member.parents)
        return any(match and above.parent / match[1] in pages for above, match in named)

    return [
        Target(public_url(member.as_uri()), open=partial(_open_member, path, member))
        for member in sorted(folder.members)
        if not is_part_of_page(member) and _is_page(folder, member)
    ]


def _is_page(folder: _ZipFolder, member: Path) -> bool:
    if (is_page := is_page_by_name(member)) is not None:
        return is_page
    with suppress(PageError):
        head = folder.read(member, HEAD_BYTES) or b""
        return looks_like_html(head) or pdf_start(head) is not None
    return False


def _open_member(path: Path, member: Path) -> SavedPage:
    with _as_page_error():
        changed = path.stat().st_mtime_ns
        folder = _opened(path, changed)
    if (body := folder.read(member)) is None:
        raise PageError("network_error", f"{path} no longer holds this file")
    return saved_page(member, body, datetime.fromtimestamp(changed / 1e9, UTC), path, folder.read)


@lru_cache(maxsize=1)
def _opened(path: Path, changed: int) -> _ZipFolder:
    """Reading the list of members again for each page would take quadratic time."""
    return _ZipFolder(path)


def _name(member: zipfile.ZipInfo) -> str:
    """Without the flag, macOS writes UTF-8 all the same, and Chinese Windows its own code page."""
    for encoding in () if member.flag_bits & _UTF_8_FLAG else ("utf-8", "gb2312"):
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode(encoding)
    return member.filename


@contextmanager
def _as_page_error() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise PageError("broken", f"it cannot be unpacked: {error}") from error
