"""Finds a PDF's running headers, footers and page numbers: the lines in its margins that its pages repeat."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from blocks.files.content import FileContent, Placement
from blocks.phrases import any_of

MARGIN_SHARE = 0.16  # of a page's height, at its top and at its foot
OUTER_SHARE = 0.08  # for a line that no repeat gives away
MIN_BODY_INSET_POINTS = 54  # with narrower margins, such a line may be the body's first
SIDE_SHARE = 0.08  # of its width
MAX_FOOTER_POINTS = 12
MAX_ROWS = 3
MAX_LINES = 3
MAX_CHARACTERS = 250
SAME_HEIGHT_POINTS = 4
HEADING_RATIO = 1.12  # to the size of the body text
MIN_SHARE_OF_PAGES = 0.4  # under a half, as left and right pages often differ
MIN_TABLE_SHARE = 0.9
MAX_USUAL_PAGE = 999

_NUMBER = re.compile(r"(?<![\d.,])\d{1,5}(?![\d]|[.,]\d)")
_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
# "7", "- vii -", "Page 7 of 9", "第 7 页 共 9 页"
_PAGE_NUMBER = re.compile(
    rf"[-–—·\[ ]*(?:\d{{1,3}}(?: ?/ ?\d{{1,3}})?|{_ROMAN}|(?:[^\W\d]+ )?\d+ {any_of('paging.of')} \d+"
    rf"|{any_of('paging.printed_page')})[-–—·\] ]*",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.:;,!?。：；，！？]$")


@dataclass(frozen=True, slots=True)
class _MarginLine:
    index: int  # among the passages
    text: str
    place: Placement
    at_top: bool
    row: int  # 0 for the outermost
    inset: float  # from the page's edge to its outer side, in points
    gap: float  # to the next row inwards
    size_ratio: float  # to the body text
    is_table: bool

    @property
    def is_large(self) -> bool:
        return self.size_ratio > HEADING_RATIO

    @property
    def is_small(self) -> bool:
        return self.size_ratio < 1

    @property
    def is_set_apart(self) -> bool:
        return self.gap >= 0.8 * self.place.font_size

    @property
    def is_worth_keeping_once(self) -> bool:
        """A title, or a sentence with the type and the margin of the body, as a warning on every page has."""
        is_like_body = not self.is_small and self.inset > MIN_BODY_INSET_POINTS
        return self.is_large or (is_like_body and bool(_SENTENCE_END.search(self.text)))


def running_lines(content: FileContent, body_size: float) -> set[int]:
    """The indices of those passages. A line goes only if all between it and the page's edge goes too."""
    lines = list(_margin_lines(content, body_size))
    found = {line.index for line in lines if _is_evident(line, content)} - _stray_numbers(lines, len(content.pages))
    for slot in _slots(lines):
        repeated = _repeated(slot, len(content.pages))
        found |= repeated
        # Where most pages have a running header, a line in its place is one too, as a short chapter's name is.
        if slot[0].at_top and 2 * len(repeated) > len(slot) and not _has_body_text(slot, content, repeated):
            headers = (line for line in slot if line.is_set_apart and line.place.lines == 1)
            found |= {line.index for line in headers if not line.is_worth_keeping_once}
    running = set(_side_stamps(content))
    for _, edge in groupby(lines, lambda line: (line.place.page, line.at_top)):
        for _, members in groupby(edge, lambda line: line.row):
            row = {line.index for line in members}
            running |= row & found
            if not row & found:
                break
    return running


def _margin_lines(content: FileContent, body_size: float) -> Iterator[_MarginLine]:
    """By page and edge, from the outside in."""
    placed = [(index, passage.place) for index, passage in enumerate(content.passages) if passage.place]
    for number, members in groupby(placed, lambda pair: pair[1].page):
        page, height = list(members), content.pages[number - 1].height
        for at_top in (True, False):
            spans = sorted(
                (at.top, at.bottom, index, at) if at_top else (height - at.bottom, height - at.top, index, at)
                for index, at in page
            )
            start = 0
            for row in range(MAX_ROWS):
                if start == len(spans):
                    break
                stop, middle = start + 1, sum(spans[start][:2]) / 2
                while stop < len(spans) and spans[stop][0] < min(middle, spans[start][0] + 2 * body_size):
                    stop += 1
                for inset, reach, index, place in spans[start:stop]:
                    passage = content.passages[index]
                    is_short = place.lines <= MAX_LINES or bool(passage.cells)
                    if reach <= MARGIN_SHARE * height and is_short and len(passage.text) <= MAX_CHARACTERS:
                        gap = (spans[stop][0] if stop < len(spans) else height) - reach
                        text = " ".join(f"{passage.marker} {passage.text}".split())
                        ratio = place.font_size / body_size
                        yield _MarginLine(index, text, place, at_top, row, inset, gap, ratio, bool(passage.cells))
                start = stop


def _slots(lines: Sequence[_MarginLine]) -> Iterator[list[_MarginLine]]:
    """The lines of all pages, grouped by their distance from the same edge."""
    slot: list[_MarginLine] = []
    for line in sorted(lines, key=lambda line: (line.at_top, line.inset)):
        if slot and (line.at_top != slot[0].at_top or line.inset - slot[0].inset > SAME_HEIGHT_POINTS):
            yield slot
            slot = []
        slot.append(line)
    if slot:
        yield slot


