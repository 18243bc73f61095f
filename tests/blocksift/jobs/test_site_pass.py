"""The store, the workers and the site pass together, on captures that are taken once."""

import random
from contextlib import closing

import pytest
from msgspec.structs import replace

from blocks.fields.field import SiteField
from blocks.stages import Choices
from blocksift.jobs.executor import Run
from blocksift.jobs.site_pass import update_sites
from blocksift.pipeline.page import outline_of, sift
from blocksift.pipeline.worker_task import decide_page
from blocksift.pipeline.workers import Workers
from scoring.impurity.outline import pack_outline
from store.database import connections
from store.database.site_learning import site_pages
from store.database.writer import open_store
from store.schema import EXPORTED, page_id
from store.stored import StoredPage
from tests.blocksift.sites import PLEA, article
from tests.store.samples import ask

CHOICES = Choices(impurity="literal", drop=("nav, footer, h1",))
EXTRA = (
    '<img src="/{0}.png" width="600" height="400"><p><a href="/{0}">More on the {0} and on what came after it</a></p>'
)


class Phases(dict):
    def begin(self, phase, total):
        self[phase] = total

    def note(self, message):
        pass

    def advance(self):
        pass


@pytest.fixture(scope="module")
def captures(capture_html):
    pages = {name: article(name, extra=EXTRA.format(name)) for name in ("ash", "birch", "cedar")}
    pages["elm"] = article("elm", ending="This one ends in a way of its own, as no other does.")
    taken = [capture_html(html, f"https://a.test/{name}") for name, html in pages.items()]
    return [*taken, capture_html(article("fir"), "https://b.test/fir")]


@pytest.fixture(scope="module")
def crawl():
    with closing(Workers(1)) as workers:

        def run(db, captures=(), choices=CHOICES, regroup=None):
            phases = Phases()
            with open_store(db, connections.ignore) as store:
                for capture in captures:
                    store.spool.put(workers.submit(decide_page, StoredPage(capture), choices).result()[0].rows)
                store.take_in()
                if regroup:
                    store.regroup(regroup)
                update_sites(store, workers, Run(choices, phases))
            return phases

        yield run


def tables(db):
    with connections.read(db) as connection:
        return {name: connection.execute(f"FROM {name} ORDER BY ALL").fetchall() for name in (*EXPORTED, "node_hashes")}


def pleading(db):
    return [name for (name,) in ask(db, f"SELECT url[16:] FROM documents WHERE contains(text, '{PLEA}') ORDER BY 1")]


@pytest.fixture(scope="module")
def undisturbed(crawl, captures, tmp_path_factory):
    db = tmp_path_factory.mktemp("site_pass") / "db"
    assert crawl(db, captures) == {"Learning": 2, "Cleaning": 3}
    assert pleading(db) == ["fir"]
    return tables(db)


def test_a_later_page_cleans_an_earlier_one_and_an_idle_run_does_nothing(crawl, captures, tmp_path):
    db = tmp_path / "db"
    crawl(db, captures[:1])
    assert pleading(db) == ["ash"]
    assert crawl(db, captures[1:2]) == {"Learning": 1, "Cleaning": 2}
    assert pleading(db) == []
    assert ask(
        db, "SELECT DISTINCT text, selected, kept FROM nodes WHERE impurity IN (SELECT hash FROM impurities)"
    ) == [(PLEA, True, False)]
    assert crawl(db, captures[2:3]) == {"Learning": 1, "Cleaning": 1}
    assert crawl(db) == {"Learning": 0}


@pytest.mark.parametrize("seed", range(2))
def test_any_order_and_any_split_give_the_same_tables(crawl, captures, undisturbed, tmp_path, seed):
    order = random.Random(seed).sample(captures, len(captures))
    for portion in (order[: seed + 1], order[seed + 1 :], order[:1]):
        crawl(tmp_path / "db", portion)
    assert tables(tmp_path / "db") == undisturbed


def test_a_change_of_fields_decides_no_page_again(crawl, captures, undisturbed, tmp_path):
    with_field = replace(CHOICES, fields=(SiteField("a.test", "heading", "h1"),))
    crawl(tmp_path / "db", captures)
    assert crawl(tmp_path / "db", choices=with_field) == {"Reading fields": 4, "Learning": 0}
    assert ('{"heading":"On elm"}',) in ask(tmp_path / "db", "SELECT fields FROM documents")
    assert crawl(tmp_path / "db", choices=with_field) == {"Learning": 0}
    crawl(tmp_path / "fresh", captures, with_field)
    assert tables(tmp_path / "db") == tables(tmp_path / "fresh")
    assert crawl(tmp_path / "db") == {"Reading fields": 4, "Learning": 0}
    assert tables(tmp_path / "db") == undisturbed


