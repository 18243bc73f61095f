"""Every kind of answer ends as a true status."""

import gzip
import socket
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from select import select

import pytest

from blocks.errors import BlocksiftError
from render.browser import chromium
from render.browser.switches import switches
from render.options import RenderOptions
from render.status import retry_after_s
from render.target import MAX_PAGE_BYTES, PageError, Target


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ({"status": 404}, "gone"),
        ({"status": 410}, "gone"),
        ({"status": 400}, "http_error"),
        ({"status": 302}, "http_error"),
        ({"status": 401, "headers": {"WWW-Authenticate": "Basic"}}, "http_error"),
        ({"status": 403, "headers": {"cf-mitigated": "challenge"}}, "blocked"),
        ({"content_type": "application/pdf"}, "not_html"),
        ({"content_type": "application/json"}, "not_html"),
        ({"headers": {"Content-Disposition": "attachment"}}, "not_html"),
        ({"headers": {"Content-Length": MAX_PAGE_BYTES + 1}}, "too_large"),
        ({"content_type": None}, "ok"),
        ({"headers": {"Content-Security-Policy": "sandbox"}}, "ok"),
        ({"headers": {"Content-Security-Policy": "default-src 'none'"}}, "ok"),
    ],
)
def test_status_of_a_response(capture, server, response, status):
    url = server.page("<html><p>Words", **response)
    item = capture(url)
    assert (item.status, item.http_status, item.final_url) == (status, response.get("status", 200), url)
    assert len(server.hits(url)) == 1


@pytest.mark.parametrize("body", [b"MZ\x90\x00\x00\x01", b"\x1f\x8b\x08\x00\x00\x00", b"just text"])
def test_an_untyped_file_is_not_html(capture, server, body):
    assert capture(server.page(body, content_type=None)).status == "not_html"


def test_a_refusal_keeps_its_page_for_wall_detection(capture, server):
    with_page, without = capture(server.page("<p>Prove it", status=403)), capture(server.page("", status=403))
    assert (with_page.status, len(with_page.snapshots), without.status) == ("http_error", 1, "http_error")


@pytest.mark.parametrize(
    "way",
    [
        lambda to: {"body": "", "status": 301, "headers": {"Location": to}},
        lambda to: {"body": f"<script>location.replace('{to}')</script>"},
        lambda to: {"body": f"<p>Wait<script>setTimeout(() => location.href = '{to}', 3000)</script>"},
        lambda to: {"body": f"<meta http-equiv=refresh content='0;url={to}'>"},
        lambda to: {"body": f"<meta http-equiv=refresh content='5; URL={to}'>Moved"},
    ],
)
def test_the_status_and_url_are_those_after_redirects(capture, server, text_of, way):
    there, missing = server.page("<p>Arrived"), server.origin + "/missing"
    item = capture(server.page(**way(there)))
    assert (text_of(item), item.final_url) == ("Arrived", there)
    item = capture(server.page(**way(missing)))
    assert (item.status, item.final_url) == ("gone", missing)


def test_a_redirect_loop_ends(capture, server):
    item = capture(server.route("/loop", "", status=302, headers={"Location": "/loop"}))
    assert (item.status, item.error) == ("network_error", "net::ERR_TOO_MANY_REDIRECTS")


def test_passing_faults_are_retried_a_bounded_number_of_times(capture_all, new_server, text_of):
    site = new_server()
    answers = iter([502, 200])
    flaky = site.page(lambda handler: handler.reply("<p>Back", status=next(answers)))
    broken = site.page("", status=500)
    first, second = capture_all([flaky, broken])
    assert (text_of(first), second.status, len(site.hits(broken))) == ("Back", "http_error", 3)


@pytest.mark.parametrize(
    "framing", [{"Content-Length": 99999}, {"Content-Length": None, "Transfer-Encoding": "chunked"}]
)
def test_a_page_cut_off_in_transit_is_not_taken_as_whole(capture, server, framing):
    def cut(handler):
        handler.reply("fff\r\n" + "<p>The first half".ljust(0xFFF) + "\r\n", headers=framing)
        handler.server.closing.wait(0.3)
        handler.close_connection = True

    assert capture(server.page(cut)).status == "network_error"


