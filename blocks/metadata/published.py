"""When the page was published: the declared date, or else the one in its byline or its URL."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from blocks.dates import date_in_url, declared_date, find_dates
from blocks.metadata.byline import Line, line_of, names_of
from blocks.metadata.declared import Declared
from blocks.records import Node

_PUBLISHED_META = re.compile(
    r"publi(?:sh|cation).*(?:date|time|at$)|date.*publish|pub[-_.]?(?:date|time)|issued$|published$"
)
_DATE_META = re.compile(r"(?:^|[.:_-])(?:date|created|(?:date|release_?)(?:created|date)|date\.created|creation_date)$")
_CHANGED = re.compile(
    r"updat|modif|edited|revis|reviewed|aktualisiert|mis à jour|actualiza|更新|修改|修订", re.IGNORECASE
)
_PUBLISHED = re.compile(
    r"publish|posted|post[-_]?(?:date|time)|entry[-_]date|veröffentlicht|publié|发布|发表|發[布佈表]", re.IGNORECASE
)
_OF_A_MEMBER = re.compile(r"joined|regist|member since|注册|註冊", re.IGNORECASE)
_MODIFIED_META = ("article:modified_time", "og:updated_time", "datemodified")
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_LABEL_CHARACTERS = 24
_MAX_SMALL_WORDS = 7
_MAX_LINE_CHARACTERS = 120
_NEAREST_LINES = 6


class _Shown(NamedTuple):
    iso: str
    changed: bool  # the date of a revision
    labelled: bool  # said to be the date of publication
    line: int


def read_published(declared: Declared, nodes: list[Node], byline: list[Line], language: str | None) -> str | None:
    region = declared.snapshot.language.lower().replace("_", "-").partition("-")[2]
    month_first = language == "en" and region in ("", "us")

    def first(values: Iterable[str]) -> str | None:
        return next(filter(None, (declared_date(value, month_first) for value in values)), None)

    shown = list(_shown_dates(declared, byline, month_first))
    original = next((date for date in shown if not date.changed), None)
    modified = first(
        [*declared.field(declared.works + declared.pages, "dateModified"), *declared.meta(*_MODIFIED_META)]
    )
    if published := first(_declared_values(declared)):
        return original.iso if original and _predates(original, published, shown) else published
    if (
        published := (original and original.iso)
        or date_in_url(declared.snapshot.url)
        or _lone_date(declared, nodes, month_first)
    ):
        return published
    # An article that gives only the date of its last change was published, as it now reads, on that date.
    return next((date.iso for date in shown), modified if declared.is_article else None)


def _predates(original: _Shown, published: str, shown: list[_Shown]) -> bool:
    """Some site builders declare the day of their latest build, while the byline keeps the true one."""
    day = published[:10]
    return original.line < _NEAREST_LINES and original.iso[:10] < day and all(date.iso[:10] != day for date in shown)


def _declared_values(declared: Declared) -> Iterator[str]:
    yield from declared.field(declared.works, "datePublished")
    yield from declared.meta("article:published_time")
    names = declared.meta_names()
    yield from declared.meta(*filter(_PUBLISHED_META.search, names))
    yield from declared.field(declared.pages, "datePublished")
    yield from declared.field(declared.works + declared.pages, "dateCreated")
    yield from declared.meta(*filter(_DATE_META.search, names))


def _lone_date(declared: Declared, nodes: list[Node], month_first: bool) -> str | None:
    """A date far from the headline is the page's own if it is marked as such and has no rival, as a teaser's would."""
    dated = (node for node in nodes if len(node.text) <= _MAX_LINE_CHARACTERS and _HAS_YEAR.search(node.text))
    lines = (line for node in dated if (line := line_of(declared.snapshot, node)))
    found: dict[str, str] = {}
    for date in _shown_dates(declared, lines, month_first):
        if date.labelled and not date.changed:
            found.setdefault(date.iso[:10], date.iso)
            if len(found) > 1:
                return None
    return next(iter(found.values()), None)


def _shown_dates(declared: Declared, lines: Iterable[Line], month_first: bool) -> Iterator[_Shown]:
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
            if value and (iso := declared_date(value, month_first)):
                changed = (_CHANGED.search(names) and "publish" not in names) or _CHANGED.search(opening)
                yield _Shown(iso, bool(changed), bool(_PUBLISHED.search(names)), place)
        done = 0
        for found in find_dates(line.text, month_first):
            label = line.text[max(done, found.start - _LABEL_CHARACTERS) : found.start]
            if not _is_sentence(line.text) or _PUBLISHED.search(opening):
                labelled = _PUBLISHED.search(label) or _PUBLISHED.search(line.names)
                yield _Shown(found.iso, bool(_CHANGED.search(label)), bool(labelled), place)
            done = found.stop


def _is_sentence(text: str) -> bool:
    """A date in a sentence is that of something the page tells of."""
    small_words = sum(map(str.islower, text.split()))
    return text.endswith(("。", "！", "？")) or small_words > (2 if text.endswith(".") else _MAX_SMALL_WORDS)
