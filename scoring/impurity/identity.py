"""Gives one key to the nodes of a site that are the same thing: near-duplicate texts, and links to one image."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from blocks import text
from blocks.lessons import Impurity, Item

MIN_SIMILARITY = 0.8  # the share of two texts' characters that they have in common, in order
MIN_NEAR_CHARACTERS = 12  # in a shorter text, one changed word changes the meaning
MAX_NEAR_CHARACTERS = 2000  # comparing is quadratic

_Anchor = str | int

_END_CHARACTERS = 32
_LATIN_ANCHOR, _OTHER_ANCHOR = 14, 6
_PAGE_START, _PAGE_END = 0, 1
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SCHEME = re.compile(r"https?://")
_ADDRESS = re.compile(r"://[!-~]+")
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


class Identities:
    """Remembers texts by their opening, their ending and their predecessor, so that each new one meets few."""

    def __init__(self, taught: Sequence[Impurity] = ()) -> None:
        texts = [row for row in taught if row.kind != "image"]
        self._taught = {row.hash: row.text for row in texts}  # few, and with no predecessor to find them by
        self._keys = {text.identity(row.text): row.hash for row in texts}  # a node's hash -> its key
        self._anchored: dict[_Anchor, tuple[int, str]] = {}  # the key and text last seen there
        self._old_keys: dict[int, int] = {}
        self._old_anchored: dict[_Anchor, tuple[int, str]] = {}

    def resolve(self, items: Sequence[Item]) -> list[int]:
        """The key of each node of a page: the hash of the first text that was like it."""
        keys: list[int] = []
        # Held back until the page ends, since the like lines of one list are not variants of each other.
        anchored: dict[_Anchor, tuple[int, str]] = {}
        for item in items:
            if item.kind == "image":
                keys.append(text.identity(image_link(item.text)))
                continue
            key = self._keys.get(item.hash) or self._old_keys.get(item.hash)
            if item.kind != "code" and MIN_NEAR_CHARACTERS <= len(item.text) <= MAX_NEAR_CHARACTERS:
                anchors: list[_Anchor] = [*_text_anchors(item.text), keys[-1] if keys else _PAGE_START]
                if item is items[-1]:
                    anchors.append(_PAGE_END)
                key = key or self._nearest(item, anchors)
                anchored.update(dict.fromkeys(anchors, (key, item.text)))
            keys.append(self._keys.setdefault(item.hash, key or item.hash))
        self._anchored.update(anchored)
        return keys

    def age(self) -> None:
        """Forgets every text that has not been seen since the last call."""
        self._old_keys, self._keys = self._keys, {}
        self._old_anchored, self._anchored = self._anchored, {}

    def _nearest(self, item: Item, anchors: list[_Anchor]) -> int:
        for anchor in anchors:
            known = self._anchored.get(anchor) or self._old_anchored.get(anchor)
            if known and _are_alike(item.text, known[1]):
                return known[0]
        return next((key for key, body in self._taught.items() if _are_alike(item.text, body)), item.hash)


def _are_alike(one: str, other: str) -> bool:
    """A line that spells out a web address is about that address, so there only the numbers may differ."""
    if not Indel.normalized_similarity(one, other, score_cutoff=MIN_SIMILARITY):
        return False
    ours, theirs = ([_NOT_LETTERS.sub("", address) for address in _ADDRESS.findall(body)] for body in (one, other))
    return ours == theirs


def _text_anchors(body: str) -> tuple[str, str]:
    size = _LATIN_ANCHOR if body.isascii() else _OTHER_ANCHOR
    opening, ending = _NOT_LETTERS.sub("", body[:_END_CHARACTERS]), _NOT_LETTERS.sub("", body[-_END_CHARACTERS:])
    return "^" + opening[:size], ending[-size:] + "$"
