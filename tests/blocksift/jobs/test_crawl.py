"""The crawl as a user runs it: a process of its own, a real browser and a real server."""

import json
import resource
import signal
import sys
import threading

import pyarrow.parquet as pq
import pytest
import zstandard

import blocksift
from store.database.spool import Spool
from tests.blocksift.sites import CHOSEN, PLEA, alive, article, descendants, paragraphs, run, started, until
from tests.store.database.test_connections import held
from tests.store.samples import ask

CRAWL = ["crawl", "urls.txt", *CHOSEN[2:]]
NAMES = ("ash", "birch", "cedar")


@pytest.fixture
def site(new_server, tmp_path):
    server = new_server()
    (tmp_path / "urls.txt").write_text("".join(f"{server.route(f'/{name}', article(name))}\n" for name in NAMES))
    return server


def stall(site, folder):
    """Lists one more page, which answers only once the returned event is set."""
    release = threading.Event()

    def answer(handler):
        release.wait()
        handler.reply(article("elm"))

    with (folder / "urls.txt").open("a") as urls:
        urls.write(site.route("/elm", answer))
    return release


def texts(db):
    return [text for (text,) in ask(db, "SELECT text FROM documents ORDER BY url")]


def finished(db):
    spooled = {int(file.stem, 16) for file in Spool(db).files()}
    return len(spooled | {key for (key,) in ask(db, "SELECT page_id FROM pages")})


def bodies(*names):
    return ["\n".join(paragraphs(name)) for name in names]


def hits(site):
    return [len(site.hits(f"/{name}")) for name in NAMES]


