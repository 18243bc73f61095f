"""However a store came about, its tables and its dataset are those of a fresh run. All bounds are small here."""

import random
from contextlib import closing, suppress
from datetime import timedelta

import msgspec
import pytest
from msgspec.structs import replace

from blocks.snapshot import Element, Snapshot, Style, pack
from blocks.stages import Capture, Choices, Rule
from blocksift.jobs.executor import Run
from blocksift.jobs.site_pass import update_sites
from blocksift.pipeline.worker_task import decide_page
from blocksift.pipeline.workers import Workers
from scoring.impurity import counters
from store.database import compaction, connections
from store.database.writer import open_store
from store.export import folders, formats, swap, table_shards
from store.schema import page_id
from store.stored import StoredPage
from tests.blocksift.jobs.test_site_pass import Phases
from tests.scoring.impurity.sites import PLEA, prose
from tests.store.samples import WHEN, ask

pytestmark = pytest.mark.slow

SITE = "a.test"
# All but the times at which changes were noticed.
COMPARED = ["pages", "blocks", "nodes", "links", "impurities", "(SELECT * EXCLUDE (changed_at) FROM documents)"]
STEPS = ["in order", "out of order", "undated", "refresh", "forget", "rule", "choices", "crash", "in order"]


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(1)) as started:
        yield started


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    monkeypatch.setattr(counters, "FORGET_PAGES", 3)
    monkeypatch.setattr(counters, "RETIRE_PAGES", 6)
    monkeypatch.setattr(table_shards, "SHARD_PAGES", 8)
    monkeypatch.setattr(compaction, "MERGE_PAGES", 16)


def capture(chance, url, day, step):
    number = chance.randrange(10**6)
    repeats = [PLEA, f"That was issue {number}. Follow us for the next one.", f"Subscribe to our newsletter, {day}."]
    lines = [*prose(number, 2), *(line for line in repeats if chance.random() < 0.5)]
    elements = [
        Element("html", -1, 0, 0, 0, 800, 900, 1, {}, [1]),
        Element("body", 0, 0, 0, 0, 800, 900, 1, {}, list(range(2, 2 + len(lines)))),
        *(Element("p", 1, 0, 0, 90 * at, 800, 80, at + 1, {}, [line]) for at, line in enumerate(lines)),
    ]
    meta = [] if day is None else [("article:published_time", f"{WHEN + timedelta(days=day):%Y-%m-%d}")]
    styles = [Style("block", "static", "visible", 16, 400, "rgb(0, 0, 0)")]
    snapshot = Snapshot(url, url, elements, styles, 800, 900, title=f"On {number}", language="en", meta=meta)
    packed = pack(msgspec.json.encode(snapshot).decode())
    return Capture(url, "ok", WHEN + timedelta(days=step), url, 200, snapshots=(packed,))


def crawl(folder, workers, choices, captures=(), forgotten=()):
    with open_store(folder / "db", pytest.fail) as store:
        for each in captures:
            store.spool.put(workers.submit(decide_page, StoredPage(each), choices).result()[0].rows)
        store.take_in()
        if forgotten:
            store.forget(list(map(page_id, forgotten)), {})
        update_sites(store, workers, Run(choices, Phases()))
        store.record_changes(1)
        store.compact()
    formats.export(folder / "db", folder / "out")


def rows(place, tables=COMPARED):
    with connections.read(place) as connection:
        return [connection.execute(f"FROM {table} ORDER BY ALL").fetchall() for table in tables]


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("seed", range(2))
def test_any_history_ends_as_a_fresh_run_does(seed, workers, tmp_path, monkeypatch):
    chance, choices = random.Random(seed), Choices(method="density")
    pages = {each.url: each for day in range(30) for each in [capture(chance, f"https://{SITE}/{day}", day, 0)]}
    crawl(tmp_path, workers, choices, pages.values())
    for step, kind in enumerate(chance.sample(STEPS, len(STEPS)), 1):
        urls, forgotten = [f"https://{SITE}/{chance.randrange(100, 10**6)}" for _ in range(2)], []
        day = {"in order": 30 + step, "undated": None}.get(kind, chance.randrange(30))
        if kind == "refresh":
            urls = chance.sample(sorted(pages), 3)
        elif kind == "forget":
            urls, forgotten = [], chance.sample(sorted(pages), 3)
        elif kind == "rule":
            choices = replace(choices, rules=(Rule(SITE, drop=("p:first-child",)),))
        elif kind == "choices":
            choices = replace(choices, method="visual", impurity="literal")
        captures = [capture(chance, url, day, step) for url in urls]
        pages = {url: each for url, each in pages.items() if url not in forgotten} | {c.url: c for c in captures}
        if kind == "crash":
            for place in ((formats, "write_card"), (folders, "swap_in"), (swap, "_link")):
                before = rows(tmp_path / "out")
                with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                    patch.setattr(*place, interrupt)
                    crawl(tmp_path, workers, choices, captures)
                assert rows(tmp_path / "out") in (before, rows(tmp_path / "db"))
        crawl(tmp_path, workers, choices, captures, forgotten)
        if step % 3:  # a stale shard would still be there
            continue
        fresh = tmp_path / str(step)
        crawl(fresh, workers, choices, pages.values())
        assert rows(tmp_path / "out") == rows(fresh / "db"), kind
        assert rows(tmp_path / "db", ["node_hashes"]) == rows(fresh / "db", ["node_hashes"]), kind
        assert rows(tmp_path / "db", ["documents", "changes"]) == rows(tmp_path / "out", ["documents", "changes"])
        assert ask(tmp_path / "out", "FROM nodes WHERE impurity <> 0")
    assert len(list(tmp_path.glob("out/nodes/*.parquet"))) > 3
