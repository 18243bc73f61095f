"""A site's rules, and forgetting pages."""

import shutil

import pytest

import blocksift
from store.schema import HISTORY, PER_PAGE, page_id
from tests.blocksift.jobs.following_sites import crawl, page
from tests.blocksift.sites import PLEA, paragraphs, run
from tests.conftest import serving
from tests.store.samples import ask

NOTE = "A note beside the text."


def noted(name):
    body = f'<p>{paragraphs(name)[0]}</p><p class="offer">An offer for {name}.</p><p>{PLEA}</p>'
    return page(name, body=body, extra=f'<aside class="note">{NOTE} About {name}.</aside>')


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("amending")
    with serving() as one, serving() as other:
        urls = [one.route("/oak", noted("oak")), one.route("/elm", noted("elm")), other.route("/ash", noted("ash"))]
        crawl(folder, urls, impurity="literal", keep=".offer")  # what a selector keeps is never an impurity
        yield folder, urls


@pytest.fixture
def urls(crawled, tmp_path):
    shutil.copytree(crawled[0], tmp_path, dirs_exist_ok=True)
    return crawled[1]


def having(source, text):
    return [url[-3:] for (url,) in ask(source, f"SELECT url FROM documents WHERE contains(text, '{text}') ORDER BY 1")]


def test_a_rule_changes_one_site_and_lasts(tmp_path, urls, caplog):
    db, site = tmp_path / "crawl.duckdb", urls[2].split("/")[2]
    assert run(tmp_path, "crawl").returncode == 0
    done = run(tmp_path, "rules", "add", urls[2], "--keep", "aside.note", "--drop", ".typo")
    assert "--drop .typo matches nothing" in done.stderr, done.stderr
    with caplog.at_level("INFO", "blocksift"):
        blocksift.Crawl(db).add_rule(site, drop=".offer")
    assert "Rescoring: 1" in caplog.messages
    assert having(tmp_path / "dataset", NOTE) == ["ash"] and having(tmp_path / "dataset", "An offer") == ["elm", "oak"]
    assert run(tmp_path, "rules", "list").stdout == f"{site} --keep aside.note --drop .typo --drop .offer\n"
    with blocksift.Extractor(db) as extractor:
        assert [NOTE in extractor.extract(url).text for url in urls[1:]] == [False, True]

    again = crawl(tmp_path, [], defaults=True)
    assert again.rules() == [blocksift.Rule(site, ("aside.note",), (".typo", ".offer"))] and having(db, NOTE) == ["ash"]
    again.remove_rule(site)
    assert again.rules() == having(db, NOTE) == [] and ask(db, "FROM changes") == []


def test_a_forgotten_page_leaves_no_row_and_teaches_nothing(tmp_path, urls):
    db = tmp_path / "crawl.duckdb"
    stored = blocksift.Crawl(db)
    stored.export(tmp_path / "dataset")
    stored.export(tmp_path / "files", format="markdown")
    assert having(db, PLEA) == ["ash"]
    done = run(tmp_path, "forget", f"{urls[0]}/?utm_source=a", "--out", "dataset")
    assert "Forgot 1 page." in done.stderr, done.stderr
    for table in (*PER_PAGE, *HISTORY):
        assert ask(db, f"FROM {table} WHERE page_id = {page_id(urls[0])}") == []
    assert sorted(having(tmp_path / "dataset", PLEA)) == ["ash", "elm"]
    assert stored.export(tmp_path / "files", format="markdown") == len(list(tmp_path.glob("files/**/*.md"))) == 2


def test_a_mistake_changes_nothing(tmp_path, urls):
    stored = blocksift.Crawl(tmp_path / "crawl.duckdb")
    mistakes = {
        "has no page": lambda: stored.forget([urls[0], f"{urls[0]}-typo"]),
        "no rule for": lambda: stored.remove_rule("a.test"),
        "not a CSS selector": lambda: stored.add_rule("a.test", keep="p >"),
        "needs a selector": lambda: stored.add_rule("a.test"),
        "there is no": lambda: blocksift.Crawl(tmp_path / "other.duckdb").forget(urls[0]),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(blocksift.BlocksiftError, match=message):
            mistake()
    assert len(stored.documents()) == 3 and not stored.rules()
