"""Tells whether another program has written the database since blocksift did, which nothing in the file shows.

After each of its writes, blocksift sets the digits below the millisecond in the file's modification time. Any other
write loses them. So do some copies and file systems, and they then pass for another program's write.
"""

import os
from contextlib import suppress
from pathlib import Path

MILLISECOND_NS = 1_000_000
MARK_NS = 271_800


def mark(path: Path) -> None:
    with suppress(OSError):  # only its owner may
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns // MILLISECOND_NS * MILLISECOND_NS + MARK_NS))


def is_marked(path: Path) -> bool:
    return path.stat().st_mtime_ns % MILLISECOND_NS == MARK_NS
