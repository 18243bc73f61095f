"""The report and the inspector in Chromium and in Firefox, on a crawl that has been refreshed."""

import shlex
import sys
from html import escape

import pytest
from click.testing import CliRunner

import blocksift
from blocksift.cli.commands import cli
from store.database import connections
from tests.blocksift.reports.browsers import Chromium
from tests.blocksift.reports.pages import HOSTILE, reported, stored
from tests.blocksift.sites import PLEA, article, paragraphs
from tests.conftest import serving

NAMES = ("ines", "tom", "marlin", "ada", "kit")
FORUM = '<title>When to sail?</title><script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'
TEA = "今年雨水偏少，产量比去年低了两成，收购价是每斤八十元，茶农每天天不亮就上山采摘。"
IN_VIEW = """((box, frame) => box.bottom > frame.top && box.top < frame.bottom)(
    {}.getBoundingClientRect(), $('{} .scroller').getBoundingClientRect())"""
PINNED_IN_VIEW = f"[{IN_VIEW.format('$(`.pinned`)', '#document')}, {IN_VIEW.format('$(`#cursor`)', '#page')}]"
FOCUSED_IN = "document.activeElement.closest('#outlines, #text, aside, header, .bar')?.matches('{}')"


def thread():
    buttons = '<ul><li><a href="/reply">Reply</a><li><a href="/quote">Quote</a><li><a href="/like">Like</a></ul>'
    replies = "".join(
        f'<div class="post"><div><a href="/u/{day}">{name}</a> <span>{day} May 2024 10:15</span></div>'
        f"<div><p>{paragraphs(name)[0]}</p><p>{paragraphs(name)[1]}</p></div>{buttons}</div>"
        for day, name in enumerate(NAMES, 2)
    )
    opening = f'<p>Posted by <a href="/u/1">skipper</a> on 1 May 2024 09:00</p><p>{paragraphs("tide")[0]}</p>'
    return f"{FORUM}<h1>When to sail?</h1><section>{opening}</section><div>{replies}</div>"


def table_of_posts():
    rows = "".join(
        f"<tr><td>{name}<td>2024-05-0{day} 10:15<td>{' '.join(paragraphs(name))}" for day, name in enumerate(NAMES, 1)
    )
    return f"{FORUM}<h1>When to sail?</h1><table><tr><th>Author<th>Date<th>Message{rows}</table>"


def long_page():
    """Its lines differ greatly in height, and some overflow the inspector's pane."""
    wide = "<table>" + f"<tr>{'<td>Unbreakable' * 14}" * 3 + "</table>"
    listing = "<pre>" + "\n".join(f"step({n});" for n in range(200)) + "</pre>"
    texts = "".join(f"<p>{' '.join(paragraphs(f'part{n}')[: 1 + n % 4])}</p>" for n in range(60))
    return article("long", extra=wide + texts + listing)


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refreshed")
    pages = {name: article(name) for name in ("ash", "birch", "cedar")} | {
        "tea": article("tea", extra=f"<p>{TEA}</p>"),
        "long": long_page(),
        "thread": thread(),
        "table": table_of_posts(),
        "blank": "<title>Blank</title>",
        "login": "<title>Log in</title><h1>Log in</h1><form><input><input type=password><button>Log in</button></form>",
    }
    with serving() as site:
        urls = {name: site.route(f"/{name}", html) for name, html in pages.items()}
        blocksift.crawl(urls.values(), folder / "crawl.duckdb", delay=0)
        site.route("/ash", article("ash", extra=f"<p>{paragraphs('oak')[0]} {escape(HOSTILE)}</p>"))
        site.route("/tea", pages["tea"].replace("八十", "九十五").replace("On tea", "On green tea"))
        del site.routes["/birch"]
        again = [urls["ash"], urls["tea"], urls["birch"], site.route("/elm", article("elm"))]
        blocksift.crawl(again, folder / "crawl.duckdb", folder / "dataset", refresh=True, delay=0)
    return folder, urls


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Firefox's driver is installed only on Linux")
    from tests.blocksift.reports.firefox import started_firefox

    with started_firefox(tmp_path_factory.mktemp("firefox")) as started:
        yield started


@pytest.fixture(params=["in_chromium", "in_firefox"])
def tab(request, show):
    return Chromium(show) if request.param == "in_chromium" else request.getfixturevalue("firefox")


@pytest.fixture
def inspect(tab, refreshed, tmp_path):
    return lambda name: tab.open(stored(refreshed[0] / "crawl.duckdb", refreshed[1][name], tmp_path))


def texts(tab, selector):
    return tab.value(f"$$(`{selector}`).filter((each) => each.checkVisibility()).map((each) => each.textContent)")


@pytest.mark.parametrize("source", ["crawl.duckdb", "dataset"])
def test_a_refresh_shows_what_changed_in_each_page(tab, refreshed, tmp_path, source):
    tab.open(reported(refreshed[0] / source, tmp_path))
    assert texts(tab, "#changes td.n") == ["1", "2", "1"]
    assert texts(tab, "#latest .name") == ["On ash", "On green tea", "On birch", "On elm"]
    assert texts(tab, "#latest del") == ["八十"]
    assert texts(tab, "#latest ins") == [f"{paragraphs('oak')[0]} {HOSTILE}", "green ", "九十五"]
    assert tab.value("[window.broken ?? null, $$('img').length]") == [None, 0]


