"""The process that reads one file: its bytes on standard input, and a `FileAnswer` on standard output."""

import faulthandler
import io
import os
import sys
import zipfile
from importlib import import_module

import msgspec

from blocks.files.content import FileContent
from blocks.stages import Status
from render.child_process import reply_pipe
from render.files.file_formats import FORMATS, OLE_MAGIC, pdf_start
from render.files.file_limits import FileLimits
from render.target import PageError

LIMITS_VARIABLE = "BLOCKSIFT_FILE_LIMITS"
ORPHAN_GRACE_S = 10
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # the name of the stream that holds the document


class FileAnswer(msgspec.Struct, frozen=True):
    content: FileContent | None = None
    status: Status = "ok"
    error: str = ""


def read_here(data: bytes, limits: FileLimits) -> FileContent:
    """Without the limits on time and memory. Raises PageError."""
    start = pdf_start(data)
    media_type, reader = FORMATS["pdf" if start is not None else _package_format(data, limits)]
    content: FileContent = import_module(reader).read_content(data[start:], media_type, limits)
    return content


def _package_format(data: bytes, limits: FileLimits) -> str:
    import anydoc  # a PDF does not need it

    if data.startswith(OLE_MAGIC):
        if _ENCRYPTED_PACKAGE in data:
            raise PageError("encrypted", "the file needs a password")
        raise PageError("not_html", "it is in a format from before Office 2007: save it in a newer one")
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise PageError("broken", "it is cut off or damaged") from error
    if sum(member.file_size for member in members) > limits.unpacked_mb << 20:
        raise PageError("too_large", f"it unpacks to more than the limit of {limits.unpacked_mb:,} MB")
    if any(member.flag_bits & 1 or member.filename == "META-INF/rights.xml" for member in members):
        raise PageError("encrypted", "the file needs a password or a key")
    if (name := anydoc.format_from_bytes(data)) not in FORMATS:
        raise PageError("not_html", f"it is {f'an {name.upper()}' if name else 'a ZIP'} file, which is not read")
    return name


def _answer() -> None:
    replies = reply_pipe()
    limits = msgspec.json.decode(os.environ[LIMITS_VARIABLE], type=FileLimits)
    faulthandler.dump_traceback_later(limits.seconds + ORPHAN_GRACE_S, exit=True)  # in case the parent was killed
    try:
        answer = FileAnswer(read_here(sys.stdin.buffer.read(), limits))
    except PageError as error:
        answer = FileAnswer(None, error.status, error.message)
    except Exception as error:  # noqa: BLE001 - the boundary of one file
        answer = FileAnswer(None, "broken", f"its reader failed: {error!r}"[:500])
    replies.write(msgspec.msgpack.encode(answer))
    replies.flush()
    os._exit(0)  # an orderly exit would free each object first


if __name__ == "__main__":
    _answer()
