import gzip
import pickle
import subprocess
import sys
import zlib
from datetime import UTC, datetime

import brotli
import pytest
import zstandard

from blocks.metadata import opt_out
from render.target import MAX_PAGE_BYTES, PageError
from tests.render.sources.archives.samples import ALL_PACKINGS, PACKINGS, PAGE, SITE, chunked, record, request, response


@pytest.mark.parametrize("pack", ALL_PACKINGS.values(), ids=ALL_PACKINGS)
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
        ("Content-Encoding: X-GZIP", gzip.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-15)),
        ("Content-Encoding: gzip, br", brotli.compress(gzip.compress(PAGE))),
        ("Content-Encoding: gzip\r\nContent-Encoding: gzip", gzip.compress(PAGE)),
        ("Content-Encoding: zstd", zstandard.compress(PAGE[:30]) + zstandard.compress(PAGE[30:])),
        *((f"Content-Encoding: {coding}\r\nContent-Length: 999", PAGE) for coding in ("br", "deflate", "zstd")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bodies_are_decoded_as_they_were_stored(read, http, body):
    saved = read(response("/a", body, http=f"{http}\r\n"))["/a"].open()
    assert (saved.page.body, saved.incomplete) == (PAGE, None)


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


@pytest.mark.parametrize("pack", ALL_PACKINGS.values(), ids=ALL_PACKINGS)
def test_a_target_is_small_and_opens_in_another_process(read, pack):
    target = read(pack([response("/s.css", b"p {}", "text/css"), response("/b"), response("/a", PAGE * 100)]))["/a"]
    shipped = pickle.dumps(target)
    script = (
        "import pickle, sys; saved = pickle.load(sys.stdin.buffer).open();"
        f"sys.stdout.buffer.write(saved.page.body + saved.find('{SITE}/s.css').body)"
    )
    assert len(shipped) < 1000
    assert subprocess.check_output([sys.executable, "-c", script], input=shipped) == PAGE * 100 + b"p {}"


@pytest.mark.parametrize(
    "head",
    [
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{}\r\n\r\n",
        "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/2 200\r\ncontent-type:text/html\r\n{}\r\n\r\n",
        "HTTP/1.0 200 OK\nContent-Type: text/html\n{}\n\n",
        "HTTP/1.1 200 OK\r\nLink: " + "x" * 40_000 + "\r\nContent-Type: text/html\r\n{}\r\n\r\n",
    ],
    ids=["100", "103", "LF", "long"],
)
def test_heads_as_servers_send_them(read, head):
    message = head.format("X-Robots-Tag: noai\nSet-Cookie: id=7").encode() + PAGE
    saved = read(record("response", "/a", message))["/a"].open()
    assert (saved.http_status, saved.page.body, saved.headers["x-robots-tag"]) == (200, PAGE, "noai")
    assert "set-cookie" not in saved.headers


LONG = b"<!doctype html>" + b"".join(b"<p>Paragraph %d</p>" % number**3 for number in range(9000))
PARTS = {
    "truncated": {"body": LONG[:900], "warc": "WARC-Truncated: length\r\n"},
    "first segment": {"body": LONG[:900], "warc": "WARC-Segment-Number: 1\r\n"},
    "range": {"body": LONG[:900], "status": 206, "http": "Content-Range: bytes 0-899/5000\r\n"},
    "short": {"body": LONG[:900], "http": "Content-Length: 5000\r\n"},
    "cut chunks": {"body": chunked(LONG)[:900], "http": "Transfer-Encoding: chunked\r\n"},
    "cut gzip": {"body": gzip.compress(LONG)[:-900], "http": "Content-Encoding: gzip\r\n"},
    "cut brotli": {"body": brotli.compress(LONG, quality=4)[:-900], "http": "Content-Encoding: br\r\n"},
    "cut zstd": {"body": zstandard.compress(LONG)[:-900], "http": "Content-Encoding: zstd\r\n"},
}


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_a_part_of_a_page_is_incomplete_and_never_beats_a_whole_capture(read, part):
    saved = read(response("/a", **part))["/a"].open()
    assert saved.incomplete.startswith("archive: ")
    assert len(saved.page.body) > 800 and LONG.startswith(saved.page.body)
    saved = read(response("/a", day=1), response("/a", day=2, **part))["/a"].open()
    assert (saved.page.body, saved.incomplete, saved.fetched_at.day) == (PAGE, None, 1)


def test_a_range_that_covers_the_page_is_whole(read):
    whole = f"Content-Range: bytes 0-{len(PAGE) - 1}/{len(PAGE)}\r\n"
    assert read(response("/a", status=206, http=whole))["/a"].open().incomplete is None


def test_segments_are_joined_across_files_up_to_a_gap(read):
    def segment(number, body, more=""):
        fields = f"WARC-Segment-Origin-ID: <urn:a>\r\nWARC-Segment-Number: {number}\r\n{more}"
        return record("continuation", "/a", body, fields)

    first = response("/a", PAGE[:30], warc="WARC-Record-ID: <urn:a>\r\nWARC-Segment-Number: 1\r\n")
    second, last = segment(2, PAGE[30:60]), segment(3, PAGE[60:], "WARC-Segment-Total-Length: 150\r\n")
    for files, body in [((last, first, second), PAGE), ((first, second), PAGE[:60]), ((first, last), PAGE[:30])]:
        saved = read(*files)["/a"].open()
        assert (saved.page.body, saved.incomplete is None) == (body, body == PAGE)


@pytest.mark.parametrize("method", ["POST", "HEAD"])
@pytest.mark.parametrize("layout", ["request first", "response first", "apart, with IDs"])
def test_the_answer_to_another_method_does_not_replace_the_page(read, method, layout):
    answer = response("/a", b"<html><p>Thanks", day=2, warc="WARC-Record-ID: <urn:b>\r\n")
    records = {
        "request first": [response("/a"), request("/a", method=method, day=2), answer],
        "response first": [answer, request("/a", method=method, day=2), response("/a")],
        "apart, with IDs": [answer, response("/a"), request("/a", "", method, warc="WARC-Concurrent-To: <urn:b>\r\n")],
    }[layout]
    assert read(b"".join(records))["/a"].open().page.body == PAGE


def test_a_page_that_only_a_form_leads_to_is_kept_but_displaces_no_stored_one(read):
    records = [request("/found", method="POST"), response("/found"), response("/a", day=3)]
    records += [request("/vote", method="POST"), response("/vote", b"<b>Thanks</b>")]
    dates = {path: target.archived_at for path, target in read(b"".join(records)).items()}
    assert dates == {"/found": None, "/a": datetime(2024, 5, 3, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("fields", "status", "body"),
    [
        ("WARC-Payload-Digest: sha1:ONE", 200, b"one"),
        ("WARC-Payload-Digest: sha256:ONE\r\nWARC-Refers-To-Date: 2024-05-01T00:00:00Z", 200, b"one"),
        ("WARC-Profile: http://netpreserve.org/warc/1.1/revisits/server-not-modified", 304, b"two"),
        ("WARC-Payload-Digest: sha1:THREE", 200, None),
        ("WARC-Payload-Digest: sha1:THREE\r\nWARC-Refers-To-Date: 2024-05-02T00:00:00Z", 200, None),
        ("WARC-Refers-To-Date: 2024-05-03T00:00:00Z", 304, None),
    ],
)
def test_a_revisit_never_gets_another_body(read, fields, status, body):
    one = response("/a", b"one", day=1, warc="WARC-Payload-Digest: sha1:ONE\r\n")
    two = response("/a", b"two", day=2, warc="WARC-Payload-Digest: sha1:TWO\r\n")
    revisit = response("/a", b"", status=status, kind="revisit", warc=f"{fields}\r\n", day=4)
    saved = read(one + two, revisit)["/a"].open()
    # A revisit without its body leaves the last capture, under that capture's own date.
    assert (saved.page.body, saved.fetched_at.day, saved.http_status) == ((body, 4, 200) if body else (b"two", 2, 200))


def test_files_are_found_across_the_archives_of_a_run_and_a_pages_own_come_first(read):
    digest = "WARC-Payload-Digest: sha1:FONT\r\n"
    first = response("/site.css", b"shared", "text/css") + response("/own.css", b"other", "text/css", day=2)
    first += response("/font.css", b"font", "text/css", warc=digest) + response("/p.png?signature=1", b"P", "image/png")
    second = response("/a") + response("/own.css", b"own", "text/css")
    second += response("/font.css", b"", "text/css", kind="revisit", warc=digest)
    for files in ((first, second), (second, first)):
        saved = pickle.loads(pickle.dumps(read(*files)["/a"])).open()
        found = [saved.find(f"{SITE}/{name}").body for name in ("site.css", "own.css", "font.css", "p.png?signature=1")]
        assert found == [b"shared", b"own", b"font", b"P"]


@pytest.mark.parametrize(
    ("status", "http", "expected"),
    [
        (200, "X-Robots-Tag: noai\r\n", ("noai",)),
        (200, "", ()),
        (304, "TDM-Reservation: 1\r\n", ("noindex", "tdm-reservation")),
        (304, "X-Robots-Tag: otherbot: noindex\r\nX-Robots-Tag: noai\r\n", ("noai",)),
    ],
)
def test_a_revisits_own_opt_outs_count_and_so_does_each_line(read, status, http, expected):
    digest = "WARC-Payload-Digest: sha1:AAAA\r\n"
    original = response("/a", http="X-Robots-Tag: noindex\r\n", warc=digest)
    revisit = response("/a", b"", status=status, http=http, kind="revisit", warc=digest, day=2)
    saved = read(original, revisit)["/a"].open()
    assert (saved.page.body, opt_out.from_headers(saved.headers)) == (PAGE, expected)
