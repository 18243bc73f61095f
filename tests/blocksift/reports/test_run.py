"""The run report, opened from its file in a browser."""

import re
import shlex
import threading

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import blocksift
from blocksift.reports.page_lists import ReportCommands
from blocksift.reports.run import report_html
from store.database import connections, overview
from tests.blocksift.reports.pages import HOSTILE, copied, in_shell, reported, written
from tests.blocksift.sites import PATIENCE_S, PLEA, article, run, started, until
from tests.store.samples import failure, fill, outcome

ACCOUNT = "mp.weixin.qq.com/MzA3"


def failed(url, site, code):
    page = failure(url, "http_error")
    return replace(page, capture=replace(page.capture, http_status=code), error=f"HTTP {code}", site=site)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """Many sites in order, two small ones with failures, and an account with an incomplete document."""
    folder = tmp_path_factory.mktemp("troubled")
    pages = [outcome(f"https://s{n}.test/{m}", "x" * (n + 1), site=f"s{n}.test") for n in range(110) for m in (1, 2)]
    pages += [failed(f"https://x.test/{n}", "x.test", code) for n, code in enumerate((400, 400, 403))]
    pages += [failed("https://y.test/", "y.test", 500)]
    post = outcome("https://mp.weixin.qq.com/s/1", "正文", site=ACCOUNT, incomplete="paywall: a teaser; wait: a call")
    pages += [replace(post, document=replace(post.document, site_name="茶记", confidence=0.2))]
    fill(folder / "crawl.duckdb", *pages)
    return written(folder, "report")


def test_sites_are_named_worst_first_and_can_be_sorted_and_searched(show, troubled):
    page = show(troubled)
    names = page.locator("#sites tbody tr:visible td.wide")
    assert names.all_inner_texts()[:3] == ["x.test", f"茶记 {ACCOUNT}", "y.test"] and names.count() == 113
    for first in ("s0.test", "s109.test"):
        page.get_by_role("button", name="Median length").press("Enter")
        expect(names.first).to_have_text(first)
        assert sorted(names.all_inner_texts()[-2:]) == ["x.test", "y.test"]  # which have no length
    for wanted, found in (("茶", [f"茶记 {ACCOUNT}"]), ("S109", ["s109.test"])):
        page.get_by_label("Find a site", exact=True).fill(wanted)
        expect(names).to_have_text(found)


def test_each_cause_is_counted(show, troubled):
    page = show(troubled)
    expect(page.locator("#totals .bad")).to_have_text(["4", "1"])
    expect(page.locator("#statuses .cause")).to_have_text(["2 HTTP 400", "1 HTTP 403", "1 HTTP 500"])
    expect(page.locator("#incomplete .cause")).to_have_text(["1 a teaser", "1 a call"])
    page.get_by_role("button", name="HTTP 403").click()
    expect(page.locator("#list .url")).to_have_text(["https://x.test/2"])
    listed = run("/", *shlex.split(copied(page.locator("#list .rest button")))[1:])
    assert listed.stdout.count("http_error") == 4


def test_a_doubtful_pages_command_runs_as_it_is_copied(show, server, tmp_path):
    url = server.route("/doubt", article("ash")) + "?a=1&b=$(id);(x)"
    blocksift.crawl([url], tmp_path / "it's a.duckdb")
    page = show(written(tmp_path, "report", "--db", "it's a.duckdb"))
    (tmp_path / "elsewhere").mkdir()
    done = in_shell(tmp_path / "elsewhere", copied(page.locator("#doubts button")))
    assert done.returncode == 0, done.stderr
    [file] = (tmp_path / "elsewhere").iterdir()
    assert "On ash" in file.read_text() and re.fullmatch(r"page-doubt-a-1-b-id-x-\w{6}\.html", file.name)
    assert re.fullmatch(rf"Wrote {re.escape(str(file))}: \d of \d nodes kept\.\n", done.stderr)


def test_an_inspectors_file_is_named_in_its_pages_own_script(tmp_path):
    offered = ReportCommands(tmp_path, has_snapshots=False).inspect("https://a.test/%E7%BB%BF%E8%8C%B6/..%2F1", 255)
    assert shlex.split(offered)[-1] == "page-绿茶-1-0000ff.html"


def test_the_policy_stops_whatever_gets_into_a_report(crawled, server, page, tmp_path):
    intruder = f'<script>window.broken = 1</script><img src="{server.origin}/intruder"></body>'
    path = tmp_path / "run.html"
    path.write_text(
        report_html(crawled[0] / "dataset", connections.ignore).replace("</body>", intruder), encoding="utf-8"
    )
    page.goto(path.as_uri())
    assert (page.evaluate("window.broken"), server.hits("/intruder")) == (None, [])


