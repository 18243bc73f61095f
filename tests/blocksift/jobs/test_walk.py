"""Scope, order and traps, on sites that are only functions from a path to its text and links."""

import random
from array import array
from datetime import date
from itertools import product
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import pytest

from blocks.links.link import Follow, Link, pack_links
from blocks.text import identity
from blocksift.jobs.following.scope import Scope, start_folder
from blocksift.jobs.following.walk import Walk
from render.network.identity import Login
from render.sources.targets import url_target
from scoring.skipping.page_signs import PageProfile, PageSign, address_hash, pack_profile
from store.found import FoundUrls, State
from store.leads import Leads
from store.schema import page_id

HOME = "https://a.test"
NAMES = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr")]


def walked(site, **follow):
    """The paths in the order of fetching, and what was left."""
    found, start = FoundUrls([]), url_target(f"{HOME}/")
    walk, wave, paths = Walk(0, [start], Follow(**follow), found, (), Login()), [start], []
    while wave:
        leads = {}
        for target in wave:
            paths.append(target.url.removeprefix(HOME))
            text, links, *profile = site(paths[-1])
            packed = pack_links(Link(urljoin(target.url, link), "More") for link in links)
            leads[page_id(target.url)] = Leads("ok", target.url, "a.test", packed, None, text, *profile)
        walk.read_wave(leads)
        wave = walk.next_wave()
    return paths, found.counts()


def calendar(path):
    year, month = (
        map(int, path.replace("=", "/").replace("-", "/").split("/")[-2:]) if path[-1].isdigit() else (2027, 1)
    )
    form = "/events?month={}-{:02}" if "?" in path else "/events/{}/{:02}"
    near = [form.format(*divmod(year * 12 + month - 1 + step, 12)[:1], (month - 1 + step) % 12 + 1) for step in (-1, 1)]
    return f"{date(year, month, 1):%B %Y}\nNo events on {date(year, month, 1):%A}.", near


def facets(path):
    chosen = dict(parse_qsl(urlsplit(path).query))
    options = product(("colour", "size", "brand", "cut", "cloth", "sort"), ("red", "large", "acme", "new"))
    shown = random.Random(path).sample(NAMES[:8], 3)
    lines = [f"Shoes: {' '.join(chosen.values())}", f"{len(path)} results", *(f"The shoe {name}" for name in shown)]
    return "\n".join(lines), [f"?{urlencode(chosen | {name: value})}" for name, value in options]


def sessions(path):
    return "Welcome to the shop", [f"/shop?visit={random.Random(path).getrandbits(80):x}"]


TRAPS = {
    "/events/2027/01": calendar,
    "/events?month=2027-01": calendar,
    "/shop?sort=new": facets,
    "/shop": sessions,
    "/loop/": lambda path: ("Not much here", ["more/"]),
    "/list?page=1": lambda path: (f"Page {path[11:]}\nNothing found", [f"?page={int(path[11:]) + 1}"]),
}


@pytest.mark.parametrize("entrance", TRAPS)
def test_a_trap_ends_by_itself_and_crowds_out_no_page(entrance):
    real = [f"/{name}" for name in NAMES[:12]]

    def site(path):
        if path == "/":
            return "Home", [entrance, real[0]]
        return (f"About {path}", real[real.index(path) + 1 :][:1]) if path in real else TRAPS[entrance](path)

    paths, left = walked(site)
    assert set(real) < set(paths) and len(paths) < 300 and left[State.TRAPPED] and not left[State.WAITING]
    assert set(real) < set(walked(site, max_pages=18)[0])


@pytest.mark.parametrize("form", ["/view.php?f=1&t={}", "/comic/2020/1/{}", "/?p={}", "/list?page={}", "/n/{}"])
def test_real_pages_with_such_urls_are_all_fetched(form):
    chain = [form.format(number) for number in range(1, 61)]

    def site(path):
        place = chain.index(path) + 1 if path in chain else 0
        return f"The story of {NAMES[place]}", chain[place : place + 1]

    assert walked(site)[0] == ["/", *chain]


def test_a_listing_is_followed_for_as_long_as_it_links_to_new_pages():
    def site(path):
        number = int(path.partition("=")[2] or 0) if "post" not in path else 99
        return "Archive", [f"/post/{number}", f"/?page={number + 1}"] if number < 40 else []

    assert sum("post" in path for path in walked(site)[0]) == 40


def profiled(text, links=(), signs=PageSign.PROSE, cites=()):
    cited = array("I", [address_hash(HOME + path) for path in cites]).tobytes()
    return text, [*links, *cites], pack_profile(PageProfile([], None, signs, "", identity(text), b"", cited))


