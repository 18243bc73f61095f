"""Cuts a document into chunks along its own structure: sections, then posts and list items, then nodes."""

import uuid
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from urllib.parse import quote

from msgspec import Struct

from blocks.nodes.node import BOLD, Node, Run
from blocks.records.record import Post
from blocks.writers.alignment import Alignment, squeezed
from blocks.writers.data import CHUNK_CHARACTERS, Chunk, check_size
from blocks.writers.html_reader import read_html
from blocks.writers.markdown import to_markdown
from blocks.writers.pieces import cut, written_size

_SAFE_IN_FRAGMENT = "/?:@!$&'*+,;="
_ROUTE = ("/", "!")  # a fragment that begins so names a page, and no place in one
_MIN_ROOM_SHARE = 0.25  # of a chunk, that headings must leave for the text under them


class _Entry(Struct, frozen=True):
    node: Node
    end: int  # the characters of the body up to its end, white space not counted
    post: int | None = None
    leads: bool = False  # a heading, or the line that names a post's author: it stays with what follows


def chunks_of(
    url: str, title: str | None, html: str, text: str, posts: Sequence[Post], size: int = CHUNK_CHARACTERS
) -> list[Chunk]:
    """The arguments are the document's fields. Each chunk's `text` is the next stretch of the document's."""
    check_size(size)
    nodes = read_html(html)
    alignment = Alignment([node.text for node in nodes], text)
    packed = [(path, part) for path, entries in _sections(_entries(nodes, posts)) for part in _pack(entries, size)]
    chunks: list[Chunk] = []
    seen: Counter[str] = Counter()
    start = 0
    for place, (path, entries) in enumerate(packed, 1):
        stop = alignment.offset(entries[-1].end) if place < len(packed) else len(text)
        markdown = to_markdown([entry.node for entry in entries], {})
        seen[markdown] += 1
        headings = [node.text for node in path]
        if title and headings[:1] != [title]:
            headings.insert(0, title)
        name = uuid.uuid5(uuid.NAMESPACE_URL, f"{url}\n{seen[markdown]}\n{markdown}")
        own_text = text[start:stop].strip("\n" if entries[0].node.kind in ("code", "table") else None)
        chunks.append(Chunk(str(name), url, _link(url, path), headings, markdown, own_text))
        start = stop
    return chunks


def _link(url: str, path: Sequence[Node]) -> str:
    """A heading that has no anchor is reached by that of the nearest one above it."""
    anchor = next((node.anchor for node in reversed(path) if node.anchor), None)
    page, _, fragment = url.partition("#")
    if not anchor or (fragment.startswith(_ROUTE) and not anchor.startswith(_ROUTE)):
        return url
    return f"{page}#{quote(anchor, _SAFE_IN_FRAGMENT + '%' * anchor.startswith(_ROUTE))}"


def _entries(nodes: Sequence[Node], posts: Sequence[Post]) -> list[_Entry]:
    spans = list(_post_spans(nodes, posts))
    post_of = {index: span.start for span in spans for index in span}
    entries, end = [], 0
    for index, node in enumerate(nodes):
        end += len(squeezed(node.text))
        entries.append(_Entry(node, end, post_of.get(index), node.kind == "heading" or post_of.get(index) == index))
    return entries


def _name_of(post: Post) -> Run:
    return Run(post.author or post.date or "* * *", BOLD)


def _post_spans(nodes: Sequence[Node], posts: Sequence[Post]) -> Iterator[range]:
    """Each post of a thread, from the line that `RecordWriter` puts above it. An article's comments are not there."""
    names = set(map(_name_of, posts))
    named = [index for index, node in enumerate(nodes) if node.runs and node.runs[0] in names and not node.nesting]
    stop = 0
    for post in posts:
        name, body = _name_of(post), squeezed(post.text)
        starts = (at for at in islice(named, bisect_left(named, stop), None) if nodes[at].runs[0] == name)
        start = next((at for at in starts if nodes[at].text.endswith(post.date or "")), None)
        if start is None:
            continue
        read, end = "", start + 1
        while end < len(nodes) and not (read == body and nodes[end].text):
            line = squeezed(nodes[end].text)
            if body.startswith(line, len(read)):
                read += line
            elif nodes[end].runs and nodes[end].runs[0] in names:
                break
            end += 1
        if read or not body:
            stop = end
            yield range(start, stop)


