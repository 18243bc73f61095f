"""How chances become a choice of nodes. The chances are given here, so no test depends on the trained model."""

import numpy as np
import pytest

from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.snapshot import unpack
from scoring.features.columns import EVIDENCE
from scoring.features.page_features import read_features
from scoring.features.page_type import PAGE_TYPES
from scoring.model.page_model import Judgement
from scoring.reasons import explain
from scoring.selection import select

PROSE = (
    "The gauge at the harbour mouth has been read every hour since spring, and the record shows a clear pattern. " * 2
)
BODY = f"<p>{PROSE}</p>"


@pytest.fixture(scope="module")
def choose(capture_html):
    """Each node has a chance of 0.95, or the one given for its first word. Returns (kept, reason) by first word."""

    def run(html, page_type="article", nameless=(), type_chance=1, **chances):
        layout = lay_out(unpack(capture_html(f"<title>Tides</title>{html}").snapshots[0]))
        features = read_features(layout, read_metadata(layout.tree.snapshot, layout.nodes))
        words = [(node.text or "Image").split()[0] for node in layout.nodes]
        given = np.array([chances.get(word, 0.95) for word in words])
        evidence = np.zeros((len(words), len(EVIDENCE)))
        evidence[:, list(EVIDENCE).index("font")], evidence[:, list(EVIDENCE).index("links")] = 1, -1
        types = np.where(np.array(PAGE_TYPES) == page_type, type_chance, (1 - type_chance) / (len(PAGE_TYPES) - 1))
        judgement = Judgement(given, np.where(np.isin(words, nameless), 0.95, given), given * 0, evidence, types)
        selection = select(features, judgement)
        reasons = explain(features, judgement, selection, selection.scores)
        return dict(zip(words, zip((selection.scores > 0.5).tolist(), reasons, strict=True), strict=True))

    return run


def test_a_doubtful_line_stays_inside_the_body_and_goes_outside_it(choose):
    verdicts = choose(
        f"{BODY}<p>Inside it</p><p>Advert here</p>{BODY}<p>After it</p>", Inside=0.35, After=0.35, Advert=0.02
    )
    assert verdicts == {
        "The": (True, "in the body, by its font"),
        "Inside": (True, "in the body, despite its share of links"),
        "Advert": (False, "an intruder in the body, by its share of links"),
        "After": (False, "outside the body, by its share of links"),
    }


def test_class_names_cannot_drop_what_otherwise_looks_like_the_body(choose):
    assert choose(f"{BODY}<p>Named badly</p>{BODY}", nameless=["Named"], Named=0.02)["Named"][0]


@pytest.mark.parametrize("unit", ["<ul><li>{}<li>{}</ul>", "<blockquote><p>{}<p>{}</blockquote>"])
@pytest.mark.parametrize(("chance", "kept"), [(0.95, True), (0.01, False)])
def test_a_list_or_quotation_goes_whole(choose, unit, chance, kept):
    html = BODY + unit.format("Long enough to decide the fate of both of these lines", "Short") + BODY
    verdicts = choose(html, Long=chance, Short=1 - chance)
    assert verdicts["Long"] == verdicts["Short"] and verdicts["Short"][0] == kept


def test_a_heading_goes_with_its_section(choose):
    html = f"{BODY}<h2>Method</h2>{BODY}<h2>Share</h2><p>Tweet this</p><h2>Results</h2>{BODY}<h2>Last</h2>"
    verdicts = choose(html, Method=0.02, Tweet=0.02)
    assert verdicts["Method"] == (True, "heads text that is kept")
    assert verdicts["Share"] == verdicts["Last"] == (False, "heads nothing that is kept")
    assert verdicts["Results"][0]


def test_the_titles_of_cards_need_no_text_under_them(choose):
    cards = "".join(f"<div><h2><a href=/{n}>Card{n} title</a></h2><p>More {n}</p></div>" for n in range(4))
    verdicts = choose(f"{BODY}<div>{cards}</div>", "listing", More=0.02)
    assert [verdicts[f"Card{n}"][0] for n in range(4)] == [True] * 4


@pytest.mark.parametrize(
    ("tag", "byline", "page_type", "kept"),
    [
        ("article", "", "article", False),
        ("div", "<p>By Ann Reed</p>", "article", False),
        ("div", "<p>2026年3月1日</p>", "article", False),
        ("div", "", "article", True),  # may be the next chapter
        ("article", "", "listing", True),
    ],
)
def test_the_body_ends_where_another_article_begins(choose, tag, byline, page_type, kept):
    html = f"<{tag}><h1>Tides</h1>{byline}{BODY}</{tag}><{tag}><h1>Paint</h1>{byline}<p>Second {PROSE}</p></{tag}>"
    verdicts = choose(html, page_type)
    assert (verdicts["The"][0], verdicts["Second"][0]) == (True, kept)


