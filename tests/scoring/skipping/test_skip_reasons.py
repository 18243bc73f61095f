"""What each of a site's pages is taken for. The content of each is its <main>, whatever the model makes of it."""

import random
from datetime import UTC, datetime

import msgspec
import pytest

from blocks.impurities import PageHeader
from blocks.snapshot import pack
from blocks.stages import Capture, Choices
from blocksift.pipeline.page import outline_of, sift
from scoring.impurity.site_table import gather
from scoring.skipping.page_profile import profile_of
from scoring.skipping.skip_reasons import PageStanding, skip_reasons
from tests.blocks.plain_pages import plain_snapshot
from tests.blocksift.sites import paragraphs

HOME = "https://a.test"
NOINDEX = '<meta name="robots" content="noindex">'
COMMIT = "5f" * 20
CHINESE = [
    "台风预警发布后，观测员应在大风到来之前完成加固。任何人不得登高作业。",
    "逐一检查三根拉线和地锚，发现锈蚀立即更换。",
]


def prose(name):
    return "".join(f"<p>{text}</p>" for text in (CHINESE if name == "typhoon" else paragraphs(name)))


def page(title, body, head=""):
    top = '<header><h1><a href="/">The woodland notes</a></h1></header>'
    return f"<title>{title}</title>{head}{top}<h1>{title}</h1><main>{body}</main>"


def post(name, head="", more=""):
    return page(f"On {name}", prose(name) + more, head)


def teaser(name, text=None):
    return f'<h2><a href="/{name}">On {name}</a></h2>{text or prose(name)}'


def canonical(path):
    return f'<link rel="canonical" href="{HOME}{path}">'


def outcome(path, html, form_fields=0):
    url = HOME + path
    snapshot = msgspec.structs.replace(plain_snapshot(html, url), form_fields=form_fields)
    capture = Capture(url, "ok", datetime.now(UTC), url, snapshots=(pack(msgspec.json.encode(snapshot).decode()),))
    return sift(capture, Choices(keep=("main",), drop=("body",)))


POSTS = {f"/{name}": post(name) for name in ("oak", "elm", "ash", "typhoon")}


def judged(pages, listed=(), gone=(), forms=(), seed=None):
    """Each skipped path, with its original's path or else its reason."""
    paths = list(pages := POSTS | pages)
    if seed is not None:
        random.Random(seed).shuffle(paths)
    outcomes = {path: outcome(path, pages[path], 2 * (path in forms)) for path in paths}
    table = gather((PageHeader.of(HOME + path, o.analysis.metadata), outline_of(o)) for path, o in outcomes.items())
    standings = [PageStanding(profile_of(o), path in listed, path in gone) for path, o in outcomes.items()]
    return {
        url.removeprefix(HOME): (skip.duplicate_of or skip.reason).removeprefix(HOME)
        for url, skip in skip_reasons(table, standings).items()
    }


INDEXES = {
    "/": page("Home", teaser("oak") + teaser("elm") + teaser("ash")),
    "/tag/oak": page("Tag: oak", teaser("oak")),
    "/tag/cut": page("Tag: cut", teaser("elm", f"<p>{' '.join(paragraphs('elm'))[:333]} […]</p><p>3 comments</p>")),
    "/tag/zh": page("Tag: zh", teaser("typhoon", f"<p>{CHINESE[0]} 加固 {CHINESE[1]}</p><p>2026年9月11日</p>")),
    "/archive": page("Archive", "".join(f'<p>7 May 2026</p><p><a href="{p}">On {p}</a></p>' for p in POSTS)),
    "/tag/one": page("Tag: one", '<p>2026-05-07 10:00 <a href="/ash">On ash</a></p>'),
    "/whole-book": page("The book", prose("oak") + prose("elm") + prose("ash")),
}
COPIES = {
    "/oak?print=1": post("oak", more="<p>Printed from the woodland notes</p>"),
    "/quercus": post("oak", canonical("/oak")),
    "/oak/www.example.org/a/": post("oak"),
    "/shelf/new/oak": post("oak"),
}


