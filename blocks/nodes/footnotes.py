"""Finds footnotes and margin notes, and the marks that refer to them."""

import re
from urllib.parse import unquote

from msgspec import Struct

from blocks.nodes.lines import slice_runs
from blocks.nodes.node import NOTE, TextRun
from blocks.phrases import any_of
from blocks.snapshot import POPUP_NOTE, SHIFT, Element
from blocks.text import printable
from blocks.tree import HEADING_TAGS, Tree

_MARK = re.compile(
    rf"[\[(（【]?\s*({any_of('nodes.note')}?\d{{1,3}}|[a-z]|[ivx]{{2,5}}|[*†‡§]{{1,3}})\s*[\])）】]?", re.IGNORECASE
)
# How a note may start. Its number is missing where that was a link back to the mark.
_OWN_LABEL = re.compile(
    r"(?:[\[(（【]\s*(?P<bracketed>[^\])）】]{0,10}?)\s*[\])）】]"
    r"|(?P<numbered>\w{1,5})(?:[.):](?!\S)|、)|\^|[.:](?= ))[.:：]?\s*"
)
_NOTE_NAME = re.compile(r"foot-?note|noteref|fnref|\bfn\b", re.I)
_SIDE_NOTE_NAME = re.compile(r"(?:^|\s)(?:side|margin)[-_]?note(?:\s|$)", re.I)
_MARGIN_NAME = re.compile(r"(?:side|margin)[-_]?note|(?:column|note)[-_]margin", re.I)
_NO_WORDING = re.compile(r"^[\W\d]+|\W+")
_BACKLINK_NAME = re.compile(r"back-?(?:link|ref)|reversefootnote|footnote-(?:back|return)", re.I)
_BACKLINK = re.compile(r"[↩↑^⤴⏎][\ufe0e\ufe0f\s\d]*")
_NOT_IN_NOTES = HEADING_TAGS | {"section", "article", "figure", "body", "html"}
_MAX_MARK_CHARACTERS = 10
_MAX_NOTE_CHARACTERS = 4000
_MAX_EQUAL_NOTES = 200
_MIN_UNNAMED_NOTE_CHARACTERS = 20


class Footnotes(Struct, frozen=True):
    """Elements by their part in a page's footnotes, each with its mark, such as "[1]"."""

    references: dict[int, str] = {}
    bodies: dict[int, str] = {}
    labels: set[int] = set()  # terms that only repeat the mark of the note after them
    side_marks: set[tuple[str | None, str]] = set()  # the shown mark and the wording of each margin or pop-up note
    listed: dict[str, list[int]] = {}  # footnotes and list items by their wording, once a margin note has been met


def find_notes(tree: Tree) -> Footnotes:
    """A footnote is what a raised or bracketed mark links to further down the page."""
    notes, elements = Footnotes(), tree.elements
    links = [
        index
        for index, element in enumerate(elements)
        if element.tag == "a"
        and 0 < tree.characters[index] <= _MAX_MARK_CHARACTERS
        and "#" in element.attrs.get("href", "")
    ]
    targets: dict[str | None, int] = {}
    for index in links:
        shown = printable(tree.snapshot.text(index))
        if not (mark := _MARK.fullmatch(shown)) or not (shown[0] in "[【" or _is_set_as_mark(tree, index)):
            continue
        targets = targets or {e.attrs.get("id") or e.attrs.get("name"): at for at, e in enumerate(elements)}
        target = targets.get(unquote(elements[index].attrs["href"].partition("#")[2]), 0)
        body = _body_at(tree, target) if target > index else None
        if body is not None and not tree.holds(body, index):
            notes.references[index] = notes.bodies.setdefault(body, f"[{mark[1]}]")
            if body > target:
                notes.labels.add(target)
    return notes


def _is_set_as_mark(tree: Tree, index: int) -> bool:
    link = tree.elements[index]
    near = [tree.elements[link.parent], *tree.elements[index : tree.stop[index]]]
    names = f"{link.attrs.get('class')} {link.attrs.get('role')} {link.attrs.get('rel')}"
    return any("sup" in (element.tag, element.attrs.get(SHIFT)) for element in near) or bool(_NOTE_NAME.search(names))


