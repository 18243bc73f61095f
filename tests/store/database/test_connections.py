import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import duckdb
import pytest

from blocks.errors import BlocksiftError
from store.arrow import arrow_schema
from store.database import connections
from store.database.writer import open_store
from store.schema import TABLES
from tests.store.samples import ask, failure, fill, outcome, rows_of

pytestmark = pytest.mark.slow

URL = "https://a.test/1"
HOLD = (
    "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == 'True'); print(flush=True); input()"
)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "it's a [store].duckdb"


@contextmanager
def held(path, read_only):
    command = [sys.executable, "-c", HOLD, path, str(read_only)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield holder
        holder.kill()


def test_a_page_becomes_rows_in_every_table(db):
    fill(db, outcome(URL, "One.", "二。"), failure("https://a.test/2"))
    assert ask(db, "SELECT status, error, parts FROM pages ORDER BY url") == [
        ("ok", None, 1),
        ("timeout", "no answer", 0),
    ]
    assert ask(db, "SELECT text, date, images[1].url, comments FROM documents") == [
        ("One.\n二。", "2025-03-04T05:06:07Z", f"{URL}.png", ["Nice"])
    ]
    assert ask(db, "SELECT block_id, text, kept, x, y, width, height, com_density FROM blocks ORDER BY 1") == [
        (0, "Menu", False, 1, 2, 300, 40, 0.75),
        (1, "One.\n二。", True, 1, 2, 300, 40, 0.75),
    ]
    assert ask(db, "SELECT node_id, block_id, selected, reason FROM nodes ORDER BY 1") == [
        (0, 0, False, "low"),
        (1, 1, True, "high"),
        (2, 1, True, "high"),
    ]
    assert ask(db, "SELECT site, pages, documents, failed FROM site_stats") == [("a.test", 2, 1, 1)]
    assert ask(db, "SELECT role, blocks FROM block_stats ORDER BY 1") == [("content", 1), ("navigation", 1)]


def test_plain_duckdb_reads_it_and_finds_a_comment_on_every_column(db):
    with duckdb.connect(fill(db, outcome(URL, "One."))) as plain:
        assert plain.execute("SELECT documents FROM site_stats").fetchall() == [(1,)]
        assert plain.execute("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL").fetchall() == []
        plain.execute("SET TimeZone = 'UTC'; SET search_path = 'main,blocksift_internal'")
        for table in TABLES:
            assert plain.sql(f"FROM {table}").to_arrow_table().schema == arrow_schema(table)


def test_a_new_capture_replaces_the_old_but_a_failure_does_not(db):
    fill(db, failure(URL))
    fill(db, outcome(URL, "Old.", "Older."))
    fill(db, outcome(URL, "New."))
    fill(db, failure(URL, "gone"))
    assert ask(db, "SELECT status, text FROM pages JOIN documents USING (url)") == [("ok", "New.")]
    assert ask(db, "SELECT (FROM nodes SELECT count(*)), (FROM captures SELECT list(status))") == [(2, ["ok"])]


def test_the_spool_is_taken_in_once_after_a_kill_and_a_torn_file_is_dropped(db):
    first = rows_of(outcome(URL, "One."))
    with pytest.raises(KeyboardInterrupt), open_store(db, connections.ignore) as store:
        store.spool.put(rows_of(outcome("https://a.test/torn", "Torn.")))
        torn, content = next((file, file.read_bytes()) for file in store.spool.files())
        torn.unlink()
        store.spool.put(first)
        store.take_in()
        store.spool.put(first)  # as if the kill came between the commit and the file's removal
        store.spool.put(rows_of(outcome("https://a.test/2", "Two.")))
        torn.write_bytes(content[:-9])
        raise KeyboardInterrupt
    assert ask(fill(db), "SELECT text FROM documents ORDER BY url") == [("One.",), ("Two.",)]


def test_deleting_the_database_forgets_its_spool(db):
    with pytest.raises(KeyboardInterrupt), open_store(db, connections.ignore) as store:
        store.spool.put(rows_of(outcome(URL, "One.")))
        raise KeyboardInterrupt
    db.unlink()
    assert ask(fill(db), "FROM pages") == []


@pytest.mark.parametrize("read_only", [True, False])
def test_a_reader_delays_pages_and_loses_none(db, read_only):
    notes = []

    def notify(message):
        notes.append(message)
        holder.kill()

    with open_store(db, notify) as store, held(db, read_only) as holder:
        store.spool.put(rows_of(outcome(URL, "One.")))
        with pytest.raises(connections.BusyError):
            store.take_in(wait=False)
        store.take_in()
    assert f"PID {holder.pid}" in notes[0]
    assert ask(db, "SELECT url FROM documents") == [(URL,)]


def test_the_callers_own_connection_is_named(db, monkeypatch):
    monkeypatch.setattr(connections, "OWN_PROCESS_WAIT_S", 0)
    with duckdb.connect(fill(db)), pytest.raises(BlocksiftError, match="open in this program"):
        fill(db, outcome(URL, "One."))


def test_a_second_writer_is_refused_under_any_name(db, tmp_path):
    with open_store(db, connections.ignore):
        (tmp_path / "link").symlink_to(db)
        with pytest.raises(BlocksiftError, match="another crawl"):
            fill(tmp_path / "link")


def in_duckdb(sql):
    def make(path):
        with duckdb.connect(path) as connection:
            connection.execute(sql)

    return make


def in_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE pages (url)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("https://a.test/\n"), "not a blocksift database"),
        (in_sqlite, "not a blocksift database"),
        (in_duckdb("CREATE TABLE pages (url TEXT)"), "not a blocksift database"),
        (in_duckdb("CREATE TABLE meta (key INT, value INT); INSERT INTO meta VALUES (1, 1)"), "not a blocksift"),
        (in_duckdb("CREATE MACRO mine() AS 1"), "not a blocksift database"),
        (lambda path: in_duckdb("UPDATE blocksift_internal.meta SET value = '99'")(fill(path)), "newer blocksift"),
    ],
)
def test_a_foreign_or_newer_file_is_refused_and_left_untouched(db, make, message):
    make(db)
    before = {file: file.read_bytes() for file in db.parent.iterdir()}
    for use in (fill, lambda path: ask(path, "SELECT 1")):
        with pytest.raises(BlocksiftError, match=message):
            use(db)
    assert {file: file.read_bytes() for file in db.parent.iterdir()} == before


@pytest.mark.parametrize("make", [lambda path: path.touch(), in_duckdb("SELECT 1")])
def test_an_empty_file_or_database_becomes_a_store(db, make):
    make(db)
    assert ask(fill(db, outcome(URL, "One.")), "SELECT count(*) FROM documents") == [(1,)]


@pytest.mark.parametrize("sql", ["SELEC 1", "FROM nowhere", " ", "SELECT 'x'::INT", "DELETE FROM pages"])
def test_a_bad_or_writing_query_is_one_line(db, sql):
    with pytest.raises(BlocksiftError) as caught:
        ask(fill(db), sql)
    assert "\n" not in str(caught.value)