def test_a_server_that_is_down_is_a_network_error(capture):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        item = capture(f"http://127.0.0.1:{unused.getsockname()[1]}/")
    assert item.status == "network_error"
    assert "could not connect" in item.error


def test_robots_is_read_over_tls_and_an_untrusted_certificate_fails_the_page(capture, tls_server):
    site = tls_server
    site.route("/robots.txt", "User-agent: *\nDisallow: /shut")
    origin = site.origin.replace("http", "https")
    assert capture(origin + "/shut").status == "robots"
    item = capture(origin + "/open")
    assert (item.status, item.error) == ("network_error", "net::ERR_CERT_AUTHORITY_INVALID")


def test_tls_passes_through_a_tunnel_in_a_users_proxy(capture, tls_server, new_server, monkeypatch):
    proxy, tunnels = new_server(), []

    def tunnel(handler):
        tunnels.append((handler.path, handler.headers["Proxy-Authorization"]))
        with socket.create_connection(tls_server.server_address) as far, suppress(OSError):
            handler.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other = {handler.connection: far, far: handler.connection}
            while chunk := (near := select(list(other), [], [])[0][0]).recv(1 << 16):
                other[near].sendall(chunk)
        handler.close_connection = True

    monkeypatch.setattr(proxy.RequestHandlerClass, "do_CONNECT", tunnel, raising=False)
    monkeypatch.setattr(chromium, "switches", lambda *how: [*switches(*how), "--ignore-certificate-errors"])
    url = tls_server.page("<p>Text").replace("http", "https")
    assert capture(url, proxy=proxy.origin.replace("//", "//me:secret@")).status == "ok"
    assert len(tunnels) > 1  # robots.txt, then the page
    assert set(tunnels) == {(tls_server.origin.removeprefix("http://"), "Basic " + b64encode(b"me:secret").decode())}
    assert {request.headers["Proxy-Authorization"] for request in tls_server.requests} == {None}


def test_invalid_targets_are_rows(capture_all):
    targets = [Target("x", invalid="line 3: no URL", site="mine"), Target("y", "file:///x"), Target("z", "http://[")]
    items = capture_all(targets)
    assert [item.status for item in items] == ["invalid_url"] * 3
    assert (items[0].error, items[0].site) == ("line 3: no URL", "mine")


def test_an_endless_response_is_too_large(capture, server):
    def endless(handler):
        handler.reply("<!--", headers={"Content-Length": None})
        while True:
            handler.wfile.write(b"x" * (1 << 20))

    assert capture(server.page(endless)).status == "too_large"


def test_the_size_limit_applies_after_decompression(capture, server):
    body = gzip.compress(b"<p>x<!--" + b"x" * MAX_PAGE_BYTES, 1)
    assert capture(server.page(body, headers={"Content-Encoding": "gzip"})).status == "too_large"


def test_too_many_elements(capture_live):
    item = capture_live("<div hidden id=a></div><script>a.innerHTML = '<i></i>'.repeat(500001)</script>")
    assert (item.status, item.error) == ("too_large", "the page is over the limit of 500,000 elements")


def test_download(renderers, server):
    def download(url):
        return renderers.run(renderers.get().download(url, listed=True))

    moved = server.page("", status=302, headers={"Location": server.page("<feed/>", content_type="text/xml")})
    assert (download(moved).content_type, download(moved).body) == ("text/xml", b"<feed/>")
    with pytest.raises(PageError, match="gone"):
        download(server.origin + "/missing")


@pytest.mark.parametrize(
    ("value", "seconds"), [("7", 7), ("Thu, 01 Jan 2026 00:01:00 GMT", 60), ("soon", None), ("-1", None), (None, None)]
)
def test_retry_after(value, seconds):
    assert retry_after_s(value, datetime(2026, 1, 1, tzinfo=UTC)) == seconds


@pytest.mark.parametrize(
    "bad", [{"timeout_s": 0}, {"per_host": 0}, {"delay_s": -1}, {"proxy": "u:secret@"}, {"headers": {"A": "secret\n"}}]
)
def test_bad_options_are_refused_without_being_quoted(bad):
    with pytest.raises(BlocksiftError) as raised:
        RenderOptions(**bad)
    assert "secret" not in str(raised.value)
