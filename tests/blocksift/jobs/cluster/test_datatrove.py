"""The example step, in a real pipeline."""

import runpy
from pathlib import Path

import pytest
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.writers import ParquetWriter
from pyarrow.parquet import read_table

from tests.blocksift.sites import article, paragraphs

EXAMPLE = Path(__file__).parents[4] / "examples" / "datatrove_step.py"


@pytest.mark.browser
def test_html_becomes_main_content_and_an_empty_page_is_counted(tmp_path):
    step = runpy.run_path(str(EXAMPLE))["BlocksiftExtractor"](keep=".story", drop="nav, footer, h1")
    pages = [
        Document(article("oak", ending=""), "oak", metadata={"url": "https://example.com/oak"}),
        Document("<html><body></body></html>", "blank"),
    ]
    pipeline = [pages, step, ParquetWriter(str(tmp_path / "out"))]
    stats = LocalPipelineExecutor(pipeline, logging_dir=str(tmp_path / "logs")).run()
    (row,) = read_table(tmp_path / "out").to_pylist()
    assert row["text"].split() == " ".join(paragraphs("oak")).split()
    assert (row["id"], row["metadata"]["title"]) == ("oak", "On oak")
    assert stats.stats[0]["dropped_empty"].total == 1
