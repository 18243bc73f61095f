"""Cuts a leaf that is too large for one chunk into pieces, each of which is valid Markdown by itself."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from blocks.document_tree import Branch, Leaf, Placed, assemble
from blocks.nodes.lines import plain, slice_runs
from blocks.nodes.node import CODE, MATH, SHIFTED, Row, TextRun
from blocks.writers.markdown import to_markdown

_SENTENCE_END = re.compile(r"\n|[.!?…؟।][\"'”’)\]]*\s+|[。！？]+[”’」』）]*")
_CLAUSE_END = re.compile(r"[,;:،]\s+|[，；：、]")
_SPACE = re.compile(r"\s+")
_LINE_END = re.compile(r"\n")
_BLANKS = re.compile(r"[ \t]+")
_MAX_ABBREVIATION = 4  # letters

_Breaks = Callable[[str, int, int], list[int]]  # the places between two offsets where a text may be cut, best last


def written_size(leaves: Iterable[Placed]) -> int:
    return len(to_markdown(assemble(leaves)))


class _Room(Struct):
    """What the next piece has to fit in, with the marks of the branches around it."""

    path: tuple[Branch, ...]
    size: int

    def taken_by(self, piece: Leaf) -> int:
        return written_size([(self.path, piece)])


def cut(path: tuple[Branch, ...], leaf: Leaf, first_size: int, size: int) -> Iterator[Leaf]:
    """The first piece has less room where it follows a heading. A piece's `text` leaves out a repeated header."""
    room = _Room(path, first_size)
    for piece in (_table_pieces if leaf.cells else _text_pieces)(leaf, room):
        yield piece
        room.size = size


def _text_pieces(leaf: Leaf, room: _Room) -> Iterator[Leaf]:
    if leaf.runs:
        # The text of an item in a PDF begins with its number, which its runs lack.
        number = leaf.text.rpartition(plain(leaf.runs))[0] if leaf.kind == "list_item" and leaf.page else ""

        def line(start: int, stop: int) -> Leaf:
            runs = _trimmed(leaf.runs, start, stop)
            return replace(leaf, runs=runs, text=number * (not start) + plain(runs))

        yield from _pieces(leaf.runs, _prose_breaks, line, room)
    elif leaf.kind == "code":

        def code(start: int, stop: int) -> Leaf:
            return replace(leaf, text=leaf.text[start:stop].removesuffix("\n"))

        yield from _pieces([TextRun(leaf.text)], _code_breaks, code, room)
    elif leaf.kind == "formula":  # a part of a formula is no formula, so its source is given as code
        yield from _text_pieces(replace(leaf, kind="code", language="tex"), room)
    else:
        yield leaf


def _table_pieces(table: Leaf, room: _Room) -> Iterator[Leaf]:
    header, rows = table.cells[: table.header_rows], table.cells[table.header_rows :]
    new_header = list(header)  # until the first piece has taken its text

    def part(body: Sequence[Row]) -> Leaf:
        text = "\n".join("\t".join(map(plain, row)) for row in (*new_header, *body))
        return replace(table, cells=(*header, *body), text=text)

    def fitting(start: int) -> int:
        return _most(min(len(rows) - start, room.size), lambda count: part(rows[start : start + count]), room)

    def row_pieces(row: Row) -> Iterator[Leaf]:
        if 2 * room.taken_by(part(())) > room.size:  # the header would take over half of each piece
            for cells in (*new_header, row):
                runs = tuple(run for cell in cells if cell for run in (*cell, TextRun("\t")))[:-1]
                yield from _text_pieces(replace(table, kind="paragraph", cells=(), runs=runs), room) if runs else ()
            return
        spaced = [(*cell, TextRun("\n")) for cell in row]
        offsets = [0, *accumulate(sum(len(run.text) for run in cell) for cell in spaced)]

        def cells_between(start: int, stop: int) -> Leaf:
            return part([tuple(_trimmed(cell, start - at, stop - at) for cell, at in zip(row, offsets, strict=False))])

        yield from _pieces([run for cell in spaced for run in cell], _prose_breaks, cells_between, room)

    done = 0
    while new_header or done < len(rows):
        count = fitting(done)
        for piece in [part(rows[done : done + count])] if count else row_pieces(rows[done] if rows else ()):
            yield piece
            new_header = []
        new_header = []
        done += count or 1


