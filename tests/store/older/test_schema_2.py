"""What the release of schema 2 wrote, which is never written again. It has the same pages as that of schema 1."""

import duckdb
import pytest

from blocks.snapshot import unpack
from store.database import connections
from store.database.inspection import read_page
from store.database.writer import open_store
from store.export.formats import export
from store.schema import EXPORTED
from store.stored import unpack_analysis
from tests.store.older.test_schema_1 import ASH, BIRCH, CHOSEN, COLUMNS, ELM
from tests.store.samples import ask, contents, fill, unpack_schema

pytestmark = pytest.mark.slow

DEFINITIONS = "SELECT sql FROM duckdb_tables() ORDER BY table_name"


@pytest.fixture
def old(tmp_path):
    return unpack_schema(2, tmp_path / "old")


@pytest.mark.parametrize("name", ["crawl.duckdb", "dataset", "cluster"])
def test_a_reader_sees_the_new_columns_and_writes_nothing(old, name, tmp_path):
    before = contents(old)
    export(old / name, tmp_path / "out")
    for place in (old / name, tmp_path / "out"):
        found = ask(place, "SELECT url, scripts FROM documents JOIN pages USING (url) ORDER BY url")
        assert found == [(ASH, None), (BIRCH, None)]
    assert contents(old) == before


def test_its_snapshots_and_analyses_are_read(old):
    page = read_page(old / "crawl.duckdb", [ASH], connections.ignore).page
    assert unpack(page.capture.snapshots[0]).title == "On ash"
    assert unpack_analysis(page.analysis, page.capture.snapshots).metadata.title == "On ash"


@pytest.mark.parametrize("version", [1, 2])
def test_an_upgraded_and_compacted_database_is_laid_out_as_a_new_one(version, tmp_path):
    db = unpack_schema(version, tmp_path / "old") / "crawl.duckdb"
    with open_store(db, pytest.fail) as store:
        assert store.choices() == CHOSEN
        rows = [ask(db, f"FROM {table} ORDER BY ALL") for table in (*EXPORTED, "captures")]
        size_bytes = db.stat().st_size
        store.compact()
    assert [ask(db, f"FROM {table} ORDER BY ALL") for table in (*EXPORTED, "captures")] == rows
    assert ask(db, "SELECT url FROM documents ORDER BY url") == [(ASH,), (BIRCH,), (ELM,)]
    assert db.stat().st_size < size_bytes / 2
    new = fill(tmp_path / "new")
    assert (ask(db, COLUMNS), ask(db, DEFINITIONS)) == (ask(new, COLUMNS), ask(new, DEFINITIONS))
    assert export(db, db.with_name("dataset")) == 3


def test_what_the_user_has_added_to_our_tables_outlasts_the_upgrade(old):
    db = old / "crawl.duckdb"
    with duckdb.connect(db) as connection:
        connection.execute("ALTER TABLE nodes ADD mine INT DEFAULT 7; CREATE INDEX by_target ON links (target)")
    with open_store(db, pytest.fail) as store:
        store.compact()
    assert ask(db, "SELECT DISTINCT mine FROM nodes") == [(7,)]
    assert ask(db, "SELECT index_name FROM duckdb_indexes()") == [("by_target",)]
