"""Whole refreshes, of a site that answers conditional requests."""

from functools import partial

import pytest

import blocksift
from blocksift.jobs.summary import Changes
from store.database.spool import Spool
from tests.blocksift.jobs.following_sites import (
    TROUBLED,
    assert_nothing_was_lost,
    crawl,
    make_trouble,
    page,
    publish,
    statuses,
    tagged,
)
from tests.blocksift.sites import PLEA, paragraphs, product_page, run, started, until
from tests.store.samples import ask


def rendered(site):
    """The paths that the browser has asked for since the last call."""
    paths = {request.path for request in site.requests if "Chrome" in request.headers["User-Agent"]}
    site.requests.clear()
    return paths


def test_a_refresh_reports_what_changed_and_loses_nothing(tmp_path, new_server):
    site, db = new_server(), tmp_path / "crawl.duckdb"
    publish(site, ["home", "oak", "elm", "ash"])
    before = crawl(tmp_path, f"{site.origin}/home", follow=True, out=tmp_path / "dataset").documents().set_index("url")
    assert before.changed_at.notna().all() and ask(db, "FROM changes") == []

    rendered(site)
    assert crawl(tmp_path, [], refresh=True).summary.changes == Changes(0, 0, 4, 0)
    assert not rendered(site)

    publish(site, ["home", "oak", "elm", "fir"], edits=["oak"], views=2)
    done = run(tmp_path, "crawl", "--refresh")
    assert "1 added, 1 changed, 2 unchanged, 1 gone" in done.stderr, done.stderr
    oak, elm, ash, fir = (f"{site.origin}/{name}" for name in ("oak", "elm", "ash", "fir"))
    expected = [(ash, "gone", None), (fir, "added", None), (oak, "changed", before.markdown[oak])]
    assert ask(tmp_path / "dataset", "SELECT url, change, previous_markdown FROM changes ORDER BY url") == expected
    assert ask(db, "SELECT url, status, http_status FROM pages WHERE status <> 'ok'") == [(ash, "gone", 404)]

    after = crawl(tmp_path, [], method="density").documents().set_index("url")
    assert after.text[ash] == before.text[ash] and list(after.index[after.gone_at.notna()]) == [ash]
    assert (after.hash[elm], after.changed_at[elm]) == (before.hash[elm], before.changed_at[elm])
    assert after.hash[oak] != before.hash[oak] and ask(db, f"SELECT status FROM pages WHERE url = '{ash}'") == [
        ("gone",)
    ]
    blocksift.Crawl(db).export(tmp_path / "new", since=after.changed_at[oak].to_pydatetime())
    assert ask(tmp_path / "new", "SELECT url FROM documents ORDER BY url") == [(ash,), (fir,), (oak,)]

    publish(site, ["home", "oak", "elm", "fir", "ash"], edits=["oak"])
    site.route("/elm", "", status=403)
    done = crawl(tmp_path, f"{site.origin}/home", follow=True, refresh=True)
    assert (done.summary.changes, done.summary.kept_earlier) == (Changes(1, 0, 3, 0), 1)
    assert done.documents().gone_at.isna().all() and set(statuses(done, site).values()) == {"ok"}


def test_an_impurity_that_is_learned_or_reworded_is_no_change_even_if_the_refresh_is_killed(tmp_path, new_server):
    site = new_server()
    publish(site, ["oak"], ending=PLEA)
    crawl = partial(blocksift.crawl, db=tmp_path / "crawl.duckdb", impurity="literal", drop="nav, aside, h1")
    assert PLEA in crawl(f"{site.origin}/oak", follow=True).documents().text[0]
    publish(site, ["oak", "elm", "ash"], ending=PLEA)
    done = crawl(refresh=True)
    assert done.summary.changes == Changes(2, 0, 1, 0) and PLEA not in "".join(done.documents().text)

    publish(site, ["oak", "elm", "ash"], edits=["oak"], ending=PLEA.replace("article", "post"))
    answer = site.routes["/elm"]
    site.route("/elm", lambda handler: site.closing.wait())
    with started(tmp_path, "crawl", "--refresh"):
        until(lambda: len(Spool(done.db).files()) == 2)
    site.route("/elm", answer)
    assert crawl(refresh=True).summary.changes == Changes(0, 1, 2, 0)


LOADERS = {
    "fetched": '<script>fetch("/text").then(r => r.text()).then(t => late.innerText = t)</script>',
    "written": '<script src="/text.js"></script><script>late.append(TEXT)</script>',
    "shadow": '<script src="/text.js"></script><script>late.attachShadow({mode: "open"}).append(TEXT)</script>',
    "beside": '<script>fetch("/text").then(r => r.text()).then(t => side.innerText = t)</script>',
    "highlighted": "<script>onload = () => code.innerHTML = '<b>let</b> answer = <i>42</i>'</script>",
}


def test_a_304_is_not_believed_for_text_that_came_from_further_requests(tmp_path, new_server):
    site = new_server()
    body = f'<p>{paragraphs("oak")[0]}</p><pre id="code">let answer = 42</pre><p id="late"></p>'
    urls = [
        tagged(site, f"/{name}", page(name, body=body, extra=f'<aside id="side"></aside>{script}'))
        for name, script in LOADERS.items()
    ]
    for text in ("The price is low today.", "The price has gone up."):
        site.route("/text", text, "text/plain")
        site.route("/text.js", f"const TEXT = '{text}'", "text/javascript")
        rendered(site)
        done = crawl(tmp_path, urls, refresh=True, impurity="off")
    assert rendered(site) - {"/text", "/text.js"} == {"/fetched", "/written", "/shadow", "/beside"}
    assert done.summary.changes == Changes(0, 3, 2, 0)


