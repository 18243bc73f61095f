"""Live pages with scripts off."""

import gzip

import pytest

from blocks.snapshot import unpack

HIDES = ".away { display: none }"
STORY = "<p>Shown.</p><p class=away>Hidden.</p>"


def linking(sheet):
    return f"<!doctype html><link rel=stylesheet href='{sheet}'>{STORY}"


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

    second = site.page(STORY)
    read(second)
    assert "Cookie" not in site.hits(second)[0].headers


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
        ("%PDF-1.4", {"content_type": "application/pdf"}, "broken", None),
        ("<p>A file</p>", {"headers": {"Content-Disposition": "attachment"}}, "not_html", None),
    ],
)
def test_each_kind_of_answer_takes_one_request(read, text_of, server, body, response, status, text):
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


def test_stylesheets_are_under_the_address_rule_and_get_no_headers_of_another_origin(read, text_of, new_server):
    site, neighbour, unlisted = new_server(), new_server(), new_server("127.0.0.77")
    sheets = [each.route("/s.css", "", "text/css") for each in (site, neighbour)]
    barred = unlisted.route("/s.css", HIDES, "text/css")
    sheets += [barred, site.page("", status=302, headers={"Location": barred})]
    page = read(site.page("".join(map(linking, sheets))), headers={"X-Key": "k"})
    assert "Hidden." in text_of(page) and not unlisted.requests
    assert [each.hits("/s.css")[0].headers["X-Key"] for each in (site, neighbour)] == ["k", None]


def test_a_port_of_another_protocol_is_refused(read):
    assert read("http://127.0.0.1:6000/", ignore_robots=True).status == "refused"


def test_a_server_that_never_answers_is_a_timeout(read, new_server):
    site = new_server()
    assert read(site.page(lambda handler: site.closing.wait()), timeout_s=1).status == "timeout"


def test_a_body_in_x_gzip_is_decoded(read, text_of, server):
    assert text_of(read(server.page(gzip.compress(b"<p>Tides</p>"), headers={"Content-Encoding": "x-gzip"}))) == "Tides"


def test_addresses_are_read_as_html_has_them(read, text_of, new_server):
    site = new_server()
    site.route("/s.css", lambda handler: handler.reply(HIDES * handler.path.endswith("?a=1&copy=2"), "text/css"))
    script = "<script>let tag = '<base href=/elsewhere/>'</script>"
    assert text_of(read(site.route("/page", script + linking("s.css?a=1&copy=2")))) == "Shown."


@pytest.mark.parametrize("length", [1, 300])
def test_a_refresh_inside_noscript_is_not_followed(read, text_of, server, length):
    plea = server.page("<p>Please turn on scripts.</p>")
    url = server.page(f"<noscript><meta http-equiv=refresh content='0; url={plea}'></noscript><p>{'Tides. ' * length}")
    page = read(url)
    assert (page.final_url, text_of(page).count("Tides"), server.hits(plea)) == (url, length, [])


def test_any_other_refresh_is_followed(read, text_of, server):
    end = server.page("<p>Tides.</p>")
    for delay in (0, 5):
        page = read(server.page(f"<meta http-equiv=refresh content='{delay}; url={end}'>"))
        assert (page.final_url, text_of(page)) == (end, "Tides.")
