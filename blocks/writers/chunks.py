"""Cuts a document's tree into chunks: between sections, then between posts and list items, then between leaves."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from msgspec.structs import replace

from blocks.document_tree import LISTS, QUOTES, Branch, Leaf, Placed, assemble, to_text, walk
from blocks.nodes.node import TextRun
from blocks.nodes.note_pairs import unmarked
from blocks.writers.chunk_record import CHUNK_CHARACTERS, Chunk, check_size
from blocks.writers.markdown import to_markdown
from blocks.writers.pieces import cut, written_size

_SAFE_IN_FRAGMENT = "/?:@!$&'*+,;="
_ROUTE = ("/", "!")  # a fragment that begins so names a page, and no place in one
_MIN_ROOM_SHARE = 0.25  # of a chunk, that headings must leave for the text under them


def chunks_of(url: str, title: str | None, tree: Branch, size: int = CHUNK_CHARACTERS) -> list[Chunk]:
    """Each chunk's `text` is the next part of the document's."""
    check_size(size)
    chunks: list[Chunk] = []
    seen: Counter[str] = Counter()
    for above, section in _sections(tree):
        headings = [heading.text for heading in above]
        if title and headings[:1] != [title]:
            headings.insert(0, title)
        for leaves in _Packer(size).pack(section):
            part, first = assemble(leaves), leaves[0][1]
            markdown = to_markdown(part)
            seen[markdown] += 1
            name = uuid.uuid5(uuid.NAMESPACE_URL, f"{url}\n{seen[markdown]}\n{markdown}")
            text = to_text(part).strip("\n" if first.kind in ("code", "table") else None)
            chunks.append(Chunk(str(name), url, _link(url, above, first.page), list(headings), markdown, text))
    return chunks


def _link(url: str, headings: Sequence[Leaf], page: int | None) -> str:
    """A heading that has no anchor is reached by that of the nearest one above it."""
    anchor = f"page={page}" if page else next((each.anchor for each in reversed(headings) if each.anchor), None)
    address, _, fragment = url.partition("#")
    if not anchor or (fragment.startswith(_ROUTE) and not anchor.startswith(_ROUTE)):
        return url
    return f"{address}#{quote(anchor, _SAFE_IN_FRAGMENT + '%' * anchor.startswith(_ROUTE))}"


def _is_lead_in(leaf: Leaf) -> bool:
    """A heading, or the line that names a post's author, stays with what follows."""
    return leaf.kind == "heading" or leaf.node is None


def _sections(tree: Branch) -> Iterator[tuple[list[Leaf], list[Placed]]]:
    """Each section's own leaves, with its path of headings. A bare heading joins the next section, or the last."""
    headings: list[Leaf] = []
    section: list[Placed] = []
    current, filled = None, 0  # the innermost section of the last leaf that is no lead-in, and the leaves up to that
    for path, leaf in walk(tree):
        sections = [branch for branch in path if branch.kind == "section"]
        if not _is_lead_in(leaf) and sections and sections[-1] is not current:
            if filled:
                yield headings, section[:filled]
            current, section = sections[-1], section[filled:]
            headings = [next(walk(branch))[1] for branch in sections]
        section += _standing_alone(path[len(sections) :], leaf)
        filled = filled if _is_lead_in(leaf) else len(section)
    if section:
        yield headings, section


def _standing_alone(path: tuple[Branch, ...], leaf: Leaf) -> Iterator[Placed]:
    """Footnotes become plain text, since a chunk may hold a mark without its note. A caption becomes a line."""
    path = tuple([branch for branch in path if branch.kind != "note"])
    cells = tuple([tuple(map(unmarked, row)) for row in leaf.cells])
    yield path, replace(leaf, runs=unmarked(leaf.runs), cells=cells, caption=None)
    if leaf.caption:
        yield path, Leaf("caption", leaf.caption, leaf.node, (TextRun(leaf.caption),), page=leaf.page, plain="")


def _units(leaves: Sequence[Placed], depth: int) -> Iterator[tuple[list[Placed], int]]:
    """The leaves by their branches at this depth, each with the depth below. Only a list need not stay together."""
    for _, members in groupby(leaves, lambda placed: id(placed[0][depth] if depth < len(placed[0]) else placed)):
        unit = list(members)
        is_list = depth < len(unit[0][0]) and unit[0][0][depth].kind in LISTS
        yield from _units(unit, depth + 1) if is_list else [(unit, depth + 1)]


class _Packer:
    """Fills one chunk after another."""

    def __init__(self, size: int) -> None:
        self._full: list[list[Placed]] = []
        self._held: list[Placed] = []
        self._size, self._used = size, 0

    def pack(self, section: Sequence[Placed]) -> list[list[Placed]]:
        self._place(section, 0)
        self._close(keep_headings=False)
        return self._full

    def _place(self, leaves: Sequence[Placed], depth: int) -> None:
        for unit, below in _units(leaves, depth):
            path, needed = unit[0][0], written_size(unit)
            if needed > self._room(path) and (needed <= self._size or len(unit) == 1):
                self._close()
            if needed <= self._room(path):
                self._hold(unit, needed)
            elif len(unit) > 1:
                self._place(unit, below)
            else:
                self._place_pieces(*unit[0])

    def _place_pieces(self, path: tuple[Branch, ...], leaf: Leaf) -> None:
        if _is_lead_in(leaf) or self._room(path) < _MIN_ROOM_SHARE * self._size:
            self._close(keep_headings=False)
        pieces = list(cut(path, leaf, self._room(path), self._size)) or [leaf]
        for place, (piece, text) in enumerate(zip(pieces, _plain_texts(leaf, pieces), strict=True)):
            if place:
                self._close(keep_headings=False)
            unit = [(path, replace(piece, plain=text))]
            self._hold(unit, written_size(unit))

    def _room(self, path: tuple[Branch, ...]) -> int:
        return self._size - self._used - self._gap(path)

    def _gap(self, path: tuple[Branch, ...]) -> int:
        """The most that can stand before a leaf: an empty line, which inside a quotation has its marks."""
        if not self._held:
            return 0
        if not any(branch.kind in QUOTES for branch in path):
            return 2
        return 2 + sum(2 + len(str(branch.number)) for branch in path if branch.kind in (*QUOTES, "li", "item"))

    def _hold(self, unit: list[Placed], needed: int) -> None:
        self._used += self._gap(unit[0][0]) + needed
        self._held += unit

    def _close(self, keep_headings: bool = True) -> None:
        """Ends the chunk. The headings at its end open the next."""
        stop = len(self._held)
        while keep_headings and stop and _is_lead_in(self._held[stop - 1][1]):
            stop -= 1
        if stop:
            self._full.append(self._held[:stop])
            self._held = self._held[stop:]
            self._used = written_size(self._held)


def _plain_texts(leaf: Leaf, pieces: Sequence[Leaf]) -> Iterator[str]:
    """The leaf's plain text, divided as its pieces are. White space is not counted, since cutting drops some."""
    text = leaf.plain_text
    ends = [0, *(sign.end() for sign in re.finditer(r"\S", text))]
    start, counted = 0, max(_unspaced(text).find(_unspaced(leaf.text)), 0)
    for piece in pieces[:-1]:
        counted = min(counted + len(_unspaced(piece.text)), len(ends) - 1)
        yield text[start : ends[counted]]
        start = ends[counted]
    yield text[start:]


def _unspaced(text: str) -> str:
    return "".join(text.split())
