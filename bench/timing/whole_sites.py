"""Real manuals from Debian's packages, with their own stylesheets and scripts, served on loopback."""

import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote

from timing.heavy_sites import Server

LATENCY_S = 0.03  # as for the replayed pages
PORT = 8702
PACED_HOST = "192.0.2.1"  # reserved for examples
DOCUMENTATION = Path("/usr/share/doc")
# Each package, with the root of its site and the folder of the pages that are listed.
SITES = {
    "python3-doc": ("python3-doc/html", "library"),
    "postgresql-doc": ("postgresql-doc-*/html", ""),
    "apache2-doc": ("apache2-doc/manual", "en"),
    "debian-handbook": ("debian-handbook/html/zh-CN", ""),
}


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def end_headers(self) -> None:
        time.sleep(LATENCY_S)
        self.send_header("Cache-Control", "no-cache" if self.path.endswith(".html") else "max-age=3600")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _served(package: str, host: str, most_pages: int) -> Iterator[list[str]]:
    pattern, folder = SITES[package]
    if not (root := next(DOCUMENTATION.glob(pattern), None)):
        sys.exit(f"the whole sites are missing: apt-get install {' '.join(SITES)}")
    pages = sorted((root / folder).rglob("*.html"))
    pages = random.Random(0).sample(pages, min(most_pages, len(pages)))
    with Server((host, PORT), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield [f"http://{host}:{PORT}/{quote(page.relative_to(root).as_posix())}" for page in pages]
        finally:
            server.shutdown()


@contextmanager
def whole_sites(pages_a_site: int) -> Iterator[list[str]]:
    """Serves the sites, and yields the URLs of up to so many pages of each, in a fixed random order."""
    with ExitStack() as stack:
        sites = [_served(package, f"127.0.7.{number}", pages_a_site) for number, package in enumerate(SITES, 1)]
        urls = [url for site in sites for url in stack.enter_context(site)]
        random.Random(0).shuffle(urls)
        yield urls


def paced_site(pages: int) -> AbstractContextManager[list[str]]:
    """One site at an address that is not loopback's, where a crawl would keep no pace. It stays in the namespace."""
    subprocess.run(["ip", "address", "replace", PACED_HOST, "dev", "lo"], check=True)
    return _served("postgresql-doc", PACED_HOST, pages)
