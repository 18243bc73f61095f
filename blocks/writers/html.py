"""Writes nodes as a small, inert subset of HTML: nothing of the page's own markup is copied."""

from collections.abc import Iterable, Mapping, Sequence

from lxml import etree

from blocks.nodes.node import BOLD, CODE, ITALIC, MATH, STRUCK, SUBSCRIPT, SUPERSCRIPT, Nest, Node, Run
from blocks.writers.markdown import shared_levels

_TAGS = ((BOLD, "strong"), (ITALIC, "em"), (STRUCK, "del"), (SUPERSCRIPT, "sup"), (SUBSCRIPT, "sub"), (CODE, "code"))


def _write(parent: etree._Element, runs: Sequence[Run], mask: int = -1) -> None:
    last = None  # the child after which loose text goes
    for run in runs:
        holder, marks = parent, run.marks & mask
        if run.link is not None:
            holder = etree.SubElement(holder, "a", href=run.link)
        if marks & MATH:
            holder = etree.SubElement(holder, "span", {"class": "math"})
        elif marks:
            for bit, tag in _TAGS:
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


def _append(parent: etree._Element, node: Node, caption: str | None) -> None:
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
        _write(etree.SubElement(parent, f"h{node.level}"), node.runs, ~BOLD)
    elif parent.tag == "li" and parent.text is None and not len(parent):
        _write(parent, node.runs)
    else:
        _write(etree.SubElement(parent, "p"), node.runs)


def _ends_with(parent: etree._Element, tag: str) -> bool:
    return bool(next(reversed(parent), parent).tag == tag)


def to_html(nodes: Iterable[Node], captions: Mapping[str, str]) -> str:
    """`captions` holds, by image URL, the captions that are not among the nodes."""
    root = etree.Element("article")
    nesting: Sequence[Nest] = ()
    open_elements = [root]
    for node in nodes:
        shared = shared_levels(nesting, node.nesting)
        del open_elements[shared + 1 :]
        for level, nest in enumerate(node.nesting[shared:], shared):
            parent = open_elements[-1]
            if level == shared < len(nesting) and nesting[level].container == nest.container:
                holder = parent[-1]
            else:
                holder = etree.SubElement(parent, nest.tag)
            if nest.tag != "blockquote":
                in_step = nest.tag == "ul" or nest.number == 1 + (
                    nesting[level].number if _ends_with(holder, "li") else 0
                )
                holder = etree.SubElement(holder, "li", {} if in_step else {"value": str(nest.number)})
            open_elements.append(holder)
        nesting = node.nesting
        _append(open_elements[-1], node, captions.get(node.image or ""))
    return str(etree.tostring(root, encoding="unicode", method="html"))
