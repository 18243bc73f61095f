"""Tables and columns that users have put into the databases of earlier releases."""

import duckdb
import pytest

import blocksift
from blocks.errors import BlocksiftError
from store.database.writer import open_store
from store.export.formats import export
from store.older.released import released_columns
from store.schema import SCHEMA_VERSION, TABLES, is_internal
from tests.store.samples import LATER, ask, fill, outcome, unpack_schema

VERSIONS = range(1, SCHEMA_VERSION)
ASH = "https://trees.test/ash"
LAYOUT = "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"


def plain(db, sql):
    with duckdb.connect(db) as connection:
        return connection.execute(sql).fetchall()


def old_database(version, folder):
    return unpack_schema(version, folder) / "crawl.duckdb"


def upgrade(db):
    remarks = []
    with open_store(db, remarks.append) as store:
        store.compact()
    return remarks


@pytest.mark.parametrize("version", VERSIONS)
def test_a_table_with_the_name_of_a_later_one_of_ours_stays_the_users(version, tmp_path):
    db = old_database(version, tmp_path)
    names = sorted({*TABLES, "notes", "labels"} - released_columns(version).keys())
    for name in names:
        plain(db, f"CREATE TABLE {name.title()} AS SELECT '{ASH}' AS url, 'mine' AS text, 1 AS page_id")

    def check():
        for name in names:
            assert plain(db, f"FROM {name}") == ask(db, f"FROM {name}") == [(ASH, "mine", 1)]
        assert export(db, tmp_path / "out", where=f"url IN (SELECT url FROM {names[0]})") == 1
        export(db, tmp_path / "out")
        assert ask(tmp_path / "out", "SELECT count(*) FROM changes") == [(0,)]
        assert "mine" not in {*blocksift.Crawl(db).links().text, *ask(tmp_path / "out", "SELECT text FROM links")}

    check()
    assert len(upgrade(db)) == sum(name in TABLES and not is_internal(name) for name in names) > 0
    fill(db, outcome(ASH, "Revised.", when=LATER))
    check()


@pytest.mark.parametrize("version", VERSIONS)
def test_only_public_tables_are_left_beside_the_users(version, tmp_path):
    db = old_database(version, tmp_path)
    snapshots = plain(db, "SELECT url, snapshots FROM captures")
    upgrade(db)
    found = plain(db, "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'")
    assert {name for (name,) in found} == {table for table in TABLES if not is_internal(table)}
    assert plain(db, LAYOUT) == plain(fill(tmp_path / "new"), LAYOUT)
    assert all(row in ask(db, "SELECT url, snapshots FROM captures") for row in snapshots)


def test_a_table_that_the_last_release_took_over_is_given_back(tmp_path):
    db = old_database(3, tmp_path)
    plain(db, "CREATE OR REPLACE TABLE notes AS SELECT 'mine' AS remark, 'a' AS site, 1 AS name, ''::BLOB AS note")
    fill(db, outcome(ASH, "Revised.", when=LATER))
    assert plain(db, "SELECT remark FROM notes") == [("mine",)]


@pytest.mark.parametrize("version", VERSIONS)
def test_columns_keep_their_values_and_give_way_to_a_new_one_of_ours(version, tmp_path, monkeypatch):
    monkeypatch.setitem(TABLES, "runs", (*TABLES["runs"], ("later", "VARCHAR", "Of a later release")))
    db = old_database(version, tmp_path)
    plain(db, """ALTER TABLE documents ADD "my label" TEXT; UPDATE documents SET "my label" = title""")
    plain(db, "ALTER TABLE runs ADD Later INT DEFAULT 7; CREATE INDEX by_text ON runs (version)")
    plain(db, "ALTER TABLE captures ADD seen BOOLEAN DEFAULT true; CREATE INDEX by_url ON pages (url)")
    query = f"""SELECT DISTINCT "my label", my_later, later, seen
        FROM runs, documents JOIN captures USING (url) WHERE url = '{ASH}'"""
    assert ask(db, query) == [("On ash", 7, None, True)]
    assert upgrade(db) == ["Your column runs.Later is now my_Later: blocksift needs that name."]
    assert ask(db, query) == [("On ash", 7, None, True)]
    assert plain(db, "SELECT index_name FROM duckdb_indexes() ORDER BY 1") == [("by_text",), ("by_url",)]


@pytest.mark.parametrize("version", VERSIONS)
def test_an_upgrade_that_fails_leaves_the_database_as_it_was(version, tmp_path):
    db = old_database(version, tmp_path)
    plain(db, "DROP VIEW site_stats; CREATE TABLE site_stats AS SELECT 'mine' AS site")
    before = plain(db, LAYOUT), plain(db, "FROM meta"), plain(db, "FROM captures")
    with pytest.raises(BlocksiftError, match=r"which is as it was.*site_stats"):
        upgrade(db)
    assert (plain(db, LAYOUT), plain(db, "FROM meta"), plain(db, "FROM captures")) == before


@pytest.mark.parametrize("version", VERSIONS)
def test_an_upgrade_names_each_view_of_the_users_that_it_breaks(version, tmp_path):
    db = old_database(version, tmp_path)
    (tmp_path / "lost.csv").write_text("a\n1\n")
    plain(
        db,
        f"""CREATE VIEW "my visits" AS SELECT url FROM captures; CREATE VIEW titles AS SELECT title FROM documents;
        CREATE VIEW sites AS SELECT site FROM site_stats; CREATE VIEW outer_one AS FROM "my visits";
        CREATE TABLE lost (a INT); CREATE VIEW broken AS FROM lost; DROP TABLE lost;
        CREATE VIEW of_a_file AS FROM '{tmp_path / "lost.csv"}'""",
    )
    (tmp_path / "lost.csv").unlink()
    remarks = upgrade(db)
    assert [remark.partition(" no longer")[0] for remark in remarks] == ["Your view my visits", "Your view outer_one"]
    plain(db, 'CREATE OR REPLACE VIEW "my visits" AS SELECT url FROM blocksift_internal.captures')
    assert (ASH,) in plain(db, "FROM outer_one") and ("On ash",) in plain(db, "FROM titles")
