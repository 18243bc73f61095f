"""The database and a cluster's shards choose the same capture, whatever the order in which they get them."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from store.cluster.shards import SHARDS, Finished, best_entries, write_shard
from store.cluster.volume import Volume
from store.database.connections import ignore
from store.database.writer import open_store
from store.schema import page_id
from store.stored import Basis, KnownPage
from tests.store.samples import LATER, WHEN, ask, failure, fill, outcome, rows_of

pytestmark = pytest.mark.slow

URL = "https://a.test/1"
WORST_FIRST = [
    failure(URL, "timeout", WHEN),
    failure(URL, "gone", LATER),
    outcome(URL, "Cut.", when=WHEN, incomplete="archive: the record is truncated"),
    outcome(URL, "A teaser.", when=LATER, incomplete="paywall: only the opening"),
    outcome(URL, "Old.", when=WHEN),
    outcome(URL, "New.", when=LATER),
]
numbers = count()


@settings(derandomize=True, max_examples=12, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(0, len(WORST_FIRST) - 1), min_size=2, max_size=4), st.booleans())
def test_the_best_wins(tmp_path, order, in_one_intake):
    folder = tmp_path / str(next(numbers))
    best = WORST_FIRST[max(order)]
    # The deletion holds unless the page was seen at that time too.
    deleted = 1 in order and best.document and not {3, 5} & set(order)
    incomplete = best.document and best.document.incomplete
    known = KnownPage(
        "gone" if deleted else best.status, None, None, incomplete, best.capture.fetched_at, URL, None, False
    )
    with open_store(folder / "db", ignore) as store:
        for decided in (WORST_FIRST[at] for at in order):
            store.spool.put(rows_of(decided))
            write_shard(Volume(folder), SHARDS, [Finished(rows_of(decided), decided.status, None)])
            if not in_one_intake:
                store.take_in()
        store.take_in()
        known = replace(known, stale=store.known_pages()[page_id(URL)].stale)  # this does follow the order
        assert store.known_pages() == {page_id(URL): known}
    assert best_entries(Volume(folder))[page_id(URL)].known() == known
    assert ask(folder / "db", "SELECT text FROM documents") == ([(best.document.text,)] if best.document else [])


@pytest.mark.parametrize("fetched", [True, False])
def test_a_page_that_is_decided_again_replaces_its_rows_where_a_fetch_would_not(tmp_path, fetched):
    with open_store(fill(tmp_path / "db", WORST_FIRST[-1]), ignore) as store:
        store.spool.put(rows_of(WORST_FIRST[3], fetched=fetched, round="refresh 2"))
        store.take_in()
        assert store.turned_away == fetched
        assert store.known_pages()[page_id(URL)].round == "refresh 2"
    assert ask(tmp_path / "db", "SELECT text FROM documents") == [("New." if fetched else "A teaser.",)]


@pytest.mark.parametrize("scripts", [True, False, None])
def test_a_capture_remembers_whether_scripts_ran(scripts, tmp_path):
    page = outcome("https://a.test/1", "Text.")
    db = fill(tmp_path / "db", replace(page, capture=replace(page.capture, scripts=scripts)))
    assert ask(db, "SELECT scripts FROM pages") == [(scripts,)]
    with open_store(db, ignore) as store:
        assert [stored.capture.scripts for stored in store.outdated(Basis("another", ""))] == [scripts]