def test_other_choices_and_back_again(crawl, captures, undisturbed, tmp_path):
    db = tmp_path / "db"
    crawl(db, captures, Choices("density", "guarded", drop=(".story p:first-child",)))
    assert tables(db) != undisturbed
    assert crawl(db)["Rescoring"] == len(captures)
    assert tables(db) == undisturbed
    assert crawl(db, choices=replace(CHOICES, impurity="off")) == {"Learning": 2, "Cleaning": 3}
    assert pleading(db) == ["ash", "birch", "cedar", "fir"]
    assert ask(db, "FROM impurities") == []


def test_a_new_grouping_teaches_both_the_old_site_and_the_new(crawl, captures, undisturbed, tmp_path):
    db = tmp_path / "db"
    crawl(db, captures)
    moved = {page_id("https://a.test/birch"): "b.test", page_id("https://a.test/cedar"): "mine"}
    crawl(db, regroup=moved)
    assert pleading(db) == ["ash", "cedar"]
    assert ask(db, "SELECT DISTINCT site FROM impurities") == [("b.test",)]
    crawl(db, regroup=dict.fromkeys(moved))
    assert tables(db) == undisturbed


def test_a_stale_analysis_is_made_again_from_the_snapshot(crawl, captures, undisturbed, tmp_path):
    db = tmp_path / "db"
    crawl(db, captures)
    with connections.write(db) as connection:
        connection.execute("UPDATE ledger SET analyser = 'old'; UPDATE captures SET analysis = 'unreadable'")
    crawl(db)
    assert tables(db) == undisturbed


@pytest.mark.parametrize("fatal", range(2, 5))
def test_a_run_that_ends_before_any_write_is_completed_by_the_next(crawl, captures, undisturbed, tmp_path, fatal):
    writes, write = iter(range(1, 99)), connections.write

    def failing(*arguments, **options):
        if next(writes) == fatal:
            raise KeyboardInterrupt
        return write(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(connections, "write", failing)
        crawl(tmp_path / "db", captures)
    crawl(tmp_path / "db")
    assert tables(tmp_path / "db") == undisturbed


def test_the_store_teaches_just_what_the_outcome_would(crawl, captures, tmp_path):
    choices = replace(CHOICES, keep=(".story",))
    crawl(tmp_path / "db", captures[:1], choices)
    with connections.read(tmp_path / "db") as connection:
        stored = [page.outline for _, pages in site_pages(connection, ["a.test"]) for page in pages]
    assert stored == [pack_outline(outline_of(sift(captures[0], choices)))]


def test_the_store_counts_all_nodes_and_the_pages_that_lost_an_impurity(crawl, captures, tmp_path):
    crawl(tmp_path / "db", captures, replace(CHOICES, impurity="guarded"))
    [(text, pages, removed_from, evidence)] = ask(
        tmp_path / "db", "SELECT text, pages, removed_from, evidence FROM impurities"
    )
    assert (text, pages, removed_from) == (PLEA, 3, 3) and "reads like a plea" in evidence
    counts = "SELECT DISTINCT pages, selected, kept FROM node_stats WHERE site = 'a.test' AND "
    assert ask(tmp_path / "db", f"{counts} text = '{PLEA}'") == [(3, 3, 0)]
    assert ask(tmp_path / "db", f"{counts} contains(path, 'footer')") == [(4, 0, 0)]


def test_the_users_columns_outlast_learning(crawl, captures, tmp_path):
    crawl(db := tmp_path / "db", captures[:2])
    for table in ("impurities", "node_hashes"):
        with connections.write(db) as connection:
            connection.execute(f"ALTER TABLE {table} ADD COLUMN remark VARCHAR")
        with connections.write(db) as connection:
            connection.execute(f"UPDATE {table} SET remark = 'mine' WHERE pages = 2")
    crawl(db, captures[2:3])
    for table in ("impurities", "node_hashes"):
        assert ask(db, f"SELECT pages FROM {table} WHERE remark = 'mine'") == [(3,)]


def test_a_page_that_breaks_the_analysis_is_a_row(crawl, captures, tmp_path):
    crawl(tmp_path / "db", [replace(captures[0], snapshots=(b"broken",)), captures[1]])
    assert ask(tmp_path / "db", "SELECT status, error[:15] FROM pages ORDER BY url") == [
        ("crashed", "analysis failed"),
        ("ok", None),
    ]
