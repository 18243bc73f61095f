"""Puts decided pages into the database, in place of their earlier rows."""

from collections.abc import Callable, Collection, Container, Mapping
from typing import Any

import msgspec
from msgspec.structs import astuple

from store.database.change_log import set_aside
from store.database.connections import Connection, statement
from store.database.site_learning import stage
from store.refetch import PageState, after_fetch, shared_texts
from store.schema import PER_PAGE, TABLES
from store.stored import NOT_MODIFIED, Check, Deletion, Gist, PageRows, Quality

AMONG = "page_id IN (SELECT unnest($ids))"
# What the steps after the page pass have put in a document's row outlasts that row.
LASTING = ("changed_at", "gone_at", "skip_reason", "duplicate_of")
SELECT_LASTING = (
    f"CREATE OR REPLACE TEMP TABLE lasting AS SELECT page_id, {', '.join(LASTING)} FROM documents WHERE {AMONG}"
)
RESTORE_LASTING = f"""UPDATE documents SET {", ".join(f"{name} = lasting.{name}" for name in LASTING)}
FROM lasting WHERE documents.page_id = lasting.page_id"""
NUMBERED = "COLUMNS(lambda name: name <> 'serial'), {} + row_number() OVER () - 1 AS serial"


def insert_pages(connection: Connection, pages: Collection[PageRows], shared: Container[int] = ()) -> int:
    """Returns how many were turned away, as worse than an earlier capture. Doing it twice changes nothing.

    `shared` is what `find_shared_texts` gives for them.
    """
    old_sites, before = _read_states(connection, [page.page_id for page in pages])
    states = dict(before)
    taken: dict[int, PageRows] = {}
    worse: list[PageRows] = []
    for page in pages:
        key = page.page_id
        if key not in states:
            is_taken = page.merit != NOT_MODIFIED
            if is_taken:
                states[key] = PageState(page.quality, page.deletion, page.check)
        elif page.fetched:
            is_taken, states[key] = after_fetch(states[key], page.quality, page.deletion, shared)
        else:  # a stored page that was decided again is no rival of its own earlier rows
            is_taken, state = True, states[key]
            states[key] = PageState(page.quality, state.deletion or page.deletion, state.check)
        if is_taken:
            taken[key] = page
        else:
            worse.append(page)

    changed = [page for page in taken.values() if page.changed]
    if sites := {site for page in changed for site in (page.site, old_sites.get(page.page_id)) if site}:
        connection.execute("INSERT INTO pending_sites SELECT unnest(?) EXCEPT FROM pending_sites", [list(sites)])
    _replace_rows(connection, taken.values(), old_sites.keys() & taken.keys())
    if deletions := {k: s.deletion for k, s in states.items() if s.deletion or (k in before and before[k].deletion)}:
        _save_deletions(connection, deletions)
    if checks := {k: s.check for k, s in states.items() if s.check or (k in before and before[k].check)}:
        _save_checks(connection, checks)
    for name in {page.round for page in worse}:
        visited = [page.page_id for page in worse if page.round == name]
        connection.execute(f"UPDATE ledger SET round = $name WHERE {AMONG}", {"name": name, "ids": visited})
    return sum(page.merit != NOT_MODIFIED and not page.deletion for page in worse)


def pages_where(
    connection: Connection, pages: Collection[PageRows], test: Callable[[Quality, Quality], bool]
) -> set[int]:
    """The ids of the newly fetched pages for which the test holds of the stored capture and the new one."""
    fetched = [page for page in pages if page.fetched and page.gist]
    _, states = _read_states(connection, [page.page_id for page in fetched]) if fetched else ({}, {})
    return {p.page_id for p in fetched if p.page_id in states and test(states[p.page_id].best, p.quality)}


