"""Replaces an export's folders in one step, and never what a user has put there."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from blocks.errors import BlocksiftError

MANIFEST = ".blocksift"  # in each folder: the files that an export wrote there
AT_FDCWD, RENAME_EXCHANGE = -100, 2


def check_replaceable(out: Path, names: Iterable[str]) -> None:
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BlocksiftError(f"cannot write to {out}: {nearest} is not a writable folder")
    for folder in (out / name for name in names):
        manifest = folder / MANIFEST
        ours = set(manifest.read_text(encoding="utf-8").split("\n")) if manifest.exists() else set()
        foreign = [folder] if folder.is_file() else [folder / name for name in _contents(folder) if name not in ours]
        if foreign:
            raise BlocksiftError(f"an export would delete {foreign[0]}, which is not ours: move it, or change --out")


@contextmanager
def replacing(out: Path, names: Iterable[str]) -> Iterator[Path]:
    """A place in which to write the folders `names`. If all goes well they take the place of those in `out`."""
    out.mkdir(parents=True, exist_ok=True)
    staging = out / ".staging"
    with FileLock(out / ".lock"):
        check_replaceable(out, names)
        shutil.rmtree(staging, ignore_errors=True)
        try:
            for name in names:
                (staging / name).mkdir(parents=True)
            yield staging
            for name in names:
                (staging / name / MANIFEST).write_text("\n".join(_contents(staging / name)), encoding="utf-8")
            for name in names:
                _exchange(staging / name, out / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _contents(folder: Path) -> list[str]:
    """File managers leave hidden files everywhere, and those are nobody's work."""
    return [
        Path(parent, name).relative_to(folder).as_posix()
        for parent, _, names in os.walk(folder)
        for name in names
        if not name.startswith(".")
    ]


def _exchange(new: Path, old: Path) -> None:
    """Where the system cannot swap two folders at once, the name is absent between two renames."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if swap and swap(AT_FDCWD, bytes(new), AT_FDCWD, bytes(old), RENAME_EXCHANGE) == 0:
        return
    if old.exists():
        old.rename(f"{new}.old")
    new.rename(old)