@pytest.mark.parametrize("seed", [1, 2])
def test_indexes_and_copies_give_way_to_the_posts_in_any_order(seed):
    assert judged(INDEXES | COPIES, seed=seed) == dict.fromkeys(INDEXES, "index") | dict.fromkeys(COPIES, "/oak")


def test_the_declared_address_is_the_original_although_another_is_simpler():
    assert judged({"/trees/fir": post("fir"), "/f": post("fir", canonical("/trees/fir"))}) == {"/f": "/trees/fir"}


def test_a_listed_page_is_never_skipped():
    pages = INDEXES | COPIES | {"/oak?action=edit": page("Editing", "<p>Be kind.</p>", NOINDEX)}
    assert judged(pages, listed=pages) == {}


def test_no_page_gives_way_to_one_that_is_gone():
    found = judged({"/tag/oak": INDEXES["/tag/oak"], "/quercus": COPIES["/quercus"]}, gone=["/oak", "/quercus"])
    assert found == {}


def test_one_page_keeps_what_only_the_indexes_say():
    blurb = "<p>These notes are written by the wardens of the northern wood.</p>"
    pages = {"/a": page("A", blurb + teaser("typhoon")), "/b": page("B", blurb + teaser("oak") + teaser("elm"))}
    assert judged(pages) == {"/b": "index"}


ROWS = "".join(f'<tr><td><a href="{p}">The team of {p}</a><td>3{n}<td>1{n}<td>7{n}' for n, p in enumerate(POSTS))
LINKS = "".join(f'<p><a href="{path}">All that we have written on {path}</a></p>' for path in ("/oak", "/elm"))
YEARS = "".join(f"<p>{1990 + number} The wardens plant wood number {number}</p>" for number in range(9))
FIXES = "".join(f'<li>Keep the roots of tree {n} wet (<a href="/commit/{n}{COMMIT[1:]}">5f5f5f5</a>)' for n in range(4))
PRODUCT = """<script type="application/ld+json">
{"@type": "Product", "name": "Acorns", "offers": {"@type": "Offer", "price": "9", "priceCurrency": "GBP"}}</script>"""
CONTENT = {
    "a product above related pages": {"/x": page("Acorns", f"<p>£9</p><button>Add to cart</button>{LINKS}", PRODUCT)},
    "a timeline": {"/x": page("X", YEARS + LINKS)},
    "a timeline beside a form": {"/history": page("Our history", YEARS), "/firm?action=info": page("Us", YEARS * 2)},
    "opening hours": {"/x": page("X", f"<p>Monday 9:00-17:00</p><p>Friday 9:00-12:00</p><p>Sunday closed</p>{LINKS}")},
    "a telephone number": {"/x": page("X", f"<p>Phone 0113 496 0000</p>{LINKS}")},
    "an address for the press": {"/media": page("Media", "<p>Enquiries: press@a.test</p>")},
    "a noindex contact page": {"/contact": page("Contact", "<p>12 Mill Lane, Leeds</p>", NOINDEX)},
    "a short sentence above the links": {"/x": page("X", f"<p>Plant in autumn.</p>{LINKS}")},
    "release notes that link to commits": {"/x": page("Version 2", f"<ul>{FIXES}</ul>")},
    "a short page that is named like a tool": {
        "/cli/log": page("log", "<p>Shows what was planted.</p>"),
        "/cli/plant": post("planting"),
        "/?q=node/1": page("Closed", "<p>The wood is closed today.</p>"),
        "/?q=node/2": post("opening"),
    },
    "a price that only a variant has": {"/oak?size=2": post("oak", more="<p>Price: 19 pounds</p>")},
    "a variant that only its title names": {"/oak/red": page("The red oak", prose("oak"), canonical("/oak"))},
    "a summary of its own": {"/x": page("X", teaser("oak", "<p>Why we planted it where the barn once stood.</p>"))},
    "a post that is not stored": {"/x": page("X", teaser("oak") + teaser("fir"))},
    "links to other sites": {
        "/x": page("X", "".join(f'<p><a href="//b.test{p}">All that is known on {p}</a></p>' for p in POSTS))
    },
    "a table of results": {"/x": page("X", f"<table><tr><th>Team<th>Played<th>Won<th>Points{ROWS}</table>")},
    "another price": {
        "/fir": post("fir", more="<p>Price: 12 pounds</p>"),
        "/fir?size=2": post("fir", canonical("/fir"), "<p>Price: 19 pounds</p>"),
    },
    "one more sentence": {"/v2/oak": post("oak", more="<p>It now needs water.</p>")},
    "another title": {"/x": page("The holm oak", prose("oak"))},
    "the home page as every canonical": {"/": post("home"), "/x": post("x", canonical("/"))},
    "noindex alone": {"/x": post("x", NOINDEX), "/topic?id=4&page=2": post("y", NOINDEX)},
    "a noindex stub": {"/x": page("Stub", "<p>To be written.</p>", NOINDEX)},
    "a noindex stub with a form, that is cited": {
        "/stub": page("Stub", "<p>To be written.</p>", NOINDEX),
        "/x": post("x", more='<p>See <a href="/stub">the stub</a> too.</p>'),
    },
    "noindex everywhere": {path: post(path, NOINDEX) for path in POSTS} | {"/x": page("X", "<p>Short.</p>", NOINDEX)},
    "a word in the address": {path: post(path) for path in ("/history", "/docs/search", "/firm?action=history")},
    "a hash as an id": {f"/news?id={COMMIT}": post("news"), "/part?rev=2": post("part")},
}


