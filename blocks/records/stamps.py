"""Finds time stamps: the dates that posts carry, in any of the forms in which pages show them."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from blocks.metadata.dates import declared_date, find_dates
from blocks.metadata.locales import PageLocale, fold
from blocks.phrases import any_of
from blocks.records.regions import Regions

_MAX_LINE_LENGTH = 160
_MAX_LINKED_LENGTH = 60
_TAIL_CHARACTERS = 48
_LABEL_CHARACTERS = 40
_WEEKDAY_CHARACTERS = 5  # as in "Mon, "
_MAX_DATE_ELEMENTS = 30
_DIGIT = re.compile(r"\d")
_WITHOUT_YEAR = re.compile(
    r"(?<![\d./-])\d\d?(?:([/-])\d\d?\1\d\d|\.\d\d\.\d\d|[/-]\d\d(?= \d\d?:\d\d)|\s?月\s?\d\d?\s?[日号])(?![\d/]|\.\d)"
)
_AGE = re.compile(
    rf"{any_of('posts.age')}|\b{any_of('posts.recent_day')}(?=,?(?: \w{{1,3}})? \d\d?[:h]\d\d)", re.IGNORECASE
)
_AGE_HINT = re.compile(any_of("posts.age_hint", "posts.recent_day"))
_AFTERNOON = re.compile(f"p|{any_of('posts.afternoon')}")
_MAX_AGE_CHARACTERS = 4  # as in "11mo"
_WORDS = re.compile(r"[^\W\d_]+")
_WORD = r"[^\W\d_]{3,12}"
_ORDINAL = any_of("metadata.ordinal")
_DAY_AND_MONTH = re.compile(
    rf"\b(?=(({_WORD})\.? '?\d\d?{_ORDINAL}?|\d\d?(?:{_ORDINAL}|\.)?[ -](?:de )?({_WORD}))\b((?: '|-)\d\d\b)?)"
)
_CLOCK = re.compile(
    r"(?:\s?[(（]\w{1,3}[)）]|\s[a-zа-я]{2,3}(?=\s\d))?[\s,@|·–-]{0,4}"  # a weekday
    rf"(?:{any_of('posts.before_time')}\s)?({any_of('posts.morning', 'posts.afternoon')})?"
    r"\s?(\d\d?)[:h](\d\d)(?::(\d\d)(?:\.\d{1,3}\b)?)?(?:\s?([ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
_CLOCK_BEFORE = re.compile(
    rf"\b\d\d?:\d\d(?:\s?[ap]m)?[\s,·–-]{{1,3}}(?:{any_of('posts.after_time')}\s)?$", re.IGNORECASE
)
_TIME_OF_DAY = re.compile(r"\d[:h]\d\d")
_OTHER_DATE = re.compile(
    rf"{any_of('posts.other_date')}(?: {any_of('posts.other_date_by')} \S+)?"
    rf"(?:\W{{1,3}}{any_of('posts.other_date_on')})*\W*$",
    re.IGNORECASE,
)
# Some abbreviations of months are more likely to be ordinary words where no year goes with them.
_ORDINARY_WORDS = frozenset(("ago", "des", "gen", "mag", "out", "set"))
_SENTENCE_END = tuple("。！？!?")
_DAY_FIRST = re.compile(r"(?<![\d/-])(?:1[3-9]|[23]\d)[/-]\d\d?[/-]\d{4}")
_MONTH_FIRST = re.compile(r"(?<![\d/-])\d\d?[/-](?:1[3-9]|[23]\d)[/-]\d{4}")


class Stamp(Struct, frozen=True, gc=False):
    """A date in a node's text, from `start` up to `stop`."""

    node: int
    start: int
    stop: int
    in_prose: bool  # the node is too long to be only a line of names and dates
    written: bool  # not labelled as the date of something else, such as an edit or the author's joining


def find_stamps(regions: Regions, locale: PageLocale) -> dict[int, Stamp]:
    """By node, the first date of each short line, and the date that begins or ends a longer text."""
    stamps = {}
    nodes = regions.nodes
    for index, (node, measure) in enumerate(zip(nodes, regions.measures, strict=True)):
        text = node.text
        in_prose = measure.length > _MAX_LINE_LENGTH
        if measure.link_length > _MAX_LINKED_LENGTH and measure.link_count == 1:
            continue  # a title
        if not text or node.kind == "code" or (in_prose and measure.pieces < 3 and "\n" not in text):
            continue
        span = _at_an_end(text, locale) if in_prose else locate_date(text, locale)
        if span is None and regions.tag(measure.lead) == "time" and not in_prose:
            span = 0, len(text)
        if span:
            label = text[max(span[0] - _LABEL_CHARACTERS, 0) : span[0]]
            above = nodes[index - 1]
            if len(label) <= _WEEKDAY_CHARACTERS and index and len(above.text) < _LABEL_CHARACTERS and not above.linked:
                label = f"{above.text} {label}"
            stamps[index] = Stamp(index, *span, in_prose, not _OTHER_DATE.search(label))
    return stamps


