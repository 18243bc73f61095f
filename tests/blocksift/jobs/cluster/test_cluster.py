"""Whole crawls on `--ray local`, which listens on loopback and asks nothing of any other address."""

import os
import socket
import sys
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from uuid import uuid4

import psutil
import pytest
from moto.server import ThreadedMotoServer
from pyarrow.fs import S3FileSystem
from pyarrow.parquet import read_table

import blocksift
from blocksift.jobs.summary import Changes
from render.sources.targets import html_target
from render.target import Target
from store.schema import EXPORTED
from tests.blocksift.jobs.following_sites import (
    CHOSEN,
    TROUBLED,
    assert_nothing_was_lost,
    make_trouble,
    page,
    publish,
    tagged,
)
from tests.blocksift.sites import PLEA, article, paragraphs, run, until
from tests.made_files import docx, line, paragraph, pdf, zipped
from tests.store.samples import ask

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the extra blocksift[ray]")

NAMES = ["oak", "elm", "ash", "yew", "fir", "box"]
SECRET = "open-sesame-4711"
FURNITURE = "nav, footer, h1"
VARYING = ["date", "checked_at", "changed_at", "digest", "revised_at", "fetched_at", "elapsed_ms"]


@pytest.fixture(autouse=True)
def nothing_outlives_the_job(monkeypatch):
    mark = uuid4().hex
    monkeypatch.setenv("BLOCKSIFT_TEST", mark)
    monkeypatch.setenv("SPT_NOENV", "1")  # or Ray's process titles overwrite the environment

    def left():
        found = psutil.process_iter(["environ"])
        return [each for each in found if (each.info["environ"] or {}).get("BLOCKSIFT_TEST") == mark]

    yield
    until(lambda: not left())


def contents(folder, table):
    found = read_table(folder / table)
    rows = found.drop_columns([name for name in VARYING if name in found.column_names]).to_pylist()
    return found.schema, sorted(rows, key=repr)


def test_the_dataset_is_that_of_one_machine_and_a_restart_changes_nothing(tmp_path, new_server):
    sites = [new_server(), new_server()]
    urls = [site.route(f"/{name}", article(name)) for site in sites for name in NAMES]
    sites[1].route("/sitemap.xml", f"<urlset>{''.join(f'<url><loc>{u}</loc></url>' for u in urls[6:])}</urlset>")
    (tmp_path / "saved.html").write_text(article("saved"))
    sources = [*urls[:6], sites[0].origin + "/missing", sites[1].origin + "/sitemap.xml", "saved.html"]
    (tmp_path / "saved.zip").write_bytes(zipped({"form.docx": docx(paragraph("Sign below."))}))
    sources += ["saved.zip", sites[0].route("/tides.pdf", pdf(line("Noon.", 200)), "application/pdf")]
    crawl = ["crawl", *sources, "--drop", FURNITURE, "-H", f"X-Key: {SECRET}"]
    on_ray = [*crawl, "--ray", "local", "--out", "spread", "--delay", "0.5", "--per-host", "1"]

    first = run(tmp_path, *on_ray)
    assert first.returncode == 0 and "Warning" not in first.stderr, first.stderr
    for site in sites:
        visits = [hit for name in NAMES for hit in site.hits(f"/{name}")]
        assert [hit.headers["X-Key"] for hit in visits] == [SECRET] * len(NAMES)
    starts = sorted(hit.time for name in NAMES for hit in sites[0].hits(f"/{name}"))
    assert sum(later - earlier for earlier, later in pairwise(starts[1:])) > 1

    assert run(tmp_path, *crawl).returncode == 0
    for table in EXPORTED:
        assert contents(tmp_path / "spread", table) == contents(tmp_path / "dataset", table), table
    assert sum(PLEA in row["text"] for row in contents(tmp_path / "spread", "documents")[1]) == 1  # the saved page
    assert (tmp_path / "spread/README.md").read_text() == (tmp_path / "dataset/README.md").read_text()
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.glob("spread/**/*") if file.is_file())

    asked = [len(site.hits("/oak")) for site in sites]
    files = {file: file.stat().st_mtime_ns for file in tmp_path.glob("spread/*/*.parquet")}
    assert "Fetched 0 pages" in run(tmp_path, *on_ray).stderr
    assert {file: file.stat().st_mtime_ns for file in tmp_path.glob("spread/*/*.parquet")} == files

    assert "Fetched 0 pages" in run(tmp_path, *on_ray, "--impurity", "off").stderr
    texts = [(row["media_type"], row["text"]) for row in contents(tmp_path / "spread", "documents")[1]]
    assert [PLEA in text for kind, text in texts if kind == "text/html"] == [True] * 13
    assert {text for kind, text in texts if kind != "text/html"} == {"Sign below.", "Noon."}
    assert [len(site.hits("/oak")) for site in sites] == asked

    refused = run(tmp_path, *crawl, "--ray", "local", "--out", "dataset")
    assert refused.returncode == 1 and "not by a crawl on Ray" in refused.stderr


