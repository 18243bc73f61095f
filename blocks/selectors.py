"""Matches a user's CSS selectors against a snapshot, so that they work on a stored crawl too."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from blocks.errors import BlocksiftError
from blocks.snapshot import Snapshot
from blocks.stages import Rule
from blocks.text import printable

_NAME = re.compile(r"[a-zA-Z_][\w.-]*", re.ASCII)


@lru_cache(maxsize=256)
def compile_selector(selector: str) -> etree.XPath:
    try:
        path = etree.XPath(HTMLTranslator().css_to_xpath(selector))
        path(etree.Element("html"))
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise BlocksiftError(f"{selector!r} is not a CSS selector that can be used: {error}") from None
    return path


def mirror_tree(snapshot: Snapshot) -> list[etree._Element]:
    """The tree that selectors are matched against, as one element for each of the snapshot's."""
    mirror: list[etree._Element] = []
    for element in snapshot.elements:
        tag = element.tag if _NAME.fullmatch(element.tag) else "unknown"
        attributes = {name: printable(value) for name, value in element.attrs.items() if _NAME.fullmatch(name)}
        mirror.append(
            etree.SubElement(mirror[element.parent], tag, attributes) if mirror else etree.Element(tag, attributes)
        )
    return mirror


def match(
    snapshot: Snapshot, keep: Sequence[str], drop: Sequence[str], rule: Rule | None = None
) -> tuple[list[bool | None], set[str]]:
    """A verdict for each element, and the selectors that match any.

    The verdict is that of the nearest match at or above the element: True to keep, False to drop. Drop wins a tie,
    and the site's `rule` wins over both.
    """
    mirror, rule = mirror_tree(snapshot), rule or Rule("")
    groups = ((keep, True), (drop, False), (rule.keep, True), (rule.drop, False))
    ranked = [(selector, kept) for selectors, kept in groups for selector in selectors]
    found = {selector: list(compile_selector(selector)(mirror[0]) if mirror else ()) for selector, _ in ranked}
    said = {element: kept for selector, kept in ranked for element in found[selector]}
    verdicts: list[bool | None] = []
    for element, copy in zip(snapshot.elements, mirror, strict=True):
        verdicts.append(said.get(copy, verdicts[element.parent] if verdicts else None))
    return verdicts, {selector for selector, elements in found.items() if elements}
