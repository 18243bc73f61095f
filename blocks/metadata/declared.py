"""What a page declares in meta tags and JSON-LD, ready to be looked up."""

import html
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from blocks.snapshot import Snapshot
from blocks.text import CJK, tidy

Entity = dict[str, Any]

_WORK_TYPE = re.compile("Article|Posting|Report|Recipe|Review$|HowTo$|Question$|Episode|^Blog$")
_PAGE_TYPE = re.compile("Page$|VideoObject|CreativeWork")
_PRODUCT_TYPE = re.compile("Product|Service")
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]*=[^<>]*)?/?>(?=.*</)|</[a-z][a-z0-9]*>")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FAMILY_NAME_FIRST = re.compile(f"[{CJK}가-힣]+")
_MAX_VALUE = 2000
_WRAPPER = frozenset(("@context", "@graph"))


class Declared:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._meta: dict[str, list[str]] = {}
        for name, content in snapshot.meta:
            self._meta.setdefault(name, []).append(content)
        self._entities = [entity for source in snapshot.json_ld for entity in _entities(source)]
        self._by_id = {str(entity["@id"]): entity for entity in self._entities if "@id" in entity and _name(entity)}
        self.works = self.of_type(_WORK_TYPE)
        self.pages = self.of_type(_PAGE_TYPE)
        self.is_product = bool(self.of_type(_PRODUCT_TYPE))
        self.is_article = bool(self.works) or "article" in map(str.lower, self.meta("og:type"))

    def of_type(self, pattern: re.Pattern[str]) -> list[Entity]:
        return [e for e in self._entities if any(pattern.search(str(name)) for name in _listed(e.get("@type")))]

    def meta(self, *names: str) -> list[str]:
        """The contents of these meta tags, in the order of the names."""
        return [text for name in names for content in self._meta.get(name, ()) if (text := _plain(content))]

    def meta_names(self) -> list[str]:
        return list(self._meta)

    def field(self, entities: list[Entity], key: str) -> list[str]:
        """A field of the first entity that has it. A person or organisation is given by name."""
        for entity in entities:
            values = []
            for value in _listed(entity.get(key)):
                named = isinstance(value, dict) and (_name(value) or _name(self._by_id.get(str(value.get("@id")), {})))
                values += named or _texts(value)
            if values:
                return values
        return []


def _texts(value: object) -> list[str]:
    """A text may come bare, or as the `@value` of an object that gives its language or type."""
    items = (item.get("@value") if isinstance(item, dict) else item for item in _listed(value))
    return [text for item in items if isinstance(item, str) and (text := _plain(item))]


def _name(entity: Entity) -> list[str]:
    if name := _texts(entity.get("name")):
        return name
    parts = [text for key in ("givenName", "additionalName", "familyName") for text in _texts(entity.get(key))[:1]]
    if _FAMILY_NAME_FIRST.fullmatch("".join(parts)):
        return ["".join(reversed(parts))]
    return [" ".join(parts)] if parts else []


def _plain(value: str) -> str:
    """Templates often escape a value twice, or leave its markup in."""
    return tidy(_SURROGATE.sub("", _TAG.sub("", html.unescape(value[:_MAX_VALUE]))))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def declared_json(snapshot: Snapshot) -> str | None:
    """The page's JSON-LD as one JSON array, with an element for each thing that a script or its `@graph` describes."""
    things = [thing for source in snapshot.json_ld for thing in _unwrap(source, "@graph") if thing.keys() - _WRAPPER]
    things = [{key: value for key, value in thing.items() if key != "@graph"} for thing in things]
    try:
        return _SURROGATE.sub("", json.dumps(things, ensure_ascii=False, separators=(",", ":"))) if things else None
    except RecursionError:
        return None


def _entities(source: str) -> Iterator[Entity]:
    """The things that the page is about. What they list or cite is left out, since it describes other pages."""
    return _unwrap(source, "mainEntity", "@graph")


def _finite(number: str) -> float | None:
    """Python reads NaN and 1e999, and would write them as something that is not JSON."""
    return value if math.isfinite(value := float(number)) else None


def _unwrap(source: str, *keys: str) -> Iterator[Entity]:
    """The objects at the top of a JSON-LD script, and those under the given keys of each."""
    try:
        # Raw line breaks in strings, and comment or CDATA wrappers, are too common to refuse.
        start = re.search(r'\[\s*\{|\{\s*"', source)
        decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
        pending = [decoder.raw_decode(source, start.start())[0]] if start else []
    except (ValueError, RecursionError):
        return
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            context = {"@context": value["@context"]} if "@context" in value else {}
            for key in keys:  # what is taken out of a graph keeps the graph's vocabulary
                pending.append([context | item if isinstance(item, dict) else item for item in _listed(value.get(key))])
