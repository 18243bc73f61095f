"""What the judging of a site's pages needs beside their outlines. It is made with each page, and holds no text."""

from enum import IntFlag, auto
from functools import cache
from zlib import crc32

import msgspec
from msgspec import Struct

from blocks import urls

MIN_INDEXABLE_PAGES = 2  # with prose, before `noindex` tells anything about a site's other pages


class PageSign(IntFlag):
    NOINDEX = auto()
    FORM = auto()  # it has fields to fill in
    PROSE = auto()  # it has a paragraph's worth of sentences or code
    PRODUCT = auto()  # it offers one, and may say no more than a name and a price
    BRIEF = auto()  # it has less than a paragraph's worth of any text, and no long number or e-mail address
    TINY = auto()  # it is brief, with a sentence or two at most
    LISTS_CHANGES = auto()  # much of its text is links, and many of them are to revisions and diffs
    # Of its address.
    OPERATION = auto()
    COMMAND = auto()
    REVISION = auto()
    COMMIT = auto()
    HISTORY = auto()
    SEVERAL_FIELDS = auto()
    GENERATED = auto()  # it has a query or a namespace
    # These come from the site's other pages.
    CITED = auto()  # the text of a content page links to it
    REWRITE = auto()  # it is another version of a content page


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

    noindex, form = has(PageSign.NOINDEX), has(PageSign.FORM)
    # A form for comments or orders may stand beside a timeline or a table, which is no prose either.
    says_little = has(PageSign.TINY) or (form and has(PageSign.BRIEF))
    if has(PageSign.COMMIT) and has(PageSign.HISTORY):
        return True
    if has(VERSIONED) and has(PageSign.REWRITE):
        return True
    if noindex and has(PageSign.COMMAND | PageSign.REVISION):
        return True
    if has(PageSign.PROSE | PageSign.PRODUCT):
        return False
    if has(PageSign.LISTS_CHANGES) or (has(PageSign.COMMAND) and says_little):
        return True
    if has(PageSign.CITED):
        return False
    if has(PageSign.OPERATION):
        return noindex or says_little
    return noindex and ((form and has(PageSign.GENERATED)) or has(PageSign.SEVERAL_FIELDS))
