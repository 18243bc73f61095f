"""An export of only what changed."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest

import blocksift
from store.database import connections
from store.database.invocation import Invocation, save_invocation
from store.database.writer import open_store
from store.schema import page_id
from tests.blocksift.sites import run
from tests.store.samples import ask, fill, outcome

TIMES = {
    "old": ("2025-01-01", None),
    "new": ("2025-06-01", None),
    "gone": ("2025-01-01", "2025-06-02"),
    "unknown": (None, None),
}


@pytest.fixture
def crawl(tmp_path):
    db = fill(tmp_path / "crawl.duckdb", *(outcome(f"https://a.test/{name}", name, title=name) for name in TIMES))
    with connections.write(db) as connection:
        for name, times in TIMES.items():
            in_utc = [time and f"{time} 00:00:00+00" for time in times]
            connection.execute("UPDATE documents SET changed_at = ?, gone_at = ? WHERE title = ?", [*in_utc, name])
    return blocksift.Crawl(db)


@pytest.mark.parametrize(
    ("since", "titles"),
    [
        ("2025-06-01", ["gone", "new", "unknown"]),
        (date(2025, 6, 2), ["gone", "unknown"]),
        ("2025-06-01T07:00+08:00", ["gone", "new", "unknown"]),
        (datetime(2025, 6, 2, 0, 1), ["unknown"]),
    ],
)
def test_it_holds_changes_and_deletions(crawl, tmp_path, since, titles):
    assert crawl.export(tmp_path / "out", since=since) == len(titles)
    assert ask(tmp_path / "out", "SELECT title FROM pages ORDER BY title") == [(title,) for title in titles]


def test_a_deleted_page_has_no_chunks_and_is_named_among_the_changes(crawl, tmp_path):
    assert crawl.export(tmp_path / "all", format="chunks") == 3
    assert sorted(pd.read_parquet(tmp_path / "all/chunks").text) == ["new", "old", "unknown"]
    crawl.export(tmp_path / "since", format="chunks", since="2025-05-01", where="title <> 'unknown'")
    rows = pd.read_parquet(tmp_path / "since/chunks")
    assert dict(zip(rows.url, rows.id.notna(), strict=True)) == {
        "https://a.test/new": True,
        "https://a.test/gone": False,
        "https://a.test/unknown": False,  # it may have met the condition before
    }


def test_markdown_files_that_did_not_change_stay(crawl, tmp_path):
    crawl.export(tmp_path / "out", format="markdown")
    with connections.write(crawl.db) as connection:
        connection.execute("UPDATE documents SET title = 'renamed' WHERE title = 'new'")
    crawl.export(tmp_path / "out", format="markdown", since="2025-05-01")
    files = {file.name.partition("-")[0]: file.read_text() for file in tmp_path.glob("out/markdown/*/*.md")}
    assert sorted(files) == ["gone", "old", "renamed", "unknown"]
    assert [name for name, text in files.items() if 'gone_at: "2025-06-02T00:00:00Z"' in text] == ["gone"]


@pytest.mark.parametrize("form", ["parquet", "jsonl", "chunks"])
def test_it_never_replaces_the_default_dataset(crawl, tmp_path, form):
    with pytest.raises(blocksift.BlocksiftError, match="--out"):
        crawl.export(format=form, since="2025-05-01")
    done = run(tmp_path, "export", "--format", form, "--since", "2025-05-01")
    assert done.returncode == 1 and "--out" in done.stderr and not (tmp_path / "dataset").exists()


def test_it_never_replaces_the_tables_of_its_crawl(crawl, tmp_path):
    save_invocation(crawl.db, Invocation(out=str(tmp_path / "tables")), pytest.fail)
    with pytest.raises(blocksift.BlocksiftError, match="name another folder"):
        crawl.export(tmp_path / "tables", since="2025-05-01")


def test_a_copy_comes_in_when_its_original_is_forgotten(tmp_path):
    with open_store(fill(tmp_path / "db", outcome("u:1", "Same."), outcome("u:copy", "Same.")), pytest.fail) as store:
        store.record_changes(1)
        since = datetime.now(UTC)
        store.forget([page_id("u:1")], {})
    blocksift.Crawl(store.path).export(tmp_path / "out", since=since, dedupe="exact")
    assert ask(tmp_path / "out", "SELECT url, text FROM documents ORDER BY url") == [("u:1", None), ("u:copy", "Same.")]