def test_choices_stay_parts_are_joined_and_the_users_process_is_left_alone(tmp_path, new_server):
    site, seen = new_server(), []

    def second(handler):
        seen.extend(
            " ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline", "environ"]) if ours(each)
        )
        handler.reply(article("elm").replace("On elm", "On oak"))

    def ours(process):
        return (process.info["environ"] or {}).get("BLOCKSIFT_TEST") == os.environ["BLOCKSIFT_TEST"]

    link = '<div class="pagination"><a href="?page=2">Next page</a></div>'
    urls = [site.route("/story?page=1", article("oak", extra=link)), site.route("/story?page=2", second)]
    last = paragraphs("ash")[-1]
    pressed = article("ash").replace(last, f"<b id=rest onclick='this.replaceWith(this.title)' title='{last}'>On</b>")
    script = f"""if True:
        import os, sys, blocksift
        before = dict(os.environ)
        blocksift.crawl({urls}, out="spread", ray="local", keep=".story", drop=[".story p:first-child", ".absent"])
        crawl = blocksift.crawl({site.route("/ash", pressed)!r}, out="spread", ray="local", click="#rest")
        assert os.environ == before and not {{"ray", "unittest.mock"}} & set(sys.modules)
    """
    done = run(tmp_path, script, command=[sys.executable, "-c"])
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("matches nothing") == 1 and "--drop .absent matches nothing" in done.stderr
    crawl = blocksift.Crawl(tmp_path / "spread")
    assert list(crawl.pages().status) == ["ok", "ok", "joined"]
    text = "".join(crawl.documents().text)
    assert [[text.count(line) for line in paragraphs(name)] for name in ("ash", "oak", "elm")] == [[0, 1, 1, 1]] * 3
    # Of Ray's processes, the dashboard's is the one that asks the clouds' metadata services.
    assert any("gcs_server" in line for line in seen) and not any("dashboard/dashboard.py" in line for line in seen)


