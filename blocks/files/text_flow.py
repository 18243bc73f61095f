"""Mends the text of a PDF, which the edges of its pages and columns have cut: paragraphs, tables, lists, headings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from blocks.files.content import FileContent, Passage, Placement
from blocks.files.running_lines import HEADING_RATIO
from blocks.nodes.lines import set_line
from blocks.nodes.node import Nest, TextRun
from blocks.text import CJK, length

SAME_SIZE = 0.06  # as a share of the font size
LARGE_RATIO = 1.3  # to the body's size: a short passage this large is a heading, whatever its reader called it
MAX_HEADING_LENGTH = 200
MAX_LEVEL = 6
MAX_FOOTNOTES = 12  # that are looked past for a paragraph's first half
MIN_COLUMN_EM = 14
TABLE_FOOT_SHARE = 0.7  # of a page's height: a table that ends above this did not run out of room

_ENDS_SENTENCE = re.compile(r"""[.!?:。！？：؟।]["'”’)\]）」』]*(?:\^\S+|[⁰¹²³⁴-⁹]+)?$""")
_BROKEN_WORD = re.compile(r"[^\W\d_]{2}-$")
_STARTS_UNSPACED = re.compile(f"[{CJK}]")
_ORDINAL = re.compile(r"(\d{1,9})[.)]")


def body_size(content: FileContent) -> float:
    """The font size of most of the text."""
    sizes: Counter[float] = Counter()
    for passage in content.passages:
        if passage.place:
            sizes[passage.place.font_size] += len(passage.text)
    return max(sizes, key=sizes.__getitem__, default=0) or 1


def mended(
    passages: Sequence[Passage], heights: Sequence[float], running: Collection[int], size: float
) -> list[tuple[Passage, bool]]:
    """The passages, each with whether it is a running line. One that was cut stands where it begins."""
    pieces: list[list[Passage]] = []
    body: list[list[Passage]] = []
    flags = []
    for index, passage in enumerate(passages):
        if index not in running:
            passage = _with_true_kind(passage, size)
            if start := _continued(body, passage, heights):
                start.append(passage)
                continue
        pieces.append([passage])
        flags.append(index in running)
        if index not in running:
            body.append(pieces[-1])
    whole = [
        replace(each[0], kind="paragraph") if flag and each[0].runs else _whole(each)
        for each, flag in zip(pieces, flags, strict=True)
    ]
    return list(zip(_with_lists(_with_levels(whole), flags), flags, strict=True))


def _place(passage: Passage) -> Placement:
    assert passage.place
    return passage.place


def _with_true_kind(passage: Passage, size: float) -> Passage:
    """A heading is larger than the body, or bold and no sentence. The reader also takes plain lines for headings."""
    place = _place(passage)
    if passage.kind not in ("heading", "paragraph"):
        return passage
    text = passage.text
    is_short = length(text) <= MAX_HEADING_LENGTH and place.lines <= 3 and any(map(str.isalpha, text))
    if passage.kind == "paragraph":
        is_heading = place.font_size >= LARGE_RATIO * size and not _ENDS_SENTENCE.search(text)
    else:
        is_bold_line = place.bold and place.lines == 1 and not text[0].islower()
        is_heading = place.font_size > HEADING_RATIO * size or is_bold_line
    return replace(passage, kind="heading" if is_short and is_heading else "paragraph")


def _continued(body: Sequence[list[Passage]], passage: Passage, heights: Sequence[float]) -> list[Passage] | None:
    """The earlier pieces of the paragraph or table that this passage goes on with. Footnotes may lie between."""
    place = _place(passage)
    for pieces in body[: -MAX_FOOTNOTES - 1 : -1]:
        last = _place(pieces[-1])
        has_turned = last.page < place.page or last.top > place.top
        if last.page < place.page - 1:
            return None
        if passage.cells and pieces[-1].cells:
            is_cut = last.page < place.page and last.bottom > TABLE_FOOT_SHARE * heights[last.page - 1]
            return pieces if is_cut and _is_same_table(pieces[0], passage) else None
        if not (has_turned and last.font_size < (1 - SAME_SIZE) * place.font_size):
            return pieces if _runs_on(pieces[-1], passage) else None
    return None


