"""Whole crawls with `--follow`."""

import json
from collections import Counter

import pytest

import blocksift
from tests.blocksift.jobs.following_sites import crawl, page, statuses
from tests.blocksift.sites import run, started, until
from tests.store.samples import ask

ROUTER = """<script>
const pages = {"": "home", "/": "home", "/guide": "guide", "/api": "interface"};
document.querySelector("main").innerHTML = `<h2 id="usage"><a href="${location.hash || "#/"}?id=usage">Usage</a></h2>
  <p>All about the ${pages[location.hash.slice(1)]}, in a sentence that is long enough to be read as one.</p>`;
</script>"""


def moved(to, status=301, **headers):
    return lambda handler: handler.reply("", status=status, headers={"Location": to, **headers})


def test_a_site_is_crawled_whole_from_one_url_and_nothing_else_is_touched(tmp_path, new_server):
    site, other = new_server(), new_server("127.0.0.2")
    never = [
        "/blog/",
        "/docs/manual.zip",
        "/docs/x",
        "/docs/private",
    ]
    home = page(
        "home",
        *("a/", "a/index.html", "a/#usage", "a/?utm_source=news", "old", "away", "checked", "missing", *never[:2]),
        '<a href="x"><img alt=""></a><a href="x" data-method="delete">Bin</a>',
        '<ul style="display:none"><li><a href="folded">Folded</a></ul>',
        '<script>document.write(`<a href="scri${"pted"}">Scripted</a>`)</script>',
        *("private", f"{other.origin}/docs/"),
    )
    start = site.route("/start", moved("/docs/"))
    site.route("/docs/", home)
    site.route("/docs/a/", page("a", "../", "../new", body='<p>Read <a href="deep#top">the deep page</a> next.</p>'))
    for name in ("a/deep", "folded", "scripted", "new", "orphan"):
        site.route(f"/docs/{name}", page(name))
    site.route("/docs/old", moved("/docs/new", 302))
    site.route("/docs/away", moved(f"{other.origin}/docs/"))
    asks_for_cookie = moved("/check", 302, **{"Set-Cookie": "seen=1; Path=/"})
    site.route("/docs/checked", lambda h: h.reply(page("checked")) if h.headers["Cookie"] else asks_for_cookie(h))
    site.route("/check", moved("/docs/checked", 302))
    site.route("/robots.txt", f"User-agent: *\nDisallow: /docs/private\nSitemap: {site.origin}/map.xml", "text/plain")
    listed = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in ("/docs/orphan", "/blog/", "/docs/"))
    site.route("/map.xml", f"<urlset>{listed}</urlset>", "text/xml")

    done = crawl(tmp_path, start, follow=True)
    found = ["/start", *(f"/docs/{name}" for name in "a/ a/deep folded scripted new orphan checked".split())]
    others = {"/docs/old": "redirected", "/docs/away": "redirected", "/docs/missing": "gone", "/docs/private": "robots"}
    assert statuses(done, site) == dict.fromkeys(found, "ok") | others
    hits = Counter(request.path for request in site.requests)
    assert {path for path, count in hits.items() if count > 1} == {"/docs/checked"}
    assert not hits.keys() & never and not other.requests
    assert done.summary.unfollowed.actions == 1 and done.summary.statuses["ok"] == len(found)
    links = done.links().query("url.str.endswith('/a/')")
    assert [(row.target.removeprefix(site.origin), row.text, row.in_content) for row in links.itertuples()] == [
        ("/docs/", "See more", False),
        ("/docs/a/deep", "the deep page", True),
        ("/docs/new", "See more", False),
    ]
    assert crawl(tmp_path, start, follow=True).summary.fetched == 0


@pytest.mark.parametrize("login", ["none", "language", "of another site", "storage state", "header"])
def test_words_keep_a_link_closed_only_with_a_login(tmp_path, new_server, login):
    site, commands = new_server(), ["/bye", "/logout", "/orders/12/approve", "/wiki/Vote", "/zap"]
    start = site.route(
        "/", page("home", "/oak", *commands[2:4], '<a href="/bye">Выйти</a><a href=zap role=button>Pois</a>')
    )
    for path in ["/oak", *commands]:
        site.route(path, page(path, "/bye"))
    site.route("/robots.txt", f"Sitemap: {site.origin}/map.xml", "text/plain")
    listed = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in commands[:2])
    site.route("/map.xml", f"<urlset>{listed}</urlset>", "text/xml")
    domain = "127.0.0.1" if login == "storage state" else "other.test"
    (tmp_path / "state").write_text(
        json.dumps({"cookies": [{"name": "s", "value": "1", "domain": domain, "path": "/"}]})
    )
    headers = {"none": [], "language": ["-H", "Accept-Language: de"], "header": ["-H", "X-Key: 1"]}
    flags = headers.get(login, ["--storage-state", "state"])

    said = run(tmp_path, "crawl", start, "--follow", *flags).stderr

    skipped = commands if login in ("storage state", "header") else []
    assert [path for path in commands if not site.hits(path)] == skipped and site.hits("/oak"), said
    assert [path for path in commands if f"  {site.origin}{path}\n" in said] == skipped
    if login == "none":
        site.requests.clear()
        run(tmp_path, "crawl", "--refresh", "--storage-state", "state", "--header", "X-Key: 1")
        assert site.hits("/oak") and not any(map(site.hits, commands))