@pytest.mark.parametrize(
    ("heading", "page_type", "kept"),
    [
        ("3 comments", "article", False),
        ("网友评论", "article", False),
        ("3 replies", "forum", True),
        ("Diary", "article", True),
    ],
)
def test_an_article_ends_at_its_comments(choose, heading, page_type, kept):
    posts = "".join(f"<div><div>2026-03-0{day}</div><p>Post{day} is short.</p></div>" for day in (1, 2, 3))
    verdicts = choose(f"<h1>Tides</h1>{BODY}<h2>{heading}</h2><div>{posts}</div>", page_type)
    assert (verdicts["The"][0], verdicts["Post2"][0]) == (True, kept)


def test_a_box_goes_whole_but_for_its_links(choose):
    box = '<div style="background: #eee"><p>Label</p><p>Message of some length</p><p><a href="/">Button</a></p></div>'
    verdicts = choose(BODY + box + BODY, Label=0.02, Button=0.02)
    assert [verdicts[word][0] for word in ("Label", "Message", "Button")] == [True, True, False]


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (f'<p>Jobs</p><div role="dialog"><h1>Tides</h1><p>Inside {PROSE}</p></div>', True),
        (f'<h1>Tides</h1><p>Short.</p><div role="dialog"><p>Inside {PROSE}</p></div>', False),
        (f'<div role="dialog"><h1>Tides</h1><p>Inside we use cookies</p></div>{BODY}', False),
    ],
)
def test_a_dialog_is_content_only_with_the_headline_and_most_of_the_text(choose, html, kept):
    assert choose(html)["Inside"][0] == kept


@pytest.mark.parametrize(("signature", "kept"), [("Ann Reed (@ann_reed)", True), ("Ann Reed", False)])
def test_a_post_that_the_body_embeds_stays_whole(choose, signature, kept):
    post = f'<blockquote><p>High water again</p>Signed {signature} <a href="https://a.test/1">May 1</a></blockquote>'
    verdicts = choose(BODY + post + BODY, High=0.02, Signed=0.02)
    assert (verdicts["High"][0], verdicts["Signed"][0]) == (kept, kept)


@pytest.mark.parametrize(
    ("page_type", "chance", "kept"), [("article", 0.6, False), ("article", 0.9, True), ("documentation", 0.6, True)]
)
def test_in_an_article_a_doubtful_caption_is_not_running_text(choose, page_type, chance, kept):
    figure = '<figure><img src="/a.jpg" width="400" height="300"><figcaption>Boats at the quay</figcaption></figure>'
    assert choose(BODY + figure + BODY, page_type, Boats=chance)["Boats"][0] == kept


@pytest.mark.parametrize(("page_type", "kept"), [("listing", True), ("article", False)])
def test_a_doubtful_link_stays_in_a_listing_unless_it_is_a_button(choose, page_type, kept):
    links = '<p><a href="/a">Ferry times change from next Monday</a></p><p><a href="/b">More</a></p>'
    verdicts = choose(BODY + links + BODY, page_type, Ferry=0.3, More=0.3)
    assert (verdicts["Ferry"][0], verdicts["More"][0]) == (kept, False)


def test_a_heading_is_not_the_end_if_a_statement_follows_it(choose):
    verdicts = choose(f"{BODY}<h2>Offices</h2><p>Map</p><h2>We sail all year.</h2>", "service", Map=0.02)
    assert verdicts["Offices"][0] and verdicts["We"][0]


def test_what_sections_say_of_themselves_in_a_side_panel_is_kept(choose):
    sections = "".join(
        f"<div style='display: flex'><div style='width: 60%'><h2>Call{n}</h2>{BODY}</div>"
        f"<div><p>/path{n}<p>Copy</div></div>"
        for n in range(3)
    )
    chosen = choose(f"<h1>Tides</h1>{sections}", Copy=0.05, **{f"/path{n}": 0.05 for n in range(3)})
    assert [chosen[word][0] for word in ("/path0", "/path2", "Copy")] == [True, True, False]


