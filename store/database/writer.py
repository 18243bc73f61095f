"""The database as a crawl uses it. A lock admits one crawl at a time."""

import os
import threading
from collections import Counter
from collections.abc import Collection, Container, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from blocks.errors import BlocksiftError
from blocks.stages import Capture, Choices
from store.database import change_log, compaction, connections, forgetting
from store.database.connections import Connection, Notify, explained, read_setting, statement, stream, write_setting
from store.database.intake import find_shared_texts, insert_pages, next_serial, pages_where
from store.database.revisions import record_revisions, unrecorded_revisions
from store.database.saved_choices import CHOICES_KEY, LEARNER_KEY, stored_choices
from store.database.spool import Spool
from store.database.user_columns import keeping_user_columns
from store.leads import Leads, read_leads
from store.older.released import upgrade_sql
from store.refetch import is_rewritten, may_be_notice
from store.schema import quote
from store.scratch import PageIndex
from store.stored import Basis, KnownPage, PageRows, Quality, Start, StoredPage, unpack_removals, unpack_validators

MEMORY_LIMIT = "1GB"  # DuckDB's own default is most of the machine, which the browser needs
MAX_THREADS = 4  # each holds buffers of its own within that limit
FETCH_PAGES = 16
STARTS_KEY = "starts"


@contextmanager
def open_store(path: Path, notify: Notify) -> Iterator["Store"]:
    """Creates or upgrades the store, keeps other crawls out, and takes in what an earlier one left in the spool."""
    real = path.resolve()
    connections.is_store(path, notify)  # refuses a foreign file before a lock file is put beside it
    lock = FileLock(f"{real}.lock", blocking=False)
    with explained(f"write to {path}"):
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise BlocksiftError(f"another crawl is using {path}: wait for it, or name another with --db") from None
    with ExitStack() as stack:
        stack.callback(lock.release)
        store = Store(real, notify, stack.enter_context(connections.new_engine()))
        if connections.is_store(path, notify):
            with explained(f"write to {path}"):
                connections.discard_draft(real)
            connections.upgrade(real, notify)
        else:
            store.spool.remove()
            connections.create(real)
        store.discard_possible_notices()
        store.take_in()
        yield store
        store.spool.remove()


