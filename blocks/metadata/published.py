"""When the page was published: the declared date, or else the one in its byline or its URL."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice, pairwise
from typing import NamedTuple

from blocks.metadata.byline import Line, line_of, names_of
from blocks.metadata.dates import date_in_url, declared_date, find_dates
from blocks.metadata.declared import Declared
from blocks.metadata.locales import PageLocale, page_locale
from blocks.nodes.node import Node
from blocks.phrases import any_of

_PUBLISHED_META = re.compile(
    r"publi(?:sh|cation).*(?:date|time|at$)|date.*publish|pub[-_.]?(?:date|time)|issued$|published$"
)
_DATE_META = re.compile(r"(?:^|[.:_-])(?:date|created|(?:date|release_?)(?:created|date)|date\.created|creation_date)$")
_CHANGED = re.compile(any_of("metadata.changed"), re.IGNORECASE)
_PUBLISHED = re.compile(f"{any_of('metadata.published')}|post[-_]?(?:date|time|meta)|entry[-_]date", re.IGNORECASE)
_OF_A_MEMBER = re.compile(any_of("metadata.joined"), re.IGNORECASE)
_MODIFIED_META = ("article:modified_time", "og:updated_time", "datemodified")
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_LABEL_CHARACTERS = 24
_MAX_SMALL_WORDS = 7
_MAX_LINE_CHARACTERS = 120
_NEAREST_LINES = 6
_DRAFT_DAYS = 2  # a report may be datelined shortly before it comes out
_UTC_HOUR_OF_LAST_MIDNIGHT = "10"
_MAX_DATED_LINES = 24
_MIN_THREAD_DAYS = 3


class _Shown(NamedTuple):
    iso: str
    changed: bool  # the date of a revision
    labelled: bool  # said to be the date of publication
    line: int


def read_published(declared: Declared, nodes: list[Node], byline: list[Line], language: str | None) -> str | None:
    locale = page_locale(language, declared.snapshot.language)

    def first(values: Iterable[str]) -> str | None:
        return next(filter(None, (declared_date(value, locale) for value in values)), None)

    shown = list(_shown_dates(declared, byline, locale))
    original = next((date for date in shown if not date.changed), None)
    if published := first(_declared_values(declared)):
        return original.iso if original and _predates(original, published, shown) else published
    if published := original.iso if original else date_in_url(declared.snapshot.url):
        return published
    elsewhere = _dates_elsewhere(declared, nodes, locale)
    originals = [date for date in elsewhere if not date.changed]
    if published := _opening([date for date in originals if date.labelled]):
        return published
    # An article that gives only the date of its last change was published, as it now reads, on that date.
    if shown or not declared.is_article:
        return shown[0].iso if shown else None
    modified = [*declared.field(declared.works + declared.pages, "dateModified"), *declared.meta(*_MODIFIED_META)]
    return first(modified) or _only(originals) or _only(elsewhere)


def _predates(original: _Shown, published: str, shown: list[_Shown]) -> bool:
    """Some site builders declare the day of their latest build, or the day in UTC. The byline keeps the true one."""
    days = (datetime.fromisoformat(published[:10]) - datetime.fromisoformat(original.iso[:10])).days
    confirmed = any(date.iso[:10] == published[:10] for date in shown)
    eve_in_the_west = days == 1 and published.endswith("+00:00") and published[11:13] < _UTC_HOUR_OF_LAST_MIDNIGHT
    earlier = days > _DRAFT_DAYS or eve_in_the_west
    return earlier and original.line < _NEAREST_LINES and (original.labelled or not confirmed)


def _only(dates: list[_Shown]) -> str | None:
    """A date far from the headline counts only if it is the only one. Several would belong to teasers."""
    return dates[0].iso if len({date.iso[:10] for date in dates}) == 1 else None


def _declared_values(declared: Declared) -> Iterator[str]:
    yield from declared.field(declared.works, "datePublished")
    yield from declared.meta("article:published_time")
    names = declared.meta_names()
    yield from declared.meta(*sorted(filter(_PUBLISHED_META.search, names), key=len))  # the plainest name first
    yield from declared.field(declared.pages, "datePublished")
    yield from declared.field(declared.works + declared.pages, "dateCreated")
    yield from declared.meta(*filter(_DATE_META.search, names))


def _opening(dates: list[_Shown]) -> str | None:
    """The date of a lone post, or of a thread's first: a thread runs forwards in time, and a listing backwards."""
    days = [date.iso[:10] for date in dates]
    is_thread = len(set(days)) >= _MIN_THREAD_DAYS and days == sorted(days)
    return dates[0].iso if is_thread else _only(dates)


def _dates_elsewhere(declared: Declared, nodes: list[Node], locale: PageLocale) -> list[_Shown]:

    def lines() -> Iterator[Line]:
        for before, node in pairwise(nodes):
            is_dated = len(node.text) <= _MAX_LINE_CHARACTERS and _HAS_YEAR.search(node.text)
            if is_dated and (line := line_of(declared.snapshot, node)):
                # The label may be a node of its own, before the date.
                is_label = len(before.text) <= _LABEL_CHARACTERS and not _HAS_YEAR.search(before.text)
                yield line._replace(text=f"{before.text} {line.text}") if is_label else line

    return list(_shown_dates(declared, islice(lines(), _MAX_DATED_LINES), locale))


def _shown_dates(declared: Declared, lines: Iterable[Line], locale: PageLocale) -> Iterator[_Shown]:
    for place, line in enumerate(lines):
        opening = line.text[:_LABEL_CHARACTERS]
        if _OF_A_MEMBER.search(opening):
            continue
        for index in line.elements:
            element = declared.snapshot.elements[index]
            names = names_of(element)
            value = element.attrs.get("datetime")
            if value is None and (element.tag == "time" or "date" in names or "time" in names or "publish" in names):
                value = element.attrs.get("content") or element.attrs.get("title")
            if value and (iso := declared_date(value, locale)):
                changed = (_CHANGED.search(names) and "publish" not in names) or _CHANGED.search(opening)
                yield _Shown(iso, bool(changed), bool(_PUBLISHED.search(names) or _PUBLISHED.match(opening)), place)
        done = 0
        for found in find_dates(line.text, locale):
            label = line.text[max(done, found.start - _LABEL_CHARACTERS) : found.start]
            if not _is_sentence(line.text) or _PUBLISHED.search(opening):
                labelled = _PUBLISHED.search(label) or _PUBLISHED.search(line.names) or _PUBLISHED.match(opening)
                yield _Shown(found.iso, bool(_CHANGED.search(label)), bool(labelled), place)
            done = found.stop


def _is_sentence(text: str) -> bool:
    """A date inside a sentence belongs to an event that the page describes, not to the page."""
    small_words = sum(map(str.islower, text.split()))
    return text.endswith(("。", "！", "？")) or small_words > (2 if text.endswith(".") else _MAX_SMALL_WORDS)
