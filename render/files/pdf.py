"""Reads a PDF with liteparse, which gives each page's blocks in reading order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import liteparse
from liteparse.types import LayoutBlock, ParsedPage, TextItem

from blocks.files.content import FileContent, FilePage, Passage, Placement
from blocks.nodes.lines import set_line
from blocks.nodes.node import MATH, STRUCK, SUBSCRIPT, SUPERSCRIPT, Kind, TextRun
from blocks.text import CJK, printable
from render.files.file_limits import FileLimits
from render.files.pdf_objects import declared_properties, with_trusted_fonts
from render.target import PageError

BATCH_PAGES = 50  # all at once, time and memory grow faster than the pages do
PICTURED_SHARE = 0.5
PART_GAP_EM = 3
HEIGHT_PER_EM = 1.15

_KINDS: dict[str, Kind] = {"heading": "heading", "list_item": "list_item", "code": "code", "grid_fallback": "code"}
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|medi|hei|bx", re.IGNORECASE)
# The marks in liteparse's paragraphs. Its emphasis is dropped: it takes whole fonts for bold that are not.
_MARKUP = re.compile(
    r"\\(?P<escaped>[\\*_])|\*+|<sup>(?P<raised>.*?)</sup>|<sub>(?P<lowered>.*?)</sub>|~~(?P<struck>\S.*?)~~"
    r"|(?<![^\s(\[*])\$(?P<formula>(?=[^$]*(?:[_^]\{|\\[a-z]))[^\s$(][^$]*)(?<!\s)\$"
    r"|\[(?P<linked>(?:[^\[\]]|\[[^\[\]]*\])+)\]\(<?(?P<link>(?:https?|mailto):(?:[^\s()<>]|\([^\s()]*\))+)>?\)"
)
_ESCAPE = re.compile(r"\\(?=[\\*_])")
_MARKS = {"raised": SUPERSCRIPT, "lowered": SUBSCRIPT, "struck": STRUCK}
_WIDE = f"[{CJK}\u3000-\u303f\uff01-\uff60]"
_GAP_IN_CJK = re.compile(f"(?<={_WIDE}) (?={_WIDE})")


def read_content(data: bytes, media_type: str, limits: FileLimits) -> FileContent:
    parser = liteparse.LiteParse(
        ocr_enabled=False,
        quiet=True,
        num_workers=1,
        max_pages=limits.pages,
        output_format="markdown",
        extract_blocks=True,
        keep_headers_footers=True,
        include_complexity=True,
        continue_on_page_error=True,
    )
    pages: list[FilePage] = []
    passages: list[Passage] = []
    try:
        for batch in parser.parse_batches(with_trusted_fonts(data, limits.pages), BATCH_PAGES):
            if batch.total_pages > limits.pages:
                raise PageError("too_large", f"it has {batch.total_pages:,} pages, over the limit of {limits.pages:,}")
            read = {page.page_num: page for page in batch.result.pages}
            errors = {error.page_num: error.message for error in batch.result.page_errors}
            for number in range(batch.start_page, batch.end_page + 1):
                if page := read.get(number):
                    pages.append(_described(page))
                    passages += _page_passages(page)
                else:
                    pages.append(FilePage(0, 0, error=errors.get(number, "it is missing")))
    except liteparse.ParseError as error:
        if "password" in str(error) or "security" in str(error):
            raise PageError("encrypted", "the PDF needs a password") from error
        raise PageError("broken", str(error)) from error
    return FileContent(media_type, passages, declared_properties(data), pages)


def _described(page: ParsedPage) -> FilePage:
    signs = page.complexity
    assert signs
    is_drawn = not page.text_items and (signs.image_block_count > 0 or bool(signs.uncovered_vector_area))
    is_pictured = signs.full_page_image or signs.image_coverage >= PICTURED_SHARE or is_drawn
    error = "its fonts do not say which characters they draw" if signs.is_garbled else None
    return FilePage(page.width, page.height, is_pictured, error)


def _page_passages(page: ParsedPage) -> Iterator[Passage]:
    """The page's blocks, and then any text that is in none of them."""
    items = page.text_items
    line_ends = {item.text.rstrip()[-2:] for item, after in pairwise(items) if after.y > item.y + item.height / 2}
    printed = " ".join([item.text for item in items])
    shown, used = [], set()
    for block in page.blocks or ():
        own = [items[index] for index in block.text_item_indices] or _items_in(block, items)
        passage = _passage(block, _placement(page.page_num, block, own), line_ends, printed)
        if text := passage.text.strip():
            used.update(block.text_item_indices)
            shown.append(passage.marker + text)
            yield passage
    letters = _letters("".join(shown))
    for index, item in enumerate(items):
        if index not in used and _letters(item.text) not in letters:
            place = _placement(page.page_num, LayoutBlock("paragraph"), [item])
            yield Passage("paragraph", set_line([(printable(item.text), 0, None)]), place=place)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _items_in(block: LayoutBlock, items: Sequence[TextItem]) -> list[TextItem]:
    if not (box := block.bbox) or block.kind in ("figure", "rule"):
        return []
    return [
        item
        for item in items
        if 0 <= item.y + item.height / 2 - box.y <= box.height and 0 <= item.x + item.width / 2 - box.x <= box.width
    ]


