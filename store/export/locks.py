"""Keeps two runs from writing one output folder. A lock ends with its process, so a kill leaves none behind."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from blocks.errors import BlocksiftError
from store.database.connections import explained
from store.export.swap import resume_swap
from store.location import Location, Remote

WRITE_LOCK = ".lock"  # held while files change; a second writer waits for it
CRAWL_LOCK = ".crawl.lock"  # held for the whole of a crawl; a second crawl is refused
CRAWL_SOURCE = ".crawl"  # names what that crawl will export


@contextmanager
def writing(out: Path) -> Iterator[None]:
    """Waits for its turn to change the folder, and first completes a change that was interrupted."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BlocksiftError(f"cannot write to {out}: {nearest} is not a writable folder")
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / WRITE_LOCK):
        resume_swap(out)
        yield


@contextmanager
def crawling(out: Path, source: Path) -> Iterator[None]:
    """Reserves the folder for a crawl into `source`. If the crawl writes nothing, no new folder is left."""
    was_absent = not out.exists()
    with ExitStack() as stack:
        with explained(f"write to {out}"), writing(out):
            stack.enter_context(_crawl_lock(out))
            stack.callback(_tidy, out, was_absent=was_absent)
            (out / CRAWL_SOURCE).write_bytes(bytes(source.resolve()))
        yield


def check_not_reserved(out: Path, source: Location) -> None:
    """While a crawl runs, only its own database may be exported to its folder. The caller is `writing`."""
    with suppress(FileNotFoundError):
        reserved_for = (out / CRAWL_SOURCE).read_bytes()
        if isinstance(source, Remote) or reserved_for != bytes(source.resolve()):
            with _crawl_lock(out):
                pass


@contextmanager
def _crawl_lock(out: Path) -> Iterator[None]:
    lock = FileLock(out / CRAWL_LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise BlocksiftError(f"another crawl is using {out}: wait for it, or change --out") from None
    try:
        yield
    finally:
        lock.release()


def _tidy(out: Path, *, was_absent: bool) -> None:
    with suppress(OSError):
        (out / CRAWL_SOURCE).unlink(missing_ok=True)
        if was_absent and all(file.name in (WRITE_LOCK, CRAWL_LOCK) for file in out.iterdir()):
            for name in (WRITE_LOCK, CRAWL_LOCK):
                (out / name).unlink(missing_ok=True)
            out.rmdir()
