"""Raises the process's limit of open files, and shares it out. macOS starts with 256, which one page can use up."""

import sys
from dataclasses import dataclass
from functools import cache

WANTED_FILES = 10_240 if sys.platform == "darwin" else 65_536  # macOS may refuse more, whatever its hard limit says
OTHER_FILES = 64  # the database, the spool, and the pipes to workers and browsers
MAX_TABS = 48  # unless the user asks for more
LEAST_TAB_CONNECTIONS = 24
FILES_PER_CONNECTION = 2  # one on each side of the proxy
FILES_PER_CLIENT = 8


@dataclass(frozen=True, slots=True)
class FileBudget:
    """How many of each there may be at once."""

    tabs: int
    tab_connections: int  # of each tab
    clients: int  # for downloads
    callers: int  # of the service


@cache
def file_budget() -> FileBudget:
    """The first call raises the limit as far as is allowed."""
    sixth = (_raised_limit() - OTHER_FILES) // 6
    connections = 4 * sixth // FILES_PER_CONNECTION
    tabs = max(1, connections // LEAST_TAB_CONNECTIONS)
    tab_connections = max(LEAST_TAB_CONNECTIONS, connections // min(tabs, MAX_TABS))
    return FileBudget(tabs, tab_connections, clients=max(2, sixth // FILES_PER_CLIENT), callers=max(2, sixth))


def _raised_limit() -> int:
    if sys.platform == "win32":
        return WANTED_FILES
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (WANTED_FILES if each == resource.RLIM_INFINITY else min(each, WANTED_FILES) for each in limits)
    if soft < hard:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
    return hard