def _body_at(tree: Tree, index: int) -> int | None:
    """The block that the target of a mark is, or opens."""
    elements = tree.elements
    while index > 0 and tree.inline_styles[elements[index].style]:
        siblings = elements[elements[index].parent].children
        if next(child for child in siblings if isinstance(child, int) or child.strip(" \n[")) != index:
            return None
        index = elements[index].parent
    if elements[index].tag == "dt" and tree.stop[index] < len(elements) and elements[tree.stop[index]].tag == "dd":
        index = tree.stop[index]
    if not 0 < tree.characters[index] <= _MAX_NOTE_CHARACTERS:
        return None
    return None if tree.has_tag(index, _NOT_IN_NOTES) else index


def is_side_note(tree: Tree, index: int, element: Element) -> bool:
    """Whether an element that is met in the middle of a line is a note in the margin or a pop-up."""
    if POPUP_NOTE in element.attrs:
        return True
    if _SIDE_NOTE_NAME.search(element.attrs.get("class", "")):
        return tree.characters[index] > _MAX_MARK_CHARACTERS // 2
    style = tree.styles[element.style]
    if element.tag not in ("span", "small") or not (style.floated or style.position == "absolute"):
        return False
    parent = tree.elements[element.parent]
    is_in_sentence = parent.tag == "p" and isinstance(last := parent.children[-1], str) and bool(last.strip())
    has_image = tree.has_tag(index, {"img"})
    is_smaller = style.font_size < tree.styles[parent.style].font_size
    return is_in_sentence and is_smaller and not has_image and tree.characters[index] >= _MIN_UNNAMED_NOTE_CHARACTERS


def wording(tree: Tree, index: int) -> str:
    """A note's letters and digits, less the number before them."""
    return _NO_WORDING.sub("", tree.snapshot.text(index))


def listed_copy(tree: Tree, index: int, notes: Footnotes, mark: str | None) -> int | None:
    """The footnote, or the later item of a list, that says the same as this note in the margin."""
    if not notes.listed:
        notes.listed[""] = []  # so that a page without lists is searched only once
        for at, element in enumerate(tree.elements):
            is_listed = at in notes.bodies or (element.tag == "li" and tree.characters[at] <= _MAX_NOTE_CHARACTERS)
            if is_listed and not is_side_note(tree, at, element) and (words := wording(tree, at)):
                notes.listed.setdefault(words, []).append(at)
    alike = notes.listed.get(wording(tree, index), [])[:_MAX_EQUAL_NOTES]
    copies = [at for at in alike if at >= tree.stop[index] or (at in notes.bodies and tree.stop[at] <= index)]
    # Several notes may say "Ibid."
    return min(copies, key=lambda at: (notes.bodies.get(at, "") != mark, at in notes.bodies, at), default=None)


def repeats_footnote(tree: Tree, index: int, element: Element, notes: Footnotes) -> bool:
    """Whether this is a copy in the margin of a footnote that has its mark already."""
    if index in notes.bodies or not _MARGIN_NAME.search(element.attrs.get("class", "")):
        return False
    return listed_copy(tree, index, notes, None) in notes.bodies


def as_mark(text: str) -> str | None:
    match = _MARK.fullmatch(text.strip())
    return f"[{match[1]}]" if match else None


def is_backlink(tree: Tree, index: int, element: Element) -> bool:
    """Whether an element of a note only leads back to its mark."""
    if tree.characters[index] > 4 * _MAX_MARK_CHARACTERS:
        return False
    if _BACKLINK_NAME.search(f"{element.attrs.get('class')} {element.attrs.get('role')}"):
        return True
    return element.tag == "a" and _BACKLINK.fullmatch(tree.snapshot.text(index)) is not None


def with_mark(runs: tuple[TextRun, ...], mark: str) -> tuple[TextRun, ...]:
    """A note's first line with the mark in place of the page's own label. Empty if that label was all of it."""
    name, line = mark[1:-1], "".join([run.text for run in runs])
    label = _OWN_LABEL.match(line)
    skipped = label.end() if label and (label["bracketed"] or label["numbered"] or name) == name else 0
    if not skipped and runs[0].text.strip() == name:
        skipped = len(line) - len(line.strip().removeprefix(name).lstrip())
    rest = slice_runs(runs, skipped, len(line))
    return (TextRun(mark, NOTE), TextRun(" "), *rest) if rest else ()