def _repeated(slot: Sequence[_MarginLine], pages: int) -> set[int]:
    """The lines that other pages have too, but for a number that goes up with the page."""
    alike: dict[object, list[_MarginLine]] = defaultdict(list)
    for line in slot:
        alike[line.text].append(line)
        # One side of a header may name the chapter, and the other the section. A form's label is no such name.
        if line.inset < MIN_BODY_INSET_POINTS and line.is_set_apart and not (line.row or line.is_large):
            for left, _, text in line.place.parts:
                if not _SENTENCE_END.search(text) and any(map(str.isalpha, text)):
                    alike[left, text].append(line)
        for number in _NUMBER.finditer(line.text):
            before, after = line.text[: number.start()], line.text[number.end() :]
            if int(number[0]) > MAX_USUAL_PAGE and not (line.is_small or _PAGE_NUMBER.fullmatch(f"{before}1{after}")):
                continue  # a year or a serial number may go up with the page too
            offset = int(number[0]) - line.place.page
            if not line.is_large or _PAGE_NUMBER.fullmatch(line.text):  # or it is a heading: "Exercise 2"
                alike[before, offset, after].append(line)
            # The words beside a page number may change. At the foot, a number before words is a footnote's.
            if not line.is_large and line.is_set_apart and (not after or (line.at_top and not before)):
                alike[offset].append(line)
    found: set[int] = set()
    for key, group in alike.items():
        count = len({line.place.page for line in group})
        if count < 2 or (isinstance(key, int) and count < MIN_SHARE_OF_PAGES * len(slot)):
            continue
        if group[0].is_table and (count < MIN_TABLE_SHARE * pages or not group[0].is_set_apart):
            continue
        is_common = count >= MIN_SHARE_OF_PAGES * pages
        if group[0].is_worth_keeping_once and isinstance(key, str):
            found.update(line.index for line in sorted(group, key=lambda line: line.index)[1:] if is_common)
        elif is_common or (2 * sum(line.is_set_apart for line in slot) > len(slot) and _is_dense(group)):
            found.update(line.index for line in group)
    return found


def _stray_numbers(lines: Sequence[_MarginLine], pages: int) -> set[int]:
    """The bare numbers that are too high to count this file's pages, and that no other page's number goes on from."""
    by_offset: dict[int, list[_MarginLine]] = defaultdict(list)
    for line in lines:
        for number in _NUMBER.findall(line.text):
            by_offset[int(number) - line.place.page].append(line)
    alone = (group for offset, group in by_offset.items() if offset > 0 and len(group) == 1 and pages > 1)
    return {line.index for (line,) in alone if line.text.isdecimal()}


def _is_dense(group: Sequence[_MarginLine]) -> bool:
    """Whether these pages are near each other, as a chapter's are. Chance repeats are far apart."""
    pages = {line.place.page for line in group}
    return 2 * sum(page + 1 in pages or page + 2 in pages for page in pages) >= len(pages)


def _has_body_text(slot: Sequence[_MarginLine], content: FileContent, repeated: set[int]) -> bool:
    """Whether the repeats are in the place where other pages begin their text, and so in no margin."""
    return sum(line.index not in repeated and not line.is_set_apart for line in slot) > len(content.pages) / 10


def _is_evident(line: _MarginLine, content: FileContent) -> bool:
    """Whether its look and place alone show it, as they must on a first or only page."""
    place, page = line.place, content.pages[line.place.page - 1]
    if line.is_table or place.lines > 1:
        return False
    if _PAGE_NUMBER.fullmatch(line.text):
        return line.is_set_apart and not (line.is_large and line.at_top)
    if line.row or (place.page > 1 and len(content.pages) > 2) or _SENTENCE_END.search(line.text):
        return False
    if len(place.parts) == 3 and abs(sum(place.parts[1][:2]) - page.width) < 0.1 * page.width:  # left, centre, right
        is_spread = place.right - place.left > 0.7 * page.width and line.gap >= 0.4 * place.font_size
        return any(map(str.isdigit, line.text)) and is_spread and place.font_size <= MAX_FOOTER_POINTS
    inner_edge = line.inset + place.bottom - place.top
    is_in_margin = inner_edge <= OUTER_SHARE * page.height and inner_edge + line.gap > MIN_BODY_INSET_POINTS
    is_footnote = not line.at_top and not line.text[0].isalpha() and not place.parts and "©" not in line.text
    is_unlike_body = line.is_small or any(_PAGE_NUMBER.fullmatch(text) for _, _, text in place.parts)
    return is_in_margin and line.gap >= 1.2 * place.font_size and is_unlike_body and not (is_footnote or line.is_large)


def _side_stamps(content: FileContent) -> Iterator[int]:
    """Lines that run up a page's side, outside its text, such as an archive's stamp."""
    for index, passage in enumerate(content.passages):
        if (place := passage.place) and place.sideways and not passage.cells and len(passage.text) <= MAX_CHARACTERS:
            width = content.pages[place.page - 1].width
            if place.right < SIDE_SHARE * width or place.left > (1 - SIDE_SHARE) * width:
                yield index
