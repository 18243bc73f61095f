"""Stores that users already have. Each was written by the release of its schema, and is never written again."""

import shutil

import duckdb
import pytest

import blocksift
from store.schema import SCHEMA_VERSION
from tests.blocksift.sites import CHOSEN, PLEA, article, paragraphs, run
from tests.store.samples import ask, unpack_schema


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION))
def test_an_old_store_is_read_rescored_and_added_to(version, tmp_path):
    db = unpack_schema(version, tmp_path / "old") / "crawl.duckdb"
    shutil.rmtree(f"{db}.spool")
    with duckdb.connect(db) as connection:
        connection.execute("ALTER TABLE documents ADD label TEXT; UPDATE documents SET label = upper(title)")
        connection.execute(f"CREATE TABLE {'revisions' if version > 1 else 'links'} AS SELECT 'mine' AS url")
    assert blocksift.Crawl(db).export(tmp_path / "updates", format="chunks", since="2020-01-01") == 2
    assert sorted(blocksift.Crawl(db).pages().status) == ["gone", "ok", "ok"]
    assert blocksift.Crawl(db).export(tmp_path / "out") == 2

    (tmp_path / "cedar.html").write_text(article("cedar"))
    crawl = blocksift.crawl(
        tmp_path / "cedar.html", db, method="density", impurity="off", keep=CHOSEN[1], drop=[CHOSEN[3], ".private"]
    )
    assert set(crawl.documents().text) == {"\n".join([*paragraphs(name), PLEA]) for name in ("ash", "birch", "cedar")}
    assert ask(db, "SELECT label FROM documents ORDER BY title") == [("ON ASH",), ("ON BIRCH",), (None,)]
    assert ask(db, f"FROM {'revisions' if version > 1 else 'links'}") == [("mine",)]


@pytest.mark.parametrize(
    ("flags", "names"),
    [(["--out", "dataset"], "ash birch cedar elm"), (["--out", "cluster", "--ray", "local"], "ash birch cedar")],
    ids=["database", "cluster"],
)
@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION))
def test_a_crawl_goes_on_with_the_old_choices_spool_and_dataset(version, flags, names, tmp_path):
    if "--ray" in flags:
        pytest.importorskip("ray")
    folder = unpack_schema(version, tmp_path)
    (folder / "cedar.html").write_text(article("cedar", extra='<p class="private">Call me at home.</p>'))
    done = run(folder, "crawl", "cedar.html", *flags)
    assert done.returncode == 0, done.stderr
    texts = ask(folder / flags[1], "SELECT text FROM documents ORDER BY title")
    assert texts == [("\n".join([*paragraphs(name), PLEA]),) for name in names.split()]
    assert ask(folder / flags[1], "SELECT count(*) FROM nodes WHERE folded IS NULL") == [(0,)]
