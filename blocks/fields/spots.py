"""The spots of a page where a value could stand, and the traits by which one is known again on another page.

A trait is a short text whose first word is its kind. Stored fields name them, so a change must keep their spelling.
"""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from blocks.fields.field import Unit
from blocks.look import path_step
from blocks.page_text import PageText
from blocks.snapshot import Snapshot
from blocks.tree import Tree

MAX_VALUE_CHARACTERS = 20_000
_MAX_LABEL_CHARACTERS = 40
_NAMED_LEVELS = 6
_WORD = re.compile(r"[^\W_]+")
_SHAPES = (re.compile(r"[^\W\d]+(?:\W+[^\W\d]+)*"), "a"), (re.compile(r"\d+(?:[., ]\d+)*"), "0")


class Spot(NamedTuple):
    start: int
    stop: int
    element: int


class FieldPage(PageText):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(Tree(snapshot))
        self._spots: dict[Unit, list[Spot]] = {}
        self._traits: dict[Spot, frozenset[str]] = {}
        self._steps = [path_step(element) for element in snapshot.elements]
        self.paths: list[int] = []  # for each element, a hash of the tags and classes that lead to it
        self._ordinals: list[int] = []
        seen: Counter[int] = Counter()
        for element, step in zip(snapshot.elements, self._steps, strict=True):
            path = crc32(step.encode(), self.paths[element.parent] if self.paths else 0)
            self.paths.append(path)
            self._ordinals.append(seen[path])
            seen[path] += 1

    def spots(self, unit: Unit) -> list[Spot]:
        if unit not in self._spots:
            self._spots[unit] = [
                spot for spot in self._find(unit) if 0 < spot.stop - spot.start <= MAX_VALUE_CHARACTERS
            ]
        return self._spots[unit]

    def _find(self, unit: Unit) -> list[Spot]:
        if unit == "text":
            return [self._trimmed(at, self.piece_stop(at), self.element_at(at)) for at in self.pieces]
        if unit == "element":
            return [self.spot_of(index) for index in range(len(self.start))]
        lines = (line.span() for line in re.finditer(".+", self.text))
        return [Spot(start, stop, self.holder(start, stop)) for start, stop in lines]

    def spot_of(self, index: int) -> Spot:
        return self._trimmed(self.start[index], self.stop[index], index)

    def _trimmed(self, start: int, stop: int, element: int) -> Spot:
        start += self.text[start : start + 1].isspace()
        return Spot(start, stop - self.text[stop - 1 : stop].isspace(), element)

    def is_struck(self, spot: Spot) -> bool:
        return self.tree.style(self.element_at((spot.start + spot.stop) // 2)).struck

    @cached_property
    def _worded(self) -> tuple[list[int], list[str]]:
        """The text nodes that have a word: where each starts, and its words as a label. A plural is the same label."""
        found = ((at, _WORD.findall(self.text, at, min(self.piece_stop(at), at + 80))) for at in self.pieces)
        labels = {at: " ".join(words).casefold().removesuffix(" s").removesuffix("s") for at, words in found if words}
        return list(labels), list(labels.values())

    def label(self, spot: Spot) -> str:
        """The trait of the words before a spot."""
        starts, labels = self._worded
        place = bisect_left(starts, spot.start)
        return f"label {labels[place - 1] if place else ''}"

    def has_label(self, spot: Spot) -> bool:
        return len(self.label(spot)) <= len("label ") + _MAX_LABEL_CHARACTERS

    def traits(self, spot: Spot) -> frozenset[str]:
        if spot not in self._traits:
            self._traits[spot] = frozenset([*self._structure(spot.element), *self._wording(spot)])
        return self._traits[spot]

    def _structure(self, index: int) -> list[str]:
        around = list(islice(self.ancestors(index), _NAMED_LEVELS))
        elements, steps = [self.tree.elements[at] for at in around], [self._steps[at] for at in around]
        style, tag = self.tree.style(index), elements[0].tag
        numbered = [f"{element.tag}{element.nth}" for element in elements]
        return [
            f"path {self.paths[index]}",
            *(f"path {'<'.join(steps[:depth])}" for depth in (1, 2, 3, 5)),
            *(
                f"path {tag} {'in' if level else 'is'} {name}"
                for level, element in enumerate(elements)
                for key in ("class", "id", "itemprop")
                for name in element.attrs.get(key, "").split()[:4]
            ),
            f"order {self.paths[index]} {self._ordinals[index]}",
            *(f"order {'<'.join(numbered[:depth])}" for depth in (3, 6)),
            f"look {style.font_size} {style.font_weight} {style.color} {style.italic}",
        ]

    def _wording(self, spot: Spot) -> list[str]:
        starts, labels = self._worded
        before, after = bisect_left(starts, spot.start), bisect_left(starts, spot.stop)
        shape = self.text[spot.start : min(spot.stop, spot.start + 80)]
        for pattern, sign in _SHAPES:
            shape = pattern.sub(sign, shape)
        return [
            self.label(spot),
            f"beside before {labels[before - 2] if before > 1 else ''}",
            f"beside after {''.join(labels[after : after + 1])}",
            f"shape {shape[:12]}",
            f"shape starts {shape[:1]}",
        ]
