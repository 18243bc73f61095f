"""A file's nodes, and the same as a page of elements, on which selectors and the inspector work."""

from itertools import accumulate

from msgspec.structs import replace

from blocks.files.content import FileContent, Passage
from blocks.files.running_lines import running_lines
from blocks.files.text_flow import body_size, mended
from blocks.nodes.node import Node
from blocks.snapshot import Element, Snapshot, Style
from blocks.text import identity

PIXELS_PER_POINT = 4 / 3
RUNNING_TAGS = ("header", "footer")
# A file without pages is drawn as one column.
COLUMN_PX, LINE_PX, LINE_CHARACTERS, FONT_PX = 800, 24, 100, 16

_TAGS = {"list_item": "li", "table": "table", "code": "pre"}
_FIRST_ELEMENT = 2  # after <html> and <body>


def lay_out_file(snapshot: Snapshot, content: FileContent) -> tuple[Snapshot, list[Node]]:
    """Each node has one element. That of a running line is a `header` or a `footer`."""
    passages = [(passage, False) for passage in content.passages]
    if content.pages:
        size, heights = body_size(content), [page.height for page in content.pages]
        passages = mended(content.passages, heights, running_lines(content, size), size)
    tops = [0, *accumulate(page.height for page in content.pages)]
    nodes: list[Node] = []
    elements: list[Element] = []
    styles: dict[float, int] = {FONT_PX: 0}
    counts: dict[str, int] = {}
    bottom = 0
    for passage, is_running in passages:
        # The plain text keeps an item's number, by which a form or a contract refers to it.
        text, place = f"{passage.marker} {passage.text}" if passage.marker else passage.text, passage.place
        tag = f"h{passage.level}" if passage.kind == "heading" else _TAGS.get(passage.kind, "p")
        if place:
            edges = place.left, tops[place.page - 1] + place.top, place.right - place.left, place.bottom - place.top
            x, y, width, height = (round(edge * PIXELS_PER_POINT) for edge in edges)
            if is_running:
                tag = RUNNING_TAGS[2 * place.top > content.pages[place.page - 1].height]
        else:
            lines = max(len(text) // LINE_CHARACTERS, text.count("\n")) + 1
            x, y, width, height = 0, bottom + LINE_PX // 2, COLUMN_PX, lines * LINE_PX
        bottom, counts[tag] = max(bottom, y + height), counts.get(tag, 0) + 1
        style = styles.setdefault(round(place.font_size * PIXELS_PER_POINT) if place else FONT_PX, len(styles))
        attributes = {"class": f"page-{place.page}" + " running-line" * is_running} if place else {}
        nodes.append(_node(passage, text, len(elements) + _FIRST_ELEMENT, (x, y, width, height)))
        elements.append(Element(tag, 1, style, x, y, width, height, counts[tag], attributes, [text]))
    width = round(max((page.width * PIXELS_PER_POINT for page in content.pages), default=COLUMN_PX))
    height = max(bottom, round(tops[-1] * PIXELS_PER_POINT))
    root = Element("html", -1, 0, 0, 0, width, height, 1, {}, [1])
    body = replace(root, tag="body", parent=0, children=[node.element for node in nodes])
    looks = [Style("block", "static", "visible", size, 400, "rgb(0, 0, 0)") for size in styles]
    return replace(snapshot, elements=[root, body, *elements], styles=looks, width=width, height=height), nodes


def _node(passage: Passage, text: str, element: int, box: tuple[int, int, int, int]) -> Node:
    cells = passage.cells
    if cells and not passage.header_rows:
        cells = (((),) * len(cells[0]), *cells)
    return Node(
        passage.kind,
        text,
        identity(text),
        element,
        box,
        runs=() if passage.kind in ("code", "formula") else passage.runs,
        nesting=passage.nesting,
        level=passage.level,
        cells=cells,
        page=passage.place.page if passage.place else None,
        header_rows=passage.header_rows or 1,
    )
