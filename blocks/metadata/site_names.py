"""Tells the site's name from a title."""

import re

from blocks.hosts.sites import declared_url, site_of
from blocks.metadata.declared import Declared
from blocks.nodes.node import Node
from blocks.text import CJK, comparable, length

_SEPARATOR = re.compile(
    rf"\s+(?:[-–—·•»«›>/~]|--|::|//)\s+|\s*[|｜]+\s*|(?<=[^\x00-\x7f])\s*(?:_|-+|—+)\s*(?![\da-z])|(?:_|-+)(?=[{CJK}])"
)
_HOME = re.compile(r"(?:(?:https?:)?//[^/?]+|\.\.(?:/\.\.)*)?/?(?:index\.\w+)?")
_SITE_TYPE = re.compile("^WebSite$")
MAX_TITLE = 300
_BANNER_NODES = 12
_MAX_NAME_LENGTH = 40


class SiteNames:
    """The names by which a site goes: those that the page declares, its host and its banner."""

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
        banners = [node.text for node in nodes[:_BANNER_NODES] if node.level and leads_home(node)]
        self._keys = {
            comparable(name).removeprefix("the") for name in (*self._declared, *parts, *banners, *labels, host)
        }
        self._keys.discard("")
        # A short last part of the window's title is the site's name or a section's, whoever declares what.
        pieces = _SEPARATOR.split(declared.snapshot.title[:MAX_TITLE])
        is_suffix = 2 * length(pieces[-1]) < length(pieces[0]) and not self.names(pieces[0])
        self.suffix = comparable(pieces[-1]) if is_suffix else ""

    def names(self, text: str) -> bool:
        return comparable(text).removeprefix("the").removeprefix("www") in self._keys

    def strip(self, title: str) -> str:
        """The title less the site's name at its start, or the name and all that follows it."""
        spans = title_parts(title)
        if self.names(title):
            return ""
        if len(spans) > 1 and self.names(title[slice(*spans[0])]):
            spans = spans[1:]
        for place, (start, stop) in enumerate(spans[1:], 1):
            if self.names(title[start:stop]) or self.names(title[start:]) or self.mentions(title[start:stop]):
                return title[spans[0][0] : spans[place - 1][1]]
        return title[spans[0][0] :]

    def mentions(self, part: str) -> bool:
        if length(part) > _MAX_NAME_LENGTH:
            return False
        letters = comparable(part)
        return any(len(name) > 3 and name in letters for name in self._keys)

    def display_name(self, titles: list[str]) -> str | None:
        parts = (part for title in titles for part in _SEPARATOR.split(title) if part and self.names(part))
        return next((name for name in self._declared if "://" not in name), None) or next(parts, None)


def title_parts(title: str) -> list[tuple[int, int]]:
    edges = [0, *(edge for match in _SEPARATOR.finditer(title) for edge in match.span()), len(title)]
    return [(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if start < stop] or [(0, 0)]


def leads_home(node: Node) -> bool:
    """Whether the node is a link to a home page, as a site's name in its banner is."""
    link = node.runs[0].link if node.runs else None
    return bool(link and _HOME.fullmatch(link))
