"""The title without the site's name, and the node that shows it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from blocks.hosts.sites import declared_url, site_of
from blocks.metadata.declared import Declared, tidy
from blocks.nodes.node import Node
from blocks.phrases import any_of
from blocks.snapshot import Snapshot
from blocks.text import CJK, length

_SEPARATOR = re.compile(
    rf"\s+(?:[-–—·•»«›>/~]|--|::|//)\s+|\s*[|｜]+\s*|(?<=[^\x00-\x7f])\s*(?:_|-+|—+)\s*(?![\da-z])|(?:_|-+)(?=[{CJK}])"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_HOME = re.compile(r"(?:(?:https?:)?//[^/?]+|\.\.(?:/\.\.)*)?/?(?:index\.\w+)?")
# What editors and frameworks put in a page that was given no title.
_UNSET = re.compile(any_of("metadata.no_title"), re.IGNORECASE)
_SITE_TYPE = re.compile("^WebSite$")
_NEWS_TYPE = re.compile("NewsArticle$")
_LANDMARKS = ("main", "article", "nav", "aside", "header")
_LANDMARK_ROLES = {"main": "main", "navigation": "nav", "complementary": "aside", "banner": "header"}
_MENU_NAME = re.compile(r"(?:^|\s)(?:menu-bar|sidebar|navbar|breadcrumbs?)(?:\s|$)")
_MAX_TITLE = 300
_BANNER_NODES, _TOP_NODES = 12, 30
_MAX_NAME_LENGTH = 40
_MIN_SHARED_WORDS = 0.3
_OPENING_BONUS = 0.35
# For plain text, a main heading and a lesser one: the share of a title that it must spell, and its head start.
_BY_LEVEL = ((0.55, 0.0), (0.0, 0.6), (0.3, 0.3))
_LARGE_FONT_PX, _BONUS_A_PX = 40, 0.005


class Title(NamedTuple):
    text: str | None
    node: int | None
    site_name: str | None


def key(text: str) -> str:
    """What is left of a text when case, spacing and punctuation are set aside."""
    return _NOT_LETTERS.sub("", text).casefold()


def read_title(declared: Declared, nodes: list[Node]) -> Title:
    snapshot = declared.snapshot
    written = [
        *declared.meta("citation_title", "og:title", "twitter:title"),
        *declared.field(declared.works, "headline")[:1],
        *filter(None, [tidy(snapshot.title[:_MAX_TITLE])]),
    ]
    site = _SiteNames(declared, nodes)
    titles = [bare for title in dict.fromkeys(written) if (bare := site.strip(title)) and not _UNSET.fullmatch(title)]
    site_name = site.display_name(written)
    node = _shown_title(declared, nodes, titles, site)
    # A menu or a banner often spells the window's title, while the content has a heading of its own.
    own = [index for index in _headings(nodes, site) if _is_in_content(snapshot, nodes[index])]
    if own and (node is None or not _is_in_content(snapshot, nodes[node])):
        is_routed = "?id=" in (nodes[own[0]].anchor or "")  # such a site keeps one window title for all its pages
        if is_routed or (node is not None and len(own) == 1 and _is_in_frame(snapshot, nodes[node])):
            node = own[0]
    if node is not None:
        shown = tidy(nodes[node].text)
    else:
        node = _likest_heading(nodes, titles, site)
        shown = "" if node is None else site.strip(tidy(nodes[node].text))
    # A newsroom declares its headline, and often shows it with a kicker or a subtitle attached.
    headlines = declared.field(declared.of_type(_NEWS_TYPE), "headline")
    headline = site.strip(headlines[0]) if headlines else ""
    if headline and not headline.endswith(("…", "...")) and not _is_part(shown, headline):
        return Title(headline, node, site_name)
    if node is None:
        node = next(iter(_headings(nodes, site)), None)
    return Title(shown or _without_sections(titles or written), node, site_name)


def _landmarks(snapshot: Snapshot, node: Node) -> Iterator[str]:
    """The landmarks around a node, from the nearest, and "menu" for whatever is named as a menu or a side bar."""
    index = node.element
    while index >= 0:
        element = snapshot.elements[index]
        if (tag := _LANDMARK_ROLES.get(element.attrs.get("role", ""), element.tag)) in _LANDMARKS:
            yield tag
        elif _MENU_NAME.search(element.attrs.get("class", "")):
            yield "menu"
        index = element.parent


def _is_in_content(snapshot: Snapshot, node: Node) -> bool:
    return next((tag for tag in _landmarks(snapshot, node) if tag != "header"), None) in ("main", "article")


def _is_in_frame(snapshot: Snapshot, node: Node) -> bool:
    return next(_landmarks(snapshot, node), None) in ("nav", "aside", "menu") or (
        node.level != 1 and "header" in _landmarks(snapshot, node)
    )


def _is_part(shown: str, headline: str) -> bool:
    """Whether the shown title is the declared one, less a section's or the site's name."""
    return bool(shown) and key(shown) in (key(headline), key(_without_sections([headline]) or ""))


def _headings(nodes: list[Node], site: "_SiteNames", level: int = 1) -> list[int]:
    """The headings of one level that could be the title."""
    return [
        index
        for index, node in enumerate(nodes)
        if node.level == level
        and key(node.text) not in ("", site.suffix)
        and not site.names(node.text)
        and not _leads_away(node)
    ]


def _likest_heading(nodes: list[Node], titles: list[str], site: "_SiteNames") -> int | None:
    """The main heading that shares most words with the declared titles, which are often reworded for search engines."""
    words = set(_WORD.findall(" ".join(titles).casefold()))
    if not titles:
        # Under a banner a post's title is a lesser heading. On a home page that would be a teaser's.
        lesser = _headings(nodes[:_TOP_NODES], site, level=2) if not site.at_home else []
        return next(iter(_headings(nodes, site) or lesser), None)
    best = max(_headings(nodes, site), key=lambda index: _share(nodes[index].text, words), default=None)
    return best if best is None or _share(nodes[best].text, words) >= _MIN_SHARED_WORDS else None


class _SiteNames:
    """Tells the site's name from a title, by what the page declares, by its host and by its banner."""

    def __init__(self, declared: Declared, nodes: list[Node]) -> None:
        self._declared = [
            *declared.meta("og:site_name"),
            *declared.field(declared.works + declared.pages, "publisher"),
            *declared.field(declared.of_type(_SITE_TYPE), "name"),
            *declared.meta("application-name"),
        ]
        host = site_of(declared_url(declared.snapshot) or declared.snapshot.url).partition("/")[0]
        self.at_home = _HOME.fullmatch(declared.snapshot.url) is not None
        labels = host.split(".")[:-1][-2:]
        parts = [_SEPARATOR.split(name)[0] for name in self._declared]
        banners = [node.text for node in nodes[:_BANNER_NODES] if node.level and _leads_away(node)]
        self._keys = {key(name).removeprefix("the") for name in (*self._declared, *parts, *banners, *labels, host)}
        self._keys.discard("")
        # A short last part of the window's title is the site's name or a section's, whoever declares what.
        pieces = _SEPARATOR.split(declared.snapshot.title[:_MAX_TITLE])
        is_suffix = 2 * length(pieces[-1]) < length(pieces[0]) and not self.names(pieces[0])
        self.suffix = key(pieces[-1]) if is_suffix else ""

    def names(self, text: str) -> bool:
        return key(text).removeprefix("the").removeprefix("www") in self._keys

    def strip(self, title: str) -> str:
        """The title less the site's name at its start, or the name and all that follows it."""
        spans = _parts(title)
        if self.names(title):
            return ""
        if len(spans) > 1 and self.names(title[slice(*spans[0])]):
            spans = spans[1:]
        for place, (start, stop) in enumerate(spans[1:], 1):
            if self.names(title[start:stop]) or self.names(title[start:]) or self._mentions(title[start:stop]):
                return title[spans[0][0] : spans[place - 1][1]]
        return title[spans[0][0] :]

    def _mentions(self, part: str) -> bool:
        return length(part) <= _MAX_NAME_LENGTH and any(len(name) > 3 and name in key(part) for name in self._keys)

    def display_name(self, titles: list[str]) -> str | None:
        parts = (part for title in titles for part in _SEPARATOR.split(title) if part and self.names(part))
        return next((name for name in self._declared if "://" not in name), None) or next(parts, None)


