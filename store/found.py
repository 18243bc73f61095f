"""The URLs that following has found, kept on disk. A run rebuilds this from the links of the stored pages."""

from collections.abc import Generator, Iterable
from contextlib import closing
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from blocks.urls import page_key
from store.schema import page_id
from store.scratch import scratch_database


class State(IntEnum):
    WAITING = 0
    TAKEN = 1
    COVERED = 2  # it was read under another URL, or as a part of another page
    ACTION = 3
    TRAPPED = 4
    TOO_DEEP = 5
    GIVEN_UP = 6  # the pages of its kind have proved to be copies or utilities


class FoundPage(NamedTuple):
    url: str
    depth: int = 0  # in links from a start page
    rank: int = 0  # lower ones are fetched first
    redirects: int = 0  # in a row, that led to it
    family: int | None = None  # for a URL of a kind that a site can generate without end
    doubtful: bool = False  # only pages that showed nothing new link to it
    kind: int | None = None  # for a URL of a kind that may be copies or utilities throughout
    vouched: bool = False  # a sitemap, a start page or the text of a content page names it


_ADD = f"""
INSERT INTO found VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    state = excluded.state, depth = min(depth, excluded.depth), rank = min(rank, excluded.rank),
    doubtful = doubtful AND excluded.doubtful, vouched = vouched OR excluded.vouched
WHERE excluded.state = {State.ACTION} AND state NOT IN ({State.TAKEN}, {State.COVERED})
OR excluded.state = {State.WAITING} AND (
    state = {State.TOO_DEEP}
    OR state IN ({State.WAITING}, {State.TRAPPED}) AND (excluded.rank < rank OR excluded.doubtful < doubtful)
    OR state IN ({State.WAITING}, {State.GIVEN_UP}) AND kind IS NOT NULL AND excluded.vouched > vouched
)
"""


def key_of(url: str) -> int:
    return page_id(page_key(url))


class FoundUrls:
    """A walk is the crawl of one site, and is known here by its number."""

    def __init__(self, stored_urls: Iterable[str]) -> None:
        self._database = scratch_database(self, Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
        self._database.executemany(
            "INSERT INTO spellings VALUES (?, ?) ON CONFLICT DO UPDATE SET url = min(url, excluded.url)",
            ((key_of(url), url) for url in stored_urls),
        )

    def add(self, walk: int, pages: Iterable[tuple[FoundPage, State]]) -> None:
        """Until a URL is taken, each link to it can give it a better state, depth or rank, or make it an action."""
        self._database.executemany(_ADD, ((key_of(page.url), walk, state, *page) for page, state in pages))

    def mark(self, walk: int, urls: Iterable[str], state: State) -> None:
        """Sets the state of URLs, whether or not they have been found yet. One that was taken stays so."""
        self._database.executemany(
            "INSERT INTO found (key, walk, state, url) VALUES (?, ?, ?, ?) "
            f"ON CONFLICT DO UPDATE SET state = excluded.state WHERE state <> {State.TAKEN}",
            ((key_of(url), walk, state, url) for url in urls),
        )

    def waiting(self, walk: int) -> Generator[FoundPage, None, None]:
        """In an order that does not depend on when each was found."""
        query = f"SELECT {', '.join(FoundPage._fields)} FROM found WHERE walk = ? AND state = ? ORDER BY rank, url"
        with closing(self._database.execute(query, [walk, State.WAITING])) as rows:
            yield from map(FoundPage._make, rows)

    def release(self, walk: int, family: int) -> None:
        """Lets a family's trapped URLs wait again."""
        query = "UPDATE found SET state = ? WHERE walk = ? AND state = ? AND family = ?"
        self._database.execute(query, [State.WAITING, walk, State.TRAPPED, family])

    def take_up_again(self, walk: int, kind: int) -> None:
        query = "UPDATE found SET state = ? WHERE walk = ? AND state = ? AND kind = ?"
        self._database.execute(query, [State.WAITING, walk, State.GIVEN_UP, kind])

    def first_with(self, content: int, url: str) -> str:
        """The first page to have had the content with this digest, which may be this one."""
        query = "INSERT INTO contents VALUES (?, ?) ON CONFLICT DO UPDATE SET url = url RETURNING url"
        return str(self._database.execute(query, [content, url]).fetchall()[0][0])

    def stored_spelling(self, url: str) -> str:
        found = self._database.execute("SELECT url FROM spellings WHERE key = ?", [key_of(url)]).fetchone()
        return str(found[0]) if found else url

    def add_lines(self, family: int, lines: Iterable[int]) -> bool:
        """Returns whether any is new to the family."""
        rows = ((family, line) for line in lines)
        return self._database.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?)", rows).rowcount > 0

    def state(self, url: str) -> State | None:
        found = self._database.execute("SELECT state FROM found WHERE key = ?", [key_of(url)]).fetchone()
        return State(found[0]) if found else None

    def is_taken(self, url: str) -> bool:
        return self.state(url) == State.TAKEN and self.stored_spelling(url) == url

    def taken(self) -> Generator[str, None, None]:
        """The URLs that were handed out, as they are stored."""
        query = "SELECT coalesce(spellings.url, found.url) FROM found LEFT JOIN spellings USING (key) WHERE state = ?"
        yield from (url for (url,) in self._database.execute(query, [State.TAKEN]))

    def actions(self) -> list[str]:
        query = "SELECT url FROM found WHERE state = ? ORDER BY url"
        return [url for (url,) in self._database.execute(query, [State.ACTION])]

    def given_up(self) -> list[str]:
        """One URL of each kind, the commonest kind first."""
        query = "SELECT min(url) FROM found WHERE state = ? GROUP BY kind ORDER BY count(*) DESC, 1"
        return [url for (url,) in self._database.execute(query, [State.GIVEN_UP])]

    def counts(self) -> dict[State, int]:
        rows = self._database.execute("SELECT state, count(*) FROM found GROUP BY state")
        return dict.fromkeys(State, 0) | {State(state): count for state, count in rows}
