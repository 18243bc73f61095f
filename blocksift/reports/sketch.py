"""Redraws a page from its snapshot, as boxes of colour, pictures and text."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from blocks.snapshot import Element, Snapshot, Style

Box = tuple[int, int, int, int]

ONE_LINE_EM = 2  # an inline element lower than this has not wrapped, so its box is where its text is


class SketchShape(Struct, frozen=True, array_like=True):
    box: Box
    style: int
    kind: str  # fill, picture or text
    spans: list[tuple[str, int]] = []  # text, each stretch with its style


class Sketch(Struct, frozen=True):
    top: int  # the parts of a paged article lie one under another
    height: int
    canvas: str  # the body's colour, which a browser spreads behind everything
    styles: list[Style]
    shapes: list[SketchShape]


def sketch(snapshot: Snapshot, top: int) -> Sketch:
    outermost = next((element for element in snapshot.elements if element.tag != "html"), None)
    canvas = snapshot.styles[outermost.style].background if outermost else ""
    return Sketch(top, snapshot.height, canvas, snapshot.styles, list(_shapes(snapshot)))


def _shapes(snapshot: Snapshot) -> Iterator[SketchShape]:
    elements, styles = snapshot.elements, snapshot.styles
    flowing = _flowing(snapshot)
    written: set[int] = set()
    for index, element in enumerate(elements):
        if index in written:
            continue
        box = element.x, element.y, element.width, element.height
        if element.tag == "img":
            yield SketchShape(box, element.style, "picture")
        elif index and styles[element.style].background != styles[elements[element.parent].style].background:
            yield SketchShape(box, element.style, "fill")
        for line_box, line in _lines(snapshot, element, flowing):
            if _needs_flow(snapshot, line):
                spans = list(_spans(snapshot, element.style, line, written))
                yield SketchShape(line_box, element.style, "text", spans)


def _flowing(snapshot: Snapshot) -> list[bool]:
    """For each element, whether it and all that is in it run along a line of text."""
    flowing = [
        element.tag != "img" and snapshot.styles[element.style].display.startswith(("inline", "contents", "ruby"))
        for element in snapshot.elements
    ]
    for index in range(len(flowing) - 1, 0, -1):
        flowing[snapshot.elements[index].parent] &= flowing[index]
    return flowing


def _lines(snapshot: Snapshot, element: Element, flowing: list[bool]) -> Iterator[tuple[Box, list[int | str]]]:
    """Each stretch of inline children. Text has no box of its own, so it gets the room that its neighbours leave."""
    stretches = [
        (inline, list(children))
        for inline, children in groupby(element.children, lambda child: isinstance(child, str) or flowing[child])
    ]
    boxed = [[snapshot.elements[at] for at in children if isinstance(at, int)] for _, children in stretches]
    for place, (inline, children) in enumerate(stretches):
        if not inline:
            continue
        left, top, bottom = element.x, element.y, element.y + element.height
        if place + 1 < len(boxed) and (after := boxed[place + 1][0]).y > top:
            bottom = min(bottom, after.y)
        if place:
            before, line_px = boxed[place - 1][-1], snapshot.styles[element.style].font_size
            if before.y + before.height + line_px <= bottom:
                top = before.y + before.height
            elif before.width < element.width / 2:
                left, top = before.x + before.width, before.y
        yield (left, top, element.x + element.width - left, bottom - top), children


def _needs_flow(snapshot: Snapshot, line: list[int | str]) -> bool:
    """False where each element of the line can be drawn in its own box, which is more exact."""
    if any(isinstance(child, str) and child.strip() for child in line):
        return True
    inner = [snapshot.elements[child] for child in line if isinstance(child, int)]
    if any(element.children and not element.width for element in inner):  # it was not measured
        return True
    looks = [(element.height, snapshot.styles[element.style]) for element in inner]
    return len(inner) > 1 and any(
        look.display == "contents" or (look.display == "inline" and height > ONE_LINE_EM * look.font_size)
        for height, look in looks
    )


def _spans(snapshot: Snapshot, style: int, line: list[int | str], written: set[int]) -> Iterator[tuple[str, int]]:
    pending = [(child, style) for child in reversed(line)]
    while pending:
        child, style = pending.pop()
        if isinstance(child, str):
            yield child.replace("\n", " ") if snapshot.styles[style].white_space == "collapse" else child, style
            continue
        written.add(child)
        element = snapshot.elements[child]
        if element.tag == "br":
            yield "\n", style
        pending += [(inner, element.style) for inner in reversed(element.children)]
