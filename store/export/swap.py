"""Replaces several entries of a folder together, so that no reader finds old beside new, even after a kill.

The new entries are written in `.staging/draft`, which is renamed `new` once they are whole. From then on the swap is
certain: if it is interrupted, the next writer completes it.

A rename changes only one name, so for a moment each name becomes a link through `.staging/current`:

    1. documents -> .staging/current/documents, and so on, while current -> old
    2. current -> new, which changes all of them at once
    3. each link gives way to the entry that it leads to

This needs Linux's call that exchanges two names. Without it, all old entries leave before any new one comes, so an
interruption leaves some missing and none mixed.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from store.location import STAGING
from store.renaming import InUseError, move

AT_FDCWD, RENAME_EXCHANGE = -100, 2


class _UndoneError(InUseError):
    """The swap was given up, and the folder is as it was."""


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """An empty folder on the file system of `out`, which is removed afterwards. The caller holds the write lock."""
    draft = out / STAGING / "draft"
    try:
        draft.mkdir(parents=True)
        yield draft
    finally:
        if not draft.with_name("new").exists():
            shutil.rmtree(draft.parent, ignore_errors=True)


def swap_in(out: Path, draft: Path) -> None:
    """Each entry of the draft takes the place of the one of that name in `out`."""
    draft.with_name("old").mkdir()
    if _can_exchange(draft.parent):
        draft.with_name("current").symlink_to("old")
    move(draft, draft.with_name("new"))
    try:
        resume_swap(out)
    except _UndoneError:
        move(draft.with_name("new"), draft)  # so it is discarded, and no later writer completes it
        raise


def resume_swap(out: Path) -> None:
    """Completes a swap whose new entries are whole, from wherever it stopped, and discards any other."""
    staging = out / STAGING
    new = staging / "new"
    if new.is_dir():
        waiting = sorted(entry.name for entry in new.iterdir() if not entry.is_symlink())
        (_swap_by_links if (staging / "current").is_symlink() else _swap_by_renames)(out, waiting)
        move(new, staging / "done")
    shutil.rmtree(staging, ignore_errors=True)


def _swap_by_links(out: Path, names: list[str]) -> None:
    staging = out / STAGING
    if (staging / "current").readlink() == Path("old"):
        for name in names:
            entry, link, target = out / name, staging / "old" / name, Path(STAGING, "current", name)
            if not os.path.lexists(entry):
                entry.symlink_to(target)
            elif not (entry.is_symlink() and entry.readlink() == target):
                _link(link, target)
                _exchange(link, entry)
        _link(staging / "next", Path("new"))
        (staging / "next").replace(staging / "current")
    for name in names:
        if os.path.lexists(out / name):
            _exchange(staging / "new" / name, out / name)
        else:
            (staging / "new" / name).rename(out / name)


def _swap_by_renames(out: Path, names: list[str]) -> None:
    """Where a reader on Windows holds a file of one old entry, the others are put back."""
    old, present = out / STAGING / "old", [name for name in names if os.path.lexists(out / name)]
    for at, name in enumerate(present):
        try:
            move(out / name, old / name, named=out / name)
        except InUseError as error:
            for moved in present[:at]:
                move(old / moved, out / moved)
            raise _UndoneError(str(error)) from error
    for name in names:
        move(out / STAGING / "new" / name, out / name)


def _can_exchange(staging: Path) -> bool:
    """Whether this system and this file system have both links and the exchange."""
    first, second = staging / "first", staging / "second"
    try:
        first.symlink_to("old")
        second.mkdir()
        _exchange(first, second)
    except OSError:
        return False
    return True


def _link(link: Path, target: Path) -> None:
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def _exchange(one: Path, other: Path) -> None:
    call = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None) if sys.platform == "linux" else None
    if call is None:
        raise OSError("this system cannot exchange two names")
    if call(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
