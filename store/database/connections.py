"""Connections to a store or a dataset. Each is brief, since DuckDB admits one writer or several readers, never both."""

import glob
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import duckdb

from blocks.errors import BlocksiftError
from store.location import PUBLISHING, STAGING, VISIBLE, Location, Remote, file_system
from store.older import migration
from store.older.released import released_columns, upgrade_sql
from store.older.users_views import broken_view_remark, working_views
from store.renaming import is_in_use, move
from store.schema import EXPORTED, INTERNAL_SCHEMA, SCHEMA_VERSION, VERSION_KEY, quote, refuse_newer

Connection = duckdb.DuckDBPyConnection
Notify = Callable[[str], None]

IDENTITY_KEY = "database_id"
# DuckDB's default format shuts out the 1.x clients that users have.
STORAGE_VERSION = "v1.4.0"
# Merging row groups writes them anew, so small ones keep a brief connection brief.
ROW_GROUP_ROWS = 16_384
BLOCK_BYTES = 16_384  # a compressed column ends in a part-filled block, which has 256 KiB by default
DRAFT_SUFFIX = ".blocksift-draft"  # every crawl removes this file, so it is a name that no user would choose
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
OURS_FIRST = f"SET search_path = 'store.{INTERNAL_SCHEMA},store.main'"
SHARD_FILES = f"{VISIBLE}.parquet"
POLL_S = 0.05
QUIET_WAIT_S = 2  # a crawl holds the file for less than this at a time, so shorter waits are not reported
OWN_PROCESS_WAIT_S = 10  # another thread's query will end, but the caller's own connection will not


class BusyError(BlocksiftError):
    """Another connection has the file."""


class StoredFiles(NamedTuple):
    """One table of a dataset."""

    source: str = ""  # in SQL
    columns: Sequence[str] = ()
    version: str | None = None  # a file that another tool has rewritten bears none, and is taken as it is

    def query(self, table: str, place: Location) -> str:
        version = _check_version(self.version, place) if self.version else SCHEMA_VERSION
        return migration.upgraded_query(table, self.source, self.columns, version)


