"""Runs the manual's examples, with example.com served from loopback."""

import shlex
import shutil
import sys

import pytest

import blocksift
from tests.blocksift.sites import article, run
from tests.docs.examples import WITH_COMMAND, examples
from tests.store.samples import ask

IMAGE = '<img src="/{}.png" alt="A tree" width="600" height="400">'
COMMENT = "<li><b>Reader {0}</b> says:<div>{0} May 2024</div><p>We have {0} of them, and all are doing well.</p>"
COMMENTED = article("oak", extra="<h2>Comments</h2><ol>" + "".join(map(COMMENT.format, (2, 3, 4))) + "</ol>")
CARD = '<div><h2><a href="/{0}">Young {0} in a pot</a></h2><p>A {0} of three years, ready to be planted out.</p></div>'
LISTING = (
    '<script type="application/ld+json">{"@type": "Offer", "price": 9}</script><h1>Trees</h1>'
    + "".join(map(CARD.format, ("ash", "birch", "cedar", "elm")))
    + "<footer>Copyright 2024</footer>"
)


@pytest.fixture(scope="module")
def urls(server):
    pages = [server.route(f"/{name}", article(name, extra=IMAGE.format(name))) for name in ("article", "ash", "birch")]
    return [*pages, f"{server.origin}/missing"]


@pytest.fixture(scope="module")
def crawled(urls, server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    blocksift.crawl([*urls, server.page(COMMENTED), server.page(LISTING)], folder / "crawl.duckdb", folder / "dataset")
    return folder


@pytest.mark.parametrize(
    ("page", "language", "command"),
    [("command.md", "bash", ["bash", "-euc"]), ("python.md", "python", [sys.executable, "-c"])],
)
def test_the_examples_run_in_order_after_the_readmes(page, language, command, urls, server, tmp_path):
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    (tmp_path / "saved.html").write_text(article("saved"))
    script = "\n".join(examples("../README.md", language) + examples(page, language))
    done = run(tmp_path, script.replace("https://example.com", server.origin), command=command, env=WITH_COMMAND)
    assert done.returncode == 0, done.stderr
    assert "the article of it all" in done.stdout and "Traceback" not in done.stderr


def test_the_examples_of_whole_sites_run(new_server, tmp_path):
    site = new_server()
    site.route("/docs/", article("home", extra='<a href="old">Old</a>'))
    site.route("/docs/old", article("old"))
    script = "\n".join(examples("sites.md", "python")).replace("https://example.com", site.origin)
    done = run(tmp_path, script, command=[sys.executable, "-c"])
    assert done.returncode == 0, done.stderr
    assert ask(tmp_path / "crawl.duckdb", "SELECT count(*) FROM documents") == [(1,)]
    rule = examples("sites.md", "bash")[0].replace("example.com", site.origin)
    assert "--drop .newsletter" in run(tmp_path, *shlex.split(rule)[1:]).stderr


def test_the_examples_of_inspecting_run_on_a_crawl(crawled, server, tmp_path):
    shutil.copytree(crawled, tmp_path, dirs_exist_ok=True)
    (tmp_path / "saved.html").write_text(article("saved"))
    for line in "".join(examples("inspecting.md", "bash")).replace("https://example.com", server.origin).splitlines():
        done = run(tmp_path, *shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert ask(tmp_path / "crawl.duckdb", "SELECT DISTINCT text LIKE '%Copyright%' FROM documents") == [(True,)]


@pytest.mark.parametrize(
    "query",
    examples("cookbook.md", "sql"),
    ids=lambda q: q[7:40],
)
def test_each_query_has_an_answer_in_the_database_and_in_the_dataset(crawled, query):
    assert len(ask(crawled / "crawl.duckdb", query)) == len(ask(crawled / "dataset", query)) > 0
