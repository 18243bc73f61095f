"""An index that is kept by `export --since` equals a fresh export, whatever was done in between."""

import json
import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from msgspec.structs import replace
from pyarrow.dataset import dataset

from blocks.stages import Capture, Choices, Rule
from blocksift.jobs.executor import Run
from blocksift.jobs.site_pass import update_sites
from blocksift.jobs.unwanted_pages import find_unwanted
from blocksift.pipeline.worker_task import decide_page
from blocksift.pipeline.workers import Workers
from store.database.connections import ignore
from store.database.writer import open_store
from store.export.formats import export
from store.stored import StoredPage
from tests.blocksift.jobs.test_site_pass import Phases
from tests.blocksift.sites import article
from tests.store.samples import ask

NAMES = ("ash", "birch", "cedar")
CHOICES = Choices("density", "literal", (), ("nav, footer, h1",))
VISITS = ("date", "checked_at")


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(1)) as started:
        yield started


@pytest.fixture(scope="module")
def captures(capture_html):
    """Two versions of each page. Ash has a third, which holds birch as its second part."""
    taken = {
        name: [
            capture_html(article(name, extra=extra), f"https://a.test/{name}")
            for extra in ("", "<p>A correction, at last.</p>")
        ]
        for name in NAMES
    }
    second = capture_html(article("birch").replace("On birch", "On ash"), "https://a.test/birch")
    taken["birch"].append(second)
    taken["ash"].append(replace(taken["ash"][0], snapshots=(*taken["ash"][0].snapshots, *second.snapshots)))
    return taken


class History:
    """A database, what can happen to it, and the indexes that follow it."""

    def __init__(self, folder, workers, captures):
        self.folder, self.db, self.workers, self.captures = folder, folder / "db", workers, captures
        self.choices, self.clock = CHOICES, datetime(2025, 1, 1, tzinfo=UTC)
        self.synced = datetime(2000, 1, 1, tzinfo=UTC)
        self.indexes = {"jsonl": {}, "chunks": {}}

    def run(self, *captures, finish=True, forget=None):
        with open_store(self.db, ignore) as store:
            self.clock += timedelta(days=1)
            for capture in captures:
                page = StoredPage(replace(capture, fetched_at=self.clock))
                store.spool.put(self.workers.submit(decide_page, page, self.choices).result()[0].rows)
            store.take_in()
            if forget:
                ids, shortened, _ = find_unwanted([forget], store)
                store.forget(sorted(ids), shortened)
            if not finish:
                self.check()
            update_sites(store, self.workers, Run(self.choices, Phases()))
            store.record_changes(1)

    def fetch(self, name, version, finish=True):
        self.run(self.captures[name][version], finish=finish)

    def delete(self, name):
        self.run(Capture(f"https://a.test/{name}", "gone", self.clock, http_status=404))

    def choose(self, **choices):
        self.choices = replace(self.choices, **choices)
        self.run()

    def edit(self, sql):
        with duckdb.connect(self.db) as connection:
            connection.execute(sql)

    def read(self, form, name, **options):
        export(self.db, self.folder / name, form, "NOT contains(text, 'Withdrawn')", replace=True, **options)
        place = self.folder / name / form
        if form == "markdown":
            return {file.name: file.read_text() for file in place.glob("*/*.md")}
        if form == "chunks":
            rows = dataset(place).to_table().to_pylist()
        else:
            rows = [json.loads(line) for file in place.glob("*.jsonl") for line in file.read_text().splitlines()]
        live = {row["url"]: [] for row in rows}
        for row in rows:
            if row["id"] and not row.get("gone_at"):
                live[row["url"]].append({key: value for key, value in row.items() if key not in VISITS})
        return live

    def check(self):
        """Returns the names of the pages that were sent."""
        since, self.synced = self.synced, datetime.now(UTC)
        for form, index in self.indexes.items():
            index |= (sent := self.read(form, "updates", since=since))
            fresh = self.read(form, "fresh")
            assert {url: rows for url, rows in index.items() if rows} == {
                url: rows for url, rows in fresh.items() if rows
            }
        assert self.read("markdown", "updates", since=since) == self.read("markdown", "fresh")
        return sorted(url.rpartition("/")[2] for url in sent)


def test_each_kind_of_change_is_sent_once(tmp_path, workers, captures):
    history = History(tmp_path, workers, captures)
    history.fetch("ash", 0)
    assert history.check() == ["ash"]
    history.fetch("birch", 2)  # teaches an impurity
    assert history.check() == ["ash", "birch"]
    history.fetch("ash", 0)
    assert history.check() == []
    history.fetch("ash", 0, finish=False)  # is exported with its impurity, which is then removed again
    assert history.check() == ["ash"]
    history.fetch("ash", 2)
    assert ask(history.db, "SELECT url FROM pages WHERE status = 'joined'") == [("https://a.test/birch",)]
    assert history.check() == ["ash", "birch"]
    history.run(forget="https://a.test/ash")
    assert history.check() == ["ash", "birch"] and not ask(history.db, "FROM pages")
    assert history.check() == []


@pytest.mark.parametrize("seed", range(2))
def test_an_index_follows_any_sequence_of_operations(tmp_path, workers, captures, seed):
    chance, history = random.Random(seed), History(tmp_path, workers, captures)
    history.run(*(versions[0] for versions in captures.values()))
    history.check()
    operations = [
        lambda name: history.fetch(name, chance.randrange(len(captures[name])), finish=chance.random() < 0.7),
        lambda name: history.run(captures["ash"][2], captures["birch"][2]),
        history.delete,
        lambda name: history.run(captures[name][0], forget=f"https://a.test/{name}"),
        lambda _: history.choose(impurity="literal" if history.choices.impurity == "off" else "off"),
        lambda _: history.choose(rules=(Rule("a.test", drop=(chance.choice([".story", "p:first-child", "i"]),)),)),
        lambda name: history.edit(f"UPDATE documents SET text = 'Withdrawn' WHERE url LIKE '%{name}'"),
        lambda name: history.edit(
            f"ALTER TABLE documents ADD label INT; UPDATE documents SET label = 1 WHERE url LIKE '%{name}'"
        ),
    ]
    for operation in chance.sample(operations, len(operations)):
        operation(chance.choice(NAMES))
        if chance.random() < 0.7:
            history.check()
    history.check()