@cache
def statement(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def stream(connection: Connection, batch_rows: int = 2048) -> Iterator[tuple[Any, ...]]:
    """The rows of the last query, without holding them all."""
    return chain.from_iterable(iter(lambda: connection.fetchmany(batch_rows), []))


def side_by_side(connection: Connection, statements: Sequence[str]) -> None:
    """Runs some at once, as DuckDB gives a table of a hundred thousand rows only one thread. None sees TEMP tables."""
    search_path = quote(connection.execute("SELECT current_setting('search_path')").fetchall()[0][0])
    with ExitStack() as stack:
        cursors = [stack.enter_context(connection.cursor()) for _ in statements]
        threads = stack.enter_context(ThreadPoolExecutor(len(EXPORTED)))
        for cursor in cursors:
            cursor.execute(f"SET search_path = {search_path}")
            stack.callback(cursor.interrupt)  # after a failure or Ctrl-C the others are not waited for
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        for done in as_completed(map(threads.submit, (cursor.execute for cursor in cursors), statements)):
            done.result()


def ignore(message: str) -> None:
    """For a caller that has no use for remarks."""


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turns the errors of DuckDB and of the file system into one line."""
    try:
        yield
    except OSError as error:
        raise BlocksiftError(f"cannot {action}: {error.strerror or error}") from error
    except duckdb.Error as error:
        code = re.search(r'"errno":"(\d+)"', str(error))  # a failed background write is reported in JSON
        cause = os.strerror(int(code[1])) if code else " ".join(str(error).partition("\n\n")[0].split())
        raise BlocksiftError(f"cannot {action}: {cause}") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # as DuckDB reports Ctrl-C
            raise KeyboardInterrupt from None
        raise


@contextmanager
def read(path: Location, notify: Notify = ignore, *, wait: bool = True) -> Iterator[Connection]:
    """A read-only connection to a store, or to a dataset's folder under the same table and view names.

    One that an older release wrote shows today's columns too.
    """
    if isinstance(path, Path) and not path.exists():
        raise BlocksiftError(f"there is no {path}: run `blocksift crawl` first, or name another with --db")
    with explained(f"read {path}"), _connect() as connection:
        if isinstance(path, Remote):
            _view_dataset(connection, path, _remote_files(connection, path))
        elif path.is_dir():
            _view_dataset(connection, path, _local_files(connection, path))
        else:
            _attach(connection, path, "READ_ONLY", notify, wait=wait)
            if not migration.is_current(connection, version := _check_version(_version(connection), path)):
                migration.view_upgraded(connection, version)
                connection.execute(f"USE memory; {statement('views')}")
                connection.execute(f"SET search_path = 'memory.{INTERNAL_SCHEMA},memory.main,store.main'")
        yield connection


def prefer_users_tables(connection: Connection) -> str:
    """For the user's own SQL: a name that both have now means their table. Returns the statement that undoes this."""
    [(path,)] = connection.execute("SELECT current_setting('search_path')").fetchall()
    ours_last = sorted(path.split(","), key=lambda schema: schema.endswith(INTERNAL_SCHEMA))
    connection.execute(f"SET search_path = {quote(','.join(ours_last))}")
    return f"SET search_path = {quote(path)}"


@contextmanager
def empty() -> Iterator[Connection]:
    """Stands for a store that does not exist yet: the exported tables, without rows."""
    with _connect() as connection:
        for table in (*EXPORTED, "forgotten"):
            connection.execute(f"CREATE VIEW {table} AS {migration.upgraded_query(table)}")
        yield connection


@contextmanager
def read_current(path: Path, notify: Notify, engine: Connection) -> Iterator[Connection]:
    """A read-only connection to a store that has been upgraded."""
    _check_present(path)
    with explained(f"read {path}"), _connect(engine) as connection:
        _attach(connection, path, "READ_ONLY", notify)
        yield connection


@contextmanager
def write(
    path: Path, notify: Notify = ignore, *, wait: bool = True, engine: Connection | None = None
) -> Iterator[Connection]:
    """One transaction on a store that `is_store` has accepted."""
    _check_present(path)
    with explained(f"write to {path}"), _connect(engine) as connection:
        _attach(connection, path, f"ROW_GROUP_SIZE {ROW_GROUP_ROWS}", notify, wait=wait)
        connection.execute(statement("write_settings")).begin()
        yield connection
        connection.commit()


def _check_present(path: Path) -> None:
    if not path.exists():
        raise BlocksiftError(f"{path} was moved or deleted during the crawl")


def has_log(path: Path) -> bool:
    """Whether a writer that was killed has left changes in the write-ahead log."""
    log = Path(f"{path}.wal")
    return log.exists() and log.stat().st_size > 0


def is_store(path: Path, notify: Notify = ignore) -> bool:
    """False for a missing or empty file. Any other file that is not our database is refused, without a write."""
    if path.is_dir():
        raise BlocksiftError(f"{path} is a folder: a crawl needs a file, such as {path / 'crawl.duckdb'}")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return False
    with explained(f"read {path}"), _connect() as connection:
        _attach(connection, path, "READ_ONLY", notify)
        version = _version(connection)
        if version is None and not connection.execute(statement("contents")).fetchall():
            return False
        _check_version(version, path)
        return True


def create(path: Path) -> None:
    with explained(f"create {path}"), _connect() as connection:
        Path(f"{path}.wal").unlink(missing_ok=True)
        with drafting(connection, path, "store"):
            connection.begin()
            _complete(connection, SCHEMA_VERSION)
            connection.commit()


@contextmanager
def drafting(connection: Connection, path: Path, name: str = "draft") -> Iterator[Path]:
    """Attaches a new file under this name, and afterwards moves it to `path`. So no kill leaves half of a store."""
    draft = discard_draft(path)
    layout = f"STORAGE_VERSION {quote(STORAGE_VERSION)}, BLOCK_SIZE {BLOCK_BYTES}, ROW_GROUP_SIZE {ROW_GROUP_ROWS}"
    try:
        connection.execute(f"ATTACH {quote(draft)} AS {name} (TYPE duckdb, {layout}); USE {name}")
        connection.execute(statement("write_settings"))
        yield draft
        connection.execute(f"CHECKPOINT {name}; USE memory; DETACH {name}")
        try:
            draft.replace(path)
        except OSError as error:
            if not is_in_use(error):
                raise
            _replace_closed(connection, draft, path)
    finally:
        discard_draft(path)


def _replace_closed(connection: Connection, draft: Path, path: Path) -> None:
    """Windows replaces no open file, so ours is closed first. That lets a writer in, whose work must not be lost."""
    written_ns = path.stat().st_mtime_ns if path.exists() else None

    def check_unchanged() -> None:
        if has_log(path) or (path.stat().st_mtime_ns if path.exists() else None) != written_ns:
            raise BusyError(f"another program has written to {path} while it was being copied")

    connection.execute("DETACH DATABASE IF EXISTS store")
    move(draft, path, before_each_try=check_unchanged)


def discard_draft(path: Path) -> Path:
    """Returns where it was."""
    draft = Path(f"{path}{DRAFT_SUFFIX}")
    for leftover in (draft, Path(f"{draft}.wal")):
        leftover.unlink(missing_ok=True)
    return draft


def upgrade(path: Path, notify: Notify = ignore) -> None:
    """Gives a store that `is_store` has accepted whatever it lacks, in one transaction."""
    with explained(f"read {path}"), _connect() as connection:
        _attach(connection, path, "READ_ONLY", notify)
        if migration.is_current(connection, version := _check_version(_version(connection), path)):
            return
        views = working_views(connection)
    with write(path, notify) as connection, explained(f"upgrade {path}, which is as it was"):
        remarks = _complete(connection, version)
    with explained(f"read {path}"), _connect() as connection:
        _attach(connection, path, "READ_ONLY", notify)
        remarks += map(broken_view_remark, sorted(views - working_views(connection)))
    for remark in remarks:
        notify(remark)


def read_setting(connection: Connection, key: str) -> str | None:
    found = connection.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchall()
    return found[0][0] if found else None


def write_setting(connection: Connection, key: str, value: str) -> None:
    connection.execute("DELETE FROM meta WHERE key = ?", [key])
    connection.execute("INSERT INTO meta (key, value) VALUES (?, ?)", [key, value])


def _complete(connection: Connection, version: int) -> list[str]:
    connection.execute("USE store.main")
    remarks = migration.upgrade(connection, version)
    connection.execute(statement("views")).execute(OURS_FIRST).execute(upgrade_sql("seed_revisions"))
    write_setting(connection, VERSION_KEY, str(SCHEMA_VERSION))
    if not read_setting(connection, IDENTITY_KEY):
        write_setting(connection, IDENTITY_KEY, uuid4().hex)
    return remarks


def new_engine() -> Connection:
    """DuckDB, with no file attached. Starting it takes longer than most of a crawl's queries, so they share one."""
    return duckdb.connect(config=OFFLINE)


@contextmanager
def _connect(engine: Connection | None = None) -> Iterator[Connection]:
    try:
        with engine.cursor() if engine else new_engine() as connection:
            yield connection.execute("SET enable_progress_bar = false")
    finally:
        if engine:
            with suppress(duckdb.Error):  # as in closing: what a checkpoint could not write stays in the log
                engine.execute("DETACH DATABASE IF EXISTS store; DETACH DATABASE IF EXISTS draft")


def _attach(connection: Connection, path: Path, options: str, notify: Notify, *, wait: bool = True) -> None:
    started = time.monotonic()
    told = False
    while True:
        try:
            connection.execute(f"ATTACH {quote(path.resolve())} AS store (TYPE duckdb, {options}); USE store")
        except duckdb.ResourceInUseException as error:
            if not wait or time.monotonic() - started > OWN_PROCESS_WAIT_S:
                raise BusyError(f"{path} is open in this program: close that connection first") from error
        except duckdb.IOException as error:
            if "not a valid DuckDB" in str(error):
                raise _foreign(path) from error
            if not re.search("Conflicting lock|already open in|used by another process", str(error)):
                raise
            holder = re.search(r"\(PID \d+\)", str(error))
            busy = f"{path} is open in another program {holder[0] if holder else ''}".rstrip()
            if not wait:
                raise BusyError(busy) from error
            if not told and (told := time.monotonic() - started > QUIET_WAIT_S):
                notify(f"{busy}: waiting until it is closed there")
        else:
            with suppress(duckdb.CatalogException):  # it has yet to be upgraded
                connection.execute(OURS_FIRST)
            return
        time.sleep(POLL_S)


def _version(connection: Connection) -> str | None:
    try:
        return read_setting(connection, VERSION_KEY)
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.ConversionException):
        return None