def test_a_list_becomes_a_dataset_and_other_choices_fetch_nothing(site, tmp_path):
    site.route("/robots.txt", "User-agent: *\nDisallow: /barred", "text/plain")
    with (tmp_path / "urls.txt").open("a") as urls:
        urls.write(f"{site.origin}/missing\n{site.route('/barred', article('barred'))}\nnot a url\n")
    first = run(tmp_path, *CRAWL[1:], command=[sys.executable, "-m", "render.crawl"])
    assert (first.returncode, first.stdout) == (0, "")
    assert (
        "6 pages: 3 ok" in first.stderr and "--ignore-robots" in first.stderr and "--allow-private" not in first.stderr
    )
    assert texts(tmp_path / "dataset") == bodies(*NAMES)
    assert ask(tmp_path / "dataset", "SELECT status FROM pages WHERE status <> 'ok' ORDER BY 1") == [
        ("gone",),
        ("invalid_url",),
        ("robots",),
    ]

    requests = len(site.requests)
    assert run(tmp_path, "crawl", "--method", "density", "--impurity", "off", *CHOSEN).returncode == 0
    assert texts(tmp_path / "dataset") == [f"{body}\n{PLEA}" for body in bodies(*NAMES)]
    assert len(site.requests) == requests

    assert "4 ok" in run(tmp_path, *CRAWL, "--ignore-robots").stderr
    assert hits(site) == [1, 1, 1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_crawl_leaves_no_process_and_resumes(site, tmp_path, number):
    release, db = stall(site, tmp_path), tmp_path / "crawl.duckdb"
    with started(tmp_path, *CRAWL, "--timeout", "300") as process:
        until(lambda: site.hits("/elm") and finished(db) == len(NAMES))
        children = descendants(process.pid)
        process.send_signal(number)
        remarks = process.communicate()[1]
    until(lambda: not alive(children))
    assert "Traceback" not in remarks
    assert number == signal.SIGKILL or (process.returncode == 1 and "same command resumes" in remarks)
    release.set()
    assert run(tmp_path, *CRAWL).returncode == 0
    assert texts(db) == bodies(*NAMES, "elm")
    assert hits(site) == [1, 1, 1]


def test_during_a_crawl_readers_are_served_and_another_crawl_is_refused(site, tmp_path):
    release, db = stall(site, tmp_path), tmp_path / "crawl.duckdb"
    with started(tmp_path, *CRAWL, "--timeout", "300") as process:
        until(lambda: site.hits("/elm") and len(texts(db)) == len(NAMES))
        assert run(tmp_path, "sql", "SELECT count(*) AS n FROM documents").stdout == "n\n3\n"
        assert run(tmp_path, "export", "--out", "early").stderr.endswith("impurities.\n3 documents in early\n")
        second = run(tmp_path, *CRAWL)
        assert second.returncode == 1 and "another crawl" in second.stderr
        with held(db, read_only=True):
            release.set()
            assert any("waiting until it is closed" in line for line in process.stderr)
        assert process.wait() == 0
    assert texts(db) == bodies(*NAMES, "elm")


def test_a_write_that_fails_is_one_line_and_loses_nothing(site, tmp_path):
    db = blocksift.crawl([], tmp_path / "crawl.duckdb").db
    with started(tmp_path, *CRAWL) as process:
        until(lambda: site.requests)  # the browser and the worker have started, and are not limited
        resource.prlimit(
            process.pid, resource.RLIMIT_FSIZE, (16_000,) * 2
        )  # room for a spooled page, but for no commit
        remarks = process.communicate()[1]
    assert process.returncode == 1 and remarks.splitlines()[-1].startswith("error: cannot write to")
    assert run(tmp_path, *CRAWL).returncode == 0
    assert texts(db) == bodies(*NAMES)
    assert hits(site) == [1, 1, 1]


def test_credentials_are_sent_but_never_stored_exported_or_printed(new_server, tmp_path):
    proxy, origin = new_server(), new_server().origin
    proxy.route(f"{origin}/ash", article("ash"))
    proxy.route(f"{origin}/shut", "", status=407)
    cookie = {"name": "id", "value": "SECRET", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax"}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    login = ["--proxy", proxy.origin.replace("//", "//me:SECRET@"), "-H", "X-Key: SECRET"]
    done = run(tmp_path, "crawl", f"{origin}/ash", f"{origin}/shut", *login, "--storage-state", "state.json")
    [request] = [request for request in proxy.requests if request.path.endswith("/ash")]
    assert (done.returncode, request.headers["X-Key"], request.headers["Cookie"]) == (0, "SECRET", "id=SECRET")

    db = tmp_path / "crawl.duckdb"
    kept = [ask(db, f"FROM {table}") for (table,) in ask(db, "SELECT table_name FROM duckdb_tables()")]
    kept += [zstandard.decompress(part) for (part,) in ask(db, "SELECT unnest(snapshots) FROM captures")]
    files = [file for file in (tmp_path / "dataset").rglob("*") if file.is_file()]
    kept += [pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes() for file in files]
    assert "On ash" in repr(kept)
    assert "SECRET" not in repr(kept) + done.stderr


def test_the_summary_names_the_option_for_a_page_that_led_to_a_private_address(new_server, tmp_path):
    inner = new_server("127.0.0.77")
    moved = new_server().page("", status=302, headers={"Location": inner.page(article("ash"))})
    assert "--allow-private" in run(tmp_path, "crawl", moved).stderr
    assert inner.requests == []
    assert "1 ok" in run(tmp_path, "crawl", moved, "--allow-private").stderr


def test_retry_and_refresh_never_trade_a_document_for_a_failure(site, tmp_path):
    def crawl(**flags):
        return blocksift.crawl(tmp_path / "urls.txt", tmp_path / "db", drop=CHOSEN[3], **flags).summary

    site.route("/cedar", "", status=404)
    assert crawl().statuses == {"ok": 2, "gone": 1}
    site.route("/cedar", article("cedar"))
    assert crawl().fetched == 0
    assert crawl(retry_failed=True).statuses == {"ok": 3}
    assert hits(site) == [1, 1, 2]
    site.route("/ash", "", status=403)
    site.route("/birch", article("rewritten"))
    summary = crawl(refresh=True)
    assert (summary.fetched, summary.kept_earlier) == (3, 1)
    assert texts(tmp_path / "db") == bodies("ash", "rewritten", "cedar")


def test_a_changed_site_column_regroups_without_a_fetch(site, tmp_path):
    for groups, cleaned in (("xyz", [False] * 3), ("xxz", [True, True, False])):
        lines = [f"{site.origin}/{name},{group}\n" for name, group in zip(NAMES, groups, strict=True)]
        (tmp_path / "urls.csv").write_text("url,site\n" + "".join(lines))
        documents = blocksift.crawl(tmp_path / "urls.csv", tmp_path / "db", drop=CHOSEN[3]).documents()
        assert "".join(documents.site) == groups
        assert [PLEA not in text for text in documents.text] == cleaned
    assert hits(site) == [1, 1, 1]


def test_a_sitemap_is_replaced_by_its_pages(site, tmp_path):
    entries = "".join(f"<url><loc>{site.origin}/{name}</loc></url>" for name in NAMES)
    sitemap = f"{site.origin}/sitemap.xml"
    assert blocksift.crawl(sitemap, tmp_path / "db").summary.statuses == {"gone": 1}
    site.route("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
    for fetched in (3, 0):
        crawl = blocksift.crawl(sitemap, tmp_path / "db", retry_failed=bool(fetched))
        assert (list(crawl.pages().status), crawl.summary.fetched) == (["ok"] * 3, fetched)