@pytest.mark.parametrize("db", ["crawl.duckdb", "dataset"])
def test_the_report_sums_up_a_store_or_a_dataset(show, crawled, db):
    page = show(written(crawled[0], "report", "--db", db))
    expect(page.locator("#totals dd")).to_have_text(["4", "3", "1", "0", "0", "1", "1", "3"])
    expect(page.locator("#statuses")).to_contain_text("75.0%")
    expect(page.locator("#impurities tr")).to_contain_text([PLEA])
    expect(page.locator("#runs")).to_have_count(0 if db == "dataset" else 1)
    assert sorted(page.locator("#doubts bdi").all_inner_texts()) == ["On ash", "On birch", "On cedar"]
    for plot in page.locator("figure").all()[:2]:
        assert sum(int(bar.split()[-2]) for bar in plot.locator("rect title").all_text_contents()) == 3
    expect(page.locator("figure")).to_have_count(3)
    page.locator("#totals .bad").click()
    expect(page.locator("#list .page")).to_have_text([f"{crawled[1][-1]}goneHTTP 404"])  # with no snapshot to inspect


def test_the_report_of_an_unfinished_crawl_says_so_and_is_bounded_and_inert(show, tmp_path, monkeypatch):
    count = overview.MAX_DOUBTS + 1
    monkeypatch.setattr(overview, "MAX_SITES", count)
    pages = [outcome(f"{HOSTILE}{n}", "Text.", site=f"{HOSTILE}{n}", title=HOSTILE) for n in range(count)]
    db = fill(tmp_path / "crawl.duckdb", *pages, failure(HOSTILE))
    with connections.write(db) as connection:
        rows = "SELECT $text || '0', range, 'paragraph', $text, 1, 0, false, $text, 1 FROM range(99)"
        connection.execute(f"INSERT INTO impurities {rows}", {"text": HOSTILE})
    (tmp_path / "run.html").write_text(report_html(db, connections.ignore), encoding="utf-8")
    page = show(tmp_path / "run.html")
    expect(page.locator(".notice")).to_contain_text("still to be learned")
    expect(page.locator("#sites td.wide")).to_have_count(overview.MAX_SITES)
    expect(page.locator("#doubts bdi")).to_have_text([HOSTILE] * overview.MAX_DOUBTS)
    page.locator("#impurities summary").click()
    page.get_by_role("button", name="99", exact=True).click()
    expect(page.locator("#impurities td bdi:visible")).to_have_text([HOSTILE] * 99)
    page.locator("#totals .opener").first.click()
    expect(page.locator("#list .name")).to_have_text([HOSTILE] * count)
    expect(page.locator("script, img, [href]:not([href^='#'])")).to_have_count(2)


@pytest.mark.parametrize(("pages", "words"), [([], "No page has arrived"), ([failure("https://a.test/")], "no answer")])
def test_a_crawl_without_documents_has_a_report(tmp_path, pages, words):
    assert words in report_html(fill(tmp_path / "crawl.duckdb", *pages), connections.ignore)


def test_a_running_crawl_is_reported_on_and_goes_on(new_server, tmp_path):
    site, released = new_server(), threading.Event()
    slow = site.page(lambda handler: released.wait(PATIENCE_S) and handler.reply(article("slow")))
    with started(tmp_path, "crawl", site.page(article("quick")), slow, "--timeout", str(PATIENCE_S)) as crawl:
        until(lambda: "On quick" in run(tmp_path, "report", "-o", "-").stdout)
        assert crawl.poll() is None
        released.set()
        assert crawl.wait(PATIENCE_S) == 0
    assert "On slow" in report_html(tmp_path / "crawl.duckdb", connections.ignore)


def test_every_page_behind_a_count_can_be_reached(show, tmp_path, monkeypatch):
    monkeypatch.setattr(overview, "MAX_CAUSES_A_STATUS", 2)
    codes = [400] * 103 + [401, 401, 402, 403]
    pages = [failed(f"https://x.test/{n:03}", "x.test", code) for n, code in enumerate(codes)]
    page = show(
        reported(fill(tmp_path / "crawl.duckdb", *pages, failed("https://y.test/%E8%8C%B6", "y.test", 400)), tmp_path)
    )
    urls = page.locator("#list .url")
    page.locator("#sites tr", has_text="x.test").locator(".bad").click()
    page.get_by_role("button", name="Show 7 more").click()
    expect(urls).to_have_text([each.capture.url for each in pages])
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="2 rarer causes").click()
    expect(page.locator("#list .note")).to_have_text(["http_errorHTTP 402", "http_errorHTTP 403"])
    page.mouse.click(5, 5)
    page.locator("#totals .bad").click()
    page.keyboard.type("茶")
    expect(urls).to_have_text(["https://y.test/茶"])
    expect(page.locator("dialog output")).to_have_text("1 of 108 pages")


