"""A page less its text: all that the guard needs to judge it again."""

import re
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from blocks import text
from blocks.lessons import Item, SitePage
from scoring.impurity import cues
from scoring.impurity.wording import MAX_LABEL_LENGTH, states_fact

MAX_TITLE_LENGTH = 200
MIN_MENU_BARS = 2

CITATION = re.compile(r"\[(\d{1,3})\]")

_WARNING = "warning|caution|danger|important|note|deprecated|警告|注意|小心|危险|重要|注"
_SOURCES = (
    "references|sources|footnotes|notes|bibliography|see also|[参參]考(?:资料|資料|文献|文獻|链接|内容|来源)?|注释"
)
_PROTECTED = re.compile(rf"\W*(?:(?P<bare>{_WARNING}|{_SOURCES})\W*$|(?:{_WARNING})\s*[:：!！])", re.IGNORECASE)
_STEP = re.compile(
    r"step\s*\d|第?[\d一二三四五六七八九十]{1,2}(?:步|[.)、）](?!\d))|步骤|[(（]\d{1,2}[)）]", re.IGNORECASE
)
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_VALUE = re.compile(r"[:：$€£¥%]")
_CLOSERS = "\"'”’」』)）"


class Shape(IntEnum):
    PROSE = 0  # sentences
    PHRASE = 1  # a line with no full stop
    LEAD = 2  # a question, or a line that ends in a colon
    HEADING = 3
    IMAGE = 4
    SIGN = 5  # neither letters nor digits: an arrow, a rule, an ellipsis
    NUMBER = 6  # digits but no letters: the number of the reference, step or section below
    LINK = 7  # or a row of them with bars between
    PROTECTED = 8  # code, a table, a formula, or a line that calls itself a warning
    PROTECTING = 9  # the bare label of a warning or of references, which speaks for the line below too
    REFERENCE = 10  # begins with its number in brackets, or stands under it


# Bits of `Outline.traits`.
LISTED, SHORT, FACTUAL = 1, 2, 4


class Outline(Struct, frozen=True, array_like=True, gc=False):
    url: str
    title: str | None
    node_ids: list[int]
    keys: list[int]
    lengths: list[int]
    shapes: bytes
    traits: bytes
    looks: list[str]
    citers: dict[int, list[int]] | None  # a reference's place -> the places of the lines that cite it


def outline(page: SitePage, keys: list[int]) -> Outline:
    items = page.items
    lengths = [0 if item.kind == "image" else text.length(item.text) for item in items]
    shapes = bytearray(map(_shape, items, lengths))
    citers = _citers(items, shapes)
    for index in citers:
        shapes[index] = Shape.REFERENCE
    return Outline(
        page.url,
        page.title,
        [item.node_id for item in items],
        keys,
        lengths,
        bytes(shapes),
        bytes(map(_traits, items, shapes, lengths)),
        [item.look for item in items],
        citers or None,
    )


def _shape(item: Item, length: int) -> Shape:
    if item.kind == "image":
        return Shape.IMAGE
    if item.kind in ("code", "table", "formula", "embed"):
        return Shape.PROTECTED
    if protected := _PROTECTED.match(item.text):
        return Shape.PROTECTING if protected["bare"] else Shape.PROTECTED
    if not _LETTER.search(item.text):
        return Shape.NUMBER if _DIGIT.search(item.text) else Shape.SIGN
    if (item.linked and item.kind != "heading") or _is_menu(item.text):
        return Shape.LINK
    if item.kind == "heading":
        return Shape.HEADING
    last = item.text.rstrip(_CLOSERS)[-1]
    if length > MAX_TITLE_LENGTH or last in ".。":
        return Shape.PROSE
    return Shape.LEAD if last in ":：?？" else Shape.PHRASE


def _is_menu(body: str) -> bool:
    """Whether a line is a row of names with bars between them, and not a row of properties."""
    return body.count("|") >= MIN_MENU_BARS and not (_VALUE.search(body) or cues.MEASURE.search(body.lower()))


def _traits(item: Item, shape: int, length: int) -> int:
    listed = item.kind == "list_item" or _STEP.match(item.text) is not None
    # Other shapes stay unless they repeat, and the wording of a repeat is read later.
    factual = shape in (Shape.PHRASE, Shape.LEAD, Shape.HEADING) and states_fact(item.text)
    return LISTED * listed + SHORT * (length <= MAX_LABEL_LENGTH) + FACTUAL * factual


def _citers(items: Sequence[Item], shapes: bytearray) -> dict[int, list[int]]:
    references: dict[int, str] = {}
    cited: dict[str, list[int]] = {}
    for index, item in enumerate(items):
        if "[" not in item.text or item.kind in ("image", "code", "formula"):
            continue
        numbers = CITATION.findall(item.text)
        if CITATION.match(item.text):
            references.setdefault(index + (shapes[index] == Shape.NUMBER), numbers.pop(0))
        for number in numbers:
            cited.setdefault(number, []).append(index)
    return {
        index: cited.setdefault(number, [])
        for index, number in references.items()
        if index < len(items) and shapes[index] != Shape.NUMBER
    }
