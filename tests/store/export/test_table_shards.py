"""An export of a database writes only the shards that have changed."""

import shutil

import duckdb
import pytest

from store.database import connections
from store.database.writer import open_store
from store.export import table_shards
from store.export.formats import export
from store.schema import EXPORTED, page_id
from tests.store.samples import LATER, ask, failure, fill, outcome

pytestmark = pytest.mark.slow


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(table_shards, "SHARD_PAGES", 4)
    export(fill(tmp_path / "db", *(outcome(f"u:{n}", f"Text {n}.") for n in range(14))), tmp_path / "out")
    return tmp_path / "db"


def written(db, out=None, **options):
    """Checks an export, and returns the numbers of the files that it wrote for `documents`."""
    out = out or db.with_name("out")
    before = {file: file.stat().st_mtime_ns for file in out.glob("documents/*.parquet")}
    export(db, out, **options)
    for table in EXPORTED:
        assert ask(out, f"FROM {table} ORDER BY ALL") == ask(db, f"FROM {table} ORDER BY ALL")
    files = out.glob("documents/*.parquet")
    return sorted(int(file.stem[5:]) for file in files if before.get(file) != file.stat().st_mtime_ns)


def test_only_what_has_changed_is_written(db):
    assert written(db) == []
    assert written(fill(db, outcome("u:new", "New."))) == [3]
    assert written(fill(db, outcome("u:5", "Revised.", when=LATER))) == [1, 3]
    assert written(fill(db, failure("u:9", "gone", LATER))) == [2]  # by its `checked_at`
    with open_store(db, connections.ignore) as store:
        store.forget([page_id("u:0")], {})
    assert written(db) == [0]
    with open_store(db, connections.ignore) as store:
        store.record_changes(1)
    assert written(db) == [0, 1, 2, 3]


def test_shards_that_have_dwindled_are_joined(db):
    with open_store(db, connections.ignore) as store:
        store.forget([page_id(f"u:{n}") for n in (0, 1, 4, 5)], {})
    assert written(db) == [0]
    assert len(list(db.with_name("out").glob("nodes/*.parquet"))) == 3


@pytest.mark.parametrize("crawled_since", [False, True])
def test_the_users_own_edit_of_the_database_is_exported(db, crawled_since):
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE documents SET text = 'Redacted.' WHERE url = 'u:2'")
    if crawled_since:
        fill(db, outcome("u:new", "New."))
    assert written(db) == ([0, 3] if crawled_since else [0])


def test_a_copy_that_has_lost_its_times_changes_no_shard(db):
    assert written(shutil.copy(db, db.with_name("copy"))) == []


def test_a_column_that_is_renamed_changes_every_shard(db):
    for change in ("ADD label TEXT", "RENAME label TO topic"):
        with duckdb.connect(db) as connection:
            connection.execute(f"ALTER TABLE documents {change}")
        assert written(db) == [0, 1, 2, 3]


def test_a_row_of_the_users_own_is_exported(db):
    with duckdb.connect(db) as connection:
        connection.execute("INSERT INTO documents (url, page_id) VALUES ('mine', 1)")
    assert written(db) == [0]


def test_a_shard_that_was_changed_or_removed_is_written_again(db):
    out = db.with_name("out")
    shutil.copy(out / "documents/part-0.parquet", out / "documents/part-1.parquet")
    (out / "documents/part-2.parquet").unlink()
    assert written(db) == [1, 2]


def test_a_narrower_export_or_one_cut_by_size_is_never_taken_for_a_shard(db):
    export(db, db.with_name("out"), where="url = 'u:1'")
    assert written(db) == [0, 1, 2, 3]
    assert written(db, shard_mb=256) == [0]
    assert written(db) == [0, 1, 2, 3]


def test_a_copy_of_the_database_that_went_its_own_way_is_told_apart(db):
    copy = shutil.copy2(db, db.with_name("copy"))
    assert written(fill(db, outcome("u:new", "Ours."))) == [3]
    assert written(fill(copy, outcome("u:new", "Theirs."))) == [3]