def test_a_bound_cuts_only_the_longest_lists_and_says_so(show, tmp_path, monkeypatch):
    monkeypatch.setattr(overview, "MAX_LISTED_A_TOPIC", 6)
    pages = [
        failed(f"https://{site}/{n}", site, 400)
        for site, count in (("x.test", 30), ("y.test", 2))
        for n in range(count)
    ]
    page = show(reported(fill(tmp_path / "crawl.duckdb", *pages), tmp_path))
    for site, count, words in (("x.test", 4, "This file holds 4 of these 30 pages"), ("y.test", 2, "All of this kind")):
        page.locator("#sites tr", has_text=site).locator(".bad").click()
        expect(page.locator("#list .page")).to_have_count(count)
        expect(page.locator("#list .rest p")).to_have_text(re.compile(f"^{words}"))
        page.get_by_role("button", name="Close").click()


def test_skipped_pages_and_fields_are_shown(show, tmp_path):
    values = [
        {"maker": HOSTILE, "sizes": ["S", "大"]},
        {"maker": None, "sizes": ["M"]},
        {"maker": "茶记", "sizes": None},
    ]
    pages = [outcome(f"https://a.test/{n}", "Text.", fields=fields) for n, fields in enumerate(values)]
    db = fill(tmp_path / "crawl.duckdb", *pages)
    with connections.write(db) as connection:
        connection.execute("UPDATE documents SET skip_reason = 'index' WHERE url LIKE '%1'")
        copy = "skip_reason = 'duplicate', duplicate_of = 'https://a.test/%E8%8C%B6'"
        connection.execute(f"UPDATE documents SET {copy} WHERE url LIKE '%2'")
    page = show(reported(db, tmp_path))
    expect(page.locator("#skipped .cause")).to_contain_text(["1 a copy of another page", "1 mostly links"])
    expect(page.locator("#fields td.n")).to_have_text(["2", "1", "2", "1"])
    for opener, notes, urls in (
        ("#skipped .cause >> nth=0", ["duplicatea copy of https://a.test/茶"], ["https://a.test/2"]),
        ("#fields .opener >> nth=0", [f"maker{HOSTILE}", "maker茶记"], ["https://a.test/0", "https://a.test/2"]),
        ("#fields .opener >> nth=1", [], ["https://a.test/1"]),
        ("#fields .opener >> nth=2", ['sizes["S","大"]', 'sizes["M"]'], ["https://a.test/0", "https://a.test/1"]),
    ):
        page.click(opener)
        expect(page.locator("#list .url")).to_have_text(urls)
        expect(page.locator("#list .note")).to_have_text(notes)
        page.get_by_role("button", name="Close").click()


def test_each_run_shows_its_own_change_and_a_long_one_is_cut(show, tmp_path, monkeypatch):
    monkeypatch.setattr(overview, "MAX_DIFFERING_CHARACTERS", 4000)
    db = fill(tmp_path / "crawl.duckdb", outcome("https://a.test/", f"It costs 3 pounds. {HOSTILE}"))
    with connections.write(db) as connection:
        for run_number, earlier in enumerate(("Lost. " * 999, "It costs 1 pounds.", "It costs 2 pounds."), 2):
            connection.execute(
                "INSERT INTO changes BY NAME SELECT url, page_id, 'changed' AS change, $run AS run, "
                "to_timestamp($run) AS seen_at, $text AS previous_markdown FROM pages",
                {"run": run_number, "text": earlier},
            )
    page = show(reported(db, tmp_path))
    expect(page.locator("#latest ins").last).to_contain_text(HOSTILE)
    page.locator("#changes .opener").nth(1).click()
    expect(page.locator("#list :is(del, ins)")).to_have_text(["1", "2"])
    page.get_by_role("button", name="Close").click()
    page.locator("#changes .opener").nth(2).click()
    expect(page.locator("#list ins")).to_have_text("It costs 1 pounds.")
    expect(page.locator("#list .edits")).to_contain_text("cut short")