@pytest.mark.parametrize("case", CONTENT)
def test_a_page_with_content_of_its_own_is_kept(case):
    assert judged(CONTENT[case], forms=CONTENT[case].keys() - {"/x"}) == {}


def test_the_views_of_new_articles_do_not_make_their_namespace_one_of_tools():
    articles = {f"/w?id=new:{name}": post(name, NOINDEX) for name in ("fir", "yew", "box", "bay")}
    views = {f"{path}&{view}=1": page(path + view, f"<p>{view}</p>", NOINDEX) for path in articles for view in "xyz"}
    assert judged(articles | views) == dict.fromkeys(views, "utility")


def test_utilities():
    draft = "".join(f"<p>{text}</p>" for text in [*paragraphs("oak")[:3], "A sentence that was later struck out."])
    changes = "".join(f'<p><a href="/oak?diff={number}">Change {number}</a> by a warden</p>' for number in range(9))
    pages = {
        "/oak?action=edit": page("Editing", "<p>Please be kind to the other authors.</p>"),
        "/oak?rev=3": page("On oak", draft),
        "/w?title=elm&oldid=2": post("draft", NOINDEX),
        "/changed": page("Changes", changes),
        f"/repo/commit/{COMMIT}": post("message"),
        "/cart": page("Cart", "<p>There is nothing in it yet.</p>"),
        "/Tool:Licence": post("licence", NOINDEX),
    }
    report = "".join(f"<p>Entry {number} of the report</p>" for number in range(9))
    pages |= {f"/Tool:{name}": page(name, f"<p>Report {name}</p>{report}", NOINDEX) for name in "ABC"}
    assert judged(pages, forms=["/oak?action=edit", "/Tool:A", "/Tool:B"]) == dict.fromkeys(pages, "utility")


@pytest.mark.parametrize(("ending", "is_listing"), [(" […]</p>", True), ("</p>", False)])
def test_a_tag_page_with_one_excerpt_is_a_listing(ending, is_listing):
    body = teaser("beeches", f"<p>{' '.join(paragraphs('beeches'))}{ending}")
    assert (outcome("/tag/x", page("Tag: x", body)).analysis.scores.page_type == "listing") == is_listing