def test_an_address_where_no_cluster_listens_is_refused_at_once(tmp_path):
    (tmp_path / "saved.html").write_text(article("saved"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(blocksift.BlocksiftError, match=f"cannot use Ray at {address}: .*refused"):
            blocksift.crawl(tmp_path / "saved.html", out=tmp_path / "dataset", ray=address)


@pytest.fixture
def s3_dataset(monkeypatch):
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_DEFAULT_REGION": "us-east-1"}
    for name, value in (keys | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    place = {"endpoint_override": f"127.0.0.1:{server.get_host_and_port()[1]}", "scheme": "http", "region": "us-east-1"}
    S3FileSystem(access_key="test", secret_key=SECRET, allow_bucket_creation=True, **place).create_dir("corpus")
    yield "s3://corpus/dataset?" + "&".join(f"{name}={value}" for name, value in place.items())
    server.stop()


def test_a_page_that_kills_its_worker_is_recorded_and_s3_has_each_page_once(tmp_path, s3_dataset, monkeypatch):
    targets = [html_target(article(name), f"https://example.com/{name}") for name in NAMES]
    targets.insert(1, Target("https://example.com/deadly", open=partial(os._exit, 1)))
    monkeypatch.setattr("blocksift.jobs.job.read_sources", lambda *_: targets)

    crawl = blocksift.crawl("replaced", out=s3_dataset, ray="local", drop=FURNITURE)

    assert crawl.summary.statuses == {"ok": 6, "crashed": 1}
    assert sorted(crawl.documents().url) == sorted(f"https://example.com/{name}" for name in NAMES)
    assert "worker died" in crawl.sql("SELECT error FROM pages WHERE url LIKE '%deadly'").error[0]
    answer = run(tmp_path, "sql", "--db", s3_dataset, "SELECT pages, documents, nodes_removed FROM site_stats")
    assert answer.stdout.split() == ["pages,documents,nodes_removed", "7,6,6"], answer.stderr
    assert run(tmp_path, "report", "--db", s3_dataset).returncode == 0
    assert PLEA in (tmp_path / "run.html").read_text()


def test_a_refresh_keeps_what_it_cannot_confirm(tmp_path, new_server):
    site = new_server()
    refresh = partial(blocksift.crawl, out=tmp_path / "out", ray="local", refresh=True, **CHOSEN)
    publish(site, TROUBLED)
    before = refresh([f"{site.origin}/{name}" for name in TROUBLED]).documents()
    make_trouble(site)
    assert_nothing_was_lost(refresh(), before, site)


def test_following_refreshing_rules_and_forgetting(tmp_path, new_server):
    site, out = new_server(), tmp_path / "spread"
    oak, elm, ash, fir = (f"{site.origin}/{name}" for name in ("oak", "elm", "ash", "fir"))
    publish(site, ["oak", "elm", "ash"])
    before = blocksift.crawl(oak, out=out, ray="local", follow=True, **CHOSEN).documents().set_index("url")
    assert list(before.index) == [ash, elm, oak] and ask(out, "SELECT count(*) FROM links") == [(6,)]

    publish(site, ["oak", "elm", "fir"], edits=["elm"], views=2)
    done = blocksift.crawl(out=out, ray="local", refresh=True)
    assert done.summary.changes == Changes(1, 1, 1, 1) and done.summary.statuses == {"ok": 3, "gone": 1}

    done.add_rule(oak, drop="main p:first-child")
    assert done.forget(fir) == 1
    changes = ask(out, "SELECT url, change, previous_markdown FROM changes ORDER BY url")
    assert changes == [(ash, "gone", None), (elm, "changed", before.markdown[elm])]
    after = done.documents().set_index("url")
    assert list(after.gone_at.notna()) == [True, False, False] and after.changed_at[oak] == before.changed_at[oak]
    assert paragraphs("oak")[0] not in after.text[oak]
    assert not [file for file in out.glob(".work/shards/**/*.index") if fir.encode() in file.read_bytes()]


def test_a_login_skips_commands_the_scope_stays_and_a_304_is_believed(tmp_path, new_server):
    site = new_server()
    start = tagged(site, "/docs/", page("home", "/docs/oak", "/docs/logout", "/blog"))
    tagged(site, "/docs/oak", page("oak"))
    site.route("/", page("front", "/blog"))
    crawl = partial(blocksift.crawl, out=tmp_path / "out", ray="local", headers={"X-Key": SECRET}, **CHOSEN)
    assert crawl(start, follow=True).summary.unfollowed.action_urls == (f"{start}logout",)

    site.route("/docs/", lambda handler: handler.reply("", status=302, headers={"Location": "/"}))
    summary = crawl(refresh=True).summary
    assert (summary.changes, summary.stale) == (Changes(0, 0, 1, 0), {"redirected": 1})
    assert ["If-None-Match" in hit.headers for hit in site.hits("/docs/oak")] == [False, True]
    assert not site.hits("/docs/logout") and not site.hits("/blog")
