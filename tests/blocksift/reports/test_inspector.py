"""The inspector, written by the command and opened in a browser."""

import os
import re
import shlex
import shutil
from html import escape

import pytest
from playwright.sync_api import expect

import blocksift
from render.browser.install import BROWSER_VARIABLE
from render.sources.targets import url_target
from store.database import connections
from tests.blocksift.reports.pages import HOSTILE, copied, in_shell, stored, written
from tests.blocksift.sites import PLEA, article, paragraphs, run
from tests.store.samples import ask


def test_a_saved_page_is_outlined_on_its_screenshot_and_the_suggested_command_gets_a_block_back(show, tmp_path):
    (tmp_path / "it's.html").write_text(article("ash"))
    page = show(written(tmp_path, "inspect", "it's.html", "--drop", "footer"))
    assert page.locator("#picture").evaluate("image => image.naturalWidth") == 1280
    expect(page.locator("#text")).to_contain_text(paragraphs("ash")[0])
    expect(page.locator("#text").get_by_text("Newsletter")).to_be_hidden()

    page.get_by_role("button", name="Copyright").hover()
    expect(page.locator(".flag").first).to_have_text("without --drop footer")
    assert shlex.split(copied(page.locator(".remedy button").first)) == ["blocksift", "extract", "it's.html"]
    page.get_by_role("button", name="Newsletter").click()
    page.locator("#outlines .kept").first.hover()
    for words in ("Dropped", "navigation", "Link density", "Score by density"):
        expect(page.locator("#details")).to_contain_text(words)
    command = shlex.split(copied(page.locator(".remedy button")))
    assert command == ["blocksift", "extract", "it's.html", "--drop", "footer", "--keep", "nav"]
    assert "Newsletter" in run(tmp_path, *command[1:]).stdout


def test_the_screenshot_has_the_panels_that_the_snapshot_opened(renderers, server, page):
    url = server.page('<details><summary>More</summary><p style="height: 2000px">Folded away.</p></details>')
    _, picture = renderers.run(renderers.get().screenshot(url_target(url)))
    page.goto(server.page(picture, content_type="image/jpeg"))
    assert page.locator("img").evaluate("image => image.naturalHeight") > 2000


def test_a_stored_page_needs_no_fetch_and_no_browser_and_shows_its_impurity(show, crawled, server):
    folder, urls = crawled
    no_browser = os.environ | {"PATH": "", BROWSER_VARIABLE: "/nowhere"}
    page = show(written(folder, "inspect", urls[0], "--db", "crawl.duckdb", env=no_browser))
    assert len(server.hits(urls[0])) == 1
    expect(page.locator("#sketch")).to_contain_text(paragraphs("ash")[0])
    page.locator("#outlines .kept").first.click(position={"x": 5, "y": 5})
    page.get_by_role("button", name="Show the whole block").click()
    page.locator("#details button.node.impurity").click()
    expect(page.locator(".reason")).to_contain_text("Seen on 3 pages")
    keep = "--keep 'div.story > p:nth-of-type(5)'"
    expect(page.locator(".flag")).to_have_text([f"rules add … {keep}", keep, "--impurity off"])
    page.keyboard.press("Escape")
    expect(page.locator("#text").get_by_text(PLEA)).to_be_hidden()
    page.get_by_label("Show dropped text").check()
    expect(page.locator("#text").get_by_text(PLEA)).to_be_visible()


def test_a_skipped_document_says_so(crawled, tmp_path):
    folder, urls = crawled
    shutil.copy(folder / "crawl.duckdb", db := tmp_path / "crawl.duckdb")
    assert "is skipped" not in stored(db, urls[1], tmp_path).read_text()
    with connections.write(db) as connection:
        connection.execute("UPDATE documents SET skip_reason = 'duplicate', duplicate_of = ? WHERE url = ?", urls[:2])
    assert f"is skipped (duplicate of {urls[0]})" in stored(db, urls[1], tmp_path).read_text()


@pytest.mark.parametrize("given", [{"impurity": "off"}, {"keep": ("div.story > p:nth-of-type(5)",)}])
def test_other_choices_are_tried_without_changing_the_store(show, crawled, tmp_path, given):
    folder, urls = crawled
    page = show(stored(folder / "crawl.duckdb", urls[0], tmp_path, **given))
    expect(page.locator("#text").get_by_text(PLEA)).to_be_visible()
    expect(page.locator(".origin")).to_contain_text("A trial")
    assert ask(folder / "crawl.duckdb", "FROM documents WHERE text LIKE '%Follow us%'") == []


