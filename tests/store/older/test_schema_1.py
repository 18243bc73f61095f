"""What the release of schema 1 wrote, which is never written again.

It crawled ash, birch and a 404 into `crawl.duckdb` and `dataset` (in all three formats), and on Ray into `cluster`.
A further crawl was interrupted with elm in the spool.
"""

import os
import shutil

import duckdb
import pytest

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from store import schema
from store.choices import read_choices
from store.cluster import partitions, run_log
from store.cluster.shards import SHARDS, Finished, best_entries, read_rows, write_shard
from store.cluster.volume import Volume
from store.database import connections
from store.database.intake import insert_pages
from store.database.writer import open_store
from store.export.formats import export, reserve
from store.location import Remote
from tests.store.samples import LATER, ask, contents, fill, outcome, rows_of, unpack_schema

pytestmark = pytest.mark.slow

CHOSEN = Choices("density", "literal", (".story",), ("nav, footer, h1", ".private"))
ASH, BIRCH, ELM = (f"https://trees.test/{name}" for name in ("ash", "birch", "elm"))
COLUMNS = "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() WHERE NOT internal"
COLUMNS += " ORDER BY table_name, column_index"


@pytest.fixture
def old(tmp_path):
    return unpack_schema(1, tmp_path / "old")


@pytest.fixture
def db(old):
    return old / "crawl.duckdb"


@pytest.mark.parametrize("name", ["crawl.duckdb", "dataset", "cluster", "uri"])
def test_a_reader_sees_the_new_columns_and_writes_nothing(old, name, tmp_path):
    before = contents(old)
    source = Remote((old / "cluster").as_uri()) if name == "uri" else old / name
    export(source, tmp_path / "out")
    for place in (source, tmp_path / "out"):
        assert ask(place, "SELECT url, incomplete, opt_out, posts FROM documents ORDER BY url") == [
            (ASH, None, None, None),
            (BIRCH, None, None, None),
        ]
        assert ask(place, "SELECT DISTINCT folded FROM nodes") == [(None,)]
        assert ask(place, "SELECT pages, documents, impurities, incomplete FROM site_stats") == [(3, 2, 1, 0)]
    assert read_choices(source).drop == (() if name == "dataset" else CHOSEN.drop)
    assert contents(old) == before


def test_a_crawl_upgrades_the_database_and_takes_in_its_spool(db, tmp_path):
    rows = ask(db, "FROM nodes ORDER BY ALL")
    with open_store(db, connections.ignore) as store:
        assert store.choices() == CHOSEN
        assert len(store.known_pages()) == 4
    assert ask(db, "SELECT url FROM documents ORDER BY url") == [(ASH,), (BIRCH,), (ELM,)]
    assert ask(db, f"FROM nodes WHERE url <> '{ELM}' ORDER BY ALL") == rows
    assert ask(db, COLUMNS) == ask(fill(tmp_path / "new"), COLUMNS)


def test_the_users_own_tables_and_views_go_on_working(db):
    with duckdb.connect(db) as connection:
        connection.execute("CREATE TABLE mine AS SELECT url FROM documents; CREATE VIEW wide AS FROM documents")
    query = "SELECT count(*) FROM mine JOIN wide USING (url)"
    assert ask(db, query) == ask(fill(db), query) == [(2,)]


def test_an_interrupted_upgrade_changes_nothing(db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(connections, "write_setting", interrupt)
        fill(db)
    with duckdb.connect(db, read_only=True) as plain:
        assert "incomplete" not in plain.sql("FROM documents").columns
    assert len(ask(fill(db), "FROM documents")) == 3


def test_a_declared_table_is_added_too(db, monkeypatch):
    monkeypatch.setitem(schema.TABLES, "later", (schema.URL,))
    monkeypatch.setitem(schema.ABOUT, "later", "Of a later release")
    assert ask(db, "SELECT url FROM later") == []
    fill(db)
    with duckdb.connect(db, read_only=True) as plain:
        assert plain.sql("FROM later").columns == ["url"]


def test_the_choices_of_a_first_run_that_was_interrupted_count(db):
    with duckdb.connect(db) as connection:
        connection.execute("DELETE FROM runs")
    assert read_choices(db).drop == CHOSEN.drop


@pytest.mark.parametrize("form", ["parquet", "jsonl", "markdown"])
def test_an_export_that_names_no_database_goes_to_one_that_has_all_its_pages(old, db, form):
    other = fill(old / "other", outcome(ASH, "Ash.", when=LATER))
    with pytest.raises(BlocksiftError, match="lacks 1 of the documents"):
        export(other, old / "dataset", form)
    assert export(db, old / "dataset", form) == 2
    assert export(fill(db), old / "dataset", form) == 3
    with pytest.raises(BlocksiftError, match="another database"):
        export(other, old / "dataset", form)


@pytest.mark.parametrize("name", ["dataset", "cluster"])
def test_a_new_database_does_not_empty_a_dataset(old, name):
    with pytest.raises(BlocksiftError, match="--replace"), reserve(old / "new.duckdb", old / name):
        pass


@pytest.mark.parametrize("times_kept", [True, False])
def test_an_edit_of_markdown_without_digests_is_never_lost(old, db, times_kept):
    folder = old / "dataset/markdown"
    ash, birch = sorted(folder.glob("*/*.md"))
    ash.write_text("mine")
    if not times_kept:
        os.utime(ash, (0, 0))
    export(fill(db, outcome(BIRCH, "Revised.", when=LATER)), old / "dataset", "markdown")
    kept = ash if times_kept else folder / ".before-upgrade" / ash.relative_to(folder)
    assert kept.read_text() == "mine"
    assert not birch.exists() and len(list(folder.glob("a.test/*.md"))) == 1


def test_a_clusters_shards_go_on_beside_new_ones(old, tmp_path):
    volume = Volume(old / "cluster")
    with partitions.reserve(volume):
        assert (run_log.choices(volume).drop, run_log.finished_runs(volume)) == (CHOSEN.drop, 1)
        run_log.save_choices(volume, CHOSEN)
        earlier = outcome(ASH, "Earlier.", when=LATER.replace(year=2020))
        pages = [earlier, outcome(BIRCH, "Later." * 500, when=LATER)]
        write_shard(volume, SHARDS, [Finished(rows_of(page), "ok", None) for page in pages])
        with connections.write(fill(tmp_path / "db")) as connection:
            insert_pages(connection, list(read_rows(volume, best_entries(volume).values())))
        [name] = [file.stem.removeprefix("part-") for file in (old / "cluster/pages").iterdir()]
        assert partitions.finished(volume, [name]) == set()
        partitions.write(volume, name, tmp_path / "db", partitions.Receipt(dict.fromkeys(schema.EXPORTED, 0), {}))
        partitions.publish(volume, [name])
    found = ask(old / "cluster", "SELECT date[:4], text[:6] FROM documents ORDER BY url")
    assert [year for year, _ in found] == ["2024", "2025"] and found[1][1] == "Later."

    shutil.rmtree(old / "cluster/.work")
    assert read_choices(old / "cluster").drop == CHOSEN.drop
