"""Columns that the user has added to our tables."""

import duckdb
import pytest
from msgspec.structs import replace

from store.database.connections import ignore
from store.database.writer import open_store
from store.schema import page_id
from tests.store.samples import LATER, ask, fill, outcome, rows_of

URL = "https://a.test/1"
LABELS = 'SELECT url, "my tags", rating FROM documents ORDER BY url'


@pytest.fixture
def db(tmp_path):
    with duckdb.connect(fill(tmp_path / "db", outcome(URL, "One.", "Two."))) as connection:
        connection.execute("""
            ALTER TABLE documents ADD "my tags" TEXT[]; ALTER TABLE documents ADD rating DOUBLE DEFAULT 3;
            UPDATE documents SET "my tags" = ['a, b', 'it''s', 'NULL'], rating = NULL;
            ALTER TABLE pages ADD owner TEXT; UPDATE pages SET owner = 'me';
            ALTER TABLE nodes ADD label INT; UPDATE nodes SET label = node_id""")
    return tmp_path / "db"


def rescore(db, decided):
    with open_store(db, ignore) as store:
        store.spool.put(rows_of(decided, fetched=False))
        store.take_in()


def test_they_outlast_a_refresh_and_a_rescoring(db):
    revised = outcome(URL, "One.", "Two.", "Three.", when=LATER)
    fill(db, revised, outcome("https://a.test/2", "Other."))
    rescore(db, revised)
    assert ask(db, LABELS) == [(URL, ["a, b", "it's", "NULL"], None), ("https://a.test/2", None, 3)]
    assert ask(db, "SELECT owner FROM pages ORDER BY url") == [("me",), (None,)]
    assert ask(db, f"SELECT list(label ORDER BY node_id) FROM nodes WHERE url = '{URL}'") == [([0, 1, 2, None],)]


@pytest.mark.parametrize("forgotten", [False, True])
def test_they_wait_while_a_page_has_no_document(db, forgotten):
    before, whole = ask(db, LABELS), outcome(URL, "One.")
    for _ in range(2):
        rescore(db, replace(whole, status="empty", document=None))
    assert ask(db, LABELS) == []
    if forgotten:
        with open_store(db, ignore) as store:
            store.forget([page_id(URL)], {})
    rescore(db, whole)
    assert ask(db, LABELS) == ([(URL, None, 3)] if forgotten else before)
