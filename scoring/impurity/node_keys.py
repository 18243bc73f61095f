"""The keys by which the nodes of two pages are taken for the same thing, or for variants of one."""

import re
from typing import NamedTuple

from blocks import text
from blocks.nodes.node import Kind

MIN_VARIANT_LENGTH = 12  # in a shorter text, a changed number changes the meaning
END_LENGTH = 15  # of the opening and of the ending, in Latin letters' worth

CITATION = re.compile(r"\[(\d{1,3})\]")

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_SCHEME = re.compile(r"https?://")
_OPAQUE_ID = re.compile(r"/([A-Za-z0-9]{48,})(?:/\d*)?$")
_VARYING_PARAMETER = re.compile(
    r"(?:w|h|width|height|size|resize|fit|crop|dpr|q|quality|strip|ssl|auto|fm|format|tp|from|source|ref"
    r"|_|v|ver|version|t|ts|time|timestamp|cb|cache\w*|nocache|r|rand|random"
    r"|token|auth_key|sig|sign|signature|expires|policy|key-pair-id|(?:utm_|wx|x-)[\w-]*)=|image(?:view|mogr)|\d*$",
    re.IGNORECASE,
)


def image_link(url: str) -> str:
    """An image's link less what varies from page to page: scheme, size, format, signature and tracking."""
    path, _, query = _SCHEME.sub("", url.partition("#")[0], count=1).partition("?")
    if opaque := _OPAQUE_ID.search(path):
        return opaque[1]
    return "?".join([path, *sorted(part for part in query.split("&") if not _VARYING_PARAMETER.match(part))])


class Keys(NamedTuple):
    exact: int  # ignores white space and reference numbers, or what varies in an image's link
    letters: int  # ignores case, numbers and punctuation too: "That was issue 12" and "That was issue 13" share it
    opening: int
    ending: int


def read_keys(kind: Kind, body: str, identity: int) -> Keys:
    """`body` is the node's text or its image's link, and `identity` its `Node.hash`."""
    if kind == "image":
        identity = text.identity(image_link(body))
    elif kind not in ("code", "formula", "embed"):
        if "[" in body:  # a reference's number changes with what stands above it
            identity = text.identity(CITATION.sub("", body).strip() or body)
        letters = _letters(body.lower())
        if text.length(letters[:MIN_VARIANT_LENGTH]) >= MIN_VARIANT_LENGTH:
            return Keys(identity, *map(text.identity, (letters, _opening(letters), _opening(letters[::-1]))))
    return Keys(identity, identity, identity, identity)


def _opening(letters: str) -> str:
    start = letters[:END_LENGTH]
    return start[: len(start) * END_LENGTH // text.length(start)]


def _letters(body: str) -> str:
    if body.isascii():  # several times as fast
        return body.encode().translate(None, _ASCII_NOT_LETTERS).decode()
    return _NOT_LETTERS.sub("", body)
