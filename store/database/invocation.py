"""How a database was crawled, apart from its choices: what is needed to repeat a run, or to fetch as it did."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from store.database.connections import Connection, Notify, read, read_setting, write, write_setting
from store.location import Location
from store.older.released import current_options

INVOCATION_KEY = "invocation"


class Invocation(Struct, frozen=True):
    """It holds no secret, and is not exported."""

    out: str | None = None
    options: dict[str, Any] = {}  # for fetching, by their Python keywords; none that has its default
    header_names: list[str] = []
    logins: list[str] = []  # the flags that carried a login in any run, such as `--header Cookie`
    secret_proxy: bool = False  # whether there was a proxy with a login
    saved_sources: list[str] = []  # the archives, saved pages and folders of every run
    listed_origins: list[str] = []  # those that are private, or were listed with headers


def stored_invocation(connection: Connection) -> Invocation:
    invocation = msgspec.json.decode(read_setting(connection, INVOCATION_KEY) or "{}", type=Invocation)
    return msgspec.structs.replace(invocation, options=current_options(invocation.options))


def read_invocation(db: Location, notify: Notify) -> Invocation:
    if db.is_dir():
        return Invocation()
    with read(db, notify) as connection:
        return stored_invocation(connection)


def save_invocation(db: Path, invocation: Invocation, notify: Notify) -> None:
    with write(db, notify) as connection:
        write_setting(connection, INVOCATION_KEY, msgspec.json.encode(invocation).decode())
