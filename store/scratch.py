"""Working data that may outgrow memory. It is in SQLite's temporary files, which go when the process ends."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from store.stored import KnownPage

_DECODER = msgspec.json.Decoder(KnownPage)


def scratch_database(owner: object, tables: str) -> sqlite3.Connection:
    """A database that lasts as long as its owner. Any thread may use it, but only one at a time."""
    connection = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, connection.close)
    connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; {tables}")
    return connection


class PageIndex(Mapping[int, KnownPage]):
    """The stored pages by id, for lookups that need no connection to the store."""

    def __init__(self, rows: Iterable[tuple[int, str | bytes]]) -> None:
        """Of each page's id and its JSON."""
        self._database = scratch_database(self, "CREATE TABLE pages (page_id INTEGER PRIMARY KEY, page BLOB)")
        self._count = self._database.executemany("INSERT INTO pages VALUES (?, ?)", rows).rowcount

    def __getitem__(self, key: int) -> KnownPage:
        found = self._count and self._database.execute("SELECT page FROM pages WHERE page_id = ?", [key]).fetchone()
        if not found:
            raise KeyError(key)
        return _DECODER.decode(found[0])

    def __iter__(self) -> Iterator[int]:
        yield from (key for (key,) in self._database.execute("SELECT page_id FROM pages"))

    def __len__(self) -> int:
        return self._count
