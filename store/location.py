"""Where a store or a dataset is: at a path, or at a URI of one of Arrow's file systems."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from blocks.errors import BlocksiftError

if TYPE_CHECKING:
    from pyarrow.fs import FileSystem

URI = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
STAGING = ".staging"  # where an export writes before its files take their places
WORK = ".work"  # a cluster's own files in its dataset; hidden, so that readers pass them by
PUBLISHING = f"{WORK}/publishing"  # present while the tables at a URI are changing
VISIBLE = "[!.]*"  # for `*` in a pattern: on exFAT and on shares, macOS writes a `._NAME` beside each file


@dataclass(frozen=True)
class Remote:
    """A dataset's URI. It holds no credentials: each process finds its own in its environment."""

    uri: str

    def __str__(self) -> str:
        return self.uri

    def is_dir(self) -> bool:
        """A database file is never remote."""
        return True


Location = Path | Remote


def locate(name: str | os.PathLike[str]) -> Location:
    if not isinstance(name, str) or not URI.match(name):
        return Path(name).expanduser()
    if re.match(r"[^/]*//[^/?]*:[^?]*@", name) or re.search("sig=|secret|token", urlsplit(name).query):
        raise BlocksiftError("a dataset's URI must hold no credentials: set AWS_ACCESS_KEY_ID and the like instead")
    return Remote(name)


def file_system(location: Location) -> tuple["FileSystem", str]:
    """The file system, and the location's path within it."""
    from pyarrow import ArrowException, fs  # slow to import

    if isinstance(location, Path):
        return fs.LocalFileSystem(), location.absolute().as_posix()
    try:
        system, root = fs.FileSystem.from_uri(location.uri)
    except (ArrowException, OSError) as error:
        raise BlocksiftError(f"cannot open {location}: {error}") from error
    return system, root.rstrip("/")
