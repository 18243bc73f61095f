"""`map_site`: which pages a site's map has, what they are called, and what it costs the site."""

import pytest

from blocksift import BlocksiftError, Extractor, PageFailure
from blocksift.jobs.following.word_search import WordSearch

XML = "application/xml"


def page(title, links, head=""):
    anchors = "".join(f'<li><a href="{href}">{text}</a>' for href, text in links.items())
    return f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1><p>Some words.</p><ul>{anchors}</ul>"


def sitemap(*pages):
    return f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in pages)}</urlset>"


@pytest.fixture(scope="module")
def extractor():
    with Extractor(timeout=120) as started:
        yield started


@pytest.fixture
def manual(new_server):
    site = new_server()
    links = {
        "/docs/install": "安装与升级指南",
        "/docs/old": "Kilns",
        "/docs/dead": "Dead",
        "/docs/secret/plans": "Plans",
        "/docs/install?action=edit": "Edit",
        "/docs/logo.png": "Logo",
        "/docs/calendar/2026/01": "January",
        "/shop": "Shop",
        "http://elsewhere.test/docs/": "Elsewhere",
    }
    site.route("/robots.txt", "User-agent: *\nDisallow: /docs/secret", "text/plain")
    site.route("/docs/", page("Manual", links, '<link rel="alternate" href="/docs/feed.xml">'))
    site.route("/docs/install", page("Installing", {"/docs/deep/glazes": "Glazes"}))
    site.route("/docs/old", "", status=301, headers={"Location": "/docs/kilns"})
    site.route("/docs/kilns", page("", {}))
    site.route("/sitemap.xml", sitemap(f"{site.origin}/docs/a/orphan", f"{site.origin}/shop/cup"), XML)
    item = "<item><title>Cone &amp; clay</title><link>/docs/news/cone</link></item>"
    site.route("/docs/feed.xml", f"<rss><channel>{item}</channel></rss>", XML)
    return site


def titles(site, found):
    return {each.url.removeprefix(site.origin): each.title for each in found.pages}


@pytest.mark.browser
def test_a_map_joins_links_sitemaps_and_feeds_within_the_scope_of_a_crawl(extractor, manual):
    found = extractor.map_site(f"{manual.origin}/docs/", visits=5)
    assert list(titles(manual, found).items()) == [
        ("/docs/", "Manual"),
        ("/docs/install", "Installing"),
        ("/docs/news/cone", "Cone & clay"),
        ("/docs/a/orphan", None),
        ("/docs/deep/glazes", "Glazes"),
        ("/docs/kilns", "Kilns"),
        ("/docs/calendar/2026/01", "January"),
    ]
    assert found.incomplete == "only the links of 5 pages were read"
    assert not manual.hits("/docs/secret/plans") and not manual.hits("/shop")


@pytest.mark.browser
def test_sitemaps_can_be_skipped_or_be_the_only_source(extractor, manual):
    assert titles(manual, extractor.map_site(f"{manual.origin}/docs", sitemap="only")) == {"/docs/a/orphan": None}
    assert not manual.hits("/docs/")
    manual.requests.clear()
    found = extractor.map_site(f"{manual.origin}/docs/", sitemap="skip", visits=1, limit=2)
    assert (len(found.pages), found.found) == (2, 5) and not manual.hits("/sitemap.xml")
    assert titles(manual, extractor.map_site(f"{manual.origin}/docs/feed.xml", visits=1))["/docs/news/cone"]


@pytest.mark.browser
def test_a_search_finds_titles_and_addresses(extractor, manual):
    for words, path in {"安装指南": "/docs/install", "ORPHAN": "/docs/a/orphan"}.items():
        assert list(titles(manual, extractor.map_site(f"{manual.origin}/docs/", search=words, visits=1))) == [path]


@pytest.mark.browser
def test_a_text_that_stands_for_many_pages_is_no_title_and_queries_can_be_ignored(extractor, new_server):
    site = new_server()
    url = site.route("/", page("Home", {f"/post?id={number}": "Read more" for number in range(5)}))
    assert [each.title for each in extractor.map_site(url, visits=1).pages] == ["Home", *[None] * 5]
    assert list(titles(site, extractor.map_site(url, visits=1, ignore_query=True))) == ["/", "/post"]


@pytest.mark.browser
def test_a_listings_next_page_is_opened_before_its_items_and_neither_a_date_nor_the_sites_name_is_a_title(
    extractor, new_server
):
    site = new_server()
    posts = {f"/posts/{tree}": tree for tree in ("ash", "elm", "fir")}
    site.route(
        "/", page("Trees", {"/posts/oak#date": "May 3, 2024", "/posts/oak": "Oak", **posts, "/?page=2": "Older"})
    )
    site.route("/?page=2", page("Trees", {"/posts/yew": "Yew"}))
    found = titles(site, extractor.map_site(site.origin, visits=2))
    assert [found[path] for path in ("/", "/posts/oak", "/?page=2", "/posts/yew")] == ["Trees", "Oak", "Older", "Yew"]


@pytest.mark.browser
def test_subdomains_are_listed_on_request(extractor, new_server):
    site = new_server()
    origin = site.origin.replace("127.0.0.1", "localhost")
    below = origin.replace("//", "//blog.") + "/post"
    site.route("/", page("Home", {below: "Post"}))
    assert len(extractor.map_site(origin, visits=1).pages) == 1
    assert extractor.map_site(origin, visits=1, subdomains=True).pages[1].url == below


@pytest.mark.browser
def test_a_start_page_that_fails_is_an_error_unless_a_sitemap_has_pages(extractor, new_server):
    site = new_server()
    with pytest.raises(PageFailure, match="gone"):
        extractor.map_site(site.origin)
    site.route("/sitemap.xml", sitemap(f"{site.origin}/one"), XML)
    found = extractor.map_site(site.origin, visits=1)
    assert list(titles(site, found)) == ["/one"] and "start page could not be read (gone)" in found.incomplete
    with pytest.raises(BlocksiftError, match="sitemap must be"):
        extractor.map_site(site.origin, sitemap="never")


def test_what_was_found_in_time_is_returned(new_server):
    site = new_server()
    files = "".join(f"<sitemap><loc>{site.origin}/{name}.xml</loc></sitemap>" for name in ("quick", "slow"))
    site.route("/sitemap.xml", f"<sitemapindex>{files}</sitemapindex>", XML)
    site.route("/quick.xml", sitemap(f"{site.origin}/one"), XML)
    site.route("/slow.xml", lambda handler: site.closing.wait())
    with Extractor(timeout=4) as hurried:
        found = hurried.map_site(site.origin, sitemap="only")
    assert list(titles(site, found)) == ["/one"] and "no time" in found.incomplete


@pytest.mark.parametrize(
    ("words", "text", "matches"),
    [
        ("install", "Installation guide", True),
        ("go", "Google", False),
        ("art", "Getting started", False),
        ("cafe", "Le Café", True),
        ("effect", "useEffect", True),
        ("c++", "The C language", False),
        ("ＡＰＩ", "调用API的方法", True),
        ("茶", "泡茶用水", True),
        ("北京大学", "南京大桥", False),
        ("如何配置代理", "配置代理服务器", True),
        ("red green blue", "green", False),
    ],
)
def test_words_match_in_any_case_and_without_spaces(words, text, matches):
    assert bool(WordSearch(words).score(text)) == matches
