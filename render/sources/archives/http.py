"""Reads HTTP messages as archivers store them: perhaps cut off, or decoded under headers that say otherwise."""

import io
import re
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

import brotli
import zstandard

from render.sources.file_kinds import GZIP_MAGIC, is_binary, unzstd

MAX_TRAILER_BYTES = 8
HEAD_END = re.compile(rb"\n\r?\n")
STATUS_LINE = re.compile(r"HTTP/[\d.]+ +(\d{3})")
CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")


class Head(NamedTuple):
    first_line: str
    headers: dict[str, str]  # names in lower case
    size: int  # in bytes, with any interim responses before it

    @property
    def status(self) -> int | None:
        found = STATUS_LINE.match(self.first_line)
        return int(found[1]) if found else None


class DecodedBody(NamedTuple):
    data: bytes
    whole: bool  # False if its chunks or its compressed stream do not reach their end


def parse_head(message: bytes) -> Head:
    """The head of a request, or of the final response after any such as `100 Continue`."""
    start = 0
    while True:
        end = HEAD_END.search(message, start)
        first_line, *lines = message[start : end.start() if end else None].decode(errors="replace").split("\n")
        headers: dict[str, str] = {}
        for line in lines:
            name, _, value = line.partition(":")
            name, value = name.strip().lower(), value.strip()
            separator = "\n" if name == "x-robots-tag" else ", "  # each of its lines may address another crawler
            headers[name] = f"{headers[name]}{separator}{value}" if headers.get(name, value) != value else value
        start = end.end() if end else len(message)
        head = Head(first_line.strip(), headers, start)
        if not (100 <= (head.status or 0) < 200 and message.startswith(b"HTTP/", start)):
            return head


def decode_body(stored: bytes, headers: Mapping[str, str], max_bytes: int) -> DecodedBody:
    """Undoes the transfer and content codings, up to about `max_bytes`. Raises ValueError if nothing can be read."""
    codings = f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}".lower().split(",")
    data, whole = stored, True
    for coding in reversed(codings):
        if data and (decoder := _DECODERS.get(coding.strip())):
            decoded = decoder(data, max_bytes)
            if decoded.whole or (decoded.data and (decoder is _dechunk or is_binary(data))):
                data, whole = decoded  # a compressed stream that ends is whole, even if the last chunk is missing
            elif decoder is not _dechunk and is_binary(data):
                raise ValueError(f"not in the coding {coding.strip()}")
            # Otherwise the archiver stored it decoded, and kept the header.
    return DecodedBody(data, whole)


def _dechunk(data: bytes, _max_bytes: int) -> DecodedBody:
    chunks, at = list[bytes](), 0
    while size_line := CHUNK_SIZE.match(data, at):
        size = int(size_line[1], 16)
        if size == 0:
            return DecodedBody(b"".join(chunks), True)
        at = size_line.end() + size
        chunks.append(data[size_line.end() : at])
    return DecodedBody(b"".join(chunks), False)


def _inflate(data: bytes, max_bytes: int, window_bits: int) -> DecodedBody:
    stream = zlib.decompressobj(window_bits)
    try:
        output = stream.decompress(data, max_bytes)
        # Without a header or a checksum, the first bytes of plain text can pass for a whole stream.
        return DecodedBody(output, stream.eof and (window_bits > 0 or len(stream.unused_data) <= MAX_TRAILER_BYTES))
    except zlib.error:
        return DecodedBody(b"", False)


def _gunzip(data: bytes, max_bytes: int) -> DecodedBody:
    return _inflate(data, max_bytes, 16 + zlib.MAX_WBITS) if data.startswith(GZIP_MAGIC) else DecodedBody(b"", False)


def _undeflate(data: bytes, max_bytes: int) -> DecodedBody:
    """Servers send `deflate` both with zlib's header, which is a multiple of 31, and without it."""
    has_header = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    return _inflate(data, max_bytes, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _unbrotli(data: bytes, max_bytes: int) -> DecodedBody:
    stream = brotli.Decompressor()
    try:
        return DecodedBody(stream.process(data, output_buffer_limit=max_bytes), stream.is_finished())
    except brotli.error:
        return DecodedBody(b"", False)


def _unzstd(data: bytes, max_bytes: int) -> DecodedBody:
    output = bytearray()
    try:
        for piece in unzstd(io.BytesIO(data)):
            output += piece
            if len(output) >= max_bytes:
                raise EOFError
    except (zstandard.ZstdError, EOFError):
        return DecodedBody(bytes(output), False)
    return DecodedBody(bytes(output), True)


_DECODERS: dict[str, Callable[[bytes, int], DecodedBody]] = {
    "chunked": _dechunk,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _undeflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