def _is_same_table(first: Passage, passage: Passage) -> bool:
    """It has the same columns, and repeats the header or has none. A header of its own is bold."""
    if len(first.cells[0]) != len(passage.cells[0]):
        return False
    return first.cells[0] == passage.cells[0] or not _place(passage).bold


def _runs_on(before: Passage, after: Passage) -> bool:
    above, below = _place(before), _place(after)
    em = above.font_size
    if before.kind == after.kind == "code":
        return above.page < below.page
    if before.kind not in ("paragraph", "list_item") or after.kind != "paragraph":
        return False
    if abs(em - below.font_size) > SAME_SIZE * em or _ENDS_SENTENCE.search(before.text[-20:]):
        return False
    width = max(above.right - above.left, below.right - below.left)
    is_lower_case = after.text[0].islower()
    is_full = width > MIN_COLUMN_EM * em and above.end - above.left >= width - (6 if is_lower_case else 3) * em
    if above.page == below.page and below.top >= above.top:
        return is_full and below.top - above.bottom < 0.6 * em and abs(below.left - above.left) < 4 * em
    is_next_column = above.page < below.page or below.left > above.right
    return is_next_column and is_full and (is_lower_case or above.lines > 1 or bool(_STARTS_UNSPACED.match(after.text)))


def _whole(pieces: Sequence[Passage]) -> Passage:
    first, *rest = pieces
    if not rest:
        return first
    if first.cells:
        rows = [row for piece in rest for row in piece.cells[piece.cells[0] == first.cells[0] :]]
        return replace(first, cells=(*first.cells, *rows))
    if first.kind == "code":
        return replace(first, runs=(TextRun("\n".join([piece.text for piece in pieces])),))
    runs = [(run.text, run.marks, run.link) for run in first.runs]
    for piece in rest:
        text, marks, link = runs[-1]
        if _BROKEN_WORD.search(text[-3:]):
            runs[-1] = text[:-1] if piece.text[0].islower() else text, marks, link
        else:
            runs.append(("\n", 0, None))  # a space, but not between Chinese characters
        runs += [(run.text, run.marks, run.link) for run in piece.runs]
    return replace(first, runs=set_line(runs))


def _with_levels(passages: Sequence[Passage]) -> list[Passage]:
    """A heading's level is the rank of its size in the whole file."""
    sizes = sorted({round(_place(each).font_size) for each in passages if each.kind == "heading"}, reverse=True)
    levels = {size: min(rank, MAX_LEVEL) for rank, size in enumerate(sizes, 1)}
    return [
        replace(each, level=levels[round(_place(each).font_size)]) if each.kind == "heading" else each
        for each in passages
    ]


def _with_lists(passages: Sequence[Passage], running: Sequence[bool]) -> Iterator[Passage]:
    """Nests list items by their depth. Only a number stays as the `marker`: a label such as "a)" joins the text."""
    nests: list[tuple[int, Nest]] = []
    for index, (passage, is_running) in enumerate(zip(passages, running, strict=True)):
        ordinal = _ORDINAL.fullmatch(passage.marker) if passage.kind == "list_item" else None
        if not ordinal:
            label = (TextRun(f"{passage.marker} "),) if any(map(str.isalnum, passage.marker)) else ()
            passage = replace(passage, runs=label + passage.runs, marker="")
        if passage.kind != "list_item":
            nests = nests if is_running else []
            yield passage
            continue
        nest = Nest("ol", index, index, int(ordinal[1])) if ordinal else Nest("ul", index, index)
        for depth, sibling in nests:
            if (depth, sibling.tag) == (passage.level, nest.tag) and nest.number - sibling.number == bool(ordinal):
                nest = replace(nest, container=sibling.container)
        nests = [*(pair for pair in nests if pair[0] < passage.level), (passage.level, nest)]
        yield replace(passage, level=0, nesting=tuple([nest for _, nest in nests]))
