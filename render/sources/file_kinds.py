"""Tells kinds of file apart, by name and by their first bytes."""

import gzip
import io
import re
import zlib

HEAD_BYTES = 4096
GZIP_MAGIC = b"\x1f\x8b\x08"
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
HTML_TYPES = ("text/html", "application/xhtml+xml")

# The standard library's table follows the machine's settings, and a result must not.
TYPES_BY_SUFFIX = {
    "html": "text/html", "htm": "text/html", "xhtml": "text/html", "shtml": "text/html",
    "css": "text/css", "js": "text/javascript", "mjs": "text/javascript",
    "json": "application/json", "map": "application/json", "xml": "text/xml", "txt": "text/plain",
    "png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp",
    "avif": "image/avif", "svg": "image/svg+xml", "ico": "image/x-icon",
    "woff": "font/woff", "woff2": "font/woff2", "ttf": "font/ttf", "otf": "font/otf", "eot": "font/eot",
}  # fmt: skip

HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*>|(?><!--.*?-->))*+<(?:!doctype\s+html|html|head|body)\b", re.I | re.S
)
MHTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?:[\w-]+:|[ \t]).*\n)*?(?:mime-version: |content-type: ?multipart/)", re.I
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def type_by_name(name: str) -> str | None:
    _, dot, suffix = name.rpartition(".")
    return TYPES_BY_SUFFIX.get(suffix.lower()) if dot else None


def looks_like_html(head: bytes) -> bool:
    return bool(HTML_START.match(head))


def looks_like_mhtml(head: bytes) -> bool:
    return bool(MHTML_START.match(head))


def gunzip(data: bytes, max_bytes: int) -> bytes:
    """Unpacks gzipped data, to `max_bytes` at most. Other data is returned as it is."""
    return gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes) if data.startswith(GZIP_MAGIC) else data
