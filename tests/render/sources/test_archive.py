import gzip
import pickle
import subprocess
import sys
import zlib
from datetime import UTC, datetime

import brotli
import pytest
import zstandard

from render.sources.targets import read_sources
from render.target import MAX_PAGE_BYTES, PageError

SITE = "https://example.com"
PAGE = b"<!doctype html><p>A paragraph that is long enough to be worth compressing, compressing, compressing.</p>"


def record(kind, path, block, warc="", day=1, content_type="application/http; msgtype=response"):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{SITE}{path}>\r\nWARC-Date: 2024-05-0{day}T00:00:00Z\r\n"
        f"{warc}Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(path, body=PAGE, media="text/html", status=200, http="", kind="response", **options):
    head = f"HTTP/1.1 {status} X\r\nContent-Type: {media}\r\n{http}\r\n"
    return record(kind, path, head.encode() + body, **options)


def chunked(body):
    return b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


PACKINGS = {
    "plain": b"".join,
    "by record": lambda records: b"".join(map(gzip.compress, records)),
    "whole": lambda records: gzip.compress(b"".join(records)),
    "joined": lambda records: gzip.compress(b"".join(records[:2])) + gzip.compress(b"".join(records[2:])),
}


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    def read(*contents):
        paths = [tmp_path / f"{zlib.crc32(content)}.archive" for content in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        return {target.url.removeprefix(SITE): target for target in read_sources(paths, notes.append)}

    return read


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_pages_are_rows_and_get_their_stylesheets_from_anywhere_in_the_file(read, notes, pack):
    records = [
        response("/before.css", b"p {}", "text/css"),
        record("request", "/a", b"GET /a HTTP/1.1\r\n\r\n"),
        response("/a", media="text/html; charset=gbk"),
        record("resource", "/b", b"<p>b</p>", content_type="text/html"),
        response("/old", b"moved", status=301, http="Location: /a\r\n"),
        response("/gone", b"<p>none</p>", status=404),
        response("/missing.css", b"<p>none</p>", status=404),
        response("/logo.png", b"\x89PNG", "image/png"),
        response("/theme.css", b"", status=302, http="Location: /样式.css\r\n"),
        response("/样式.css", b"h1 {}", "text/css"),
    ]
    targets = read(pack(records))
    assert (list(targets), notes) == (["/a", "/b", "/gone"], [])
    saved = targets["/a"].open()
    assert (saved.url, saved.page.content_type, saved.page.body) == (f"{SITE}/a", "text/html; charset=gbk", PAGE)
    assert (saved.http_status, saved.fetched_at) == (200, datetime(2024, 5, 1, tzinfo=UTC))
    assert saved.find("http://EXAMPLE.com/before.css#x").body == b"p {}"
    assert saved.find(f"{SITE}/theme.css").body == saved.find(f"{SITE}/%E6%A0%B7%E5%BC%8F.css").body == b"h1 {}"
    assert saved.find(f"{SITE}/missing.css") is saved.find(f"{SITE}/other.css") is None
    assert targets["/b"].open().page.body == b"<p>b</p>"
    assert targets["/gone"].open().http_status == 404


@pytest.mark.parametrize(
    ("http", "body"),
    [
        ("Content-Encoding: gzip", gzip.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE)),
        ("Content-Encoding: br", brotli.compress(PAGE)),
        ("Content-Encoding: zstd", zstandard.compress(PAGE)),
        ("Transfer-Encoding: chunked", chunked(PAGE)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", chunked(gzip.compress(PAGE))),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", gzip.compress(PAGE)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", PAGE),
        ("Content-Encoding: UTF-8", PAGE),
    ],
    ids=range(9),
)
def test_bodies_are_decoded_as_they_were_stored(read, http, body):
    assert read(response("/a", body, http=f"{http}\r\n"))["/a"].open().page.body == PAGE


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"\x1f\x8b\x08\x00" + b"\xff" * 40, "network_error"), (gzip.compress(bytes(MAX_PAGE_BYTES + 1), 1), "too_large")],
    ids=["corrupt", "bomb"],
)
def test_a_bad_body_costs_its_own_page_only(read, body, status):
    targets = read(response("/bad", body, http="Content-Encoding: gzip\r\n") + response("/a"))
    with pytest.raises(PageError) as raised:
        targets["/bad"].open()
    assert raised.value.status == status
    assert targets["/a"].open().page.body == PAGE


def test_the_latest_good_capture_wins_in_any_order(read):
    captures = [response("/a", b"old", day=1), response("/a", b"new", day=2), response("/a", b"no", status=500, day=3)]
    for order in (captures, captures[::-1]):
        assert read(b"".join(order))["/a"].open().page.body == b"new"
        assert read(*order)["/a"].open().page.body == b"new"


def test_a_revisit_stands_for_the_body_that_it_refers_to(read):
    digest = "WARC-Payload-Digest: sha1:AAAA\r\n"
    original, revisit = response("/a", warc=digest), response("/copy", b"", kind="revisit", warc=digest, day=2)
    assert read(revisit, original)["/copy"].open().page.body == PAGE
    with pytest.raises(PageError, match="earlier capture"):
        read(revisit)["/copy"].open()


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_an_archive_cut_anywhere_gives_whole_pages_and_says_so(read, notes, pack):
    bodies = {f"/{number}": PAGE + bytes(range(65 + number, 120, number + 1)) for number in range(4)}
    records = [response(path, body) for path, body in bodies.items()]
    content, counts = pack(records), []
    for end in range(len(pack(records[:1])) + 20, len(content) - 5, 7):
        notes.clear()
        targets = read(content[:end])
        assert {path: target.open().page.body for path, target in targets.items()}.items() <= bodies.items()
        on_a_boundary = any(0 <= len(pack(records[:count])) - end <= 4 for count in (2, 3))
        assert on_a_boundary or "cut off or damaged after byte" in notes[0]
        counts.append(len(targets))
    assert counts == sorted(counts)
    assert counts[-1] >= 3


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_target_is_small_and_opens_in_another_process(read, pack):
    target = read(pack([response("/s.css", b"p {}", "text/css"), response("/b"), response("/a", PAGE * 100)]))["/a"]
    shipped = pickle.dumps(target)
    script = (
        "import pickle, sys; saved = pickle.load(sys.stdin.buffer).open();"
        f"sys.stdout.buffer.write(saved.page.body + saved.find('{SITE}/s.css').body)"
    )
    assert len(shipped) < 1000
    assert subprocess.check_output([sys.executable, "-c", script], input=shipped) == PAGE * 100 + b"p {}"
