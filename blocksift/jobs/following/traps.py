"""Recognises the URLs that a site can generate without end: calendars, facets, sessions and runaway relative links.

Real pages have such URLs too, so the URL alone condemns none. It puts the page in a family, which is fetched after the
site's other pages, and only for as long as its pages show something new.
"""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from blocks.metadata.next_page import PAGE_PARAMETER
from blocks.text import identity

MAX_SEGMENT_REPEATS = 2

_MONTHS = "january february march april may june july august september october november december".split()
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DATE_WORDS = "|".join(sorted({*_MONTHS, *_DAYS, *(name[:3] for name in _MONTHS + _DAYS)}, key=len, reverse=True))
_DATE_WORD = re.compile(
    rf"\b(?:{_DATE_WORDS})\b|(?<=\d)(?:st|nd|rd|th)\b|(?:星期|周|週)[一二三四五六日天]|[一二三四五六七八九十]+月"
)
_DATE_AT_END = re.compile(
    rf"(?<!\d)(?:1[6-9]|2\d)\d\d(?:[-/_]?(?:w?\d\d?|{_DATE_WORDS})){{1,2}}(?:/|\.\w+)?$|/(?:1[6-9]|2\d)\d\d/?$"
)
_COUNTING_PATH = re.compile(r"/(?:page|pages?/no|p|cal|calendar|agenda)(?:/[a-z]+)?/-?[\d/-]+(?:\.\w+)?$")
_COUNTING_PARAMETER = re.compile(
    rf"{PAGE_PARAMETER.pattern}|paged|offset|start|skip|[ymd]|.*(?:date|day|week|month|year|time|cal).*"
)
_FACET_PATH = re.compile(r"/(?:filters?|facets?|f|sort|search)/.*|/[^/]*[=;][^/]*(?:/.*)?")
_TOKEN = re.compile(r"(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{12,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_RECORD_NUMBER = re.compile(r"\d{1,9}")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def family_of(url: str) -> int | None:
    """The same number for URLs that one generator may have made, or None for a URL that looks like a page's own."""
    parts = urlsplit(url.lower())
    route, _, route_query = parts.fragment.partition("?")
    path = unquote(parts.path + route)
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)
    segments = Counter(filter(None, path.split("/")))
    if segments and max(segments.values()) > MAX_SEGMENT_REPEATS:
        return identity(f"{parts.netloc} repeats")
    names_a_record = (
        len(query) == 1 and _RECORD_NUMBER.fullmatch(query[0][1]) and not _COUNTING_PARAMETER.fullmatch(query[0][0])
    )
    generated = (_DATE_AT_END, _COUNTING_PATH, _FACET_PATH, _TOKEN)
    if (query and not names_a_record) or any(pattern.search(path) for pattern in generated):
        shape = _NUMBER.sub("0", _DATE_WORD.sub("0", _TOKEN.sub("0", _FACET_PATH.sub("/0", path))))
        return identity(parts.netloc + shape)
    return None


def is_numbered(url: str) -> bool:
    """Whether a field of its query counts pages or dates, as that of a listing's further page does."""
    return any(
        _COUNTING_PARAMETER.fullmatch(name)
        for name, value in parse_qsl(urlsplit(url.lower()).query)
        if _NUMBER.match(value)
    )


def lines_of(url: str, text: str) -> Iterator[int]:
    """A hash of each line, less what a generator would vary: numbers, dates, tokens and the words of the URL."""
    echoed = set(_WORD.findall(unquote_plus(url).lower()))
    for line in _DATE_WORD.sub(" ", _TOKEN.sub(" ", text.lower())).splitlines():
        if words := [word for word in _WORD.findall(line) if not (word in echoed or word.isdecimal())]:
            yield identity("".join(words))
