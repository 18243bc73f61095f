"""Runs the manual's examples, with example.com served from loopback."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import blocksift
from blocksift.cli.commands import cli
from store.schema import ABOUT, TABLES
from tests.blocksift.sites import article, paragraphs, run
from tests.store.samples import ask

DOCS = Path(__file__).parents[2] / "docs"
WITH_COMMAND = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
IMAGE = '<img src="/{}.png" alt="A tree" width="600" height="400">'
COMMENT = "<li><b>Reader {0}</b> says:<div>{0} May 2024</div><p>We have {0} of them, and all are doing well.</p>"
COMMENTED = article("oak", extra="<h2>Comments</h2><ol>" + "".join(map(COMMENT.format, (2, 3, 4))) + "</ol>")
CARD = '<div><h2><a href="/{0}">Young {0} in a pot</a></h2><p>A {0} of three years, ready to be planted out.</p></div>'
LISTING = (
    '<script type="application/ld+json">{"@type": "Offer", "price": 9}</script><h1>Trees</h1>'
    + "".join(map(CARD.format, ("ash", "birch", "cedar", "elm")))
    + "<footer>Copyright 2024</footer>"
)


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert found
    return found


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
    [
        ("command.md", "bash", ["bash", "-euc"]),
        ("python.md", "python", [sys.executable, "-c"]),
        ("../README.md", "bash", ["bash", "-euc"]),
        ("../README.md", "python", [sys.executable, "-c"]),
    ],
)
def test_the_examples_run_in_order(page, language, command, urls, server, tmp_path):
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    (tmp_path / "saved.html").write_text(article("saved"))
    script = "\n".join(examples(page, language)).replace("https://example.com", server.origin)
    done = run(tmp_path, script, command=command, env=WITH_COMMAND)
    assert done.returncode == 0, done.stderr
    assert "the article of it all" in done.stdout and "Traceback" not in done.stderr


@pytest.mark.parametrize(("language", "command"), [("bash", ["bash", "-euc"]), ("python", [sys.executable, "-c"])])
def test_the_examples_of_whole_sites_run(language, command, new_server, tmp_path):
    site = new_server()
    site.route("/docs/", article("home", extra='<a href="old">Old</a>'))
    site.route("/docs/old", article("old"))
    script = "\n".join(examples("sites.md", language)).replace("https://example.com", site.origin)
    done = run(tmp_path, script, command=command, env=WITH_COMMAND)
    assert done.returncode == 0, done.stderr
    assert ask(tmp_path / "crawl.duckdb", "SELECT count(*) FROM documents") == [(1,)]


def test_a_shop_becomes_a_table(new_server, tmp_path):
    site = new_server()
    site.route("/", article("home", extra='<a href="/oak">Oak</a> <a href="/ash">Ash</a>'))
    for name, price, height in (("oak", "24.50", 80), ("ash", "19.00", 65)):
        offer = f"<h1>Young {name}</h1><p>£{price}</p><button>Add to cart</button><p>Height: {height} cm</p>"
        site.route(f"/{name}", f"<meta charset=utf-8><title>Young {name}</title><div>{offer}</div>{paragraphs(name)}")
    script = "\n".join(examples("products.md", "bash"))
    assert examples("cookbook.md", "sh")[0] in script
    done = run(tmp_path, script.replace("https://example.com", site.origin), command=["bash", "-euc"], env=WITH_COMMAND)
    assert done.returncode == 0, done.stderr
    assert sorted((tmp_path / "prices.csv").read_text().replace(site.origin, "").splitlines()) == [
        "/ash,Young ash,19.0,GBP,,,true",
        "/oak,Young oak,24.5,GBP,,,true",
        "url,name,price,currency,regular_price,sku,in_stock",
    ]
    assert f"{site.origin}/ash,65 cm" in (tmp_path / "heights.csv").read_text()


def test_the_examples_of_inspecting_run_on_a_crawl(crawled, server, tmp_path):
    shutil.copytree(crawled, tmp_path, dirs_exist_ok=True)
    (tmp_path / "saved.html").write_text(article("saved"))
    for line in "".join(examples("inspecting.md", "bash")).replace("https://example.com", server.origin).splitlines():
        done = run(tmp_path, *shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert ask(tmp_path / "crawl.duckdb", "SELECT DISTINCT text LIKE '%Copyright%' FROM documents") == [(True,)]


@pytest.mark.parametrize(
    "query",
    examples("cookbook.md", "sql") + examples("schema.md", "sql") + examples("sites.md", "sql"),
    ids=lambda q: q[7:40],
)
def test_each_query_has_an_answer_in_the_database_and_in_the_dataset(crawled, query):
    assert len(ask(crawled / "crawl.duckdb", query)) == len(ask(crawled / "dataset", query)) > 0


def test_the_readmes_first_queries_have_answers(crawled):
    queries = re.findall(r'"(SELECT .*)"', "".join(examples("../README.md", "sh")))
    assert queries and all(ask(crawled / "crawl.duckdb", query) for query in queries)


def test_the_manual_has_every_column_and_flag():
    schema, command = ((DOCS / page).read_text() for page in ("schema.md", "command.md"))
    command += (DOCS / "exports.md").read_text()
    for table, columns in TABLES.items():
        if not ABOUT[table].startswith("Internal"):
            section = schema.split(f"\n## {table}\n")[1].split("\n## ")[0]
            assert re.findall(r"^\| `(\w+)` \| (.*?) \| (.*) \|$", section, re.M) == list(columns)
    for name in ("crawl", "extract", "inspect", "report", "sql", "export"):
        flags = [flag for parameter in cli.commands[name].params for flag in parameter.opts if flag.startswith("--")]
        assert [flag for flag in flags if f"`{flag}" not in command] == []