def test_a_304_is_not_believed_for_a_stock_or_a_field_that_a_script_wrote(tmp_path, new_server):
    site, late = new_server(), '<aside id="late"></aside><script src="/text.js"></script>'
    urls = [tagged(site, "/oak", page("oak", extra=late)), tagged(site, "/elm", product_page("elm", "$48.00", late))]

    def refresh(text):
        site.route("/text.js", f"late.append('{text}')", "text/javascript")
        return crawl(tmp_path, urls, refresh=True)

    refresh("In stock")
    done = refresh("Sold out")
    assert ask(done.db, "SELECT product.in_stock FROM documents WHERE product IS NOT NULL") == [(False,)]
    done.add_field(urls[0], "note", "#late")
    refresh("Back in May")
    assert ask(done.db, "SELECT fields FROM documents") == [('{"note":"Back in May"}',)] * 2


def test_a_304_is_not_believed_where_a_feed_was_empty_and_a_bare_error_is_no_document(tmp_path, new_server):
    site = new_server()
    body = f'<p>{paragraphs("oak")[0]}</p><p id="late"></p>'
    url = tagged(site, "/", page("oak", body=body, extra=LOADERS["fetched"]))
    error = site.route("/error", "<h2>Application error: an exception occurred while this page was made.</h2><p>Id: 7")
    for text in ("", "The first news has come."):
        site.route("/text", text, "text/plain")
        done = crawl(tmp_path, [url, error], refresh=True)
    assert text in done.documents().text[0] and statuses(done, site) == {"/": "ok", "/error": "http_error"}


@pytest.mark.parametrize("flags", [["--refresh"], ["--follow"]])
def test_without_sources_or_a_database_there_is_nothing_to_do(tmp_path, flags):
    assert run(tmp_path, "crawl", *flags).returncode == 2 and not list(tmp_path.iterdir())


def test_a_refresh_without_sources_gives_no_new_consent_and_names_what_it_leaves(tmp_path, new_server, caplog):
    site, other = new_server(), new_server("127.0.0.2")
    sitemap = site.route("/sitemap.xml", f"<urlset><url><loc>{other.route('/a', page('a'))}</loc></url></urlset>")
    (tmp_path / "saved.html").write_text(page("saved"))
    crawl(tmp_path, [sitemap, tmp_path / "saved.html"])
    assert crawl(tmp_path, [], refresh=True).summary.statuses == {"refused": 1} and not other.requests
    assert "1 page not fetched again" in caplog.text


def test_a_refresh_of_the_whole_store_needs_the_headers_of_every_crawl(tmp_path, new_server):
    url = new_server().route("/", lambda h: h.reply(page("oak"), status=200 if h.headers["X-Key"] else 404))
    crawl(tmp_path, url, headers={"X-Key": "1"})
    crawl(tmp_path, new_server().page(page("elm")))
    with pytest.raises(blocksift.BlocksiftError, match="--header X-Key"):
        crawl(tmp_path, [], refresh=True)
    assert crawl(tmp_path, [], refresh=True, headers={"x-key": "1"}).summary.changes == Changes(0, 0, 2, 0)


def test_a_304_brings_its_new_opt_out(tmp_path, new_server):
    site, headers = new_server(), {"ETag": '"1"'}

    def answer(handler):
        unchanged = handler.headers["If-None-Match"]
        handler.reply("" if unchanged else page("oak"), status=304 if unchanged else 200, headers=headers)

    crawl(tmp_path, site.route("/", answer))
    headers["X-Robots-Tag"] = "noai"
    assert list(crawl(tmp_path, [], refresh=True).documents().opt_out[0]) == ["noai"]
    assert ask(tmp_path / "crawl.duckdb", "SELECT change FROM changes") == [("changed",)]
    rendered(site)
    assert crawl(tmp_path, [], refresh=True).summary.changes == Changes(0, 0, 1, 0) and not rendered(site)


def test_what_cannot_be_confirmed_stays_and_is_reported(tmp_path, new_server):
    site = new_server()
    publish(site, TROUBLED)
    before = crawl(tmp_path, [f"{site.origin}/{name}" for name in TROUBLED]).documents()
    make_trouble(site)
    assert_nothing_was_lost(crawl(tmp_path, [], refresh=True), before, site)
    assert (
        run(tmp_path, "report").returncode == 0 and "5 that the latest refresh" in (tmp_path / "run.html").read_text()
    )

    site.route("/oak", "", status=403)
    done = run(tmp_path, "crawl", "--refresh")
    assert done.returncode == 1 and "6 pages: 6 stale" in done.stderr and "3 http_error" in done.stderr, done.stderr
    assert ask(tmp_path / "dataset", "SELECT count(stale) FROM documents") == [(6,)]

    publish(site, TROUBLED)
    done = crawl(tmp_path, [], refresh=True)
    assert done.summary.changes == Changes(0, 0, 6, 0) and done.documents().stale.isna().all()


@pytest.mark.parametrize(("status", "to", "added"), [(302, "/", []), (301, "/", []), (301, "/manual/", ["/manual/a"])])
def test_a_start_page_that_redirects_does_not_widen_the_crawl(tmp_path, new_server, status, to, added):
    site = new_server()
    for path in ("/", "/shop", "/docs/", "/docs/a", "/manual/", "/manual/a"):
        site.route(path, page(path, "/shop", "/docs/a", "/manual/a"))
    crawl(tmp_path, f"{site.origin}/docs/", follow=True)
    site.route("/docs/", lambda handler: handler.reply("", status=status, headers={"Location": to}))
    crawl(tmp_path, [], refresh=True)
    again = crawl(tmp_path, f"{site.origin}/docs/", follow=True)
    assert list(statuses(again, site)) == ["/docs/", "/docs/a", *added]