def _passage(block: LayoutBlock, place: Placement, line_ends: set[str], printed: str) -> Passage:
    def line(text: str, is_marked: bool = False) -> tuple[TextRun, ...]:
        """A line break is no space in Chinese or Japanese."""
        whole = printable(text)
        whole = _GAP_IN_CJK.sub(lambda gap: "" if whole[gap.start() - 2 : gap.start()] in line_ends else " ", whole)
        return set_line(list(_pieces(whole, printed)) if is_marked else [(whole, 0, None)])

    if block.kind == "table":
        rows = [row for row in (block.header, *(block.rows or ())) if row]
        width = max(map(len, rows), default=0)
        cells = tuple([(*(line(cell.text) for cell in row), *[()] * (width - len(row))) for row in rows])
        return Passage("table", cells=cells, header_rows=int(bool(block.header)), place=place)
    kind = _KINDS.get(block.kind, "paragraph")
    if block.lines:
        return Passage(kind, (TextRun(printable("\n".join(block.lines))),), place=place)
    runs = line(block.text or "", is_marked=kind != "heading")
    depth = block.level or 0 if kind == "list_item" else 0
    return Passage(kind, runs, level=depth, marker=block.marker or "", place=place)


def _pieces(text: str, printed: str, marks: int = 0, link: str | None = None) -> Iterator[tuple[str, int, str | None]]:
    """What the page itself has `printed`, as a manual of Markdown or HTML does, is text and no mark."""
    start = 0
    for found in _MARKUP.finditer(text):
        yield text[start : found.start()], marks, link
        start, name = found.end(), found.lastgroup
        if name in ("link", *_MARKS) and (literal := _ESCAPE.sub("", found[0])) in printed:
            yield literal, marks, link
        elif name == "link":
            yield from _pieces(found["linked"], printed, marks, found["link"])
        elif name in _MARKS:
            yield from _pieces(found[name], printed, marks | _MARKS[name], link)
        elif name:
            yield found[name], marks | MATH * (name == "formula"), link
    yield text[start:], marks, link


def _placement(page: int, block: LayoutBlock, items: Sequence[TextItem]) -> Placement:
    """In a table, `bold` tells of its first row."""
    box = block.bbox or (items[0] if items else None)
    left, top, right, bottom = (box.x, box.y, box.x + box.width, box.y + box.height) if box else (0, 0, 0, 0)
    sizes: Counter[float] = Counter()
    lines: list[list[TextItem]] = []
    for item in sorted(items, key=lambda item: item.y):
        sizes[_font_size(item)] += len(item.text)
        if lines and item.y + item.height / 2 < lines[-1][0].y + 1.2 * max(lines[-1][0].height, item.height):
            lines[-1].append(item)
        else:
            lines.append([item])
    size = max(sizes, key=sizes.__getitem__, default=10)
    styled = lines[0] if lines and block.kind == "table" else items
    bold = 2 * sum(len(item.text) for item in styled if _BOLD_FONT.search(item.font_name or "")) > sum(
        len(item.text) for item in styled
    )
    end = max(item.x + item.width for item in lines[-1]) if lines else right
    parts = _parts(items, size) if len(lines) == 1 else ()
    sideways = bool(items) and all(map(_is_sideways, items))
    x0, y0, x1, y1, end = (round(edge, 1) for edge in (left, top, right, bottom, end))
    return Placement(page, x0, y0, x1, y1, size, bold, len(lines) or 1, end, parts, sideways)


def _parts(line: Sequence[TextItem], size: float) -> tuple[tuple[float, float, str], ...]:
    parts: list[tuple[float, float, str]] = []
    for item in sorted(line, key=lambda item: item.x):
        left, _, text = parts.pop() if parts and item.x - parts[-1][1] < PART_GAP_EM * size else (item.x, 0, "")
        parts.append((round(left), round(item.x + item.width), f"{text} {item.text}".strip()))
    return tuple(parts) if parts[1:] else ()


def _font_size(item: TextItem) -> float:
    """To half a point. A file that scales its text by other means gives a size such as 1, and then the height tells.

    `extract_text_metadata` would give the true size, but it is slower, and makes liteparse mix up some columns.
    """
    size, height = item.font_size or 0, min(item.width, item.height) if _is_sideways(item) else item.height
    return round(2 * (size if 0.4 * size <= height <= 2.6 * size else height / HEIGHT_PER_EM)) / 2


def _is_sideways(item: TextItem) -> bool:
    return round(item.rotation) % 180 == 90
