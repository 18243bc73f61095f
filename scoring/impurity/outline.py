"""A page's nodes as numbers, without their text. It is made with the page, and is all that learning reads."""

import re
from collections.abc import Sequence
from enum import IntEnum, IntFlag
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import zstandard
from numpy.typing import NDArray

from blocks import text
from blocks.look import parse_look
from blocks.nodes.node import Node
from blocks.stages import Metadata
from scoring.impurity.node_keys import CITATION, read_keys
from scoring.impurity.wording import Wording

Records = NDArray[np.void]

MAX_LENGTH = np.iinfo(np.uint16).max
MAX_TITLE_TERMS = 16

# Every node of the page.
NODE = np.dtype([("hash", "<i8"), ("path", "<u4"), ("length", "<u2")])
# Each selected node, which is called a line.
LOOK = ("size", "paleness", "hue", "shade", "bold", "italic", "centred", "borders", "publisher", "callout")
LINE = np.dtype(
    [
        ("node", "<u4"),
        *[("exact", "<i8"), ("letters", "<i8"), ("opening", "<u4"), ("ending", "<u4")],  # see `Keys`
        *[("shape", "u1"), ("traits", "u1"), ("title_terms", "<u2")],  # a bit for each term of the title that it has
        ("citations", "<u8"),  # a bit for each number in brackets that it has
        *[("rules", "u1"), ("look", "u1", len(LOOK))],
        # See `WordingScores`.
        *[("plea", "<f2"), ("least_plea", "<f2"), ("fact", "<f2"), ("known", "<f2"), ("understood", "?")],
    ]
)

_TERM = re.compile(f"(?=([{text.CJK}]{{2}}))|([^\\W\\d_{text.CJK}]{{4,}})")
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
# As in "Step 2:" and "(2)".
_NUMBERED = re.compile(r"(?:[^\W\d]{1,8} ?|[(（])?[\d一二三四五六七八九十]{1,2}步?[.:)）、：](?!\d)")
_CLOSERS = "\"'”’»」』)） "
_COUNT_BYTES = 4


class Shape(IntEnum):
    SENTENCE = 0
    PHRASE = 1  # a line with no full stop
    LEAD = 2  # a question, or a line that ends in a colon
    HEADING = 3
    IMAGE = 4
    SIGN = 5  # neither letters nor digits: an arrow, a rule, an ellipsis
    NUMBER = 6  # digits but no letters: the number of the reference, step or section below
    DATA = 7  # code, a table, a formula or an embedded player


class Trait(IntFlag):
    LINKED = 1  # nearly all of its text is a link
    HAS_LINK = 2
    LISTED = 4  # or numbered like a step
    QUOTED = 8
    HAS_DIGIT = 16
    REFERENCE = 32  # it begins with a number in brackets, or is a footnote
    CAPTION = 64


class Outline(NamedTuple):
    nodes: Records  # of NODE
    lines: Records  # of LINE


def outline(nodes: Sequence[Node], selected: Sequence[int], metadata: Metadata, wording: Wording) -> Outline:
    """`selected` has the ids of the nodes that were chosen as content."""
    every = [(node.hash, crc32(node.path.encode()), min(text.length(node.text), MAX_LENGTH)) for node in nodes]
    terms = title_terms(metadata.title)
    lines = np.array([_line(at, nodes[at], terms) for at in selected], LINE)
    read = np.flatnonzero((lines["shape"] != Shape.DATA) & (lines["shape"] != Shape.IMAGE))
    scores = wording.score([nodes[selected[at]].text for at in read.tolist()], metadata.language)
    for name, values in scores._asdict().items():
        lines[name][read] = values
    return Outline(np.array(every, NODE), lines)


def title_terms(title: str | None) -> list[str]:
    """Its longer words, and its pairs of Chinese characters."""
    return list(dict.fromkeys(pair or word for pair, word in _TERM.findall((title or "").lower())))[:MAX_TITLE_TERMS]


def pack_outline(page: Outline) -> bytes:
    return zstandard.compress(len(page.nodes).to_bytes(_COUNT_BYTES) + page.nodes.tobytes() + page.lines.tobytes())


def unpack_outline(packed: bytes) -> Outline:
    data = zstandard.decompress(packed)
    nodes = np.frombuffer(data, NODE, int.from_bytes(data[:_COUNT_BYTES]), _COUNT_BYTES)
    return Outline(nodes, np.frombuffer(data, LINE, offset=_COUNT_BYTES + nodes.nbytes))


def _line(index: int, node: Node, terms: list[str]) -> tuple[Any, ...]:
    exact, letters, opening, ending = read_keys(node.kind, node.image or node.text, node.hash)
    lowered = node.text.lower()
    found = sum([1 << bit for bit, term in enumerate(terms) if term in lowered])
    keys = exact, letters, opening & 0xFFFFFFFF, ending & 0xFFFFFFFF
    citations = sum({1 << int(number) % 64 for number in CITATION.findall(node.text)})
    return index, *keys, _shape(node), _traits(node), found, citations, *_look(node.look), 0, 0, 0, 1, True


def _shape(node: Node) -> Shape:
    if node.kind == "image":
        return Shape.IMAGE
    if node.kind in ("code", "table", "formula", "embed"):
        return Shape.DATA
    if not _LETTER.search(node.text):
        return Shape.NUMBER if _DIGIT.search(node.text) else Shape.SIGN
    if node.kind == "heading":
        return Shape.HEADING
    last = node.text.rstrip(_CLOSERS)[-1]
    return Shape.SENTENCE if last in ".。!！।" else Shape.LEAD if last in ":：?？؟" else Shape.PHRASE


def _traits(node: Node) -> int:
    nests = [nest.tag for nest in node.nesting]
    has = (
        node.linked,
        any(run.link is not None for run in node.runs),
        node.kind == "list_item" or _NUMBERED.match(node.text),
        "blockquote" in nests,
        _DIGIT.search(node.text),
        "note" in nests or CITATION.match(node.text),
        node.kind == "caption",
    )
    return sum([1 << bit for bit, present in enumerate(has) if present])


@lru_cache(maxsize=1 << 12)
def _look(stored: str) -> tuple[int, tuple[int, ...]]:
    """The horizontal rules above a line, and the measures of `LOOK`. A step of 32 is one that a reader notices."""
    look = parse_look(stored)
    ink, paper = bytes.fromhex(look.color[1:] or "000000"), bytes.fromhex(look.background[1:] or "ffffff")
    contrast = max(abs(ours - theirs) for ours, theirs in zip(ink, paper, strict=True))
    flags = look.weight == "bold", look.slant == "italic", look.align != "start"
    measures = (
        160 * np.log(max(look.size, 8) / 8),
        (255 - contrast) / 2,
        (max(ink) - min(ink)) / 3,
        24 * np.log1p(255 - min(paper)),
        *(32 * flag for flag in flags),
        32 * look.borders,
        32 * (look.container == "publisher"),
        32 * (look.container == "callout"),
    )
    return min(look.rules, 255), tuple(min(round(measure), 255) for measure in measures)
