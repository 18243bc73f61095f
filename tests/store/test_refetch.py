"""Which fetches replace a stored document: the same in the database and in a cluster's shards."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from store.cluster.dataset_storage import DatasetStorage
from store.cluster.shards import SHARDS, Finished, best_entries, write_shard
from store.cluster.volume import Volume
from store.database.connections import ignore
from store.database.spool import Spool
from store.database.writer import open_store
from store.schema import page_id
from tests.store.samples import LATER, ask, failure, outcome, rows_of

A, B = "https://a.test/a", "https://a.test/b"
OAK, ELM, NOTICE = (f"All about the {name}, at some length. " * 40 for name in ("oak", "elm", "works"))
BOUND = "bound: a button was still there after 20 presses"


def fetch(url, text, minutes=0, title="A title", incomplete=None, **capture):
    decided = outcome(url, text, title=title, when=LATER + timedelta(minutes=minutes), incomplete=incomplete)
    return replace(decided, capture=replace(decided.capture, **capture))


@pytest.fixture
def refresh(tmp_path):
    """Stores two articles. Each call is a refresh, and gives the first one's text and why it is stale."""
    rounds = []

    def refresh(*fetches):
        with open_store(tmp_path / "db", ignore) as store:
            for decided in fetches:
                rows = rows_of(decided, round=f"refresh {len(rounds)}")
                store.spool.put(rows)
                store.take_in(wait=False)
                write_shard(Volume(tmp_path), SHARDS, [Finished(rows, decided.status, None)])
            store.take_in()
            rounds.append(store.record_changes(len(rounds) + 1))
            assert {key: entry.known() for key, entry in best_entries(Volume(tmp_path)).items()} == store.known_pages()
        [(text, stale)] = ask(tmp_path / "db", f"SELECT text, stale FROM documents WHERE url = '{A}'")
        return text, stale and stale.partition(":")[0]

    refresh(outcome(A, OAK), outcome(B, ELM))
    return refresh


@pytest.mark.parametrize(
    ("text", "how", "cause"),
    [
        ("Your wait is {} minutes.", {}, "shrunk"),
        ("请稍候，前面还有{}人。", {}, "shrunk"),
        (NOTICE + "{}", {"redirect": "temporary", "final_url": "https://a.test/"}, "redirected"),
        (OAK[:900] + "{}", {"incomplete": BOUND}, "incomplete"),
    ],
)
def test_a_suspect_fetch_is_believed_when_it_is_the_same_an_hour_later(refresh, text, how, cause):
    assert refresh(fetch(A, text.format(17), 0, **how)) == (OAK, cause)
    assert refresh(fetch(A, text.format(9), 59, **how)) == (OAK, cause)
    assert refresh(fetch(A, text.format(4), 60, **how)) == (text.format(4), None)


def test_the_hour_starts_anew_after_another_notice_or_the_article(refresh):
    refresh(fetch(A, "Back soon."))
    assert refresh(fetch(A, "Closed.", 70)) == (OAK, "shrunk")
    assert refresh(fetch(A, OAK, 80)) == (OAK, None)
    assert refresh(fetch(A, "Closed.", 200)) == (OAK, "shrunk")
    assert refresh(failure(A, when=LATER + timedelta(hours=9))) == (OAK, "timeout")


def test_pages_that_now_say_the_same(refresh):
    assert refresh(*(fetch(url, NOTICE, 0, "Works") for url in (A, B))) == (OAK, "same_text")
    assert refresh(fetch(A, NOTICE, 5, "Works")) == (OAK, "same_text")
    assert refresh(fetch(A, OAK, 6)) == (OAK, None)
    assert refresh(fetch(A, NOTICE, 7, "Works")) == (OAK, "same_text")
    assert refresh(fetch(A, NOTICE, 67, "Works")) == (NOTICE, None)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (NOTICE, {"title": "Rewritten"}),
        (NOTICE, {"redirect": "permanent", "final_url": "https://a.test/new"}),
        (f"The latest news. {OAK}", {"incomplete": BOUND}),
        ("An archive says so.", {"source": "saved"}),
    ],
)
def test_a_real_change_is_taken_at_once(refresh, text, how):
    assert refresh(fetch(A, text, **how)) == (text, None)


def test_pages_that_have_moved_for_good_to_one_notice(refresh):
    moved = {"redirect": "permanent", "final_url": "https://a.test/"}
    assert refresh(*(fetch(url, NOTICE, 0, "Works", **moved) for url in (A, B))) == (OAK, "same_text")
    assert refresh(*(fetch(url, NOTICE, 60, "Works", **moved) for url in (A, B))) == (NOTICE, None)


def test_a_page_that_is_merged_into_another_is_believed(refresh):
    assert refresh(fetch(A, NOTICE, 0, "Trees", redirect="permanent", final_url=B), fetch(B, NOTICE, 0, "Trees")) == (
        NOTICE,
        None,
    )


def test_forgetting_a_page_does_not_let_in_the_notice_that_it_shared(refresh, tmp_path):
    refresh(*(fetch(url, NOTICE, 0, "Works") for url in (A, B)))
    storage = DatasetStorage(tmp_path)
    before = storage.known_pages()
    storage.forget([page_id(B)], {})
    assert storage.known_pages() == {page_id(A): before[page_id(A)]}


@pytest.mark.parametrize(("text", "title", "stored"), [(NOTICE, "Works", OAK), (f"{OAK}New.", "A title", f"{OAK}New.")])
def test_after_a_kill_a_possible_notice_is_fetched_again(refresh, tmp_path, text, title, stored):
    Spool(tmp_path / "db").put(rows_of(fetch(A, text, 0, title), round="refresh 1"))
    with open_store(tmp_path / "db", ignore) as store:
        assert (store.known_pages()[page_id(A)].round == "refresh 1") == (stored == text)
    assert ask(tmp_path / "db", f"SELECT text FROM documents WHERE url = '{A}'") == [(stored,)]
