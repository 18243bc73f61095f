"""When the page was published: the declared date, or else the one in its byline or its URL."""

import re
from collections.abc import Iterator

from blocks.dates import date_in_url, declared_date, find_dates
from blocks.metadata.byline import Line, names_of
from blocks.metadata.declared import Declared

_PUBLISHED_META = re.compile(
    r"publi(?:sh|cation).*(?:date|time|at$)|date.*publish|pub[-_.]?(?:date|time)|issued$|published$"
)
_DATE_META = re.compile(r"(?:^|[.:_-])(?:date|created|(?:date|release_?)(?:created|date)|date\.created|creation_date)$")
_CHANGED = re.compile(
    r"updat|modif|edited|revis|reviewed|aktualisiert|mis à jour|actualiza|更新|修改|修订", re.IGNORECASE
)
_LABEL_CHARACTERS = 24
_MAX_WORDS_BESIDE_DATE = 12


def read_published(declared: Declared, byline: list[Line], language: str | None) -> str | None:
    region = declared.snapshot.language.lower().replace("_", "-").partition("-")[2]
    month_first = language == "en" and region in ("", "us")
    values = (declared_date(value, month_first) for value in _declared_values(declared))
    if published := next(filter(None, values), None):
        return published
    shown = list(_shown_dates(declared, byline, month_first))
    first = next((iso for iso, changed in shown if not changed), None)
    # A page that shows only when it was last changed gives that as its date.
    return first or date_in_url(declared.snapshot.url) or next((iso for iso, _ in shown), None)


def _declared_values(declared: Declared) -> Iterator[str]:
    yield from declared.field(declared.works, "datePublished")
    yield from declared.meta("article:published_time")
    names = declared.meta_names()
    yield from declared.meta(*filter(_PUBLISHED_META.search, names))
    yield from declared.field(declared.pages, "datePublished")
    yield from declared.field(declared.works + declared.pages, "dateCreated")
    yield from declared.meta(*filter(_DATE_META.search, names))


def _shown_dates(declared: Declared, byline: list[Line], month_first: bool) -> Iterator[tuple[str, bool]]:
    """Each date in the byline, and whether it is that of a change."""
    for line in byline:
        for index in line.elements:
            element = declared.snapshot.elements[index]
            names = names_of(element)
            value = element.attrs.get("datetime")
            if value is None and ("date" in names or "time" in names or "publish" in names):
                value = element.attrs.get("content") or element.attrs.get("title")
            if value and (iso := declared_date(value, month_first)):
                changed = _CHANGED.search(names) and "publish" not in names
                yield iso, bool(changed or _CHANGED.search(line.text[:_LABEL_CHARACTERS]))
        done = 0
        for found in find_dates(line.text, month_first):
            if not _is_sentence(line.text):
                label = line.text[max(done, found.start - _LABEL_CHARACTERS) : found.start]
                yield found.iso, bool(_CHANGED.search(label))
            done = found.stop


def _is_sentence(text: str) -> bool:
    """A date in a sentence is that of something the page tells of."""
    return text.endswith(("。", "！", "？")) or sum(map(str.islower, text.split())) > _MAX_WORDS_BESIDE_DATE // 2