def _sections(entries: Sequence[_Entry]) -> Iterator[tuple[list[Node], list[_Entry]]]:
    """Each section with its path of headings. A heading with nothing under it joins the next section, or the last."""
    last_text = max((index for index, entry in enumerate(entries) if not entry.leads), default=-1)
    path: list[Node] = []
    section: list[_Entry] = []
    for index, entry in enumerate(entries):
        node = entry.node
        if node.kind == "heading" and not node.nesting and entry.post is None and index < last_text:
            if section and not section[-1].leads:
                yield path, section
                section = []
            path = [*(above for above in path if above.level < node.level), node]
        section.append(entry)
    if section:
        yield path, section


def _units(entries: Sequence[_Entry], depth: int) -> Iterator[list[_Entry]]:
    """What stays together if it can: at depth 0 a post, and further down a list item, a quotation or a figure."""
    keys: list[object] = []
    for index, entry in enumerate(entries):
        node = entry.node
        if depth == 0:
            keys.append(entry.post)
        elif depth <= len(node.nesting):
            keys.append(node.nesting[depth - 1])
        elif index and node.kind == "caption" and depth == len(node.nesting) + 1 and entries[index - 1].node.image:
            keys.append(keys[-1])
        else:
            keys.append(index)
    for key, group in groupby(zip(keys, entries, strict=True), lambda pair: pair[0]):
        unit = [entry for _, entry in group]
        yield from _units(unit, 1) if key is None else [unit]


class _Packer:
    """Fills one chunk after another."""

    def __init__(self, size: int) -> None:
        self.full: list[list[_Entry]] = []
        self.held: list[_Entry] = []
        self._size, self._used = size, 0

    def place(self, unit: list[_Entry], depth: int) -> None:
        needed = written_size([entry.node for entry in unit])
        if needed > self._room(unit[0]) and (needed <= self._size or len(unit) == 1):
            self._close()
        if needed <= self._room(unit[0]):
            self._hold(unit, needed)
        elif len(unit) > 1:
            for part in _units(unit, depth + 1):
                self.place(part, depth + 1)
        else:
            self._place_pieces(unit[0])

    def _place_pieces(self, entry: _Entry) -> None:
        if entry.leads or self._room(entry) < _MIN_ROOM_SHARE * self._size:
            self._close(keep_headings=False)
        pieces = list(cut(entry.node, self._room(entry), self._size))
        end = entry.end - len(squeezed(entry.node.text))
        for place, piece in enumerate(pieces, 1):
            end = min(end + len(squeezed(piece.text)), entry.end) if place < len(pieces) else entry.end
            needed = written_size([piece])
            if place > 1:
                self._close(keep_headings=False)
            self._hold([_Entry(piece, end, entry.post, entry.leads)], needed)

    def _room(self, following: _Entry) -> int:
        return self._size - self._used - self._gap(following)

    def _gap(self, following: _Entry) -> int:
        """The most that can stand between two nodes: an empty line, which inside a quotation has its marks."""
        if not self.held:
            return 0
        nesting = following.node.nesting
        is_quoted = any(nest.tag == "blockquote" for nest in nesting)
        return 2 + is_quoted * sum(2 + len(str(nest.number)) for nest in nesting)

    def _hold(self, unit: list[_Entry], needed: int) -> None:
        self._used += self._gap(unit[0]) + needed
        self.held += unit

    def _close(self, keep_headings: bool = True) -> None:
        """Ends the chunk. The headings at its end open the next."""
        stop = len(self.held)
        while keep_headings and stop and self.held[stop - 1].leads:
            stop -= 1
        if stop:
            self.full.append(self.held[:stop])
            self.held = self.held[stop:]
            self._used = written_size([entry.node for entry in self.held])


def _pack(entries: Sequence[_Entry], size: int) -> list[list[_Entry]]:
    packer = _Packer(size)
    for unit in _units(entries, 0):
        packer.place(unit, 0 if unit[0].post is not None else 1)
    return [*packer.full, packer.held] if packer.held else packer.full
