"""Matches a few words against short texts such as titles and addresses, with or without spaces between words."""

import re
import unicodedata
from itertools import pairwise

from blocks.text import CJK

MIN_SHARE = 0.5  # of a search's terms, or of the pairs of characters in a Chinese term
MIN_PREFIX_CHARACTERS = 3  # `go` does not find `google`, while `install` finds `installation`

_TERM = re.compile(rf"[{CJK}]+|(?:(?![{CJK}])[^\W_])+[+#]*")
_UNSPACED = re.compile(f"[{CJK}]")
_SPACED_LETTER = "[0-9a-z\u00e0-\u04ff]"  # Latin, Greek and Cyrillic: other scripts join words, or prefixes to them
_ACCENT = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class WordSearch:
    """False if it has no words."""

    def __init__(self, words: str) -> None:
        self._terms = [_patterns(term) for term in dict.fromkeys(_TERM.findall(_folded(words)))]

    def __bool__(self) -> bool:
        return bool(self._terms)

    def score(self, text: str) -> float:
        """From 1, if the text has all the terms, down to `MIN_SHARE`. With fewer it is 0."""
        text = _folded(f"{text} {_CAMEL_HUMP.sub(' ', text)}")
        shares = (sum(bool(pattern.search(text)) for pattern in term) / len(term) for term in self._terms)
        share = sum(each for each in shares if each >= MIN_SHARE) / len(self._terms)
        return share if share >= MIN_SHARE else 0


def _patterns(term: str) -> list[re.Pattern[str]]:
    """Chinese has no spaces, and most words have two characters. By such pairs, 安装指南 finds 安装与升级指南."""
    if _UNSPACED.match(term):
        return [re.compile("".join(pair)) for pair in pairwise(term)] or [re.compile(term)]
    end = f"(?!{_SPACED_LETTER})" if len(term) < MIN_PREFIX_CHARACTERS else ""
    return [re.compile(f"(?<!{_SPACED_LETTER}){re.escape(term)}{end}")]


def _folded(text: str) -> str:
    """Without case, accents and full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()