def _at_an_end(text: str, locale: PageLocale) -> tuple[int, int] | None:
    first_line = text.find("\n", 0, _MAX_LINE_LENGTH)
    if first_line > 0:
        second_line = text.find("\n", first_line + 1, _MAX_LINE_LENGTH // 2)
        if span := locate_date(text[: max(first_line, second_line)], locale):
            return span
    offset = max(len(text) - _TAIL_CHARACTERS, 0)
    span = None if text.endswith((".", *_SENTENCE_END)) else locate_date(text[offset:], locale)
    return span and (span[0] + offset, span[1] + offset)


def locate_date(text: str, locale: PageLocale) -> tuple[int, int] | None:
    """Where the first date is, with its time of day."""
    if not (_DIGIT.search(text) or _AGE_HINT.search(text.lower())) or (len(text) < 5 and not text[-1].isalpha()):
        return None
    span = next(_dates(text, locale), None)
    clock = span and _CLOCK.match(text, span[1])
    if span and clock:
        return span[0], clock.end()
    clock = span and _CLOCK_BEFORE.search(text, max(span[0] - _LABEL_CHARACTERS, 0), span[0])
    return (clock.start(), span[1]) if span and clock else span


def _dates(text: str, locale: PageLocale) -> Iterator[tuple[int, int]]:
    """The costlier patterns run only on a text that has one of their words."""
    for found in find_dates(text, locale):
        yield found.start, found.stop
    if match := _WITHOUT_YEAR.search(text):
        yield match.span()
    if (len(text) <= _MAX_AGE_CHARACTERS or _AGE_HINT.search(text.lower())) and (match := _AGE.search(text)):
        yield match.span()
    folded = fold(text)
    if match := locale.age.search(folded):
        yield match.span()
    if months := (locale.months.keys() & _WORDS.findall(folded)) - _ORDINARY_WORDS:
        for match in _DAY_AND_MONTH.finditer(folded):
            if (match[2] or match[3]) in months:
                yield match.start(), max(match.end(1), match.end(4))


def is_timed(regions: Regions, stamp: Stamp | None) -> bool:
    """Whether the stamp has a time of day or is marked up as a time, unlike most dates on which an author joined."""
    if stamp is None:
        return False
    shown = regions.nodes[stamp.node].text[stamp.start : stamp.stop]
    return bool(_TIME_OF_DAY.search(shown)) or regions.tag(regions.measures[stamp.node].lead) == "time"


def order_of_dates(texts: Sequence[str], month_first: bool) -> bool:
    """Whether the month comes first in these dates. One such as 31/10/2020 settles it for the others."""
    joined = " ".join(texts)
    return not _DAY_FIRST.search(joined) and (month_first or bool(_MONTH_FIRST.search(joined)))


def read_stamp(regions: Regions, stamp: Stamp, locale: PageLocale, month_first: bool) -> str:
    """ISO 8601 if the text or its element's attributes give the date whole, and otherwise the text."""
    node = regions.nodes[stamp.node]
    shown = " ".join(node.text[stamp.start : stamp.stop].split())
    tree = regions.tree
    around = tree.elements[node.element : min(tree.stop[node.element], node.element + _MAX_DATE_ELEMENTS)]
    around.append(tree.elements[regions.parents[node.element]])
    whole = to_iso(shown, locale, month_first)
    for element in around:
        exact = element.attrs.get("datetime") or element.attrs.get("title")
        if exact and (
            iso := to_iso(exact, locale, month_first) or ("datetime" in element.attrs and declared_date(exact))
        ):
            # The attribute may be in another time zone, or belong to another date in the line.
            if not whole or (iso[:10] == whole[:10] and len(iso) > len(whole)):
                return iso
            break
    return whole or shown


def to_iso(text: str, locale: PageLocale, month_first: bool | None = None) -> str | None:
    """A whole date in ISO 8601. Its time has an offset only if the text gives one."""
    found = next(find_dates(text, locale, month_first), None)
    if found is None or "T" in found.iso:
        return found and found.iso
    clock = _CLOCK.match(text, found.stop + text.startswith("T", found.stop))
    clock = clock or _CLOCK.match(text, 0, found.start)
    if not clock:
        return found.iso
    hour, half = int(clock[2]), (clock[5] or clock[1] or "").lower()
    hour = hour % 12 + 12 * bool(_AFTERNOON.fullmatch(half)) if half else hour
    minute, second = int(clock[3]), int(clock[4] or 0)
    return found.iso if hour > 23 or max(minute, second) > 59 else f"{found.iso}T{hour:02}:{minute:02}:{second:02}"
