"""Stores that users already have. Each file in stores/ was written under its schema, and is never written again."""

import lzma
from pathlib import Path

import pytest

import blocksift
from store.schema import SCHEMA_VERSION
from tests.blocksift.sites import CHOSEN, PLEA, article, paragraphs


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION))
def test_an_old_store_is_read_rescored_and_added_to(version, tmp_path):
    db = tmp_path / "crawl.duckdb"
    db.write_bytes(lzma.decompress((Path(__file__).with_name("stores") / f"schema-{version}.xz").read_bytes()))
    assert sorted(blocksift.Crawl(db).pages().status) == ["gone", "ok", "ok"]
    assert blocksift.Crawl(db).export(tmp_path / "out") == 2

    (tmp_path / "cedar.html").write_text(article("cedar"))
    crawl = blocksift.crawl(
        tmp_path / "cedar.html", db, method="density", impurity="off", keep=CHOSEN[1], drop=CHOSEN[3]
    )
    assert set(crawl.documents().text) == {"\n".join([*paragraphs(name), PLEA]) for name in ("ash", "birch", "cedar")}
