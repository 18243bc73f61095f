"""What was stored without a tree still gives chunks."""

import duckdb
import pytest

from store.export.formats import export
from tests.store.samples import ask, unpack_schema


@pytest.mark.parametrize("name", ["crawl.duckdb", "dataset"])
@pytest.mark.parametrize("version", [1, 3])
def test_the_chunks_hold_each_documents_text(version, name, tmp_path):
    source, notes = unpack_schema(version, tmp_path / "old") / name, []
    export(source, tmp_path / "out", "chunks", notify=notes.append, chunk_size=100_000)
    rows = duckdb.execute(
        "SELECT url, text, markdown FROM read_parquet(?)", [f"{tmp_path}/out/chunks/*.parquet"]
    ).fetchall()
    documents = ask(source, "SELECT url, text, markdown FROM documents WHERE gone_at IS NULL")
    assert documents
    for url, text, markdown in documents:
        assert "\n".join(row[1] for row in rows if row[0] == url) == text
        if name == "crawl.duckdb":
            assert "\n\n".join(row[2] for row in rows if row[0] == url) == markdown
    assert sum("before blocksift 0.3.0" in note for note in notes) == (name == "dataset")
