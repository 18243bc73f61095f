"""The share of the machine that tabs and workers are fitted to."""

import os
from collections.abc import Collection


def usable_cores() -> Collection[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
