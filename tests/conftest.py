"""Shared fixtures: servers on loopback, and one browser that turns HTML or URLs into captures."""

import asyncio
import signal
import threading
from collections import namedtuple
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from socketserver import TCPServer
from time import monotonic

import pytest

from blocks.snapshot import unpack
from render.browser.install import find_browser
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import html_target, url_target
from render.target import Target

# A background job inherits an ignored SIGINT, and would pass that on to the crawls that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

Request = namedtuple("Request", "path headers time")


def pytest_make_parametrize_id(val, argname):
    """Side by side, all workers must name a test alike, and compressed bytes can hold the time of their making."""
    return argname if isinstance(val, bytes) else None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Request(self.path, self.headers, monotonic()))
        route = self.server.routes.get(self.path) or self.server.routes.get(self.path.partition("?")[0])
        with suppress(OSError):  # browsers hang up whenever they like
            route(self) if route else self.reply("", status=404)

    do_POST = do_GET

    def reply(self, body, content_type="text/html; charset=utf-8", status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """A site on loopback. `requests` logs what it was asked, and `closing` is set when it stops."""

    request_queue_size = 128
    server_bind = TCPServer.server_bind  # the inherited one looks up its own name

    def __init__(self, host):
        super().__init__((host, 0), Handler)
        self.origin = f"http://{host}:{self.server_address[1]}"
        self.routes, self.requests, self.closing = {}, [], threading.Event()
        self._numbers = count()

    def route(self, path, body, content_type="text/html; charset=utf-8", status=200, headers=None):
        """Serves text or bytes at a path, or calls `body(handler)`, which may `handler.reply(...)`. Returns the URL."""
        self.routes[path] = body if callable(body) else lambda h: h.reply(body, content_type, status, headers)
        return self.origin + path

    def page(self, body, **response):
        """As `route`, at a new path."""
        return self.route(f"/page-{next(self._numbers)}", body, **response)

    def hits(self, path_or_url):
        return [request for request in self.requests if request.path == path_or_url.removeprefix(self.origin)]

    def handle_error(self, *args):
        pass


@contextmanager
def serving(host="127.0.0.1"):
    with Server(host) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield site
        site.closing.set()
        site.shutdown()


@pytest.fixture(scope="session")
def server():
    """One site for the whole session: `server.page(html)` or `server.route(path, body)` gives a URL."""
    with serving() as site:
        yield site


@pytest.fixture
def new_server():
    """`new_server(host="127.0.0.1")` starts a site of this test's own, with its own robots.txt and pace."""
    with ExitStack() as stack:
        yield lambda host="127.0.0.1": stack.enter_context(serving(host))


class Renderers:
    """Renderers on a loop of their own thread: the default one, and the latest with other options."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._open = {}
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def get(self, **options):
        key = repr(sorted(options.items())) if options else ""
        if key not in self._open:
            self.close(keep="")
            self._open[key] = Renderer(RenderOptions(**options))
        return self._open[key]

    def close(self, keep=None):
        for key in [key for key in self._open if key != keep]:
            self.run(self._open.pop(key).__aexit__())


@pytest.fixture(scope="session")
def renderers():
    shared = Renderers()
    yield shared
    shared.close()


def as_target(source):
    return source if isinstance(source, Target) else url_target(source)


@pytest.fixture(scope="session")
def capture(renderers):
    """`capture(url_or_target, **render_options) -> Capture`"""
    return lambda source, **options: renderers.run(renderers.get(**options).capture(as_target(source)))


@pytest.fixture(scope="session")
def capture_all(renderers):
    """`capture_all(urls_or_targets, **render_options) -> list[Capture]`, run together, in the order given."""

    def run(sources, **options):
        targets, renderer = [as_target(source) for source in sources], renderers.get(**options)

        async def collect():
            return [item async for item in renderer.captures(targets)]

        order = {target.url: place for place, target in enumerate(targets)}
        return sorted(renderers.run(collect()), key=lambda item: order[item.url])

    return run


@pytest.fixture(scope="session")
def capture_html(capture):
    """`capture_html(html, url=..., **render_options) -> Capture`, as a saved page: no network, no scripts."""
    return lambda html, url="https://example.test/page", **options: capture(html_target(html, url), **options)


@pytest.fixture(scope="session")
def capture_live(capture, server):
    """`capture_live(html, **render_options) -> Capture`, served from loopback, with its scripts running."""
    return lambda html, **options: capture(server.page(html), **options)


@pytest.fixture(scope="session")
def text_of():
    """`text_of(capture) -> str`: all the text in the snapshot of a capture, which must be `ok`."""

    def read(item):
        assert item.status == "ok", item.error
        snapshot = unpack(item.snapshots[0])
        return snapshot.text(0) if snapshot.elements else ""

    return read


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {**browser_type_launch_args, "executable_path": find_browser()}