def test_the_stores_own_verdicts_are_shown_and_the_switch_and_keys_lead_to_others(show, crawled, tmp_path):
    folder, urls = crawled
    db = tmp_path / "crawl.duckdb"
    db.write_bytes((folder / "crawl.duckdb").read_bytes())
    with connections.write(db) as connection:
        connection.execute("UPDATE nodes SET kept = true, reason = 'an earlier rule' WHERE node_id = 0")
    page = show(stored(db, urls[0], tmp_path))
    page.get_by_label("model", exact=True).focus()
    page.keyboard.press("Tab")
    expect(page.locator(".reason")).to_contain_text("An earlier rule.")
    page.keyboard.press("Enter")
    page.get_by_label("density", exact=True).check()
    expect(page.locator(".reason")).to_contain_text("Passed over by the density method")
    page.locator("#outlines button").first.press("ArrowDown")
    expect(page.locator(".excerpt")).to_contain_text("On ash")


def test_a_line_has_its_own_verdict_and_no_figure_contradicts_another(show, crawled, tmp_path):
    folder, urls = crawled
    db = tmp_path / "crawl.duckdb"
    db.write_bytes((folder / "crawl.duckdb").read_bytes())
    lines = paragraphs("ash")
    with connections.write(db) as connection:  # a block that is mostly dropped, with one line that is barely kept
        connection.execute("UPDATE nodes SET kept = false, score = 0.1, reason = 'a dull line' WHERE impurity IS NULL")
        connection.execute(
            "UPDATE nodes SET kept = true, score = 0.502, reason = 'a fine line' WHERE text = ?", lines[1:2]
        )
    page = show(stored(db, urls[0], tmp_path))
    expect(page.locator(".key.kept")).to_have_text("1 node kept")
    expect(page.locator("#outlines .kept")).to_have_count(1)
    page.locator("#text").get_by_text(lines[1]).click()
    expect(page.locator(".reason")).to_have_text("A fine line. Its score is 0.502, and content is above 0.5.")
    box = page.locator("#sketch").get_by_text(lines[2]).bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 5)
    expect(page.locator(".excerpt")).to_contain_text(lines[2][:100])
    expect(page.locator(".reason")).to_contain_text("A dull line. Its score is 0.10")
    page.get_by_role("button", name="Show the whole block").click()
    expect(page.locator("#details h2")).to_have_text("Mostly dropped")
    expect(page.locator(".reason")).to_have_text(re.compile(r"^1 of \d nodes kept\. For the .*: a dull line\.$"))


def test_the_keyboard_finds_jumps_and_keeps_its_place(show, crawled, tmp_path):
    page = show(stored(crawled[0] / "crawl.duckdb", crawled[1][0], tmp_path))
    excerpt, line = page.locator(".excerpt"), paragraphs("ash")[2]
    for key, words in (("d", "Newsletter"), ("d", "On ash"), ("i", PLEA), ("d", "Copyright"), ("Shift+D", "On ash")):
        page.keyboard.press(key)
        expect(excerpt).to_contain_text(words)
    page.keyboard.press("/")
    page.keyboard.type("ash of IT")
    for key, place in (("Enter", 2), ("Enter", 3), ("Enter", 4), ("Shift+Enter", 3)):
        page.keyboard.press(key)
        expect(page.locator("#found")).to_have_text(f"{place} of 4")
    for key in ("Escape", "m"):
        page.keyboard.press(key)
    expect(page.get_by_label("density", exact=True)).to_be_checked()
    expect(page.locator("#text > :focus")).to_have_text(line)
    page.get_by_label("density", exact=True).press("ArrowRight")
    page.keyboard.press("Tab")
    expect(excerpt).to_contain_text(line[:100])
    page.get_by_label("Show dropped text").check()
    page.locator("#text").get_by_text(paragraphs("ash")[0]).select_text()  # as the browser's own search does
    expect(excerpt).to_contain_text(paragraphs("ash")[0][:100])


def test_a_copied_command_repeats_the_run_and_only_names_its_secrets(show, server, tmp_path):
    url = server.route("/repeated", article("ash"))
    options = ["--out", "my data", "--delay", "0.5", "--scripts", "off", "--ignore-robots"]
    assert run(tmp_path, "crawl", url, *options, "-H", "X-Key: hush").returncode == 0
    page = show(written(tmp_path, "inspect", url, "--db", "crawl.duckdb"))
    page.get_by_role("button", name="Copyright").click()
    command = copied(page.locator(".remedy button").last)
    assert "--delay 0.5 --scripts off --ignore-robots --header 'X-Key: '\"$HEADER_X_KEY\" --keep" in command
    assert "hush" not in page.content()
    (tmp_path / "elsewhere").mkdir()
    done = in_shell(tmp_path / "elsewhere", command, HEADER_X_KEY="hush")
    assert done.returncode == 0, done.stderr
    assert not list((tmp_path / "elsewhere").iterdir())
    assert ask(tmp_path / "my data", "SELECT text LIKE '%Copyright%' FROM documents") == [(True,)]


