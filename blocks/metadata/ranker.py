"""Chooses a title, an author or a date among candidates, by a learned weight for each of their features."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import repeat
from math import exp
from pathlib import Path
from typing import NamedTuple

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")

Weights = Mapping[str, float]


class Mention(NamedTuple):
    """One place that gives a value. The mention with no value stands for "the page gives none"."""

    value: str | None
    key: str  # the same for two spellings of one value
    features: list[str]
    node: int | None = None  # None if it is declared and not shown


@cache
def shipped_weights() -> dict[str, Weights]:
    """By field."""
    weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def rank(mentions: Sequence[Mention], weights: Weights) -> list[Mention]:
    """The likeliest value first, and its likeliest mention first. The chances of a value's mentions add up."""
    scores = [sum(map(weights.get, set(mention.features), repeat(0.0))) for mention in mentions]
    totals: dict[str, float] = {}
    for mention, score in zip(mentions, scores, strict=True):
        totals[mention.key] = totals.get(mention.key, 0.0) + exp(round(score, 6))
    order = sorted(range(len(mentions)), key=lambda at: (-totals[mentions[at].key], -round(scores[at], 6)))
    return [mentions[at] for at in order]


def best_value(mentions: Sequence[Mention], weights: Weights) -> str | None:
    return rank(mentions, weights)[0].value if mentions else None


def flags(**facts: object) -> list[str]:
    """The names of the facts that hold."""
    return [name for name, fact in facts.items() if fact]


def above(name: str, value: float, steps: tuple[float, ...]) -> list[str]:
    """A feature for each step that the value exceeds, so that close values share most of their weights."""
    return _step_names(name, steps)[: bisect_left(steps, value)]


@cache
def _step_names(name: str, steps: tuple[float, ...]) -> list[str]:
    return [f"{name}>{step}" for step in steps]


def tagged(prefix: str, features: Iterable[str]) -> list[str]:
    return [f"{prefix}:{feature}" for feature in features]
