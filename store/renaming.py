"""Renames that wait a little where Windows refuses them: it moves no open file, and no folder that holds one."""

import time
from collections.abc import Callable
from pathlib import Path

from blocks.errors import BlocksiftError

PATIENCE_S = 3  # virus scanners and indexers open each new file, and soon close it
POLL_S = 0.05
_IN_USE = (5, 32)  # Windows' "access is denied" and "used by another process"


class InUseError(BlocksiftError):
    """Nothing was moved."""


def is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE


def move(
    source: Path, target: Path, *, named: Path | None = None, before_each_try: Callable[[], None] = lambda: None
) -> None:
    """As `Path.replace`. An InUseError speaks of `named`, or else of the target."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        before_each_try()
        try:
            source.replace(target)
            return
        except OSError as error:
            if not is_in_use(error):
                raise
            if time.monotonic() >= deadline:
                raise InUseError(
                    f"{named or target} is open in another program, or read-only: close it there, and run this again"
                ) from error
        time.sleep(POLL_S)
