"""What a later run must not undo: the user's choices, another database's dataset, and a newer capture."""

import pytest

import blocksift
from tests.blocksift.sites import article, paragraphs, run
from tests.store.samples import ask

PRIVATE = "The key to the boathouse is under the third flowerpot, and the code of the alarm is my birthday."


def page(name):
    return article(name, ending="", extra=f'<p class="private">{PRIVATE} ({name})</p>')


@pytest.fixture
def folder(tmp_path):
    for name in ("ash", "birch"):
        (tmp_path / f"{name}.html").write_text(page(name))
    return tmp_path


def leaks(source):
    return ask(source, "SELECT count(*) FILTER (text LIKE '%flowerpot%'), count(*) FROM documents")[0]


def test_choices_stay_until_they_are_changed_or_reset(folder):
    first = run(folder, "crawl", "ash.html", "--keep", ".story", "--drop", ".private", "--impurity", "off")
    assert "in force" not in first.stderr and "matches nothing" not in first.stderr
    second = run(folder, "crawl", "birch.html", "--method", "density")
    assert "Still in force from an earlier run: --impurity off --keep .story --drop .private." in second.stderr
    assert leaks(folder / "dataset") == (0, 2)
    for db in ("crawl.duckdb", "dataset"):
        printed = run(folder, "extract", "birch.html", "--db", db).stdout
        assert paragraphs("birch")[0] in printed and "flowerpot" not in printed
    assert "matched by --drop" in run(folder, "inspect", "birch.html", "--db", "crawl.duckdb", "-o", "-").stdout

    reset = run(folder, "crawl", "--defaults", "--keep", ".story", "--impurity", "off")
    assert "No longer in force: --method density --drop .private." in reset.stderr
    assert leaks(folder / "dataset") == (2, 2)


def test_in_python_an_empty_list_clears_selectors_and_none_leaves_them(folder):
    def crawl(name, **options):
        blocksift.crawl(folder / f"{name}.html", folder / "db", **options)
        return leaks(folder / "db")

    assert crawl("ash", keep=".story", drop=".private", impurity="off") == (0, 1)
    assert crawl("birch", drop=None) == (0, 2)
    assert crawl("birch", drop=[]) == (2, 2)
    assert crawl("birch", drop=".private") == (0, 2)
    assert crawl("birch", defaults=True, keep=".story", impurity="off") == (2, 2)


def test_only_a_selector_that_matches_on_no_page_gets_a_remark(folder):
    (folder / "cedar.html").write_text(article("cedar"))
    selectors = ["--drop", ".private", "--drop", ".privat", "--keep", "main > p"]
    for command in (["crawl", "ash.html", "cedar.html"], ["extract", "ash.html"], ["inspect", "ash.html"]):
        remarks = run(folder, *command, *selectors).stderr.splitlines()
        unmatched = [line.partition(" matches nothing")[0] for line in remarks if "matches nothing" in line]
        assert unmatched == ["--keep 'main > p'", "--drop .privat"]


def test_another_databases_dataset_is_refused_before_any_work_unless_it_is_to_be_replaced(folder, new_server):
    site = new_server()
    other = ["crawl", site.route("/cedar", article("cedar")), "--db", "other.duckdb"]
    assert run(folder, "crawl", "ash.html", "birch.html").returncode == 0
    refused = run(folder, *other)
    assert refused.returncode == 1 and "--replace" in refused.stderr
    assert not site.requests and not (folder / "other.duckdb").exists()
    assert run(folder, *other, "--replace").returncode == 0
    assert leaks(folder / "dataset")[1] == 1

    assert "--replace" in run(folder, "export").stderr
    assert run(folder, "export", "--replace").returncode == 0
    assert leaks(folder / "dataset")[1] == 2
    with pytest.raises(blocksift.BlocksiftError, match="replace"):
        blocksift.Crawl(folder / "other.duckdb").export(folder / "dataset")
    assert blocksift.Crawl(folder / "other.duckdb").export(folder / "dataset", replace=True) == 1


def archive(path, year, name):
    body = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + article(name, ending="").encode()
    head = (
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.test/tree\r\n"
        f"WARC-Date: {year}-05-01T10:00:00Z\r\nWARC-Record-ID: <urn:uuid:{year}>\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    path.write_bytes(head.encode() + body + b"\r\n\r\n")
    return path


def test_the_newer_archive_of_a_url_wins_whatever_the_order_of_runs(tmp_path):
    old, new = archive(tmp_path / "old.warc", 2020, "ash"), archive(tmp_path / "new.warc", 2024, "birch")
    for order, fetched in (([old, new, new], [1, 1, 0]), ([new, old], [1, 0])):
        crawls = [blocksift.crawl(file, tmp_path / f"{order[0].stem}.duckdb") for file in order]
        assert [crawl.summary.fetched for crawl in crawls] == fetched
        assert list(crawls[-1].documents().title) == ["On birch"]
