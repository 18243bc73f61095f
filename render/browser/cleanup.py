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
MARK = "--blocksift-folder="  # a switch that Chromium ignores, by which a browser is known as ours


def profile_in(command_line: str) -> list[str]:
    """The temporary profile, if any, that Playwright made for a browser with this command line."""
    profile = command_line.partition("--user-data-dir=")[2].partition(" --")[0]
    return [profile] if Path(profile).name.startswith("playwright") else []


def unreported(folder: int | str) -> list[int | str]:
    """The group and profile of a browser that was still starting when we ended. Works only on Linux."""
    found: list[int | str] = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            line = os.fsdecode(file.read_bytes()).replace("\0", " ")
            if f"{MARK}{folder} " in line:
                found += [os.getpgid(int(file.parent.name)), *profile_in(line)]
    return found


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
    reported = list(takewhile(lambda value: value is not None, map(json.loads, sys.stdin)))
    remove(reported + unreported(reported[0]) if len(reported) == 1 else reported)