def test_the_offered_rule_drops_a_line_by_every_method_and_the_next_offer_gets_it_back(show, crawled, tmp_path):
    url, line = crawled[1][0], paragraphs("ash")[1]
    crawl = blocksift.crawl([url], tmp_path / "crawl.duckdb", tmp_path / "data")
    page = show(stored(tmp_path / "crawl.duckdb", url, tmp_path))
    page.locator("#text").get_by_text(line).click()
    done = in_shell(tmp_path, copied(page.locator(".remedy button").first))
    assert done.returncode == 0, done.stderr
    [(text,)] = ask(tmp_path / "data", "SELECT text FROM documents")
    assert line not in text and paragraphs("ash")[0] in text
    page = show(stored(tmp_path / "crawl.duckdb", url, tmp_path))
    page.get_by_label("Find text").fill(line)
    expect(page.locator("#details dd.dropped")).to_contain_text(["overruled"] * 3)
    undoing = copied(page.locator(".remedy button").first)
    crawl.add_rule(url, keep="footer")
    done = in_shell(tmp_path, undoing)
    assert done.returncode == 0 and "--keep footer" in done.stderr, done.stderr
    [(text,)] = ask(tmp_path / "data", "SELECT text FROM documents")
    assert line in text and "Copyright" in text
    with pytest.raises(blocksift.BlocksiftError, match="has no --drop 'footer'"):
        crawl.remove_rule(url, drop="footer")
    crawl.remove_rule(url, keep="footer")
    assert crawl.rules() == []


def test_a_line_that_two_selectors_drop_comes_back_without_both(show, crawled, tmp_path):
    url, line, db = crawled[1][0], paragraphs("ash")[1], tmp_path / "crawl.duckdb"
    blocksift.crawl([url], db, drop=[".story", "nav", "article p"])
    page = show(stored(db, url, tmp_path))
    page.get_by_label("Find text").fill(line)
    expect(page.locator(".flag")).to_have_text(["without --drop .story --drop article p"])
    undoing = copied(page.locator(".remedy button"))
    assert undoing.endswith("--defaults --drop nav") and in_shell(tmp_path, undoing).returncode == 0
    assert line in ask(db, "SELECT text FROM documents")[0][0]


def test_a_pages_text_stays_text(show, server, tmp_path):
    text = escape(HOSTILE)
    look = "color: color(display-p3 1 0 0); background: url(/leak) oklch(90% 0.1 90)"
    extra = f"""<p class="{text}" id="{text}" style="{look}">{text} <a href="javascript:broken=1">Here.</a></p>
        <img src="/tree.png?{text}" alt="{text}" width="600" height="400"><pre class="language-{text}">{text}</pre>"""
    html = article(text, extra=extra) + f'<aside class="{text} $(id)"><x:y><a href="/">{text}</a></x:y></aside>'
    url = server.route("/hostile", html) + "?<b>'\"{{7*7}}"
    db = tmp_path / "crawl.duckdb"
    blocksift.crawl([url], db, keep=".story")
    page = show(stored(db, url, tmp_path))
    expect(page.locator("header h1")).to_contain_text("window.broken=1")
    expect(page.locator("#text .picture")).to_have_text(HOSTILE)
    expect(page.locator("#text pre")).to_have_text(HOSTILE)
    expect(page.locator("#sketch")).to_contain_text(HOSTILE)
    page.locator("#outlines .dropped").last.click()
    expect(page.locator(".flag").last).to_have_text("--keep aside")
    expect(page.locator(".excerpt")).to_have_text(HOSTILE)
    assert (page.locator("img, [href], [src], b").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["{missing}"], "404"),
        (["{missing}", "--db", "crawl.duckdb"], "404"),
        (["{missing}-too", "--db", "crawl.duckdb"], "is not in crawl.duckdb"),
        (["{missing}", "--db", "dataset"], "a dataset has no snapshots"),
        (["{missing}", "-o", "crawl.duckdb"], "left untouched"),
        (["{missing}", "-o", "nowhere/page.html"], "there is no folder"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(crawled, arguments, words):
    folder, urls = crawled
    done = run(folder, "inspect", *(each.format(missing=urls[-1]) for each in arguments))
    last = done.stderr.splitlines()[-1]
    assert done.returncode == 1 and last.startswith("error: ") and words in last
    assert "Traceback" not in done.stderr and not (folder / "page.html").exists()


def test_the_parts_of_a_paged_article_are_drawn_one_under_another(show, server, tmp_path):
    server.route("/paged?page=2", article("second", ending="The end.").replace("On second", "On first"))
    url = server.route("/paged?page=1", article("first", extra='<p><a rel="next" href="?page=2">Next page</a></p>'))
    blocksift.crawl([url], tmp_path / "crawl.duckdb")
    page = show(stored(tmp_path / "crawl.duckdb", url, tmp_path))
    page.locator("#text").get_by_text(paragraphs("second")[0]).click()
    text, cursor = page.locator("#sketch").get_by_text(paragraphs("second")[0]), page.locator("#cursor")
    assert text.bounding_box()["y"] == pytest.approx(cursor.bounding_box()["y"], abs=5)
