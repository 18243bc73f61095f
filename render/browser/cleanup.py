"""A separate process that removes a browser and its temporary folders, even if ours is killed.

It runs as a bare script in a session of its own, and reads one JSON value a line: a process group or a folder.
It starts to remove them at the end of its input, which even `kill -9` brings about, or at a `null`: a child that the
user's program has forked may keep the pipe open.
"""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

ATTEMPTS = 20
PAUSE_S = 0.05


def unreported(folder: int | str) -> list[int | str]:
    """The group of a browser that was still starting when we ended. Works only on Linux."""
    found: list[int | str] = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if f"--user-data-dir={folder}/" in os.fsdecode(file.read_bytes()):
                found.append(os.getpgid(int(file.parent.name)))
    return found


def reserve(leftover: int | str) -> None:
    """Windows has no groups, and soon reuses the id of a process that has ended, unless a handle to it stays open."""
    if sys.platform == "win32" and isinstance(leftover, int):
        import _winapi

        _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, leftover)


def read_reports() -> list[int | str]:
    reported = []
    for leftover in takewhile(lambda value: value is not None, map(json.loads, sys.stdin)):
        with suppress(OSError):  # the browser has ended already
            reserve(leftover)
            reported.append(leftover)
    return reported


def remove(leftovers: list[int | str]) -> None:
    for group in leftovers:
        if isinstance(group, int):
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL) if hasattr(os, "killpg") else os.kill(group, signal.SIGTERM)
    for folder in (each for each in leftovers if isinstance(each, str)):
        for _ in range(ATTEMPTS):
            shutil.rmtree(folder, ignore_errors=True)
            if not os.access(folder, os.F_OK):
                break
            time.sleep(PAUSE_S)  # a dying process may still be writing there


if __name__ == "__main__":
    reported = read_reports()
    has_group = any(isinstance(each, int) for each in reported)
    remove(reported if has_group else reported + unreported(reported[0]))
