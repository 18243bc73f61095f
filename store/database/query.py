"""A user's own SQL, over a store or a dataset."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from blocks.errors import BlocksiftError
from store.database.connections import Connection, Notify, explained, ignore, prefer_users_tables, read, stream
from store.location import Location

if TYPE_CHECKING:
    import pandas as pd


Parameters = Sequence[Any] | Mapping[str, Any] | None
Rows = Iterator[tuple[Any, ...]]


@contextmanager
def rows(path: Location, query: str, notify: Notify = ignore) -> Iterator[tuple[list[str], Rows]]:
    """The result's column names, and its rows as a stream."""
    with _executed(path, query, None, notify) as connection:
        names = [column[0] for column in connection.description]
        yield names, stream(connection)


def frame(path: Location, query: str, parameters: Parameters = None) -> "pd.DataFrame":
    with _executed(path, query, parameters, ignore) as connection:
        return connection.df()


def table_frame(path: Location, table: str, order: str) -> "pd.DataFrame":
    """One of blocksift's tables, also if the user has one of that name."""
    with read(path) as connection:
        return connection.execute(f"SET TimeZone = 'UTC'; FROM {table} ORDER BY {order}").df()


@contextmanager
def _executed(path: Location, query: str, parameters: Parameters, notify: Notify) -> Iterator[Connection]:
    with read(path, notify) as connection, explained("run the query"):
        if not connection.extract_statements(query):
            raise BlocksiftError("the query is empty")
        prefer_users_tables(connection)
        yield connection.execute("SET TimeZone = 'UTC'").execute(query, parameters)


def has_site(path: Location, site: str) -> bool:
    with read(path) as connection:
        return bool(connection.execute("FROM pages WHERE site = ? LIMIT 1", [site]).fetchall())


def joined_pages(path: Location) -> dict[int, str]:
    """The URL of each page whose text is in another's document, by its id."""
    with read(path) as connection:
        return dict(connection.execute("SELECT page_id, url FROM pages WHERE status = 'joined'").fetchall())