def _check_version(version: str | None, path: Location) -> int:
    if not str(version).isdecimal():
        raise _foreign(path)
    refuse_newer(int(str(version)), path)
    return int(str(version))


def _foreign(path: Location) -> BlocksiftError:
    return BlocksiftError(f"{path} is not a blocksift database, and was left untouched: name another with --db")


def parquet_files(connection: Connection, path: Path, pattern: str) -> StoredFiles:
    """The files in a folder whose names match. There must be one."""
    query = "SELECT decode(value) FROM parquet_kv_metadata(?) WHERE key = encode(?)"
    first = glob.escape(str(next(path.glob(pattern)).resolve()))
    [(version,)] = connection.execute(query, [first, VERSION_KEY]).fetchall() or [(None,)]
    source = f"read_parquet({quote(Path(glob.escape(str(path.resolve())), pattern))}, hive_partitioning = false)"
    return StoredFiles(source, connection.sql(f"FROM {source}").columns, version)


def _view_dataset(connection: Connection, place: Location, tables: dict[str, StoredFiles]) -> None:
    if missing := [table for table in EXPORTED if table not in tables and table in released_columns(1)]:
        raise BlocksiftError(f"{place} is not a blocksift dataset: it has no {missing[0]}/*.parquet")
    for table in EXPORTED:
        connection.execute(f"CREATE VIEW {table} AS {tables.get(table, StoredFiles()).query(table, place)}")
    connection.execute(f"CREATE TABLE forgotten AS {migration.upgraded_query('forgotten')}; {statement('views')}")


