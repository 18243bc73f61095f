"""In schema 3 an item had no price."""

import pyarrow as pa

from store.arrow import read_batch, write_batch
from store.database.writer import open_store
from tests.store.samples import ask, unpack_schema


def test_a_spooled_item_gains_the_new_fields():
    item = {"title": "Tea", "url": "u", "text": "Green", "image": "i"}
    data = write_batch(pa.RecordBatch.from_pylist([{"url": "u", "items": [item]}]))
    assert read_batch("documents", data)["items"].to_pylist() == [[item | {"price": None, "currency": None}]]


def test_an_older_store_shows_them_before_and_after_its_upgrade(tmp_path):
    unpack_schema(3, tmp_path)
    database, query = next(tmp_path.rglob("*.duckdb")), "SELECT DISTINCT items[1].price, product.price FROM documents"
    assert ask(database, query) == [(None, None)]
    with open_store(database, print):
        pass
    assert ask(database, query) == [(None, None)]