def test_a_panel_that_is_kept_goes_whole_but_for_its_buttons(choose):
    strip = "<div role=tablist><button role=tab>One</button><button role=tab>Two</button></div>"
    panels = f"<div role=tabpanel>{BODY}</div><div role=tabpanel hidden><p>404</p>{BODY}<button>Try</button></div>"
    chosen = choose(f"<h1>Tides</h1>{strip}{panels}", Try=0.05, **{"404": 0.05})
    assert (chosen["404"], chosen["Try"][0]) == ((True, "in a panel that is kept"), False)


def entries(word, link="/papers/", picture="", count=6):
    return "<ul>" + "".join(f'<li>{picture}<a href="{link}{n}">{word} {n}</a>' for n in range(count)) + "</ul>"


PROFILE = f"<h1>Tides</h1><h2>Career</h2>{BODY}<h2>Lehre</h2>{BODY}"


@pytest.mark.parametrize(
    ("section", "chance", "kept"),
    [
        (f"<h2>Schriften</h2>{entries('Entry')}", 0.1, True),
        (f"<div><h2>Schriften</h2><div>{entries('Entry')}</div></div>", 0.1, True),
        (f"<h2>Schriften</h2>{entries('Entry')}", 0.01, False),
        (f'<h2 style="font-size:12px;color:red">Schriften</h2>{entries("Entry")}', 0.1, False),
        (f"<h2>Schriften related stories</h2>{entries('Entry')}", 0.1, False),
        (f"<h2>Schriften</h2>{entries('Entry', link='#')}", 0.1, False),
        (f"<h2>Schriften</h2>{entries('Entry', picture='<img src=a.jpg width=200 height=100>')}", 0.1, False),
        (f"<aside><h2>Schriften</h2>{entries('Entry')}</aside>", 0.1, False),
    ],
)
def test_a_section_of_links_stays_if_it_is_one_of_the_pages_own(choose, section, chance, kept):
    verdicts = choose(PROFILE + section, Schriften=chance, Entry=chance)
    assert verdicts["Schriften"][0] == verdicts["Entry"][0] == kept


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (f"<div>{BODY}{entries('文件')}</div>", True),
        (f"<div>{BODY}<h2>附件</h2>{entries('文件')}</div>", True),
        (f"<div>{BODY}{entries('文件', count=3)}</div>", False),
        (f"<div>{BODY}{BODY}</div>{entries('文件')}", False),
    ],
)
def test_a_long_list_stays_with_the_text_that_introduces_it(choose, html, kept):
    assert choose(f"<h1>Tides</h1>{html}", 文件=0.25, 附件=0.25)["文件"][0] == kept


DEGREES = "<h3>教育背景</h3><ul><li>学位 法学硕士<li>学位 法学学士</ul>"
LANGUAGES = "<h3>Sprachen</h3><ul><li>Sprache Deutsch<li>Sprache Englisch</ul>"


@pytest.mark.parametrize(
    ("side", "display", "page_type", "kept"),
    [
        (f"<aside>{DEGREES}{LANGUAGES}</aside>", "flex", "listing", True),
        (f"<div><div>{DEGREES}</div><div>{LANGUAGES}</div></div>", "flex", "article", True),
        (f"<aside>{DEGREES}</aside>", "flex", "listing", False),
        (f"<aside>{DEGREES}{LANGUAGES}</aside>".replace("法学硕士", "<a href=/x>法学</a>"), "flex", "listing", False),
        (f"<nav>{DEGREES}{LANGUAGES}</nav>", "flex", "listing", False),
        (f"<aside>{DEGREES}{LANGUAGES}</aside>", "block", "listing", False),
        (f"<aside>{DEGREES}{LANGUAGES}</aside>", "flex", "collection", False),
    ],
)
def test_lists_of_facts_stay_in_a_column_beside_the_text(choose, side, display, page_type, kept):
    html = f"<div style='display: {display}'><div style='width: 700px'><h1>Tides</h1>{BODY * 3}</div>{side}</div>"
    verdicts = choose(html, page_type, **dict.fromkeys(("教育背景", "学位", "Sprachen", "Sprache"), 0.01))
    assert verdicts["教育背景"][0] == verdicts["学位"][0] == kept


@pytest.mark.parametrize(("page_type", "kept"), [("article", False), ("listing", True)])
def test_the_likeliest_type_decides_on_a_second_article_however_doubtful(choose, page_type, kept):
    html = f"<article><h1>Tides</h1>{BODY}</article><article><h1>Lighthouse</h1><p>Painting {PROSE}</p></article>"
    assert choose(html, page_type, type_chance=0.4)["Painting"][0] == kept
