"""The spots of a page where a value could stand, and the traits by which one is known again on another page.

A trait is a short text whose first word is its kind. Stored fields name them, so a change must keep their spelling.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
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
_INDEXED = re.compile(r"label |(?:path|order) (\d+)(?: \d+)?$")
_SHAPES = (re.compile(r"[^\W\d]+(?:\W+[^\W\d]+)*"), "a"), (re.compile(r"\d+(?:[., ]\d+)*"), "0")


class Spot(NamedTuple):
    start: int
    stop: int
    element: int


def is_indexed(trait: str) -> bool:
    """Whether `FieldPage.spots_with` finds every spot that has the trait: a label, a whole path or its order."""
    return bool(_INDEXED.match(trait))


class FieldPage(PageText):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(Tree(snapshot))
        self._spots: dict[Unit, list[Spot]] = {}
        self._indexes: dict[Unit, defaultdict[str | int, list[int]]] = {}  # into the spots, by label and by path
        self._traits: dict[Spot, frozenset[str]] = {}
        self._steps = [path_step(element) for element in snapshot.elements]
        self.paths: list[int] = []  # for each element, a hash of the tags and classes that lead to it
        self._ordinals: list[int] = []
        seen: dict[int, int] = {}
        for element, step in zip(snapshot.elements, self._steps, strict=True):
            path = crc32(step.encode(), self.paths[element.parent] if self.paths else 0)
            self.paths.append(path)
            seen[path] = ordinal = seen.get(path, -1) + 1
            self._ordinals.append(ordinal)

    def spots(self, unit: Unit) -> list[Spot]:
        if unit not in self._spots:
            self._spots[unit] = [
                spot for spot in self._find(unit) if 0 < spot.stop - spot.start <= MAX_VALUE_CHARACTERS
            ]
        return self._spots[unit]

    def spots_with(self, unit: Unit, traits: Iterable[str]) -> list[Spot]:
        """The spots that have the label or the whole path that one of these traits names, in their order."""
        spots = self.spots(unit)
        if unit not in self._indexes:
            starts, labels = self._worded
            index = self._indexes[unit] = defaultdict(list)
            for at, (start, _, element) in enumerate(spots):
                index[labels[place - 1] if (place := bisect_left(starts, start)) else ""].append(at)
                index[self.paths[element]].append(at)
        named = filter(None, map(_INDEXED.match, traits))
        keys = {int(each[1]) if each[1] else each.string[each.end() :] for each in named}
        return [spots[at] for at in sorted({at for key in keys for at in self._indexes[unit][key]})]

    def _find(self, unit: Unit) -> list[Spot]:
        if unit == "text":
            return list(map(self._trimmed, self.pieces, self.piece_stops, self.owners))
        if unit == "element":
            return list(map(self._trimmed, self.start, self.stop, range(len(self.start))))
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
        pieces = zip(self.pieces, self.piece_stops, strict=True)
        found = [(at, _WORD.findall(self.text, at, min(stop, at + 80))) for at, stop in pieces]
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
