from blocks.impurities import Finding, Impurity, NodeHash, SiteImpurities
from store.database import connections, site_learning
from store.database.writer import open_store
from store.stored import Basis
from tests.store.samples import BASIS, ask, failure, fill, outcome

FOOTER = Impurity(-(2**63), "paragraph", "Follow us", 2, 0, False, "its look")


def test_outlines_stream_by_date_then_url(tmp_path):
    dates = {"u:a": None, "u:c": "2024-05-01", "u:d": "2023-01-01", "u:b": "2024-05-01"}
    pages = [outcome(url, "text", published=date) for url, date in dates.items()]
    others = outcome("u:e", "other", site="b.test"), outcome("u:f", "not asked for", site="c.test"), failure("u:g")
    with connections.write(fill(tmp_path / "db", *pages, *others)) as connection:
        connection.execute("UPDATE ledger SET outline = 'packed'")
        streamed = {site: list(pages) for site, pages in site_learning.site_pages(connection, ["a.test", "b.test"])}
    assert [page.header.url for page in streamed["a.test"]] == ["u:d", "u:b", "u:c", "u:a"]
    assert streamed["a.test"] == sorted(streamed["a.test"], key=lambda page: page[0].order())
    assert [(page.header.url, page.outline) for page in streamed["b.test"]] == [("u:e", b"packed")]


def test_small_sites_share_a_group_and_a_large_one_has_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(site_learning, "GROUP_PAGES", 3)
    db = fill(tmp_path / "db", *(outcome(f"u:{n}", "text", site=site) for n, site in enumerate("abccccde")))
    with connections.read(db) as connection:
        assert site_learning.pending_groups(connection) == [["a", "b"], ["c"], ["d", "e"]]


def test_learning_outdates_only_the_pages_whose_removals_changed(tmp_path):
    db = fill(tmp_path / "db", outcome("u:1", "One", "Follow us"), outcome("u:2", "Two"), outcome("u:3", "x", site="b"))
    with open_store(db, connections.ignore) as store:
        with store.write() as connection:
            found = Finding(FOOTER.hash, "u:1", 2, 2, 0, False, "its look", 1)
            learned = SiteImpurities([found], [NodeHash(7, 1, 3)], {"u:1": {2: FOOTER.hash}})
            site_learning.save_impurities(connection, {"a.test": learned})
        [page] = store.outdated(BASIS)
        assert (page.capture, page.removals) == (outcome("u:1").capture, {2: FOOTER.hash})
        assert page.analysis and not page.changed
        rescored = list(store.outdated(Basis(BASIS.analyser, "others")))
        assert [(bool(page.analysis), page.changed) for page in rescored] == [(True, True)] * 3
        stale = list(store.outdated(Basis("newer", BASIS.choices)))
        assert [(page.analysis, page.removals) for page in stale] == [(None, {})] * 3
    assert ask(db, "FROM pending_sites") == [("b",)]
    assert ask(db, "FROM node_hashes") == [("a.test", 7, 1, 3)]
    assert site_learning.read_impurities(db, "a.test", connections.ignore) == [FOOTER]