def _parts(title: str) -> list[tuple[int, int]]:
    edges = [0, *(edge for match in _SEPARATOR.finditer(title) for edge in match.span()), len(title)]
    return [(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if start < stop] or [(0, 0)]


def _shown_title(declared: Declared, nodes: list[Node], titles: list[str], site: _SiteNames) -> int | None:
    """The most prominent node that spells a declared title, or the greater part of one."""
    shares: dict[str, float] = {}
    for title in titles:
        spans = _parts(title)[:6]
        for place, (start, _) in enumerate(spans):
            for _, stop in spans[place:]:
                part = key(title[start:stop])
                # A site puts its own name last, so a part that starts the title needs less to be believed.
                share = (stop - start) / len(title) + (_OPENING_BONUS if place == 0 else 0)
                shares[part] = max(shares.get(part, 0), share)
        # Some generators write "Project: Page".
        after_colon = title.partition(": ")[2]
        shares.setdefault(key(after_colon), len(after_colon) / len(title))
    for part in ("", site.suffix):
        shares.pop(part, None)
    longest = 2 * max(map(len, titles), default=0)
    ends = {part[-1] for part in shares}
    snapshot = declared.snapshot
    best, most = None, 0.0
    for index, node in enumerate(nodes):
        text = node.text
        if not text or len(text) > longest or (text[-1].isalnum() and text[-1].casefold()[-1] not in ends):
            continue
        share = shares.get(key(text), 0)
        least, bonus = _BY_LEVEL[min(node.level, 2)]
        if share <= least or _leads_away(node):
            continue
        size = snapshot.styles[snapshot.elements[node.element].style].font_size
        score = min(share, 1) + bonus + min(size, _LARGE_FONT_PX) * _BONUS_A_PX
        if score > most:
            best, most = index, score
    return best


def _leads_away(node: Node) -> bool:
    """Whether the node is a link to a home page, as a site's name in its banner is."""
    link = node.runs[0].link if node.runs else None
    return bool(link and _HOME.fullmatch(link))


def _share(text: str, words: set[str]) -> float:
    own = set(_WORD.findall(text.casefold()))
    return len(own & words) / max(len(own), 3)


def _without_sections(titles: list[str]) -> str | None:
    """The first title, less trailing parts that are too short to be its substance."""
    if not titles:
        return None
    title = titles[0]
    spans = _parts(title)
    main = max(spans, key=lambda span: length(title[slice(*span)]) * (2 if span[0] == 0 else 1))
    return title[: main[1]] if length(title[main[1] :]) <= 2 * _MAX_NAME_LENGTH else title
