"""Whoever passes an option of an earlier release is told what to do, and a store that remembers one still works."""

import pytest

import blocksift
from blocksift.reports.command_lines import repeating
from store.database.invocation import Invocation, read_invocation, save_invocation
from tests.blocksift.sites import run
from tests.store.samples import unpack_schema


def test_scripts_auto_is_refused_with_advice(tmp_path):
    done = run(tmp_path, "crawl", "--scripts", "auto", "page.html")
    assert done.returncode == 2 and "leave the option out" in done.stderr
    with pytest.raises(blocksift.BlocksiftError, match="leave the option out"):
        blocksift.Extractor(scripts="auto")


def test_a_store_that_remembers_scripts_auto_does_not_offer_it(tmp_path):
    db = unpack_schema(3, tmp_path) / "crawl.duckdb"
    save_invocation(db, Invocation(options={"scripts": "auto", "per_host": 1}), print)
    assert repeating(read_invocation(db, print), "crawl") == "blocksift crawl --per-host 1"
