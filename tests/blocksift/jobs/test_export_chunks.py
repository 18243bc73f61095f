"""Chunks by every way in: a document, a database and a dataset."""

import pandas as pd
import pyarrow.parquet as pq
import pytest
from msgspec.structs import asdict

import blocksift
from tests.blocksift.sites import article, paragraphs, run
from tests.store.samples import fill, outcome

SECTIONS = "".join(f'<h2 id="{name}">About {name}</h2><p>{paragraphs(name)[0]}</p>' for name in ("roots", "bark"))


@pytest.fixture(scope="module")
def crawled(server, tmp_path_factory):
    folder, url = tmp_path_factory.mktemp("chunks"), server.page(article("ash", extra=SECTIONS))
    blocksift.crawl([url], folder / "crawl.duckdb", folder / "dataset", keep=".story")
    return folder, url


@pytest.mark.parametrize("db", ["crawl.duckdb", "dataset"])
def test_an_export_has_the_chunks_of_the_document(crawled, db, tmp_path):
    folder, url = crawled
    done = run(folder, "export", "--db", db, "--format", "chunks", "--chunk-size", "600", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    rows = [row | {"headings": list(row["headings"])} for row in pq.read_table(tmp_path / "chunks").to_pylist()]
    document = blocksift.extract(url, keep=".story")
    about = {name: getattr(document, name) for name in ("title", "published", "language", "page_type")}
    assert rows == [asdict(chunk) | about for chunk in document.chunks(600)]
    assert (rows[-1]["link"], rows[-1]["headings"]) == (f"{url}#bark", ["On ash", "About bark"])


def test_chunks_are_sharded_may_be_none_and_belong_to_their_database(tmp_path):
    lines = [f"Line {number}." for number in range(2100)]
    crawl = blocksift.Crawl(fill(tmp_path / "a.duckdb", outcome("https://a.test/", *lines)))
    crawl.export(tmp_path / "out", format="chunks", chunk_size=12, shard_mb=0.001)
    assert len(list(tmp_path.glob("out/chunks/*.parquet"))) == 2
    assert pd.read_parquet(tmp_path / "out/chunks").id.nunique() == 2100
    with pytest.raises(blocksift.BlocksiftError, match="another database"):
        blocksift.Crawl(fill(tmp_path / "b.duckdb")).export(tmp_path / "out", format="chunks")
    crawl.export(tmp_path / "out", format="chunks", where="false")
    assert pd.read_parquet(tmp_path / "out/chunks").shape == (0, 10)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"chunk_size": 500}, "--chunk-size is for"),
        ({"format": "chunks", "chunk_size": 0}, "whole number"),
        ({"images": True}, "--images is for"),
        ({"format": "markdown", "delay": 0}, "only with --images"),
        ({"format": "markdown", "images": True, "images_from": "nowhere.warc"}, "there is no nowhere.warc"),
        ({"since": "last week"}, "is no time"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(tmp_path, given, words):
    with pytest.raises(blocksift.BlocksiftError, match=words):
        blocksift.Crawl(fill(tmp_path / "a.duckdb")).export(tmp_path / "out", **given)
    assert not (tmp_path / "out").exists()