def wiki(path):
    """Its tools are `noindex`. One article has their prefix, and only the list of all pages links to another."""
    if path == "/":
        return profiled("Home", [f"/{name}" for name in NAMES[:20]])
    if path == "/Tool:AllPages":
        return profiled(path, ["/orphan"], PageSign.NOINDEX)
    if path.startswith(("/Tool:", "/w?")) and path != "/Tool:Zither":
        return profiled(path, signs=PageSign.NOINDEX)
    tools = [f"/Tool:{path[1:]}{number}" for number in range(3)] if path[1:] in NAMES else []
    views = [f"/w?title={path[1:]}&{query}" for query in ("action=edit", "oldid=4")]
    return profiled(path, [*tools, *views, "/Tool:AllPages", *(f"/Help:{name}" for name in NAMES[:30])])


def test_a_kind_of_address_is_given_up_after_a_sample_of_junk_and_content_comes_first():
    paths, left = walked(wiki)
    content = {"/", *(f"/{name}" for name in NAMES[:20])}
    assert set(paths[:21]) == content and "/orphan" in paths and sum("Help:" in p and "?" not in p for p in paths) == 30
    assert sum("?" in path for path in paths) == 6 and sum(path.startswith("/Tool:") for path in paths) == 13
    assert left[State.GIVEN_UP] > 48 and not left[State.WAITING]


def test_a_page_that_an_article_cites_is_fetched_and_clears_its_kind():
    def site(path):
        return profiled(path, cites=["/Tool:Zither"]) if path == f"/Help:{NAMES[29]}" else wiki(path)

    assert sum(path.startswith("/Tool:") for path in walked(site)[0]) == 62


def test_a_path_does_not_grow_from_a_copy():
    def site(path):
        return profiled("Home", ["/terms/"]) if path == "/" else profiled("Terms", ["www.example.org/a/", "b/"])

    paths, left = walked(site)
    assert paths == ["/", "/terms/", "/terms/b/", "/terms/www.example.org/a/"] and left[State.TRAPPED] == 4


def test_a_translation_is_followed_although_its_front_page_is_a_copy():
    def site(path):
        return profiled("Home", ["guide", "/de/"]) if path.endswith("/") else profiled(path)

    assert "/de/guide" in walked(site)[0]


def test_depth_is_the_least_number_of_links():
    graph = {"/": ["/a", "/q?x=y"], "/a": ["/b"], "/b": ["/c"], "/q?x=y": ["/c"], "/c": ["/d"], "/d": ["/e"]}
    paths, left = walked(lambda path: (path, graph[path]), depth=3)
    assert set(paths) == set(graph) and left[State.TOO_DEEP] == 1


@pytest.mark.parametrize(
    ("start", "follow", "inside", "outside"),
    [
        (
            "/docs/",
            {},
            "/docs /docs/a/b /docs/a.PDF http://www.a.test/docs/a",
            "/ /docs2/ //b.a.test/docs/ /docs/a.PNG /docs/a.txt",
        ),
        ("/docs/intro", {}, "/docs/other /blog/", "//b.test/"),
        ("/2027/01/post/", {}, "/2026/other/ /", "//b.test/"),
        ("/guide/index.html", {}, "/guide/b", "/blog/"),
        ("/app/", {}, "/app/#/other", "/blog/"),
        ("/guide", {}, "/guide/a", "/blog/"),
        ("/", {}, "/wiki/Node.js /@scope/tool", "/static/app.js //a.test:8080/"),
        ("/~ann/", {"include": ("*",)}, "/~ann/a", "/~bob/a /"),
        ("https://github.com/ann", {}, "/ann/tool", "/bob /"),
        ("/docs/", {"include": ("/blog/*", "api/*")}, "/blog/a /docs/api/x", "/docs/a //b.test/blog/a"),
        ("/docs/", {"include": ("https://b.test/*", "*.txt")}, "//b.test/a /a.txt", "//c.test/a.txt /docs/a"),
        ("/", {"exclude": ("*/旧/*", "*?print=*", "/old*")}, "/a/print=1", "/a/%E6%97%A7/b /a?print=1 /#/old/a"),
    ],
)
def test_scope(start, follow, inside, outside):
    start, scope = urljoin(HOME, start), Scope(Follow(**follow))
    below = "/guide/a /docs/intro /app/#/a /2027/01/post/photo.jpg /2027/01/post/?share=mail".split()
    scope.add(start_folder(start, start, None, [Link(HOME + path) for path in below]))
    links = [*inside.split(), *outside.split()]
    assert [link for link in links if scope.holds(urljoin(start, link))] == inside.split()


@pytest.mark.parametrize(("listed", "folder"), [("/docs/", "/docs/"), ("/docs", "/docs/"), ("/old", "/docs/start/")])
def test_a_redirect_into_the_listed_folder_does_not_narrow_the_scope(listed, folder):
    links = [Link(f"{HOME}/docs/start/tools")]
    assert start_folder(HOME + listed, f"{HOME}/docs/start/", None, links).path == folder


def test_an_account_that_only_the_page_names_bounds_the_scope():
    scope = Scope(Follow())
    scope.add(start_folder(*["https://mp.weixin.qq.com/s/abc"] * 2, "mp.weixin.qq.com/MzA1", []))
    assert [scope.holds(f"https://mp.weixin.qq.com/s?__biz={biz}&mid=1") for biz in ("MzA1", "MzA2")] == [True, False]
