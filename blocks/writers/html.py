"""Writes a document's tree as a small, inert subset of HTML: nothing of the page's own markup is copied."""

import re
from collections.abc import Sequence

from lxml import etree
from msgspec.structs import replace

from blocks.document_tree import Branch, Leaf, walk
from blocks.nodes.node import BOLD, CODE, ITALIC, LABEL, MATH, NOTE, STRUCK, SUBSCRIPT, SUPERSCRIPT, TextRun
from blocks.nodes.note_pairs import note_name

_MARK_TAGS = (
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
    """Right to left if over a third of the letters are, as such text has many Latin names. None without letters."""
    letters = 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))
    if not letters:
        return "ltr" if any(map(str.isalpha, text)) else None
    return "rtl" if 3 * letters > sum(map(str.isalpha, text)) else "ltr"


def _write(parent: etree._Element, runs: Sequence[TextRun], mask: int = -1) -> None:
    last = None  # the child after which loose text goes
    for run in runs:
        holder, marks = parent, run.marks & mask
        if marks & LABEL and parent.xpath("ancestor::ol[@type]"):
            continue
        if marks & NOTE:
            holder = etree.SubElement(etree.SubElement(holder, "sup"), "a", href=f"#note-{note_name(run.text)}")
        elif run.link is not None:
            holder = etree.SubElement(holder, "a", href=run.link)
        if marks & MATH:
            holder = etree.SubElement(holder, "span", {"class": "math"})
        elif marks:
            for bit, tag in _MARK_TAGS:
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


def _append(parent: etree._Element, leaf: Leaf) -> etree._Element:
    """Returns the element that holds the leaf."""
    if leaf.kind == "code":
        attributes = {"class": f"language-{leaf.language}"} if leaf.language else {}
        etree.SubElement(etree.SubElement(parent, "pre"), "code", attributes).text = leaf.text
    elif leaf.kind == "formula":
        etree.SubElement(parent, "p", {"class": "math"}).text = leaf.text
    elif leaf.kind == "table":
        table = etree.SubElement(parent, "table")
        for number, cells in enumerate(leaf.cells):
            if not (number or any(cells)):
                continue
            row, is_header = etree.SubElement(table, "tr"), number < leaf.header_rows
            for cell in cells:
                _write(etree.SubElement(row, "th" if is_header else "td"), cell, ~BOLD if is_header else -1)
    elif leaf.image:
        figure = etree.SubElement(parent, "figure")
        etree.SubElement(figure, "img", src=leaf.image, alt=leaf.alt or "")
        if leaf.caption:
            etree.SubElement(figure, "figcaption").text = leaf.caption
    elif leaf.kind == "caption" and _ends_with(parent, "figure"):
        _write(etree.SubElement(parent[-1], "figcaption"), leaf.runs)
    elif leaf.kind == "heading":
        _write(etree.SubElement(parent, f"h{leaf.level}", {"id": leaf.anchor} if leaf.anchor else {}), leaf.runs, ~BOLD)
    elif parent.tag in ("li", "dt") and parent.text is None and not len(parent):
        _write(parent, leaf.runs)
        return parent
    else:
        _write(etree.SubElement(parent, "p"), leaf.runs)
    return parent[-1]


def _ends_with(parent: etree._Element, tag: str) -> bool:
    return bool(next(reversed(parent), parent).tag == tag)


def _open(parent: etree._Element, branch: Branch) -> etree._Element:
    """The element that holds a branch's children. A section, a post and a figure add none."""
    if branch.kind in ("section", "post", "figure") or (branch.kind == "li" and parent.tag == "dl"):
        return parent
    if branch.kind in ("li", "item"):
        return etree.SubElement(parent, "li")
    parent = _inside(parent, is_term=False)
    if branch.kind == "note":
        return etree.SubElement(parent, "aside")
    if branch.kind == "callout":
        return etree.SubElement(parent, "blockquote", {"class": branch.alert} if branch.alert else {}, role="note")
    return etree.SubElement(parent, branch.kind)


def _inside(holder: etree._Element, is_term: bool) -> etree._Element:
    """Where a leaf or a branch goes: in a definition list, that is a term or the definition after it."""
    if holder.tag != "dl":
        return holder
    return (
        holder[-1] if not is_term and _ends_with(holder, "dd") else etree.SubElement(holder, "dt" if is_term else "dd")
    )


def to_html(tree: Branch) -> str:
    prose = "".join([leaf.text for _, leaf in walk(tree) if leaf.kind != "code"])
    direction = _direction(prose) or "ltr"
    is_mixed = not prose.isascii() and _RIGHT_TO_LEFT.search(prose) is not None
    root = etree.Element("article", {"dir": "rtl"} if direction == "rtl" else {})
    _fill(root, tree, direction if is_mixed else None)
    return str(etree.tostring(root, encoding="unicode", method="html"))


def _fill(holder: etree._Element, branch: Branch, direction: str | None) -> None:
    """Given the document's `direction`, a leaf that runs the other way is marked."""
    children, number = branch.children, 0
    if first := branch.note_opening():
        holder.attrib.update({"id": f"note-{note_name(first.runs[0].text)}", "role": "doc-footnote"})
        children = [replace(first, runs=(TextRun(first.runs[0].text), *first.runs[1:])), *children[1:]]
    for child in children:
        if isinstance(child, Branch):
            element = _open(holder, child)
            if branch.kind == "ol" and child.number != number + 1:
                element.set("value", str(child.number))
            if child.numbering:
                holder.set("type", holder.get("type", child.numbering))
            number = child.number
            _fill(element, child, direction)
        else:
            element = _append(_inside(holder, child.kind == "list_item"), child)
            if direction and (own := "ltr" if child.kind == "code" else _direction(child.text)) and own != direction:
                element.set("dir", own)
