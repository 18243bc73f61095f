"""A publisher's reservations against indexing, AI training and text and data mining, from headers and meta tags."""

import re
from collections.abc import Iterable, Iterator, Mapping

_AGENT = "blocksift"
_TDM = "tdm-reservation"  # of the W3C's TDM Reservation Protocol, in which 1 reserves the rights
HEADERS = ("x-robots-tag", _TDM)
_RESERVATIONS = {"noai": "noai", "noimageai": "noimageai", "noindex": "noindex", "none": "noindex"}
# In a header, any other name before a colon is that of the crawler to which the following rules apply.
_RULES_WITH_VALUES = ("max-image-preview", "max-snippet", "max-video-preview", "unavailable_after")
_RULE = re.compile(r"(?:([a-z][\w-]*)\s*:\s*)?([\w-]+)")


def from_headers(fields: Iterable[tuple[str, str]] | Mapping[str, str]) -> tuple[str, ...]:
    """The reservations in a response's headers, sorted. Give pairs where there are any: these headers may repeat."""
    found: set[str] = set()
    for name, value in fields.items() if isinstance(fields, Mapping) else fields:
        for line in value.splitlines():  # Chromium joins a repeated header with line breaks
            found.update(_read(name.lower(), line, ("x-robots-tag",)))
    return tuple(sorted(found))


def from_meta(tags: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """The reservations in `Snapshot.meta`, sorted."""
    names = ("robots", "x-robots-tag", _AGENT)
    return tuple(sorted({each for name, content in tags for each in _read(name.strip(), content, names)}))


def _read(name: str, value: str, robots_names: tuple[str, ...]) -> Iterator[str]:
    if name == _TDM and value.partition(",")[0].strip() == "1":
        yield _TDM
    elif name in robots_names:
        applies = True
        for prefix, rule in _RULE.findall(value.lower()):
            if prefix in _RULES_WITH_VALUES:
                continue
            if prefix:
                applies = prefix in (_AGENT, "robots")
            if applies and rule in _RESERVATIONS:
                yield _RESERVATIONS[rule]
