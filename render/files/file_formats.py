"""The table of formats, and how a file is told from a page by its first bytes."""

import re
from typing import NamedTuple

OFFICE = "application/vnd.openxmlformats-officedocument"
ZIP_MAGIC = b"PK\x03\x04"
OLE_MAGIC = b"\xd0\xcf\x11\xe0"  # an encrypted Office file begins so, and so does one from before 2007
MAGIC_BYTES = 1024
# Readers allow a little before the mark, such as a server's stray line. A page or a list may only speak of it.
_PDF_START = re.compile(rb"[^<%]{0,256}?(?<![^\n\r\xbf\x00])[ \t]*(%PDF-\d\.\d\s)|(%PDF-)")


class FileFormat(NamedTuple):
    media_type: str
    reader: str  # the module whose `read_content` takes it


# By the usual suffix, which is also what `anydoc.format_from_bytes` calls the format.
FORMATS = {
    "pdf": FileFormat("application/pdf", "render.files.pdf"),
    "docx": FileFormat(f"{OFFICE}.wordprocessingml.document", "render.files.office"),
    "pptx": FileFormat(f"{OFFICE}.presentationml.presentation", "render.files.office"),
    "xlsx": FileFormat(f"{OFFICE}.spreadsheetml.sheet", "render.files.office"),
    "epub": FileFormat("application/epub+zip", "render.files.office"),
}
FILE_TYPES = frozenset(each.media_type for each in FORMATS.values())
FILE_SUFFIXES = tuple(f".{name}" for name in FORMATS)


def pdf_start(head: bytes) -> int | None:
    found = _PDF_START.match(head[:MAGIC_BYTES])
    return found and found.start(found.lastindex or 0)


def may_be_file(head: bytes) -> bool:
    """Whether these first bytes are for a reader, and not for the browser. Only the reader can tell the format."""
    return head.startswith((ZIP_MAGIC, OLE_MAGIC)) or pdf_start(head) is not None


def is_named_as_file(name: str) -> bool:
    return name.lower().endswith(FILE_SUFFIXES)
