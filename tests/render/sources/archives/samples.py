"""Builds small archives."""

import gzip
import io
import json
import zipfile

import zstandard

SITE = "https://example.com"
PAGE = b"<!doctype html><p>A paragraph that is long enough to be worth compressing, compressing, compressing.</p>"


def record(kind, path, block, warc="", day=1, content_type="application/http; msgtype=response"):
    url = path if "://" in path else SITE + path
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\nWARC-Date: 2024-05-0{day}T00:00:00Z\r\n"
        f"{warc}Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(path, body=PAGE, media="text/html", status=200, http="", kind="response", **options):
    head = f"HTTP/1.1 {status} X\r\nContent-Type: {media}\r\n{http}\r\n"
    return record(kind, path, head.encode() + body, **options)


def chunked(body):
    return b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


def request(path, headers="", method="GET", **options):
    head = f"{method} {path} HTTP/1.1\r\n{headers}\r\n"
    return record("request", path, head.encode(), content_type="application/http; msgtype=request", **options)


def with_dictionary(records, compressed=False):
    """As the WARC Zstandard format has it: a skippable frame with the dictionary, then a frame for each record."""
    dictionary = zstandard.train_dictionary(1024, [response(f"/{number}") for number in range(200)])
    stored = zstandard.compress(dictionary.as_bytes()) if compressed else dictionary.as_bytes()
    frames = map(zstandard.ZstdCompressor(dict_data=dictionary).compress, records)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + b"".join(frames)


def wacz(*warcs, pages=(), extra_pages=(), compression=zipfile.ZIP_STORED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as package:
        for name, paths in (("pages", pages), ("extraPages", extra_pages)):
            lines = [{"format": "json-pages-1.0", "id": name}, *({"url": SITE + path} for path in paths)]
            package.writestr(f"pages/{name}.jsonl", "\n".join(map(json.dumps, lines)))
        for number, warc in enumerate(warcs):
            package.writestr(f"archive/{number}.warc.gz", warc)
        package.writestr("datapackage.json", "{}")
    return content.getvalue()


PACKINGS = {
    "plain": b"".join,
    "by record": lambda records: b"".join(map(gzip.compress, records)),
    "whole": lambda records: gzip.compress(b"".join(records)),
    "joined": lambda records: gzip.compress(b"".join(records[:2])) + gzip.compress(b"".join(records[2:])),
    "zstd by record": lambda records: b"".join(map(zstandard.compress, records)),
    "zstd dictionary": with_dictionary,
}
# These give nothing, or less than all before the cut, if they are cut off.
SEALED_PACKINGS = {
    "zstd whole": lambda records: zstandard.compress(b"".join(records)),
    "zstd compressed dictionary": lambda records: with_dictionary(records, compressed=True),
    "wacz": lambda records: wacz(PACKINGS["by record"](records)),
    "wacz of a whole gzip": lambda records: wacz(PACKINGS["whole"](records)),
    "wacz deflated": lambda records: wacz(PACKINGS["by record"](records), compression=zipfile.ZIP_DEFLATED),
}
ALL_PACKINGS = PACKINGS | SEALED_PACKINGS
