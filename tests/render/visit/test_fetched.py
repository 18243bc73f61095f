"""With scripts off a live page is fetched and written into a warm tab. It must read as it does after a navigation."""

import gzip

import pytest

from blocks.snapshot import unpack
from render.visit.stylesheets import allows

HIDES = ".away { display: none }"
STORY = "<p>Shown.</p><p class=away>Hidden.</p>"


def linking(sheet):
    return f"<!doctype html><link rel=stylesheet href='{sheet}'>{STORY}"


def navigated(site, url):
    """For each request, whether a tab made it."""
    return ["Upgrade-Insecure-Requests" in request.headers for request in site.hits(url)]


@pytest.fixture
def read(capture):
    return lambda url, **options: capture(url, scripts=False, **options)


def test_a_page_keeps_its_address_headers_cookies_and_styles(read, text_of, new_server):
    site = new_server()

    def sheet(handler):
        is_visitor = handler.headers["Cookie"] == "seat=7" and handler.headers["Referer"] == url
        handler.reply("@import 'more.css';" if is_visitor else "", "text/css")

    site.route("/css/site.css", sheet)
    site.route("/css/more.css", HIDES, "text/css")
    headers = {"Set-Cookie": "seat=7; Path=/", "ETag": '"a"', "X-Robots-Tag": "noai", "Content-Encoding": "gzip"}
    url = site.route("/a/page?q=a%2Fb", gzip.compress(linking("../css/site.css").encode()), headers=headers)
    page = read(url)
    assert text_of(page) == "Shown." and unpack(page.snapshots[0]).url == page.final_url == url
    assert (page.http_status, page.opt_out, page.scripts, page.validators.etag) == (200, ("noai",), False, '"a"')
    assert navigated(site, url) == [False] and "Chrome" in site.hits(url)[0].headers["User-Agent"]

    second = site.page(linking("/css/site.css"))
    assert text_of(read(second)) == "Shown." and len(site.hits("/css/site.css")) == 1
    assert "Cookie" not in site.hits(second)[0].headers


def test_a_stylesheet_that_changes_is_not_taken_from_an_earlier_page(read, text_of, new_server):
    site = new_server()
    for css, text in ((HIDES, "Shown."), ("p { color: black }", "Shown.Hidden.")):
        site.route("/s.css", css, "text/css", headers={"Cache-Control": "no-store"})
        assert "".join(text_of(read(site.page(linking("/s.css")))).split()) == text


@pytest.mark.parametrize(
    ("body", "response", "status", "text"),
    [
        ("<p>每日两片</p>".encode("gbk"), {"content_type": "text/html; charset=gbk"}, "ok", "每日两片"),
        ("<meta charset=big5><p>每日兩片</p>".encode("big5"), {"content_type": "text/html"}, "ok", "每日兩片"),
        ("<p>医学</p>".encode("gbk"), {"content_type": "text/html; charset=gbk"}, "ok", "医学"),  # also valid UTF-8
        ("Two a day", {"content_type": "text/plain"}, "ok", "Two a day"),
        ("", {"status": 404}, "gone", None),
        ("", {"status": 499}, "http_error", None),
        ("<p>Sign in</p>", {"status": 401}, "http_error", None),
        ("%PDF-1.4", {"content_type": "application/pdf"}, "not_html", None),
        ("<p>A file</p>", {"headers": {"Content-Disposition": "attachment"}}, "not_html", None),
    ],
)
def test_any_other_answer_is_the_browsers_without_a_second_request(read, text_of, server, body, response, status, text):
    url = server.page(body, **response)
    page = read(url)
    assert (page.status, page.http_status, len(server.hits(url))) == (status, response.get("status", 200), 1)
    assert text is None or text_of(page) == text
    assert bool(page.snapshots) == (status == "ok" or page.http_status == 401)


def test_a_redirect_takes_its_cookie_along_and_obeys_robots(read, text_of, new_server):
    site = new_server()
    site.route("/robots.txt", "User-agent: *\nDisallow: /barred", "text/plain")
    end = site.route("/end", lambda handler: handler.reply(f"<p>{handler.headers['Cookie']}</p>"))
    start = site.page("", status=302, headers={"Location": "/end", "Set-Cookie": "seat=7"})
    page = read(start)
    assert (text_of(page), page.final_url, len(site.hits(start))) == ("seat=7", end, 1)
    assert read(site.page("", status=302, headers={"Location": "/barred"})).status == "robots"
    assert not site.hits("/barred")


@pytest.mark.parametrize("frame", ["<iframe src='{}' width=600 height=300></iframe>", "<frameset><frame src='{}'>"])
def test_a_frame_with_content_is_read(read, text_of, server, frame):
    url = server.page(frame.format(server.page("<p>Framed words.</p>")))
    assert "Framed words." in text_of(read(url)) and len(server.hits(url)) == 1


def test_a_stylesheet_that_only_the_browser_finds_is_applied(read, text_of, server):
    sheet = server.page(HIDES, content_type="text/css")
    assert text_of(read(server.page(f"<link title='a > b' rel=stylesheet href='{sheet}'>{STORY}"))) == "Shown."


def test_a_host_that_serves_only_browsers_is_left_to_the_browser(read, text_of, new_server):
    site = new_server()

    def choosy(handler):
        handler.reply("<p>Welcome.</p>", status=200 if "Upgrade-Insecure-Requests" in handler.headers else 403)

    first, second = site.page(choosy), site.page(choosy)
    assert text_of(read(first)) == text_of(read(second)) == "Welcome."
    assert (navigated(site, first), navigated(site, second)) == ([False, True], [True])


def test_stylesheets_are_under_the_address_rule_and_get_no_headers_of_another_origin(read, text_of, new_server):
    site, neighbour, unlisted = new_server(), new_server(), new_server("127.0.0.77")
    sheets = [each.route("/s.css", "", "text/css") for each in (site, neighbour)]
    barred = unlisted.route("/s.css", HIDES, "text/css")
    sheets += [barred, site.page("", status=302, headers={"Location": barred})]
    page = read(site.page("".join(map(linking, sheets))), headers={"X-Key": "k"})
    assert "Hidden." in text_of(page) and not unlisted.requests
    assert [each.hits("/s.css")[0].headers["X-Key"] for each in (site, neighbour)] == ["k", None]


def test_a_port_of_another_protocol_is_refused_as_by_the_browser(read):
    assert read("http://127.0.0.1:6000/", ignore_robots=True).status == "refused"


def test_a_server_that_never_answers_is_a_timeout(read, new_server):
    site = new_server()
    assert read(site.page(lambda handler: site.closing.wait()), timeout_s=1).status == "timeout"


@pytest.mark.parametrize(
    ("policy", "allowed"),
    [
        ("script-src 'none'", True),
        ("default-src 'self' 'unsafe-inline' data:", False),
        ("default-src 'none'; style-src https://*.cdn.test:443/css/", True),
        ("style-src other.test; default-src *", False),
        ("style-src 'nonce-abc'", True),
        ("STYLE-SRC https:", True),
        ("default-src *", True),
    ],
)
def test_a_policy_says_which_hosts_are_asked_for_stylesheets(policy, allowed):
    assert allows(policy, "https://a.test/", "https://eu.cdn.test/css/s.css") == allowed