def test_hash_routes_are_pages_and_their_headings_are_not(tmp_path, new_server):
    site = new_server()
    start = site.route("/", page("app", "#/", "#/guide", "#/api?id=errors", "#top", body="", extra=ROUTER))
    documents = crawl(tmp_path, start, follow=True).documents()
    assert list(documents.url) == [start, f"{start}#/api", f"{start}#/guide"]
    assert all(name in text for name, text in zip(("home", "interface", "guide"), documents.text, strict=True))


def test_a_link_opens_no_private_address_that_the_start_did_not(tmp_path, new_server):
    site, other = new_server(), new_server("127.0.0.2")
    start = site.route("/", page("home", other.route("/secret", page("secret"))))
    done = crawl(tmp_path, start, follow=True, include="http://*")
    assert sorted(done.pages().status) == ["ok", "refused"] and not other.requests


def test_a_killed_crawl_resumes_and_a_bound_is_reported(tmp_path, new_server):
    site = new_server()
    for number in range(1, 16):
        site.route(f"/n{number}", page(f"n{number}", *(f"/n{n}" for n in (2 * number, 2 * number + 1) if n < 16)))
    command = ["crawl", f"{site.origin}/n1", "--keep", "main"]
    site.route("/n5", lambda handler: site.closing.wait())
    with started(tmp_path, *command, "--follow"):
        until(lambda: site.hits("/n5") and site.hits("/n4"))
    site.route("/n5", page("n5", "/n10", "/n11"))

    bounded = run(tmp_path, *command, "--follow", "--max-pages", "11")
    assert "--max-pages cut the crawl short, with 4 links" in bounded.stderr, bounded.stderr
    first = {f"{site.origin}/n{number}" for number in (*range(1, 8), 10, 11, 12, 13)}
    assert {url for (url,) in ask(tmp_path / "dataset", "SELECT url FROM documents")} == first
    assert "15 pages: 15 ok" in run(tmp_path, *command, "--follow").stderr
    assert [len(site.hits(f"/n{number}")) for number in (1, 2, 3, 8, 10)] == [1] * 5
    assert ask(tmp_path / "dataset", "SELECT count(*) FROM links") == [(14,)]


def test_one_page_with_many_links_mentions_following(tmp_path, new_server):
    start = new_server().route("/", page("home", *(f"/{number}" for number in range(12))))
    assert "links to 12 others of its site; --follow" in run(tmp_path, "crawl", start).stderr


@pytest.mark.parametrize(
    "options",
    [{"depth": 1}, {"follow": True, "depth": -1}, {"follow": True, "max_pages": 0}, {"follow": True, "include": ""}],
)
def test_bad_bounds_are_refused_before_any_work(tmp_path, options):
    with pytest.raises(blocksift.BlocksiftError):
        crawl(tmp_path, "http://127.0.0.1:9/", **options)
    assert not list(tmp_path.iterdir())


def test_each_start_page_has_its_own_site_and_bound(tmp_path, new_server):
    sites = [new_server(), new_server()]
    for site in sites:
        for name in "abc":
            site.route(f"/{name}", page(name, "a", "b", "c"))
    (tmp_path / "urls.txt").write_text("\n".join(["http://[broken/", *(f"{site.origin}/a" for site in sites)]))
    assert crawl(tmp_path, tmp_path / "urls.txt").summary.statuses == {"ok": 2, "invalid_url": 1}
    done = crawl(tmp_path, tmp_path / "urls.txt", follow=True, max_pages=2)
    assert (done.summary.fetched, done.summary.statuses["ok"], done.summary.unfollowed.max_pages) == (2, 4, 2)


def test_sitemaps_that_robots_txt_does_not_name_are_read_where_it_allows(tmp_path, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /barred", "text/plain")
    declared = '<link rel="sitemap" href="/maps/all"><link rel="sitemap" href="/barred.xml">'
    start = site.route("/docs/", page("home", "linked", extra=declared))
    maps = {"/sitemap.xml": "oak", "/docs/sitemap.xml": "elm", "/maps/all": "ash", "/barred.xml": "fir"}
    for path, name in maps.items():
        site.route(path, f"<urlset><url><loc>{site.origin}/docs/{name}</loc></url></urlset>", "text/xml")
    for name in ("linked", *maps.values()):
        site.route(f"/docs/{name}", page(name))
    found = statuses(crawl(tmp_path, start, follow=True), site)
    assert found.keys() == {f"/docs/{name}" for name in ("", "linked", "oak", "elm", "ash")}
