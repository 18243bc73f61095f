"""Gives one key to the nodes of a site that are the same thing: near-duplicate texts, and links to one image."""

import re
from collections.abc import Container, Sequence

from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from blocks import text
from blocks.records import Impurity, Item

MIN_SIMILARITY = 0.8  # the share of two texts' characters that they have in common, in order
MIN_NEAR_CHARACTERS = 12  # in a shorter text, one changed word changes the meaning
MAX_NEAR_CHARACTERS = 2000  # comparing is quadratic

_END_CHARACTERS = 32
_LATIN_ANCHOR, _OTHER_ANCHOR = 14, 6
_PAGE_START, _PAGE_END = 0, 1
_NOT_LETTERS = re.compile(r"[\W\d_]+")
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


class Identities:
    """Remembers texts by their opening, their ending and their predecessor, so that each new one meets few."""

    def __init__(self, taught: Sequence[Impurity] = ()) -> None:
        texts = [row for row in taught if row.kind != "image"]
        self._taught = {row.hash: row.text for row in texts}  # few, and with no predecessor to find them by
        self._keys = {text.identity(row.text): row.hash for row in texts}  # a node's hash -> its key
        self._anchored: dict[str | int, tuple[int, str]] = {}  # anchor -> the key and text last seen there

    def resolve(self, items: Sequence[Item]) -> list[int]:
        """The key of each node of a page: the hash of the first text that was like it."""
        keys: list[int] = []
        # Held back until the page ends, since the like lines of one list are not variants of each other.
        anchored: dict[str | int, tuple[int, str]] = {}
        for item in items:
            if item.kind == "image":
                keys.append(text.identity(image_link(item.text)))
                continue
            key = self._keys.get(item.hash)
            if item.kind != "code" and MIN_NEAR_CHARACTERS <= len(item.text) <= MAX_NEAR_CHARACTERS:
                anchors = [*_text_anchors(item.text), keys[-1] if keys else _PAGE_START]
                if item is items[-1]:
                    anchors.append(_PAGE_END)
                if key is None:
                    key = self._nearest(item, anchors)
                anchored.update(dict.fromkeys(anchors, (key, item.text)))
            keys.append(self._keys.setdefault(item.hash, item.hash if key is None else key))
        self._anchored.update(anchored)
        return keys

    def retain(self, keys: Container[int]) -> None:
        """Forgets every text whose key is not among these."""
        self._keys = {hashed: key for hashed, key in self._keys.items() if key in keys}
        self._anchored = {anchor: known for anchor, known in self._anchored.items() if known[0] in keys}

    def _nearest(self, item: Item, anchors: list[str | int]) -> int:
        for anchor in anchors:
            known = self._anchored.get(anchor)
            if known and Indel.normalized_similarity(item.text, known[1], score_cutoff=MIN_SIMILARITY):
                return known[0]
        if self._taught and (
            best := extractOne(item.text, self._taught, scorer=Indel.normalized_similarity, score_cutoff=MIN_SIMILARITY)
        ):
            return best[2]
        return item.hash


def _text_anchors(body: str) -> tuple[str, str]:
    size = _LATIN_ANCHOR if body.isascii() else _OTHER_ANCHOR
    opening, ending = _NOT_LETTERS.sub("", body[:_END_CHARACTERS]), _NOT_LETTERS.sub("", body[-_END_CHARACTERS:])
    return "^" + opening[:size], ending[-size:] + "$"
