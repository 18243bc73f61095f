from blocks.lessons import Impurity, Lesson, NodeHash
from store.database import connections, lessons
from store.database.writer import open_store
from store.export.formats import export
from store.stored import Basis
from tests.store.samples import BASIS, ask, failure, fill, outcome

FOOTER = Impurity(-(2**63), "paragraph", "Follow us", 2, 0, False)


def streamed(source, sites):
    with connections.read(source) as connection:
        return {
            site: [(page.url, [item.text for item in page.items]) for page in pages]
            for site, pages in lessons.site_pages(connection, sites)
        }


def test_pages_stream_by_date_then_url_from_a_store_and_a_dataset(tmp_path):
    db = fill(
        tmp_path / "db",
        outcome("u:a", "undated"),
        outcome("u:c", "late", published="2024-05-01"),
        outcome("u:d", "early", "too", published="2023-01-01"),
        outcome("u:b", "late", published="2024-05-01"),
        outcome("u:e", "other", site="b.test"),
        outcome("u:f", "not asked for", site="c.test"),
        failure("u:g"),
    )
    export(db, tmp_path / "out")
    expected = {
        "a.test": [("u:d", ["early", "too"]), ("u:b", ["late"]), ("u:c", ["late"]), ("u:a", ["undated"])],
        "b.test": [("u:e", ["other"])],
    }
    assert streamed(db, ["a.test", "b.test"]) == streamed(tmp_path / "out", ["a.test", "b.test"]) == expected


def test_small_sites_share_a_group_and_a_large_one_has_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "GROUP_PAGES", 3)
    db = fill(tmp_path / "db", *(outcome(f"u:{n}", "text", site=site) for n, site in enumerate("abccccde")))
    with connections.read(db) as connection:
        assert lessons.pending_groups(connection) == [["a", "b"], ["c"], ["d", "e"]]


def test_a_lesson_outdates_only_the_pages_whose_removals_changed(tmp_path):
    db = fill(tmp_path / "db", outcome("u:1", "One", "Follow us"), outcome("u:2", "Two"), outcome("u:3", "x", site="b"))
    with open_store(db, connections.ignore) as store:
        with store.write() as connection:
            lesson = Lesson([FOOTER], [NodeHash(7, 1, 3)], {"u:1": {2: FOOTER.hash}})
            lessons.save_lessons(connection, {"a.test": lesson})
        [page] = store.outdated(BASIS)
        assert (page.capture, page.removals) == (outcome("u:1").capture, {2: FOOTER.hash})
        assert page.analysis and not page.changed
        rescored = list(store.outdated(Basis(BASIS.analyser, "others")))
        assert [(bool(page.analysis), page.changed) for page in rescored] == [(True, True)] * 3
        stale = list(store.outdated(Basis("newer", BASIS.choices)))
        assert [(page.analysis, page.removals) for page in stale] == [(None, {})] * 3
    assert ask(db, "FROM pending_sites") == [("b",)]
    assert ask(db, "FROM node_hashes") == [("a.test", 7, 1, 3)]
    assert lessons.read_impurities(db, "a.test", connections.ignore) == [FOOTER]
