"""Sites on loopback that are slow and heavy in the ways that real ones are."""

import random
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

LATENCY_S = 0.3
PAGES_A_SITE = 5
LATE_EVERY = 7  # one page in so many gets its story by a request of its own
THIRD_PARTY_HOST = "127.0.9.1"
PORT = 8701
PHOTO_SIDE_PX = 600
LAST_WORDS = "closing remark"  # in a story's last paragraph only, to show that a tool got all of it

PAGE = Template(Path(__file__).with_name("heavy_page.html").read_text())
STYLE = b"""@font-face { font-family: Text; src: url(/text.woff2); }
body { margin: 0 auto; width: 1040px; font: 18px/1.6 Text, serif; } nav, footer { padding: 20px 0; }
main { display: flex; gap: 60px; } article { width: 720px; } aside { width: 240px; font-size: 14px; }"""
VOCABULARY = "the a of and in that river council harbour morning bridge winter built opened said planned narrow old new"


@dataclass(frozen=True)
class Answer:
    content_type: str
    body: bytes
    cached: bool = False
    delay_s: float = LATENCY_S


def _script(size_kb: int) -> bytes:
    return b"".join(b"function f%05d(a){return a*%05d}\n" % (number, number) for number in range(size_kb * 30))


def _photo() -> bytes:
    pixels = random.Random(0).randbytes(3 * PHOTO_SIDE_PX**2)
    header = struct.pack("<2sI4xIIHHHH", b"BM", 26 + len(pixels), 26, 12, PHOTO_SIDE_PX, PHOTO_SIDE_PX, 1, 24)
    return header + pixels


FILES = {
    "site.css": Answer("text/css", STYLE, cached=True),
    "site.js": Answer("text/javascript", _script(200), cached=True),
    "text.woff2": Answer("font/woff2", bytes(100_000), cached=True),
    "photo": Answer("image/bmp", _photo(), cached=True),
    "consent.js": Answer("text/javascript", _script(50), cached=True, delay_s=0.6),
    "analytics.js": Answer("text/javascript", _script(100), delay_s=1.0),
    "adverts.js": Answer("text/javascript", _script(100), delay_s=1.5),
    "beacon": Answer("text/plain", b""),
    "robots.txt": Answer("text/plain", b"User-agent: *\nAllow: /\n"),
}


def _story(number: int) -> str:
    draw, words = random.Random(number), VOCABULARY.split()

    def sentence(*ending: str) -> str:
        return f"{' '.join(draw.choices(words, k=9))}, {' '.join([*draw.choices(words, k=8), *ending])}.".capitalize()

    paragraphs = [" ".join(sentence() for _ in range(4)) for _ in range(12)]
    paragraphs[-1] += f" {sentence(LAST_WORDS)}"
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def _page(number: int) -> str:
    is_late = number % LATE_EVERY == 0
    return PAGE.substitute(
        title=f"Report {number} from the harbour",
        number=number,
        third_party=f"http://{THIRD_PARTY_HOST}:{PORT}",
        late=f"/story/{number}" if is_late else "",
        story="" if is_late else _story(number),
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        folder, _, name = self.path.partition("?")[0].strip("/").partition("/")
        writer = {"page": _page, "story": _story}.get(folder)
        answer = Answer("text/html; charset=utf-8", writer(int(name)).encode()) if writer else FILES.get(folder)
        status, answer = (200, answer) if answer else (404, Answer("text/plain", b""))
        time.sleep(answer.delay_s)
        self.send_response(status)
        self.send_header("Content-Type", answer.content_type)
        self.send_header("Content-Length", str(len(answer.body)))
        self.send_header("Cache-Control", "max-age=3600" if answer.cached else "no-store")
        self.end_headers()
        self.wfile.write(answer.body)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # skips a reverse DNS look-up for each address

    def handle_error(self, *_: object) -> None:
        """A browser that has what it needs hangs up."""


@contextmanager
def heavy_sites(pages: int) -> Iterator[list[str]]:
    """Serves the sites, and yields their pages' URLs in a fixed random order."""
    hosts = [f"127.0.8.{1 + number // PAGES_A_SITE % 250}" for number in range(pages)]
    urls = [f"http://{host}:{PORT}/page/{number}" for number, host in enumerate(hosts)]
    random.Random(0).shuffle(urls)
    with ExitStack() as stack:
        for host in {THIRD_PARTY_HOST, *hosts}:
            server = stack.enter_context(Server((host, PORT), Handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        yield urls
