"""Small sites made of the model-written lines in `lines/`, which put facts and pleas in every place and look.

Real sites seldom close every page with a warning, so from them alone a classifier would learn to go by place.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from blocks.look import Look
from blocks.nodes.node import Kind, Node, TextRun
from blocks.stages import Metadata
from blocks.text import CJK, identity
from scoring.training.repeats.labelled_sites import LabelledPage, LabelledSite, Truth

FACTS = ("warning", "dose", "spec", "step", "terms")
IMPURITIES = ("plea", "blurb", "credit", "disclaimer", "promo")
IMPURE_HEADING, HEADING, PROSE = "footer", "section", "prose"

_SITE_PAGES = (2, 2, 3, 4, 5, 8, 8, 12)
_PIECE = re.compile(f"[{CJK}]{{1,2}}|[^\\s{CJK}]{{1,12}}\\s*")
_NUMBER = re.compile(r"\d+")
_CHANGES: tuple[dict[str, Any], ...] = (
    {"size": 13.0},
    {"size": 11.0},
    {"size": 20.0},
    {"color": "#777777"},
    {"color": "#999999"},
    {"color": "#c02020"},
    {"slant": "italic"},
    {"weight": "bold"},
    {"align": "center"},
    {"borders": 1},
    {"background": "#f4f4e8"},
)


class WrittenLine(NamedTuple):
    language: str
    kind: str
    text: str


class _Slot(NamedTuple):
    """A line of a site's template."""

    kind: Kind
    text: str  # empty for a line that each page fills anew
    truth: Truth
    linked: bool = False
    numbers_vary: bool = False


class _Box(NamedTuple):
    slots: list[_Slot]
    look: Look
    ruled: bool
    share: float  # of the pages that have it


def written_lines() -> list[WrittenLine]:
    paths = sorted((files(__package__) / "lines").iterdir(), key=lambda path: path.name)
    return [
        WrittenLine(path.name.removesuffix(".tsv"), *line.split("\t"))
        for path in paths
        if path.name.endswith(".tsv")
        for line in path.read_text("utf-8").splitlines()
    ]


def written_sites(lines: Sequence[WrittenLine], count: int, seed: int) -> Iterator[LabelledSite]:
    by_language: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        by_language[line.language][line.kind].append(line.text)
    rng = random.Random(seed)
    for number in range(count):
        language = rng.choice(lines).language
        yield _Writer(by_language[language], rng).site(f"{language}-{seed}-{number}.example")


class _Writer:
    def __init__(self, lines: Mapping[str, list[str]], rng: random.Random) -> None:
        self._lines, self._rng = lines, rng
        self._pieces = _PIECE.findall(" ".join(lines[PROSE] or next(filter(None, lines.values()))))

    def site(self, name: str) -> LabelledSite:
        rng = self._rng
        head, middle, tail = (
            [self._box() for _ in range(rng.choice(n))] for n in ((0, 0, 1), (0, 0, 1, 2), (1, 1, 2, 3, 3))
        )
        paragraphs = rng.choice((1, 2, 3, 5, 10))
        pages = []
        for number in range(rng.choice(_SITE_PAGES)):
            own = _Box([_Slot("paragraph", "", Truth.UNIQUE)] * paragraphs, Look(), False, 1)
            boxes = [*head, own, *(each for box in middle for each in (box, own)), *tail]
            pages.append(self._page(f"https://{name}/{number}", [box for box in boxes if rng.random() < box.share]))
        return LabelledSite(name, pages)

    def _box(self) -> _Box:
        rng, impure = self._rng, self._rng.random() < 0.5
        slots = list(self._impurities() if impure else self._facts())
        changes = {
            name: value for each in rng.sample(_CHANGES, rng.choice((0, 0, 1, 1, 2))) for name, value in each.items()
        }
        if rng.random() < 0.15:
            changes["container"] = "publisher" if impure != (rng.random() < 0.2) else "callout"
        return _Box(slots, Look()._replace(**changes), rng.random() < 0.2, rng.choice((1, 1, 1, 0.6)))

    def _facts(self) -> Iterator[_Slot]:
        rng = self._rng
        if rng.random() < 0.35:
            yield _Slot(rng.choice(("heading", "heading", "paragraph")), self._pick(HEADING), Truth.REPEATED)
            if rng.random() < 0.3:
                yield from [_Slot("list_item", "", Truth.UNIQUE, linked=rng.random() < 0.5)] * rng.randint(1, 4)
                return
        subject, count = rng.choice((*FACTS, "warning", PROSE)), rng.choice((1, 1, 1, 2, 3))
        kind: Kind = "list_item" if count > 1 and rng.random() < 0.5 else "paragraph"
        for _ in range(count):
            text = self._pick(subject)
            if rng.random() < 0.08:  # a plea at its end does not take it along
                text = f"{text} {self._pick('plea')}"
            yield _Slot(kind, text, Truth.REPEATED, numbers_vary=rng.random() < 0.25)

    def _impurities(self) -> Iterator[_Slot]:
        rng = self._rng
        if rng.random() < 0.3:
            yield _Slot(rng.choice(("heading", "heading", "paragraph")), self._pick(IMPURE_HEADING), Truth.IMPURITY)
            if rng.random() < 0.3:
                yield from [_Slot("list_item", "", Truth.UNSURE, linked=True)] * rng.randint(1, 4)
                return
        for _ in range(rng.choice((1, 1, 1, 2, 3))):
            text = self._pick(rng.choice((*IMPURITIES, "plea")))
            yield _Slot("paragraph", text, Truth.IMPURITY, numbers_vary=rng.random() < 0.25)
        if rng.random() < 0.2:
            yield _Slot("image", f"https://images.example/{rng.getrandbits(32)}.png", Truth.IMPURITY)

    def _pick(self, kind: str) -> str:
        return self._rng.choice(self._lines[kind]) if self._lines[kind] else ""

    def _page(self, url: str, boxes: list[_Box]) -> LabelledPage:
        nodes, truths, rules = [], [], 0
        for box in boxes:
            rules += box.ruled
            for slot in box.slots:
                look = box.look._replace(rules=rules)
                nodes.append(
                    self._node(slot, look._replace(size=22.0, weight="bold") if slot.kind == "heading" else look)
                )
                truths.append(slot.truth if slot.text else Truth.UNIQUE if slot.truth == Truth.UNIQUE else Truth.UNSURE)
        return LabelledPage(url, Metadata(self._words(4)), nodes, range(len(nodes)), np.array(truths, np.uint8))

    def _node(self, slot: _Slot, look: Look) -> Node:
        rng, text = self._rng, slot.text
        if not text:
            text = (
                self._words(rng.randint(15, 60)) + "." if slot.kind == "paragraph" else self._words(rng.randint(4, 9))
            )
        elif slot.numbers_vary:
            text = _NUMBER.sub(lambda number: str(int(number[0]) + rng.randrange(5)), text)
        shown, image = ("", text) if slot.kind == "image" else (text, None)
        runs = (TextRun(shown, link="/" if slot.linked else None),)
        return Node(slot.kind, shown, identity(text), 0, (0, 0, 0, 0), runs, image=image, look=str(look))

    def _words(self, count: int) -> str:
        return "".join(self._rng.choices(self._pieces, k=count)).strip()
