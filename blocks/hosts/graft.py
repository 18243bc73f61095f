"""Adds a post that exists only as script data to a snapshot, below all else on the page."""

from msgspec.structs import replace

from blocks.snapshot import Element, Snapshot, Style
from blocks.text import length

Line = list[tuple[str, str | None]]  # stretches of text, each with its link

# No browser laid these elements out, so their boxes are those of a plain reading column.
_LEFT_PX, _WIDTH_PX, _PICTURE_PX, _LINE_PX = 300, 680, 680, 28
_LETTERS_A_LINE = 120
_BLOCK = Style("block", "static", "visible", 17, 400, "rgb(0, 0, 0)", "rgb(255, 255, 255)")


def graft_post(snapshot: Snapshot, pictures: list[str], lines: list[Line]) -> tuple[Snapshot, int]:
    """The longer snapshot and the post's element. As the root's last child it leaves every index as it was."""
    block, inline = len(snapshot.styles), len(snapshot.styles) + 1
    root = snapshot.elements[0] if snapshot.elements else Element("html", -1, block, 0, 0, snapshot.width, 0, 1, {}, [])
    elements = [replace(root, children=[*root.children]), *snapshot.elements[1:]]
    bottom = snapshot.height

    def add(tag: str, parent: int, nth: int, height: int, attrs: dict[str, str]) -> int:
        elements[parent].children.append(len(elements))
        style = inline if tag == "a" else block
        elements.append(Element(tag, parent, style, _LEFT_PX, bottom, _WIDTH_PX, height, nth, attrs, []))
        return len(elements) - 1

    post = add("article", 0, 1, 0, {})
    for nth, url in enumerate(pictures, 1):
        add("img", post, nth, _PICTURE_PX, {"src": url})
        bottom += _PICTURE_PX
    for nth, line in enumerate(lines, 1):
        height = _LINE_PX * (1 + sum(length(text) for text, _ in line) // _LETTERS_A_LINE)
        paragraph = add("p", post, nth, height, {})
        links = 0
        for text, link in line:
            links += link is not None
            holder = paragraph if link is None else add("a", paragraph, links, height, {"href": link})
            elements[holder].children.append(text)
        bottom += height
    elements[post] = replace(elements[post], height=bottom - snapshot.height)
    styles = [*snapshot.styles, _BLOCK, replace(_BLOCK, display="inline")]
    return replace(snapshot, elements=elements, styles=styles, height=bottom), post
