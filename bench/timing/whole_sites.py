"""Real manuals from Debian's packages, with their own stylesheets and scripts, served on loopback."""

import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote

from timing.heavy_sites import Server

LATENCY_S = 0.03  # as for the replayed pages
PORT = 8702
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
def whole_sites(pages_a_site: int) -> Iterator[list[str]]:
    """Serves the sites, and yields the URLs of up to so many pages of each, in a fixed random order."""
    urls = []
    with ExitStack() as stack:
        for number, (pattern, folder) in enumerate(SITES.values(), 1):
            if not (root := next(DOCUMENTATION.glob(pattern), None)):
                sys.exit(f"the whole sites are missing: apt-get install {' '.join(SITES)}")
            host, pages = f"127.0.7.{number}", sorted((root / folder).rglob("*.html"))
            pages = random.Random(0).sample(pages, min(pages_a_site, len(pages)))
            urls += [f"http://{host}:{PORT}/{quote(page.relative_to(root).as_posix())}" for page in pages]
            server = stack.enter_context(Server((host, PORT), partial(Handler, directory=root)))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        random.Random(0).shuffle(urls)
        yield urls
