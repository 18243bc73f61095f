import random
import subprocess
import sys
from datetime import timedelta

import duckdb
import pytest

from store.database import compaction, connections
from store.database.writer import open_store
from tests.store.database.test_connections import held
from tests.store.samples import WHEN, ask, fill, outcome, rows_of

PAGES = 40
pytestmark = pytest.mark.slow

KILLED_COPY = """
import os, sys
from pathlib import Path
from store.database.writer import open_store

with open_store(Path(sys.argv[1]), print) as store:
    # A late import may rename a file too.
    sys.addaudithook(lambda event, on: os._exit(9) if event == sys.argv[2] and "draft" in str(on[0]) else None)
    store.compact()
"""


def refreshed(number, day):
    text = random.Random(f"{number} {day}").randbytes(8000).hex()
    return outcome(f"u:{number}", text, when=WHEN + timedelta(days=day))


@pytest.fixture
def wasteful(tmp_path):
    for day in range(2):
        fill(tmp_path / "db", *(refreshed(number, day) for number in range(PAGES)))
    return tmp_path / "db"


def compacts(db, notify=pytest.fail):
    inode = db.stat().st_ino
    with open_store(db, notify) as store:
        store.compact()
    return db.stat().st_ino != inode


def test_refreshes_level_off(tmp_path):
    db, sizes = tmp_path / "db", []
    for day in range(5):
        with open_store(db, pytest.fail) as store:
            for number in range(0, PAGES, 1 + day % 2):
                store.spool.put(rows_of(refreshed(number, day)))
            store.take_in()
            store.record_changes(day + 1)
            with store.write() as connection:
                connection.execute("DELETE FROM changes")  # the history is meant to grow
            store.compact()
        sizes.append(db.stat().st_size)
    assert max(sizes) < 1.1 * sizes[0]
    assert not compacts(db)


def test_the_copy_has_all_that_the_user_put_in_and_the_same_access(wasteful):
    with duckdb.connect(wasteful) as connection:
        connection.execute("""
            CREATE SCHEMA mine; CREATE SEQUENCE ids; CREATE MACRO twice(x) AS 2 * x;
            CREATE TABLE mine.labels (id INT PRIMARY KEY DEFAULT nextval('ids'), url VARCHAR);
            INSERT INTO mine.labels (url) VALUES ('u:1'); COMMENT ON TABLE mine.labels IS 'Mine';
            CREATE VIEW labelled AS SELECT twice(labels.id), title FROM mine.labels JOIN documents USING (url)""")
    wasteful.chmod(0o640)
    rows = ask(wasteful, "FROM nodes")
    assert compacts(wasteful)
    assert (ask(wasteful, "FROM nodes"), ask(wasteful, "FROM labelled")) == (rows, [(2, "A title")])
    assert ask(wasteful, "SELECT comment FROM duckdb_tables() WHERE table_name = 'labels'") == [("Mine",)]
    assert wasteful.stat().st_mode & 0o777 == 0o640
    with duckdb.connect(wasteful) as connection:
        assert connection.execute("SELECT nextval('ids')").fetchall() == [(2,)]


def test_a_link_to_the_database_stays_a_link_and_a_reader_is_not_waited_for(wasteful, tmp_path):
    (tmp_path / "link").symlink_to(wasteful)
    with held(wasteful, read_only=True):
        assert compacts(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()


@pytest.mark.parametrize("event", ["os.chmod", "os.rename"])
def test_a_kill_loses_nothing_and_the_next_run_clears_up(wasteful, event):
    before = wasteful.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_COPY, wasteful, event]).returncode == 9
    assert wasteful.read_bytes() == before and wasteful.with_name("db.blocksift-draft").exists()
    fill(wasteful)
    assert not list(wasteful.parent.glob("db.blocksift-draft*"))
    assert compacts(wasteful)


def test_a_failure_is_only_a_remark(wasteful, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(compaction.migration, "compress_empty_tables", full)
    remarks = []
    assert not compacts(wasteful, remarks.append)
    assert len(remarks) == 1 and "No space left" in remarks[0]
    assert not list(wasteful.parent.glob("db.blocksift-draft*")) and len(ask(wasteful, "FROM documents")) == PAGES


def test_a_log_that_a_killed_program_left_is_applied_once(wasteful):
    killed = "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]); c.sql(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", killed, wasteful, "CREATE TABLE mine AS SELECT 1"], check=True)
    assert not compacts(wasteful)
    with connections.write(wasteful):
        pass
    assert compacts(wasteful) and ask(wasteful, "FROM mine") == [(1,)]


def test_small_row_groups_are_merged_now_and_then(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "MERGE_PAGES", 4)
    groups = "SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('captures')"
    assert [ask(fill(tmp_path / "db", refreshed(number, 0)), groups)[0][0] for number in range(5)] == [1, 2, 3, 1, 2]
