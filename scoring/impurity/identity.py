"""Gives one key to the nodes of a site that are the same thing: editions of one plea, and links to one image."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from blocks import text
from blocks.lessons import Impurity, Item
from scoring.impurity import counters
from scoring.impurity.outline import CITATION
from scoring.impurity.wording import Wording, are_editions, read_wording

MIN_SIMILARITY = 0.8  # the share of two texts' characters that they have in common, in order
MIN_NEAR_CHARACTERS = 12  # in a shorter text, one changed word changes the meaning
MAX_NEAR_CHARACTERS = 2000  # comparing is quadratic

_Anchor = str | int

_END_CHARACTERS = 32
_LATIN_ANCHOR, _OTHER_ANCHOR = 14, 6
_PAGE_START, _PAGE_END = 0, 1
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_PUNCTUATION = re.compile(r"\s|[.,!;:，。！；：、](?!\d)")
_DIGITS = re.compile(r"\d+")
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
    """Remembers texts by their opening, their ending and their predecessor, so that each new one meets few.

    Like texts share a key only if they are editions of one plea or notice. Others are a template filled in anew.
    """

    def __init__(self, taught: Sequence[Impurity] = ()) -> None:
        # These are few, and have no predecessor to find them by.
        self._taught = [(row.hash, Item(0, row.kind, row.hash, row.text), 0) for row in taught if row.kind != "image"]
        self._page = 0  # the number of the current one. Each of the entries below ends in that of its last page.
        self._keys = {_uncited_hash(item.text): (key, 0) for key, item, _ in self._taught}  # a text's hash -> its key
        self._anchored: dict[_Anchor, tuple[int, Item, int]] = {}  # the key and node last seen there
        self.templated: set[int] = set()  # the keys of texts that another page has with other numbers or names

    def resolve(self, items: Sequence[Item], known: Sequence[int] = ()) -> list[int]:
        """The key of each node of a page: the hash of its text, or of the first edition of it.

        It follows from the last `RETIRE_PAGES` pages alone. With `known` keys, the page is only remembered.
        """
        self._page += 1
        page, oldest = self._page, self._page - counters.RETIRE_PAGES
        if page % counters.RETIRE_PAGES == 0:
            self._keys = {own: last for own, last in self._keys.items() if last[-1] >= oldest}
            self._anchored = {anchor: last for anchor, last in self._anchored.items() if last[-1] >= oldest}
        keys: list[int] = []
        # Held back until the page ends, since the like lines of one list are not variants of each other.
        anchored: dict[_Anchor, tuple[int, Item, int]] = {}
        for index, item in enumerate(items):
            if item.kind == "image":
                keys.append(known[index] if known else text.identity(image_link(item.text)))
                continue
            own = _uncited_hash(item.text) if "[" in item.text and item.kind != "code" else item.hash
            last = self._keys.get(own)
            key = known[index] if known else last[0] if last and last[1] >= oldest else None
            if item.kind != "code" and MIN_NEAR_CHARACTERS <= len(item.text) <= MAX_NEAR_CHARACTERS:
                anchors: list[_Anchor] = [*_text_anchors(item.text), keys[-1] if keys else _PAGE_START]
                if index == len(items) - 1:
                    anchors.append(_PAGE_END)
                key = key or self._first_edition(item, own, anchors, oldest)
                anchored.update(dict.fromkeys(anchors, (key, item, page)))
            keys.append(key or own)
            self._keys[own] = key or own, page
        self._anchored.update(anchored)
        return keys

    def _first_edition(self, item: Item, own: int, anchors: list[_Anchor], oldest: int) -> int:
        for last in (*map(self._anchored.get, anchors), *self._taught):
            if last is None:
                continue
            key, other, page = last
            if page < oldest or not _are_alike(item.text, other.text):
                continue
            if _unpunctuated(item.text) == _unpunctuated(other.text) or are_editions(item, other):
                return key
            # A line about the publication that was only reworded has no fact in it to differ.
            if _figures(item.text) != _figures(other.text) or read_wording(item) < Wording.MENTION:
                self.templated.update((key, own))
        return own


def _uncited_hash(body: str) -> int:
    """A text's hash less its reference numbers, which change with what stands above it."""
    return text.identity(CITATION.sub("", body).strip() or body)


def _figures(body: str) -> list[str]:
    return _DIGITS.findall(CITATION.sub("", body))


def _unpunctuated(body: str) -> str:
    return _PUNCTUATION.sub("", body.lower())


def _are_alike(one: str, other: str) -> bool:
    """A line that spells out a web address is about that address, so there only the numbers may differ."""
    if not Indel.normalized_similarity(one, other, score_cutoff=MIN_SIMILARITY):
        return False
    ours, theirs = ([_NOT_LETTERS.sub("", address) for address in _ADDRESS.findall(body)] for body in (one, other))
    return ours == theirs


def _text_anchors(body: str) -> tuple[str, str]:
    size = _LATIN_ANCHOR if body.isascii() else _OTHER_ANCHOR
    return "^" + _letters(body[:_END_CHARACTERS])[:size], _letters(body[-_END_CHARACTERS:])[-size:] + "$"


def _letters(body: str) -> str:
    if body.isascii():  # several times as fast
        return body.encode().translate(None, _ASCII_NOT_LETTERS).decode()
    return _NOT_LETTERS.sub("", body)