class Store:
    """Does not keep the file open between calls, so that readers get their turn."""

    def __init__(self, path: Path, notify: Notify, engine: Connection) -> None:
        self.path = path
        self.spool = Spool(path)
        self.turned_away = 0  # fetches that were worse than the stored capture
        self._taken_in = 0  # pages
        self._rewritten: dict[Path, tuple[int, Quality]] = {}  # the spool's files that wait, each with its page
        self._notify, self._engine = notify, engine
        self._turn = threading.RLock()  # following reads from another thread than the one that takes pages in
        threads, scratch = min(os.cpu_count() or 1, MAX_THREADS), quote(f"{path}.tmp")
        engine.execute(f"SET memory_limit = '{MEMORY_LIMIT}'; SET threads = {threads}; SET temp_directory = {scratch}")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._turn, connections.read_current(self.path, self._notify, self._engine) as connection:
            yield connection

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Connection]:
        with self._turn, connections.write(self.path, self._notify, wait=wait, engine=self._engine) as connection:
            yield connection

    def discard_possible_notices(self) -> None:
        """An interrupted run had not yet seen whether other pages say the same. When it goes on, it asks again."""
        with explained(f"read {self.spool.folder}"):
            for batch in self.spool.batches():
                with self.read() as connection:
                    doubtful = pages_where(connection, batch.values(), may_be_notice)
                for file, rows in batch.items():
                    if rows.page_id in doubtful:
                        file.unlink()

    def take_in(self, *, wait: bool = True) -> None:
        """Moves the spool's pages into the database. Without `wait`, a reader causes a `BusyError` and they stay.

        So do the pages whose text has changed: only at the end is it known whether several now say the same.
        """
        with explained(f"read {self.spool.folder}"):
            for batch in self.spool.batches(skip=self._rewritten):
                with self.write(wait=wait) as connection:
                    later = pages_where(connection, batch.values(), is_rewritten)
                    now = {file: rows for file, rows in batch.items() if rows.page_id not in later}
                    self._insert(connection, now.values())
                self._rewritten |= {
                    file: (rows.page_id, rows.quality) for file, rows in batch.items() if file not in now
                }
                for file in now:
                    file.unlink()
            if wait and self._rewritten:
                with self.read() as connection:
                    shared = find_shared_texts(connection, dict(self._rewritten.values()))
                self._rewritten.clear()
                for batch in self.spool.batches():
                    with self.write() as connection:
                        self._insert(connection, batch.values(), shared)
                    for file in batch:
                        file.unlink()

    def _insert(self, connection: Connection, pages: Collection[PageRows], shared: Container[int] = ()) -> None:
        before = next_serial(connection)
        with keeping_user_columns(connection, "page_id", [page.page_id for page in pages]):
            self.turned_away += insert_pages(connection, pages, shared)
        after = next_serial(connection)
        if after // compaction.MERGE_PAGES > before // compaction.MERGE_PAGES:
            compaction.allow_merging(connection)
        self._taken_in += after - before

    def compact(self) -> None:
        """Shrinks the file, if enough of it is unused."""
        with self.read() as connection:
            compaction.compact_if_wasteful(connection, self.path, self._taken_in, self._notify)

    def known_pages(self) -> Mapping[int, KnownPage]:
        """Every stored page, by its id."""
        query = statement("known_pages").format(unrecorded_source=upgrade_sql("unrecorded_source"))
        with self.read() as connection:
            return PageIndex(stream(connection.execute(query)))

    def leads(self, ids: list[int]) -> dict[int, Leads]:
        with self.read() as connection:
            return read_leads(connection, ids)

    def choices(self) -> Choices:
        """The method, impurity mode and selectors of the latest run, whether it finished or not."""
        with self.read() as connection:
            return stored_choices(connection)

    def save_choices(self, choices: Choices) -> None:
        self._save_setting(CHOICES_KEY, choices)

    def starts(self) -> list[Start]:
        with self.read() as connection:
            return msgspec.json.decode(read_setting(connection, STARTS_KEY) or "[]", type=list[Start])

    def save_starts(self, starts: list[Start]) -> None:
        self._save_setting(STARTS_KEY, starts)

    def record_changes(self, run: int) -> Counter[str]:
        """Fills `changes` and `revisions`. Returns all that the run has found, before any interruption too."""
        with self.read() as connection:
            has_unrecorded = change_log.has_unrecorded(connection)
        if has_unrecorded:
            with self.write() as connection:
                change_log.record_changes(connection, run)
        with self.read() as connection:
            revisions = unrecorded_revisions(connection, self.spool.folder)
            changes = change_log.count_changes(connection, run)
        if revisions:
            with self.write() as connection:
                record_revisions(connection, revisions)
        return changes

    def finished_runs(self) -> int:
        return self.count("runs")[0]

    def count(self, *tables: str) -> list[int]:
        with self.read() as connection:
            return [connection.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0] for table in tables]

    def regroup(self, sites: Mapping[int, str | None]) -> None:
        with self.write() as connection:
            connection.execute(statement("regroup"), {"ids": list(sites), "sites": list(sites.values())})

    def paged_captures(self, hosts: list[str]) -> Iterator[tuple[int, Sequence[bytes]]]:
        with self.read() as connection:
            yield from forgetting.paged_captures(connection, hosts)

    def forget(self, ids: list[int], shortened: Mapping[int, Sequence[bytes]]) -> None:
        with self.write() as connection:
            forgetting.forget_pages(connection, ids, shortened)

    def forgotten_ids(self) -> set[int]:
        with self.read() as connection:
            return forgetting.forgotten_ids(connection)

    def count_outdated(self, basis: Basis) -> int:
        with self.read() as connection:
            query = f"SELECT count(*) FROM ({statement('outdated')})"
            return int(connection.execute(query, _parameters(basis)).fetchall()[0][0])

    def has_older_analyses(self, basis: Basis) -> bool:
        with self.read() as connection:
            return bool(connection.execute("FROM ledger WHERE analyser <> ? LIMIT 1", [basis.analyser]).fetchall())

    def outdated(self, basis: Basis) -> Generator[StoredPage, None, None]:
        """Streams the pages that must be decided again: the model, the choices or their removals have changed."""
        with self.read() as connection:
            query = f"WITH entries AS ({statement('outdated')}) {statement('stored_pages')}"
            connection.execute(query, _parameters(basis))
            yield from map(stored_page, stream(connection, FETCH_PAGES))

    def outdated_fields(self, basis: Basis) -> list[tuple[int, str]]:
        """The id and site of each outdated document that needs nothing but its fields read again."""
        with self.read() as connection:
            query = f"WITH entries AS ({statement('outdated')}) {statement('outdated_fields')}"
            return connection.execute(query, _parameters(basis)).fetchall()

    def adopt_learner(self, learner: str) -> None:
        """Marks every site as pending if the last site pass was another release's, or in another mode."""
        with self.read() as connection:
            if read_setting(connection, LEARNER_KEY) == learner:
                return
        with self.write() as connection:
            write_setting(connection, LEARNER_KEY, learner)
            connection.execute(
                "INSERT INTO pending_sites SELECT site FROM pages WHERE site <> '' EXCEPT FROM pending_sites"
            )

    def record_run(self, started_at: datetime, fetched: int, choices: str, version: str) -> None:
        with self.write() as connection:
            row = [started_at, datetime.now(UTC), fetched, choices, version]
            connection.execute(
                "INSERT INTO runs (started_at, finished_at, fetched, choices, version) VALUES (?, ?, ?, ?, ?)", row
            )

    def _save_setting(self, key: str, value: object) -> None:
        text = msgspec.json.encode(value).decode()
        with self.read() as connection:
            if read_setting(connection, key) == text:
                return  # a reader then does not delay the start of a crawl
        with self.write() as connection:
            write_setting(connection, key, text)


def _parameters(basis: Basis) -> dict[str, object]:
    sites = list(basis.rules | basis.fields)
    by_site = {"rules": list(map(basis.rules.get, sites)), "fields": list(map(basis.fields.get, sites))}
    return {"analyser": basis.analyser, "choices": basis.choices, "sites": sites, **by_site}


def stored_page(row: tuple[Any, ...]) -> StoredPage:
    url, status, fetched_at, final_url, http_status, error, site, elapsed_ms, snapshots, *rest = row
    incomplete, opt_out, links, source, validators, *scripts, round_name, changed, analysis, removals, part_of = rest
    visit = (fetched_at.astimezone(UTC), final_url, http_status, error, site, elapsed_ms)
    found = (tuple(snapshots), incomplete, tuple(opt_out or ()), links, source, unpack_validators(validators))
    capture = Capture(url, status, *visit, *found, *scripts)
    return StoredPage(capture, round_name, False, changed, analysis, unpack_removals(removals), part_of)
