"""Tells kinds of file apart, by name and by their first bytes."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

import zstandard

HEAD_BYTES = 4096
GZIP_MAGIC = b"\x1f\x8b\x08"
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)  # RuntimeError: an unknown feature
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"
ZSTD_INPUT_BYTES = 1024  # its decompressor has no limit on output, and this much unpacks to 32 MB at most
WARC_SUFFIXES = (".warc", ".warc.gz", ".warc.zst")
XHTML = "application/xhtml+xml"

# The standard library's table follows the machine's settings, and a result must not.
TYPES_BY_SUFFIX = {
    "html": "text/html", "htm": "text/html", "shtml": "text/html", "xhtml": XHTML, "xht": XHTML,
    "md": "text/markdown", "markdown": "text/markdown", "txt": "text/plain",
    "css": "text/css", "js": "text/javascript", "mjs": "text/javascript",
    "json": "application/json", "map": "application/json", "xml": "text/xml",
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
BOOKMARKS_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<!DOCTYPE NETSCAPE-Bookmark-file", re.I)
DATA_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*+(?:
        \{\s*(?:"[^"\n]*"\s*:|\}) | \[\s*(?:\{\s*"|\[\s*["\d]|\]\s*$|"[^"\n]*"\s*[,\]])           # JSON
        | (?:/\*\*/\s*|try\s*\{\s*|[\w$.]+\s*&&\s*)?[A-Za-z_$][\w$.]*\s?\(\s*(?:\{\s*["'}\w]|\[\s*[\[{"\]])  # JSONP
        | var\s+[\w$]+\s*= | document\.write(?:ln)?\(
        | GIF8[79]a | \x89PNG | \xff\xd8\xff
    )""",
    re.VERBOSE,
)
PAGE_AFTER_DATA = re.compile(rb"[\n})\];]\s*<(?:!doctype\s+html|html)\b", re.I)  # after a program's debugging output
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")

_SAVE_AS_TEXT = "save it as XLSX, DOCX, PPTX or CSV first"
_UNPACK = "unpack it, and give the files or their folder"
_GIVE_A_LIST = "give a list of URLs, a saved page or an archive"
# What people give as a list of URLs by mistake: how it begins, what it is, and what to do instead.
NOT_LISTS = (
    (rb"PK\x03\x04", "a ZIP file that is damaged, or is not given by its name", _UNPACK),
    (rb"\xd0\xcf\x11\xe0|\{\\rtf", "an Office document in an old format", _SAVE_AS_TEXT),
    (rb"(?s:.{257})ustar", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd", "a compressed file", _UNPACK),
    (rb"GIF8[79]a|\x89PNG|\xff\xd8\xff|RIFF(?s:.{4})WEBP", "an image", _GIVE_A_LIST),
    (rb"SQLite format 3\x00", "an SQLite database", "export its URLs as CSV"),
    (rb"(?s:.{8})DUCK[^\w\s]", "a DuckDB database", "name it with --db, or export its URLs as CSV"),
    (rb"PAR1[^\w\s]", "a Parquet file", "export its URLs as CSV"),
    (rb"bplist00", "a property list", "export the bookmarks as HTML"),
    (rb"filedesc://", "an ARC archive", "convert it to WARC"),
    (rb"# (?:Netscape )?HTTP Cookie File", "a file of cookies", _GIVE_A_LIST),
    (rb"-----BEGIN ", "a key or a certificate", _GIVE_A_LIST),
    (rb"\s*(?:<\?xml[^>]*>\s*)?<opml", "an OPML list of feeds", "give the feeds' URLs as sources"),
    (rb"\s*<(?:\?xml|svg)\s", "XML, but neither a sitemap nor a feed", _GIVE_A_LIST),
)


def type_by_name(name: str) -> str | None:
    """A mirror's file names keep their query, as in `site.css?v=2`, perhaps with a suffix added after it."""
    for stem in (name, name.partition("?")[0]):
        _, dot, suffix = stem.rpartition(".")
        if dot and suffix.lower() in TYPES_BY_SUFFIX:
            return TYPES_BY_SUFFIX[suffix.lower()]
    return None


def looks_like_html(head: bytes) -> bool:
    return bool(HTML_START.match(head))


def looks_like_mhtml(head: bytes) -> bool:
    return bool(MHTML_START.match(head))


def looks_like_bookmarks(head: bytes) -> bool:
    return bool(BOOKMARKS_START.match(head))


def looks_like_data(head: bytes) -> bool:
    """JSON, JSONP, a script or a tracking pixel: servers often send these as HTML."""
    return bool(DATA_START.match(head)) and not PAGE_AFTER_DATA.search(head)


def is_binary(data: bytes) -> bool:
    """Whether control bytes are as common as in compressed data, a tenth of which they make up."""
    head = data[:HEAD_BYTES]
    return not head.startswith(UTF_16_MARKS) and len(CONTROL_BYTE.findall(head)) > len(head) / 50


def why_not_a_list(head: bytes) -> str | None:
    head = head.removeprefix(b"\xef\xbb\xbf")
    return next((f"is {kind}: {advice}" for start, kind, advice in NOT_LISTS if re.match(start, head)), None)


def gunzip(data: bytes, max_bytes: int) -> bytes:
    """Unpacks gzipped data, to `max_bytes` at most. Other data is returned as it is."""
    return gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes) if data.startswith(GZIP_MAGIC) else data


def unpacks_past(data: bytes, max_bytes: int) -> bool:
    """Whether the data, unpacked if it is gzipped, is larger than `max_bytes`. It takes no memory to find out."""
    if data.startswith(GZIP_MAGIC):
        return gzip.GzipFile(fileobj=io.BytesIO(data)).seek(max_bytes + 1) > max_bytes
    return len(data) > max_bytes


def unzstd(stream: IO[bytes], dictionary: bytes = b"") -> Iterator[bytes]:
    """Unpacks Zstandard frames piece by piece. Unlike the library's reader, raises EOFError if they are cut off."""
    decompressor = zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary) if dictionary else None)
    data = stream.read(ZSTD_INPUT_BYTES)
    while data:
        frame = decompressor.decompressobj()
        while not frame.eof:
            if not data:
                raise EOFError
            yield frame.decompress(data)
            data = frame.unused_data or stream.read(ZSTD_INPUT_BYTES)