def _code_breaks(text: str, start: int, stop: int) -> list[int]:
    return [found.end() for gap in (_BLANKS, _LINE_END) for found in gap.finditer(text, start, stop)]


def _prose_breaks(text: str, start: int, stop: int) -> list[int]:
    """A sentence's end is best, then a clause's, then a word's. A full stop that may be an abbreviation's is worst."""
    ranks = {found.end(): 1 for found in _SPACE.finditer(text, start, stop)}
    ranks |= {found.end(): 2 for found in _CLAUSE_END.finditer(text, start, stop)}
    ranks |= {found.end(): _rank_of_end(found) for found in _SENTENCE_END.finditer(text, start, stop)}
    middle = (start + stop) // 2  # a sure end before it is no better than a likely one, which fills the chunk
    return sorted(ranks, key=lambda place: (min(ranks[place], 3 if place < middle else 4), place))


def _rank_of_end(end: re.Match[str]) -> int:
    """Tells "z. B.", "pág. 4", "Prof. Li" and "3. Mai" from a sentence's end by their shape, in any language.

    The rank is 4 for a sure end, 3 for a likely one, and 0 for a likely abbreviation.
    """
    if end[0].rstrip() != ".":
        return 4
    before = end.string[max(end.start() - _MAX_ABBREVIATION - 1, 0) : end.start()]
    word, following = re.split(r"\W", before)[-1], end.string[end.end() : end.end() + 1]
    if following.islower() or following.isdigit():
        return 3 if len(word) > _MAX_ABBREVIATION or not word else 0
    is_caseless = word.isalpha() and word.lower() == word.upper()
    if not word or len(word) > _MAX_ABBREVIATION or (is_caseless and len(word) > 1):
        return 4
    return 3 if len(word) > 2 and not word.istitle() else 0


def _most(limit: int, make: Callable[[int], Leaf], room: _Room) -> int:
    """The largest count, up to the limit, of which the leaf fits."""
    return bisect_right(range(1, limit + 1), room.size, key=lambda count: room.taken_by(make(count)))


def _pieces(runs: Sequence[TextRun], breaks: _Breaks, make: Callable[[int, int], Leaf], room: _Room) -> Iterator[Leaf]:
    """`make` gives the leaf for a range of the runs' characters."""
    text = "".join(run.text for run in runs)
    ends = list(accumulate(len(run.text) for run in runs))

    def splits_a_span(offset: int) -> bool:
        at = bisect_right(ends, offset - 1)
        return offset < ends[at] and bool(runs[at].link or runs[at].marks & (CODE | MATH | SHIFTED))

    def end_of_piece(start: int) -> int:
        left = min(len(text) - start, room.size)
        limit = start + _most(left, lambda count: make(start, start + count), room)
        if not text[start:limit].strip():  # a link's address takes all the room, and cannot be cut
            return min(ends[bisect_right(ends, limit)], limit + max(room.size, 1)) if limit < len(text) else limit
        if limit == len(text):
            return limit
        places = breaks(text, start + 1, limit)
        fitting = (
            stop
            for stop in [*(stop for stop in reversed(places) if not splits_a_span(stop)), *reversed(places)]
            if text[start:stop].strip() and room.taken_by(make(start, stop)) <= room.size
        )
        return next(fitting, limit)

    start = 0
    while start < len(text):
        stop = end_of_piece(start)
        if text[start:stop].strip():
            yield make(start, stop)
        start = stop


def _trimmed(runs: Sequence[TextRun], start: int, stop: int) -> tuple[TextRun, ...]:
    """The runs between two offsets in their text, without white space at either end."""
    text = "".join([run.text for run in runs])[max(start, 0) : max(stop, 0)]
    start = max(start, 0) + len(text) - len(text.lstrip())
    return slice_runs(runs, start, start + len(text.strip()))
