"""Writes nodes as a small, inert subset of HTML: nothing of the page's own markup is copied."""

import re
from collections.abc import Iterable, Mapping, Sequence

from lxml import etree
from msgspec.structs import replace

from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, NOTE, STRUCK, SUBSCRIPT, SUPERSCRIPT, Nest, Node, Run
from blocks.writers.footnotes import note_name, pair_notes
from blocks.writers.markdown import shared_levels

MARK_TAGS = (
    (BOLD, "strong"),
    (ITALIC, "em"),
    (STRUCK, "del"),
    (SUPERSCRIPT, "sup"),
    (SUBSCRIPT, "sub"),
    (CODE, "code"),
)
_RIGHT_TO_LEFT = re.compile(
    "[\\u05d0-\\u05f2\\u0620-\\u064a\\u066e-\\u06d3\\u0710-\\u08c9\\ufb1d-\\ufdfb\\ufe70-\\ufefc]"
)


def _direction(text: str) -> str | None:
    """By the greater part of the letters, with room for names in Latin ones. None if there are no letters."""
    letters = 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))
    if not letters:
        return "ltr" if any(map(str.isalpha, text)) else None
    return "rtl" if 3 * letters > sum(map(str.isalpha, text)) else "ltr"


def _write(parent: etree._Element, runs: Sequence[Run], mask: int = -1) -> None:
    last = None  # the child after which loose text goes
    for run in runs:
        holder, marks = parent, run.marks & mask
        if marks & NOTE:
            holder = etree.SubElement(etree.SubElement(holder, "sup"), "a", href=f"#note-{note_name(run.text)}")
        elif run.link is not None:
            holder = etree.SubElement(holder, "a", href=run.link)
        if marks & MATH:
            holder = etree.SubElement(holder, "span", {"class": "math"})
        elif marks:
            for bit, tag in MARK_TAGS:
                if marks & bit:
                    holder = etree.SubElement(holder, tag)
        first, *rest = (f"${run.text}$" if marks & MATH else run.text).split("\n")
        if holder is parent and last is not None:
            last.tail = (last.tail or "") + first
        else:
            holder.text = (holder.text or "") + first
        for line in rest:
            etree.SubElement(holder, "br").tail = line
        if rest or holder is not parent:
            last = parent[-1]


def _append(parent: etree._Element, node: Node, caption: str | None) -> etree._Element:
    """Returns the element that holds the node."""
    if node.kind == "code":
        attributes = {"class": f"language-{node.language}"} if node.language else {}
        etree.SubElement(etree.SubElement(parent, "pre"), "code", attributes).text = node.text
    elif node.kind == "formula":
        etree.SubElement(parent, "p", {"class": "math"}).text = node.text
    elif node.kind == "table":
        table = etree.SubElement(parent, "table")
        for number, cells in enumerate(node.cells):
            if not (number or any(cells)):
                continue
            row = etree.SubElement(table, "tr")
            for cell in cells:
                _write(etree.SubElement(row, "td" if number else "th"), cell, -1 if number else ~BOLD)
    elif node.image:
        figure = etree.SubElement(parent, "figure")
        etree.SubElement(figure, "img", src=node.image, alt=node.alt or "")
        if caption:
            etree.SubElement(figure, "figcaption").text = caption
    elif node.kind == "caption" and _ends_with(parent, "figure"):
        _write(etree.SubElement(parent[-1], "figcaption"), node.runs)
    elif node.kind == "heading":
        _write(etree.SubElement(parent, f"h{node.level}", {"id": node.anchor} if node.anchor else {}), node.runs, ~BOLD)
    elif parent.tag in ("li", "dt") and parent.text is None and not len(parent):
        _write(parent, node.runs)
        return parent
    else:
        _write(etree.SubElement(parent, "p"), node.runs)
    return parent[-1]


def _ends_with(parent: etree._Element, tag: str) -> bool:
    return bool(next(reversed(parent), parent).tag == tag)


def _open(parent: etree._Element, nest: Nest, before: Nest | None, node: Node) -> etree._Element:
    """The element for one more level of nesting. `before` is the previous node's at this level, if it has one."""
    if nest.tag == "note":
        return etree.SubElement(parent, "aside", id=f"note-{note_name(node.runs[0].text)}", role="doc-footnote")
    if nest.tag == "callout":
        return etree.SubElement(parent, "blockquote", {"class": nest.alert} if nest.alert else {}, role="note")
    goes_on = before is not None and (before.tag, before.container) == (nest.tag, nest.container)
    holder = parent[-1] if goes_on else etree.SubElement(parent, nest.tag)
    if nest.tag in ("blockquote", "dl"):
        return holder
    in_step = nest.tag == "ul" or nest.number == 1 + (before.number if before and goes_on else 0)
    return etree.SubElement(holder, "li", {} if in_step else {"value": str(nest.number)})


def _inside(holder: etree._Element, is_term: bool) -> etree._Element:
    """Where a node or a deeper level goes: in a definition list, that is a term or the definition after it."""
    if holder.tag != "dl":
        return holder
    return (
        holder[-1] if not is_term and _ends_with(holder, "dd") else etree.SubElement(holder, "dt" if is_term else "dd")
    )


def to_html(nodes: Iterable[Node], captions: Mapping[str, str]) -> str:
    """`captions` holds, by image URL, the captions that are not among the nodes."""
    paired = pair_notes(nodes)
    prose = "".join([node.text for node in paired if node.kind != "code"])
    direction = _direction(prose) or "ltr"
    is_mixed = not prose.isascii() and _RIGHT_TO_LEFT.search(prose) is not None
    root = etree.Element("article", {"dir": "rtl"} if direction == "rtl" else {})
    nesting: Sequence[Nest] = ()
    open_elements = [root]
    for node in paired:
        shared = shared_levels(nesting, node.nesting)
        del open_elements[shared + 1 :]
        for level, nest in enumerate(node.nesting[shared:], shared):
            before = nesting[level] if level == shared < len(nesting) else None
            open_elements.append(_open(_inside(open_elements[-1], is_term=False), nest, before, node))
        if shared < len(node.nesting) and node.nesting[-1].tag == "note":
            node = replace(node, runs=(Run(node.runs[0].text), *node.runs[1:]))
        nesting = node.nesting
        written = _append(_inside(open_elements[-1], node.kind == "list_item"), node, captions.get(node.image or ""))
        if is_mixed and (own := "ltr" if node.kind == "code" else _direction(node.text)) and own != direction:
            written.set("dir", own)
    return str(etree.tostring(root, encoding="unicode", method="html"))
