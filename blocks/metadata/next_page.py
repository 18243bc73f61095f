"""Finds the next part of a paged article or thread. A crawl joins it, so a doubtful link is not taken.

The link's address must be this page's own with the page number raised by one, the link must be called "next" or
bear that number, and the page must not be a listing, whose next page holds other things.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urldefrag, urlsplit

from blocks.hosts.sites import declared_url
from blocks.metadata.declared import Declared
from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.text import length
from blocks.tree import absolute_link

_NEXT = re.compile(rf"\W*{any_of('paging.next')}\W*|[>›»→]", re.IGNORECASE)
_SAYS_PAGE = re.compile(any_of("paging.page"), re.IGNORECASE)
_NUMBER = re.compile(
    rf"\W*{any_of('paging.before_number')}?(\d{{1,3}}){any_of('paging.after_number')}?\W*", re.IGNORECASE
)
_DIGIT = re.compile("[0-9]")
_MAX_LABEL = 24
PAGE_PARAMETER = re.compile(r"page(?:_?(?:no|num|number|index))?|pg|pn|cp|seite|pagina", re.IGNORECASE)
_OFFSET_PARAMETERS = ("start", "st")
_TRACKING_PARAMETER = re.compile(r"utm_.*|sid|fbclid|gclid|spm|ref|from|extra")
_EXTENSION = re.compile(r"(?:\.[a-z]{3,5}|/)$")
_NAMED_NUMBER = re.compile(r"(.+?)[/_,-](?:page|seite)[/_-]?(\d{1,3})")
_BARE_NUMBER = re.compile(r"(.+)([/_,-])(?:p|part-?|page)?([1-9]\d?)")
_SERIAL = re.compile(r"(?:chapter|ch|section|lesson|step|post|entry|episode|issue|day|week)s?$")
# Discuz, the commonest Chinese forum software: thread-<id>-<page>-<page of the board>.
_THREAD_NUMBER = re.compile(r"(.*/thread-\d+)-(\d+)-\d+")
_LISTING_URL = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|search|collections?|shop|forumdisplay|viewforum|list(?:_\d+)*)(?:[/.?]|$)"
    r"|[?&](?:q|s|query|search|keywords?|cat|tag)=",
    re.IGNORECASE,
)
THREAD_URL = re.compile(r"thread|topic|/t/|[?&]tid=", re.IGNORECASE)
_LISTING_PATH = re.compile(r"(?:/(?:blog|news|posts|articles|archives?|index|\d{4}(?:/\d\d){0,2}))?")
_LISTING_TYPE = re.compile("CollectionPage|SearchResultsPage|^Product$|OfferCatalog")
_THREAD_TYPE = re.compile("DiscussionForumPosting|QAPage")
_PROSE_LENGTH = 80
_MIN_TEASERS = 3
_TEASER_TITLE_LENGTH = 15
_LEAD_LENGTH = 900  # longer than a teaser's summary
_MIN_PROSE_SHARE = 0.5
_MAX_LINKS = 200

_Place = tuple[str, frozenset[tuple[str, str]]]  # an address without its page number


class _PagerLink(NamedTuple):
    href: str
    number: int | None = None  # None for a link called "next"
    says_page: bool = False


class _Count(NamedTuple):
    number: int
    # "named" is `page=2` and the like. "appended" is `/2` or `_2`; "hyphenated" is `-2`, as a sequel's slug ends too.
    spelling: Literal["none", "named", "offset", "appended", "hyphenated"]


def next_page(declared: Declared, nodes: list[Node], dated: bool) -> str | None:
    snapshot = declared.snapshot
    saved = not snapshot.url.startswith("http")
    own = (declared_url(snapshot) if saved else None) or snapshot.url
    links = list(dict.fromkeys(_labelled_links(snapshot)))[:_MAX_LINKS]
    if not links or _LISTING_URL.search(own):
        return None
    here = _readings(own)
    candidates = []  # links to this address with another page number
    for link in links:
        url = absolute_link(own if saved else snapshot.base, link.href) or ""
        candidates += [(link, url, place, count) for place, count in _readings(url).items() if place in here]
    has_pager = any(link.number == count.number for link, _, _, count in candidates)
    for link, url, place, count in candidates:
        # A manual's "next page" is numbered too, but a manual has no date.
        is_page = has_pager or (link.says_page and (dated or "part" in url) and not _SERIAL.search(place[0]))
        if link.number in (None, count.number) and _follows(here[place], count, is_page):
            return None if _is_listing(declared, nodes, own, dated) else urldefrag(url).url
    return None


def _labelled_links(snapshot: Snapshot) -> Iterator[_PagerLink]:
    """Each link that is called "next" or bears a number."""
    yield from (_PagerLink(href) for rel, href in snapshot.links if rel == "next")
    for index, element in enumerate(snapshot.elements):
        if element.tag != "a" or not 0 < len(element.children) <= 3 or not (href := element.attrs.get("href")):
            continue
        first = element.children[0]
        if not _DIGIT.search(href):
            continue
        label = first.strip() if len(element.children) == 1 and isinstance(first, str) else snapshot.text(index)
        if len(label) > _MAX_LABEL:
            continue
        if match := _NUMBER.fullmatch(label):
            yield _PagerLink(href, int(match[1]))
        elif _NEXT.fullmatch(label) or "next" in element.attrs.get("rel", ""):
            yield _PagerLink(href, None, bool(_SAYS_PAGE.search(label)))


def _follows(current: _Count, linked: _Count, is_page: bool) -> bool:
    if linked.spelling == "offset":
        return linked.number > (current.number if current.spelling == "offset" else 0)
    # "post-7" and "post-8" are two posts, unless the page itself counts them as pages.
    plainly_a_page = linked.spelling == "named" or (linked.spelling, current.spelling) == ("appended", "none")
    return linked.number == current.number + 1 and (plainly_a_page or is_page)


def _readings(url: str) -> dict[_Place, _Count]:
    """Each way to read the URL as an address and a page number."""
    try:
        parts = urlsplit(url.replace(".php?/", "/"))
    except ValueError:
        return {}
    query = frozenset(pair for pair in parse_qsl(parts.query) if not _TRACKING_PARAMETER.fullmatch(pair[0]))
    host, path = parts.netloc.lower().removeprefix("www."), _EXTENSION.sub("", parts.path)
    readings = {(host + path, query): _Count(1, "none")}
    in_thread = THREAD_URL.search(url)
    for name, value in query:
        if re.fullmatch("[0-9]{1,6}", value):
            rest = query - {(name, value)}
            # Alone, `p` is the id of a post.
            if PAGE_PARAMETER.fullmatch(name) or (name == "p" and in_thread and rest):
                readings[host + path, rest] = _Count(int(value), "named")
            elif name in _OFFSET_PARAMETERS and in_thread:
                readings[host + path, rest] = _Count(int(value), "offset")
    if match := _THREAD_NUMBER.fullmatch(path) or _NAMED_NUMBER.fullmatch(path):
        readings[host + match[1], query] = _Count(int(match[2]), "named")
    elif match := _BARE_NUMBER.fullmatch(path):
        readings[host + match[1], query] = _Count(int(match[3]), "hyphenated" if match[2] == "-" else "appended")
    return readings


def _is_listing(declared: Declared, nodes: list[Node], url: str, dated: bool) -> bool:
    """A listing says so, or is a row of linked titles that each have little text of their own."""
    addresses = [("".join(place.partition("/")[1:]), query) for place, query in _readings(url)]
    if any(not query and _LISTING_PATH.fullmatch(path) for path, query in addresses):
        return True
    if declared.of_type(_THREAD_TYPE) or (THREAD_URL.search(url) and _DIGIT.search(str(addresses[0]))):
        return False
    if declared.of_type(_LISTING_TYPE) and not declared.works:
        return True
    teasers = stretch = longest = prose = total = 0
    for node in nodes:
        size = length(node.text)
        total += size
        if node.runs and all(run.link or run.text.isspace() for run in node.runs):
            if size >= _TEASER_TITLE_LENGTH or node.level:
                teasers += stretch > 0 or node.level > 0
                stretch = 0
        elif size >= _PROSE_LENGTH or node.text.endswith((".", "。")):
            stretch += size
            prose += size
            longest = max(longest, stretch)
    if teasers >= _MIN_TEASERS and longest < _LEAD_LENGTH:
        return True
    # A shop puts a long text under its goods. An article is mostly text, or else has a date.
    return prose < _MIN_PROSE_SHARE * total and not (prose and dated)
