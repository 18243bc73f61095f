"""robots.txt and sitemaps come from every server that the browser can talk to."""

import gzip
import random
import ssl
import subprocess
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from render.browser import chromium
from render.browser.switches import switches
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target
from render.target import PageError

FILES = {
    "/robots.txt": b"User-agent: *\nDisallow: /shut",
    "/open": b"<!doctype html><p>Text",
    "/sitemap.xml.gz": gzip.compress(random.Random(0).randbytes(600_000)),
}
DATA, HEADERS, SETTINGS = 0, 1, 4
END_STREAM = ACKNOWLEDGE = 1
END_HEADERS = 4
STATUS_200 = b"\x88"


class Http1(StreamRequestHandler):
    def handle(self):
        path = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(FILES[path]), FILES[path]))


class Http2(StreamRequestHandler):
    """The least of HTTP/2. It does not decode requests, and answers them with `server.answers` in turn."""

    def frame(self, kind, flags, stream, payload=b""):
        self.wfile.write(len(payload).to_bytes(3) + bytes([kind, flags]) + stream + payload)

    def handle(self):
        if not self.rfile.read(24).startswith(b"PRI * HTTP/2.0"):
            return
        self.frame(SETTINGS, 0, bytes(4))
        while head := self.rfile.read(9):
            self.rfile.read(int.from_bytes(head[:3]))
            kind, flags, stream = head[3], head[4], head[5:]
            if kind == SETTINGS and not flags:
                self.frame(SETTINGS, ACKNOWLEDGE, stream)
            elif kind == HEADERS:
                body = next(self.server.answers)
                self.frame(HEADERS, END_HEADERS, stream, STATUS_200)
                for start in range(0, len(body), 16_000):
                    self.frame(DATA, 0, stream, body[start : start + 16_000])
                self.frame(DATA, END_STREAM, stream)


@pytest.fixture
def tls_site(tmp_path):
    pem, servers = tmp_path / "site.pem", []
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*command, "-keyout", pem, "-out", pem], check=True, capture_output=True)

    def start(handler, ciphers=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        context.set_alpn_protocols(["h2" if handler is Http2 else "http/1.1"])
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(ciphers)
        server = ThreadingTCPServer(("127.0.0.1", 0), handler)
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.daemon_threads, server.handle_error, server.answers = True, lambda *_: None, iter(FILES.values())
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return f"https://127.0.0.1:{server.server_address[1]}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(("handler", "ciphers"), [(Http1, "AES128-SHA"), (Http2, None)])
def test_older_ciphers_and_http2_only(tls_site, renderers, monkeypatch, handler, ciphers):
    monkeypatch.setattr(chromium, "switches", lambda *kind: [*switches(*kind), "--ignore-certificate-errors"])
    origin = tls_site(handler, ciphers)

    async def crawl():
        async with Renderer(RenderOptions(concurrency=1)) as renderer:
            statuses = [(await renderer.capture(url_target(origin + path))).status for path in ("/open", "/shut")]
            return statuses, (await renderer.download(f"{origin}/sitemap.xml.gz", listed=True)).body

    assert renderers.run(crawl()) == (["ok", "robots"], FILES["/sitemap.xml.gz"])


def test_a_certificate_that_the_browser_refuses_is_refused(tls_site, renderers):
    with pytest.raises(PageError, match="CERT"):
        renderers.run(renderers.get().download(f"{tls_site(Http1)}/sitemap.xml.gz", listed=True))


def test_the_browser_follows_redirects_under_the_same_rules(renderers, new_server):
    def for_browsers(body="", **response):
        def answer(handler):
            is_browser = "Chrome" in handler.headers["User-Agent"]
            handler.reply(body, **response) if is_browser else handler.reply("", status=505)

        return answer

    site, other, unlisted = new_server(), new_server(), new_server("127.0.0.77")
    renderer = renderers.get(headers={"X-Key": "k"})
    moved = site.page(for_browsers(status=302, headers={"Location": other.page(for_browsers("茶"))}))
    file = renderers.run(renderer.download(moved, listed=True))
    assert (file.body, file.url) == ("茶".encode(), other.origin + other.requests[0].path)
    assert [{request.headers["X-Key"] for request in each.requests} for each in (site, other)] == [{"k"}, {None}]
    inward = site.page(for_browsers(status=302, headers={"Location": unlisted.page("")}))
    with pytest.raises(PageError, match="refused"):
        renderers.run(renderer.download(inward, listed=True))
    assert unlisted.requests == []
