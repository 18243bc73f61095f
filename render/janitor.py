"""A process that outlives ours by a moment, however ours ends, to remove a browser and its temporary folders.

It runs as a bare script in a session of its own, and reads one JSON value a line: a process group or a folder.
The end of its input, which even `kill -9` brings about, is its signal.
"""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress

ATTEMPTS = 20
PAUSE_S = 0.05


def sweep(leavings: list[int | str]) -> None:
    for group in leavings:
        if isinstance(group, int):
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL) if hasattr(os, "killpg") else os.kill(group, signal.SIGTERM)
    for folder in leavings:
        for _ in range(ATTEMPTS if isinstance(folder, str) else 0):
            shutil.rmtree(str(folder), ignore_errors=True)
            if not os.access(str(folder), os.F_OK):
                break
            time.sleep(PAUSE_S)  # a dying process may still be writing there


if __name__ == "__main__":
    sweep([json.loads(line) for line in sys.stdin])
