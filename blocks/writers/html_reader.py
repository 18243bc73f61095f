"""Reads a document's `html` back into nodes, so that a dataset's row is enough to write any part of it again."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from lxml import etree

from blocks.nodes.lines import plain
from blocks.nodes.node import MATH, TASK, Kind, Nest, Node, Run
from blocks.writers.html import MARK_TAGS

_MARKS = {tag: bit for bit, tag in MARK_TAGS}
_INLINE = {*_MARKS, "a", "span", "br"}
_HEADING = re.compile("h[1-6]")
_CHECKBOX = re.compile(r"\[[x ]\](?= )")


def read_html(html: str) -> list[Node]:
    """Footnotes come back as plain text, since a part of a document may hold a mark without its note."""
    root = etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True)) if html else None
    return [] if root is None else list(_blocks(root, (), count(1)))


def _node(kind: Kind, text: str, nesting: tuple[Nest, ...], **fields: Any) -> Node:
    return Node(kind, text, 0, 0, (0, 0, 0, 0), nesting=nesting, **fields)


def _blocks(parent: etree._Element, nesting: tuple[Nest, ...], ids: Iterator[int]) -> Iterator[Node]:
    """The nodes inside an element. `ids` numbers the lists, items and quotations."""
    if runs := _runs(parent):
        if box := parent.tag == "li" and not runs[0].marks and runs[0].link is None and _CHECKBOX.match(runs[0].text):
            runs = (Run(box[0], TASK), Run(runs[0].text[box.end() :]), *runs[1:])
        kinds: dict[str, Kind] = {"li": "list_item", "dt": "list_item", "figcaption": "caption"}
        yield _node(kinds.get(parent.tag, "paragraph"), plain(runs), nesting, runs=runs)
    for child in parent.iterchildren(etree.Element):
        if child.tag not in _INLINE:
            yield from _block(child, nesting, ids)


def _block(element: etree._Element, nesting: tuple[Nest, ...], ids: Iterator[int]) -> Iterator[Node]:
    tag = element.tag
    if tag in ("ul", "ol", "dl"):
        container, item, number = next(ids), 0, 0
        for child in element:
            item = item if child.tag == "dd" else next(ids)
            number = int(child.get("value", number + 1))
            yield from _blocks(child, (*nesting, Nest(tag, container, item, number)), ids)
    elif tag == "blockquote":
        yield from _blocks(element, (*nesting, Nest("blockquote", next(ids), alert=element.get("class", ""))), ids)
    elif tag == "pre":
        language = element.xpath("string(code/@class)").removeprefix("language-")
        yield _node("code", "".join(element.itertext()), nesting, language=language or None)
    elif tag == "table":
        cells = tuple(tuple(map(_runs, row)) for row in element.iter("tr"))
        if element.find(".//th") is None:
            cells = (((),) * max(map(len, cells)), *cells)
        text = "\n".join("\t".join(plain(cell).replace("\n", " ") for cell in row) for row in cells)
        yield _node("table", text, nesting, cells=cells)
    elif tag == "img":
        yield _node("image", "", nesting, image=element.get("src"), alt=element.get("alt"))
    elif element.get("class") == "math":
        yield _node("formula", element.text, nesting)
    elif _HEADING.fullmatch(tag):
        runs = _runs(element)
        yield _node("heading", plain(runs), nesting, runs=runs, level=int(tag[1]), anchor=element.get("id"))
    else:
        yield from _blocks(element, nesting, ids)


def _runs(element: etree._Element, marks: int = 0, link: str | None = None) -> tuple[Run, ...]:
    """The inline text of an element, without that of the blocks inside it."""
    runs = [Run(element.text or "", marks, link)]
    for child in element:
        if child.tag == "br":
            runs.append(Run("\n", marks, link))
        elif child.tag == "span":
            runs.append(Run("".join(run.text for run in _runs(child))[1:-1], marks | MATH, link))
        elif child.tag == "sup" and child.xpath("starts-with(a/@href, '#note-')"):
            runs.append(Run("".join(child.itertext()), marks, link))
        elif child.tag in _INLINE:
            runs += _runs(child, marks | _MARKS.get(child.tag, 0), child.get("href", link))
        runs.append(Run(child.tail or "", marks, link))
    return tuple([run for run in runs if run.text])