def test_a_count_opens_its_pages_and_gets_the_focus_back(tab, refreshed, tmp_path):
    tab.open(reported(refreshed[0] / "crawl.duckdb", tmp_path))
    tab.click("#sites .bad")
    assert texts(tab, "#list .kind") == ["blocked", "empty", "gone"]
    tab.press(*"birch")
    assert texts(tab, "#list .name") == ["On birch"]
    tab.press("Escape")
    assert tab.value("[$('dialog').open, document.activeElement === $('#sites .bad')]") == [False, True]


def test_a_search_opens_the_site_on_the_impurity_that_matches(tab, refreshed, tmp_path):
    tab.open(reported(refreshed[0] / "crawl.duckdb", tmp_path))
    tab.click("#impurities summary")
    assert texts(tab, "#impurities td bdi") == []
    tab.click("#impurities input")
    tab.press(*"qr code")
    assert texts(tab, "#impurities td bdi") == [PLEA]
    tab.press("x")
    assert texts(tab, "#impurities summary") == []


def test_each_offered_command_writes_a_file_of_its_own_that_says_what_became_of_the_page(
    show, refreshed, tmp_path, monkeypatch
):
    page = show(reported(refreshed[0] / "crawl.duckdb", tmp_path))
    page.click("#totals .bad")
    commands = [shlex.split(line) for line in page.locator("#list .page code").all_text_contents()]
    assert len({command[-1] for command in commands}) == 3
    monkeypatch.chdir(tmp_path)
    for command, words in zip(commands, ("a login wall", "no text or image", "now gone (HTTP 404)"), strict=True):
        done = CliRunner().invoke(cli, command[1:], catch_exceptions=False)
        assert done.stderr.startswith(f"Wrote {tmp_path / command[-1]}: ") and words in done.stderr
        page = show(tmp_path / command[-1])
        for key in ("d", "p", "m", "Escape"):
            page.keyboard.press(key)
        assert words in page.inner_text(".notice")
    assert paragraphs("birch")[0] in page.inner_text("#text")


def test_the_pinned_line_stays_in_view(tab, inspect):
    inspect("long")
    tab.press("/", *"part51 of")
    assert tab.value(PINNED_IN_VIEW) == [True, True]
    tab.press("Escape")
    for _ in range(3):
        tab.value("$$('.scroller').forEach((pane) => pane.scrollTo(0, 0))")
        tab.press("m")
        assert tab.value(PINNED_IN_VIEW) == [True, True]
    tab.press("/", *"step(190")
    found = "[...CSS.highlights.get('found')][0]"
    assert tab.value(f"[{found}.toString(), {IN_VIEW.format(found, '#document')}]") == ["step(190", True]


@pytest.mark.parametrize(("name", "authors"), [("thread", ("skipper", *NAMES)), ("table", NAMES)])
def test_each_post_is_outlined_and_counted_and_a_key_goes_to_the_next(tab, inspect, name, authors):
    inspect(name)
    assert texts(tab, ".key.record span") == [f"{len(authors)} posts"]
    tops = tab.value("$$('#entries > *').map((post) => post.offsetTop)")
    assert len(tops) == len(authors) and tops == sorted(set(tops))
    for author, top in zip(authors, tops, strict=True):
        tab.press("p")
        assert author in texts(tab, "#details dd") and tab.value("$('#cursor').offsetTop") == top
    last = "$$('.pinned, .pinned tr').at(-1)"
    assert tab.value(IN_VIEW.format(last, "#document"))
    tab.press("m", "Shift+P")
    assert authors[-2] in texts(tab, "#details dd")


def test_a_posts_line_that_a_method_passes_over_is_not_said_to_be_missing(show, refreshed, tmp_path):
    db = tmp_path / "crawl.duckdb"
    db.write_bytes((refreshed[0] / "crawl.duckdb").read_bytes())
    with connections.write(db) as connection:
        connection.execute("UPDATE nodes SET kept = false, score = 0.1 WHERE contains(text, 'the tom of')")
    page = show(stored(db, refreshed[1]["thread"], tmp_path))
    page.locator("#text").get_by_text(paragraphs("tom")[0]).click()
    assert "in the document all the same" in page.inner_text("#details") and not page.locator(".remedy").count()


def test_each_pane_is_one_stop_for_the_tab_key(tab, inspect):
    inspect("long")
    tab.click("#find")
    stops = []
    while not tab.value(FOCUSED_IN.format("aside .bar")):
        tab.press("Tab")
        stops.append(tab.value("document.activeElement.id || document.activeElement.parentElement.id"))
        assert len(stops) < 9, stops
    assert [stop for stop in stops if stop not in ("", "others")] == ["outlines", "everything", "text", "next-dropped"]
    assert stops.count("") == 1  # the method


def test_esc_on_a_dropped_line_keeps_the_focus_and_the_place(tab, inspect):
    inspect("cedar")
    tab.press("i")
    assert texts(tab, "#text > :focus") == [PLEA]
    tab.press("Escape")
    assert texts(tab, "#text > :focus") == paragraphs("cedar")[-1:] and texts(tab, ".pinned") == []
    tab.press("d")
    assert texts(tab, "#text > :focus") == ["Copyright 2024"]
