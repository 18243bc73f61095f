"""Sites whose lines are labelled as impurities or as content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from blocks.impurities import PageHeader
from blocks.nodes.node import Node
from blocks.stages import Metadata
from scoring.impurity.outline import Outline, outline
from scoring.impurity.wording import Wording

_INVISIBLE = re.compile(r"[\s\u200b-\u200d\ufeff]")


class Truth(IntEnum):
    UNSURE = 0
    UNIQUE = 1  # content that only this page has
    REPEATED = 2  # content that other pages have too
    IMPURITY = 3


class LineLabels(Struct, frozen=True):
    """One line of `NAME.jsonl.gz`, for a page in `NAME.warc.gz`."""

    url: str
    lines: list[tuple[str, str]] = []  # of the body: a `Truth` by name, and the text
    impurity_images: list[str] = []  # a part of each link
    content_images: list[str] = []


@dataclass(frozen=True, slots=True)
class LabelledPage:
    url: str
    metadata: Metadata
    nodes: Sequence[Node]
    selected: Sequence[int]
    truths: NDArray[np.uint8]  # of each selected node

    def outlined(self, wording: Wording) -> tuple[PageHeader, Outline]:
        return PageHeader.of(self.url, self.metadata), outline(self.nodes, self.selected, self.metadata, wording)


@dataclass(frozen=True, slots=True)
class LabelledSite:
    name: str
    pages: Sequence[LabelledPage]  # in the order of learning


def label_page(labels: LineLabels, metadata: Metadata, nodes: Sequence[Node], selected: Sequence[int]) -> LabelledPage:
    """A node takes the truth of the line with its text, or else of the characters that it is aligned with."""
    lines = [(Truth[name.upper()], _INVISIBLE.sub("", line)) for name, line in labels.lines]
    theirs = np.repeat([truth for truth, _ in lines], [len(line) for _, line in lines])
    texts = [_INVISIBLE.sub("", nodes[at].text) for at in selected]
    ours = np.zeros(sum(map(len, texts)), np.uint8)
    for start, at, size in Indel.opcodes("".join(line for _, line in lines), "".join(texts)).as_matching_blocks():
        ours[at : at + size] = theirs[start : start + size]
    by_text = {line: truth for truth, line in lines if line}
    truths = [
        _image_truth(nodes[at].image, labels) if not body else by_text.get(body, np.bincount(aligned).argmax())
        for at, body, aligned in zip(selected, texts, np.split(ours, np.cumsum(list(map(len, texts)))), strict=False)
    ]
    return LabelledPage(labels.url, metadata, nodes, selected, np.array(truths, np.uint8))


def _image_truth(link: str | None, labels: LineLabels) -> Truth:
    for truth, parts in ((Truth.IMPURITY, labels.impurity_images), (Truth.UNIQUE, labels.content_images)):
        if link and any(part in link for part in parts):
            return truth
    return Truth.UNSURE
