"""Finds the next part of a paged article or thread. A crawl joins it to the document, so doubt means None.

The link's address must be this page's own with the page number raised by one, the link must be called "next" or
bear that number, and the page must not be a listing, whose next page holds other things.
"""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urldefrag, urlsplit

from blocks.hosts import declared_url
from blocks.records import Node
from blocks.snapshot import Snapshot
from blocks.text import length
from blocks.tree import absolute_link

_NEXT = re.compile(
    r"\W*(?:next(?: page)?|continue(?: reading)?|下一?[页頁]|[后後]一?[页頁]|次のページへ?|次へ|다음|weiter|nächste(?: seite)?"
    r"|(?:page )?suivante?|(?:página )?siguiente|próxima|successiva|następna|далее|следующая)\W*|[>›»→]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\W*(?:page |第)?(\d{1,3})[页頁]?\W*", re.IGNORECASE)
_MAX_LABEL = 24
_PAGE_PARAMETER = re.compile(r"page(?:_?(?:no|num|number|index))?|pg|pn|cp|seite|pagina", re.IGNORECASE)
_OFFSET_PARAMETERS = ("start", "st")
_TRACKING_PARAMETER = re.compile(r"utm_.*|sid|fbclid|gclid|spm|ref|from|extra")
_EXTENSION = re.compile(r"(?:\.[a-z]{3,5}|/)$")
_NAMED_NUMBER = re.compile(r"(.+?)[/_,-](?:page|seite)[/_-]?(\d{1,3})")
_BARE_NUMBER = re.compile(r"(.+)([/_,-])p?(\d{1,2})")
# Discuz, the commonest Chinese forum software: thread-<id>-<page>-<page of the board>.
_THREAD_NUMBER = re.compile(r"(.*/thread-\d+)-(\d+)-\d+")
_LISTING_URL = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|search|collections?|shop|forumdisplay|viewforum|list(?:_\d+)*)(?:[/.?]|$)"
    r"|[?&](?:q|s|query|search|keywords?|cat|tag)=",
    re.IGNORECASE,
)
_THREAD_URL = re.compile(r"thread|topic|/t/|[?&]tid=", re.IGNORECASE)
_LISTING_PATH = re.compile(r"(?:/(?:blog|news|posts|articles|archives?|index|\d{4}(?:/\d\d){0,2}))?")
_PROSE_LENGTH = 80
_MIN_TEASERS = 4
_TEASER_TITLE_LENGTH = 15
_MIN_BODY_LENGTH = 200
_LEAD_LENGTH = 900  # longer than a teaser's summary

_Place = tuple[str, frozenset[tuple[str, str]]]  # an address without its page number


def next_page(snapshot: Snapshot, nodes: list[Node]) -> str | None:
    own = [snapshot.url] if snapshot.url.startswith("http") else [declared_url(snapshot) or snapshot.url]
    links = list(dict.fromkeys(_labelled_links(snapshot)))
    if not links or _LISTING_URL.search(own[0]):
        return None
    numbers = {number for _, number in links}
    for href, number in links:
        url = absolute_link(snapshot.base if snapshot.base.startswith("http") else own[0], href)
        if url and _follows(own[0], url, number, numbers) and not _is_listing(own[0], nodes):
            return urldefrag(url).url
    return None


def _labelled_links(snapshot: Snapshot) -> Iterator[tuple[str, int | None]]:
    """Each link that is called "next", and each that bears a number, with that number."""
    yield from ((href, None) for rel, href in snapshot.links if rel == "next")
    for index, element in enumerate(snapshot.elements):
        if element.tag != "a" or len(element.children) > 3 or not (href := element.attrs.get("href")):
            continue
        first = element.children[0] if element.children else ""
        if (isinstance(first, str) and len(first) > _MAX_LABEL) or not re.search(r"\d", href[-60:]):
            continue
        label = first.strip() if len(element.children) == 1 and isinstance(first, str) else snapshot.text(index)
        if "next" in element.attrs.get("rel", "") or (len(label) <= _MAX_LABEL and _NEXT.fullmatch(label)):
            yield href, None
        elif len(label) <= _MAX_LABEL and (match := _NUMBER.fullmatch(label)):
            yield href, int(match[1])


def _follows(own: str, url: str, label: int | None, numbers: set[int | None]) -> bool:
    try:
        here, there = _readings(own), _readings(url)
    except ValueError:
        return False
    for place, (number, kind) in there.items():
        if place not in here or kind == "none":
            continue
        current, own_kind = here[place]
        if kind == "offset":
            if label is None and number > (current if own_kind == "offset" else 0):
                return True
        elif number == current + 1 and label in (None, number):
            # "post-7" and "post-8" are two posts, unless a pager counts them as pages.
            if kind == "named" or own_kind == "none" or label == number or (number - 2 in numbers and label is None):
                return True
    return False


def _readings(url: str) -> dict[_Place, tuple[int, str]]:
    """Each way to read the URL as an address and a page number, with the way in which the number is spelled."""
    parts = urlsplit(url)
    query = frozenset(pair for pair in parse_qsl(parts.query) if not _TRACKING_PARAMETER.fullmatch(pair[0]))
    host, path = parts.netloc.removeprefix("www."), _EXTENSION.sub("", parts.path)
    readings: dict[_Place, tuple[int, str]] = {(host + path, query): (1, "none")}
    for name, value in query:
        if re.fullmatch("[0-9]{1,6}", value):
            if _PAGE_PARAMETER.fullmatch(name):
                readings[host + path, query - {(name, value)}] = int(value), "named"
            elif name in _OFFSET_PARAMETERS and _THREAD_URL.search(url):
                readings[host + path, query - {(name, value)}] = int(value), "offset"
    if match := _THREAD_NUMBER.fullmatch(path) or _NAMED_NUMBER.fullmatch(path):
        readings[host + match[1], query] = int(match[2]), "named"
    elif match := _BARE_NUMBER.fullmatch(path):
        readings[host + match[1], query] = int(match[3]), "bare"
    return readings


def _is_listing(url: str, nodes: list[Node]) -> bool:
    """A listing is a row of linked titles, each with little text of its own."""
    if _THREAD_URL.search(url) and re.search(r"\d{2}", urlsplit(url)._replace(netloc="").geturl()):
        return False
    if any(not query and _LISTING_PATH.fullmatch("".join(place.partition("/")[1:])) for place, query in _readings(url)):
        return True
    teasers = stretch = longest = 0
    for node in nodes:
        size = length(node.text)
        if size >= _TEASER_TITLE_LENGTH and node.runs and all(run.link or run.text.isspace() for run in node.runs):
            teasers += stretch > 0 or node.kind == "heading"
            stretch = 0
        elif size >= _PROSE_LENGTH:
            stretch += size
            longest = max(longest, stretch)
    return longest < (_LEAD_LENGTH if teasers >= _MIN_TEASERS else _MIN_BODY_LENGTH)
