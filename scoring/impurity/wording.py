"""What a line's wording says of it, in any language: a linear score of its hashed character n-grams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats, Ints

BUCKETS = 1 << 19  # that have a weight
FINE_BUCKETS = 1 << 22  # that are known or not, where a collision would pass for knowledge
# In Latin letters' worth, where a Chinese character counts for two: so 2 to 5 letters, or 1 to 2 characters.
SHORTEST, LONGEST = 2, 5
WEIGHT_STEP = 1 / 16  # weights are stored as bytes
# The share of a line's telling n-grams that training must have met, on a page in one of its languages and on another.
MIN_KNOWN, MIN_KNOWN_ABROAD = 0.05, 0.9

_FIRST_WIDE = 0x2E80  # from here on a character is a syllable or a word
_MULTIPLIER = np.uint32(0x9E3779B1)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？；\n])(?=.)")


class Ngrams(NamedTuple):
    """Of a list of texts. The arrays have one entry for each n-gram."""

    hashes: Ints  # below FINE_BUCKETS
    owners: Ints  # the text that it is in
    telling: NDArray[np.bool_]  # whether it is long, and all letters, so that few languages share it


def ngrams(texts: Sequence[str]) -> Ngrams:
    points = np.frombuffer("".join([f" {body} \0" for body in texts]).encode("utf-32-le"), np.uint32)
    folded, is_letter = _characters()
    plane = np.minimum(points, len(folded) - 1)
    letters, points = is_letter[plane], np.where(plane == points, folded[plane], points)
    widths = np.where(points == 0, np.int8(LONGEST + 1), (points >= _FIRST_WIDE) + np.int8(1))
    owners = np.repeat(np.arange(len(texts)), [len(body) + 3 for body in texts])
    hashes, width, lettered = np.zeros_like(points), np.zeros_like(widths), np.ones_like(letters)
    found = []
    for skip in range(LONGEST):
        count = len(points[skip:])
        hashes = (hashes[:count] ^ hashes[:count] >> 15 ^ points[skip:]) * _MULTIPLIER
        width, lettered = width[:count] + widths[skip:], lettered[:count] & letters[skip:]
        at = np.flatnonzero((width >= SHORTEST) & (width <= LONGEST))
        found.append((hashes[at] // ((1 << 32) // FINE_BUCKETS), owners[at], lettered[at] & (width[at] >= LONGEST - 1)))
    return Ngrams(*map(np.concatenate, zip(*found, strict=True)))


@cache
def _characters() -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """For each character up to U+FFFF: what it is read as, and whether it is a letter."""
    characters = np.arange(1 << 16, dtype=np.uint32).view("U1")
    folded = np.arange(1 << 16, dtype=np.uint32)
    capitals = np.flatnonzero(np.strings.isupper(characters))
    folded[capitals] = [ord(chr(capital).lower()[0]) for capital in capitals]
    folded[np.strings.isdecimal(characters)] = ord("0")
    folded[np.strings.isspace(characters)] = ord(" ")
    return folded, np.strings.isalpha(characters)


def sentences(body: str) -> list[str]:
    return _SENTENCE_BREAK.split(body)


def scale(counts: Floats | Ints) -> Floats:
    """What the n-grams of a text of so many are each worth."""
    return np.asarray(1 / np.sqrt(counts + 1))


class WordingScores(NamedTuple):
    """One entry for each line."""

    plea: Floats  # the log-odds that it is about the publisher
    least_plea: Floats  # the least of those odds among its sentences
    fact: Floats  # the greatest log-odds among its sentences of a warning, a dose, a specification, a step or a term
    known: Floats  # the share of its telling n-grams that training met; 1 if it has none
    understood: NDArray[np.bool_]  # whether these scores can be trusted


@dataclass(frozen=True, slots=True)
class Wording:
    plea: NDArray[np.int8]  # for each bucket
    fact: NDArray[np.int8]
    known: NDArray[np.uint8]  # a bit for each fine bucket
    languages: NDArray[np.str_]  # that it was taught facts and pleas in

    def score(self, lines: Sequence[str], language: str | None) -> WordingScores:
        """`language` is that of their page."""
        if not lines:
            return WordingScores(*np.empty((len(WordingScores._fields), 0)))
        split = list(map(sentences, lines))
        sizes = np.array(list(map(len, split)))
        starts, total = np.cumsum(sizes) - sizes, int(sizes.sum())
        hashes, owners, telling = ngrams([sentence for line in split for sentence in line])
        buckets, met = hashes % BUCKETS, self.known[hashes >> 3] >> (hashes & 7) & 1
        counts, plea, fact, tried, known = (
            np.bincount(owners, values, total)
            for values in (
                None,
                self.plea[buckets] * WEIGHT_STEP,
                self.fact[buckets] * WEIGHT_STEP,
                telling,
                telling * met,
            )
        )
        least_plea = np.minimum.reduceat(plea * scale(counts), starts)
        fact = np.maximum.reduceat(fact * scale(counts), starts)
        counts, plea, tried, known = (np.add.reduceat(values, starts) for values in (counts, plea, tried, known))
        share = np.where(tried > 0, known / np.maximum(tried, 1), 1)
        understood = share >= (MIN_KNOWN if language is None or language in self.languages else MIN_KNOWN_ABROAD)
        return WordingScores(plea * scale(counts), least_plea, np.asarray(fact, np.float64), share, understood)
