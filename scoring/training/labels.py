"""Turns a page's reference text into a label for each node, and scores a text against the reference."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from blocks.layout import Floats
from blocks.text import CJK

_TOKEN = re.compile(f"[{CJK}]|[^\\W{CJK}]+")
_RUN = 4
_MIN_UNSPACED_LENGTH = 12

Gram = tuple[str, ...]


def tokens(text: str) -> list[str]:
    """Words, and single Chinese or Japanese characters."""
    return _TOKEN.findall(text.lower())


def _grams(words: Sequence[str], size: int) -> list[Gram]:
    return list(zip(*(words[start:] for start in range(size)), strict=False)) or [tuple(words)] * bool(words)


def f1(text: str, reference: str, size: int) -> float:
    """F1 over runs of `size` tokens."""
    ours, theirs = Counter(_grams(tokens(text), size)), Counter(_grams(tokens(reference), size))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if theirs else float(not ours)


def label_nodes(texts: Sequence[str], reference: str) -> Floats:
    """The share of each node that is in the reference. Of a repeated text, the best placed copies count."""
    words = [tokens(text) for text in texts]
    page = [word for node in words for word in node]
    wanted = tokens(reference)
    grams = Counter(_grams(wanted, _RUN))
    lines = Counter(tuple(tokens(line)) for line in reference.splitlines())
    found = np.zeros(len(page) + _RUN)
    hits = [gram in grams for gram in _grams(page, _RUN)]
    found[: len(hits)] = hits
    covered = np.convolve(found, np.ones(_RUN))[: len(page)] > 0
    joined = f" {' '.join(wanted)} "

    unspaced = "".join(wanted)

    labels, fit = np.zeros(len(texts)), np.zeros(len(texts))
    copies: defaultdict[Gram, list[int]] = defaultdict(list)
    start = 0
    for index, node in enumerate(words):
        stop = start + len(node)
        if node:
            share = covered[start:stop].mean()
            # A few words in common with the reference are chance, or a teaser.
            labels[index] = 1 if tuple(node) in lines else share if share > 0.3 else 0
            # The reference may put spaces elsewhere, as between a label and a name that only a margin keeps apart.
            if labels[index] < 1 and len(run := "".join(node)) >= _MIN_UNSPACED_LENGTH and run in unspaced:
                labels[index] = max(labels[index], f" {' '.join(node)} " not in joined)
            fit[index] = found[max(start - _RUN + 1, 0) : stop].sum()
            copies[tuple(node)].append(index)
        start = stop
    near = np.convolve(labels * np.minimum([len(node) for node in words], 20), np.ones(9))[4 : 4 + len(labels)]
    for text, places in copies.items():
        if len(places) > 1 and labels[places].any():
            allowed = lines[text] if len(text) < _RUN else joined.count(f" {' '.join(text)} ")
            ranked = sorted(places, key=lambda place: (-fit[place], -near[place]))
            labels[ranked[max(allowed, 1) :]] = 0
    return labels