def _local_files(connection: Connection, folder: Path) -> dict[str, StoredFiles]:
    present = [table for table in EXPORTED if any((folder / table).glob(SHARD_FILES))]
    if len(present) < len(EXPORTED) and (folder / STAGING / "new").is_dir():
        raise BlocksiftError(f"an export to {folder} has not finished: wait for it, or run it again")
    return {table: parquet_files(connection, folder / table, SHARD_FILES) for table in present}


def _remote_files(connection: Connection, remote: Remote) -> dict[str, StoredFiles]:
    """Arrow does the reading, since DuckDB would have to download an extension for it."""
    from pyarrow.dataset import dataset  # slow to import

    system, root = file_system(remote)
    if system.get_file_info(f"{root}/{PUBLISHING}").is_file:
        raise BlocksiftError(f"a crawl has not finished writing {remote}: wait for it, or run it again")
    tables = {}
    for table in EXPORTED:
        with suppress(FileNotFoundError):
            files = dataset(f"{root}/{table}", filesystem=system, format="parquet")
            connection.from_arrow(files).create_view(f"{table}_files")
            version = (files.schema.metadata or {}).get(VERSION_KEY.encode(), b"").decode()
            tables[table] = StoredFiles(f"{table}_files", files.schema.names, version)
    return tables