def find_shared_texts(connection: Connection, fetches: Mapping[int, Quality]) -> set[int]:
    """`fetches` holds each page of a run that `is_rewritten`."""
    texts = list({fetch.gist.text for fetch in fetches.values() if fetch.gist})
    others = [key for (key,) in connection.execute(statement("pages_with_texts"), {"texts": texts}).fetchall()]
    _, states = _read_states(connection, [*fetches, *others])
    return shared_texts((state, fetches.get(key)) for key, state in states.items())


def _read_states(connection: Connection, ids: list[int]) -> tuple[dict[int, str | None], dict[int, PageState]]:
    """The site and the state of each of these pages that is stored."""
    found = connection.execute(statement("qualities"), {"ids": ids}).fetchall()

    def stored(table: str) -> list[tuple[Any, ...]]:
        return connection.execute(f"FROM {table} WHERE {AMONG}", {"ids": ids}).fetchall() if found else []

    deletions = {key: Deletion(*fields) for key, *fields in stored("deletions")}
    checks = {key: Check(*fields) for key, *fields in stored("checks")}
    states = {}
    for key, _, merit, incomplete, fetched_at, gist in found:
        best = Quality(merit, incomplete, fetched_at, gist and msgspec.json.decode(gist, type=Gist))
        states[key] = PageState(best, deletions.get(key), checks.get(key))
    return {key: site for key, site, *_ in found}, states


def _replace_rows(connection: Connection, pages: Collection[PageRows], stored: set[int]) -> None:
    if fetched_again := [page.page_id for page in pages if page.fetched and page.page_id in stored]:
        set_aside(connection, fetched_again)
    if stored:
        connection.execute(SELECT_LASTING, {"ids": list(stored)})
    serial = next_serial(connection)
    for table in PER_PAGE:
        # A page that was decided from its cached analysis brings no capture, and keeps the one it has.
        writers = [page for page in pages if table != "captures" or table in page.batches]
        if replaced := [page.page_id for page in writers if page.page_id in stored]:
            delete_pages(connection, table, replaced)
        if batches := [page.batches[table] for page in writers if table in page.batches]:
            _insert(connection, table, batches, NUMBERED.format(serial) if table == "ledger" else "*")
    if stored:
        connection.execute(RESTORE_LASTING)


def _save_deletions(connection: Connection, deletions: Mapping[int, Deletion | None]) -> None:
    delete_pages(connection, "deletions", list(deletions))
    stage(connection, "deletions", TABLES["deletions"], [(key, *astuple(d)) for key, d in deletions.items() if d])
    connection.execute("INSERT INTO deletions FROM new_deletions")
    # A page that has come back with a worse capture is decided again, which restores its status.
    back = {"ids": [key for key, deletion in deletions.items() if not deletion]}
    connection.execute(statement("undo_deletions"), back)
    connection.execute(statement("show_deletions"))


def _save_checks(connection: Connection, checks: Mapping[int, Check | None]) -> None:
    delete_pages(connection, "checks", list(checks))
    stage(connection, "checks", TABLES["checks"], [(key, *astuple(check)) for key, check in checks.items() if check])
    connection.execute("INSERT INTO checks FROM new_checks")
    connection.execute(statement("show_checks"))


def next_serial(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(serial) + 1, 0) FROM ledger").fetchall()[0][0])


def delete_pages(connection: Connection, table: str, ids: list[int]) -> None:
    connection.execute(f"DELETE FROM {table} WHERE {AMONG}", {"ids": ids})


def _insert(connection: Connection, table: str, batches: list[bytes], columns: str) -> None:
    import pyarrow as pa  # slow to import, and the browser should start first

    from store.arrow import read_batch

    rows = pa.concat_tables([read_batch(table, batch) for batch in batches], promote_options="default")
    connection.register("new_rows", rows.combine_chunks().__arrow_c_stream__())  # a table would import pandas
    connection.execute(f"INSERT INTO {table} BY NAME SELECT {columns} FROM new_rows")
    connection.unregister("new_rows")
