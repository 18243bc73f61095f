"""What the judging of a site's pages needs beside their outlines. It is made with each page, and holds no text."""

from enum import IntFlag
from functools import cache
from zlib import crc32

import msgspec
from msgspec import Struct

from blocks import urls

MIN_INDEXABLE_PAGES = 2  # with prose, before `noindex` tells anything about a site's other pages


class PageSign(IntFlag):
    NOINDEX = 1
    FORM = 2
    PROSE = 4  # it has a paragraph's worth of sentences or code
    TINY = 8
    LISTS_CHANGES = 16  # its links are mostly to revisions and diffs
    # Of its address.
    OPERATION = 32
    COMMAND = 64
    REVISION = 128
    COMMIT = 256
    HISTORY = 512
    SEVERAL_FIELDS = 1024
    # These come from the site's other pages.
    CITED = 2048  # the text of a content page links to it
    REWRITE = 4096  # it is another version of a content page


VERSIONED = PageSign.REVISION | PageSign.COMMIT


class PageProfile(Struct, frozen=True, array_like=True, gc=False):
    addresses: list[int]  # each an `address_hash`: where it was read, and then its other URLs
    canonical: int | None
    signs: int
    prefixed_name: str  # as in `Address`
    digest: int  # of its content
    sentences: bytes  # of `page_profile.SENTENCE`
    links: bytes  # the `address_hash`, in 4 bytes, of each other page of its host that its content links to


_DECODER = msgspec.msgpack.Decoder(PageProfile)


def pack_profile(profile: PageProfile) -> bytes:
    return msgspec.msgpack.encode(profile)


def unpack_profile(packed: bytes) -> PageProfile:
    return _DECODER.decode(packed)


def address_hash(url: str) -> int:
    return crc32(urls.page_key(url).encode())


@cache
def is_utility(signs: int) -> bool:
    """`NOINDEX` must be set only where the site's other pages lack it."""

    def has(sign: PageSign) -> bool:
        return bool(signs & sign)

    noindex, form, tiny = has(PageSign.NOINDEX), has(PageSign.FORM), has(PageSign.TINY)
    if has(PageSign.COMMIT) and has(PageSign.HISTORY):
        return True
    if has(VERSIONED) and has(PageSign.REWRITE):
        return True
    if noindex and has(PageSign.COMMAND | PageSign.REVISION):
        return True
    if has(PageSign.PROSE):
        return False
    if has(PageSign.LISTS_CHANGES) or (has(PageSign.COMMAND) and (form or tiny)):
        return True
    if has(PageSign.CITED):
        return False
    if has(PageSign.OPERATION):
        return noindex or form or tiny
    return noindex and (form or has(PageSign.SEVERAL_FIELDS))
