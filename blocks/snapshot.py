"""What the browser saw, as plain data. `render/snapshot/walk` writes it; users' stores hold it, so only add to it."""

from collections.abc import Iterator
from itertools import accumulate
from operator import sub
from typing import Any

import msgspec
import zstandard
from msgspec.structs import astuple, replace

from blocks.files.content import FileContent

# Attributes that the walk adds to an element.
ANCHOR = "blocksift-anchor"  # of a heading without an id: the fragment that leads to it
DIFF_SIGN = "blocksift-diff"  # "+" or "-", drawn before a line of code
EMBED = "blocksift-embed"  # "video", "audio", "image" or "embed"; the element also has `src` and `title`
ICON = "blocksift-icon"  # the label of an icon that says something in its line
NUMBERING = "blocksift-numbering"  # a list item's counter style, such as "lower-alpha"
PICTURE = "blocksift-picture"  # the address of its background picture, or of that of an empty element in it
POPUP_NOTE = "blocksift-note"  # the mark, as shown, of the pop-up footnote whose text the element holds
SIGN = "blocksift-sign"  # a tick, a cross, or a label that counts only where nothing else is said
SPOKEN = "blocksift-spoken"  # the sign is text that the page keeps for screen readers
SHIFT = "blocksift-shift"  # "sup" or "sub", for text that only its style raises or lowers
TAB_LABEL = "blocksift-label"  # a tab's label, moved to the head of its panel
TASK_BOX = "blocksift-task"  # a task's checkbox: "x" or " "


class Style(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Computed style, shared by all elements that look the same."""

    display: str
    position: str
    visibility: str
    font_size: float
    font_weight: int
    color: str
    background: str = ""  # the colour that shows behind the element, perhaps an ancestor's
    italic: bool = False
    monospace: bool = False
    white_space: str = "collapse"  # or "preserve", "preserve-breaks"
    align: str = "start"
    floated: bool = False
    bordered: bool = False
    struck: bool = False
    folded: bool = False  # not on show, but a reader could open it or scroll it into view

    @property
    def bold(self) -> bool:
        return self.font_weight >= 600


class Element(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An element that shows text, an image, an icon or a player.

    The box is in CSS pixels from the page's top left corner. A line break, or an inline element of mere words, has an
    empty one at its parent's corner.
    """

    tag: str
    parent: int  # index into `Snapshot.elements`; -1 for the root
    style: int  # index into `Snapshot.styles`
    x: int
    y: int
    width: int
    height: int
    nth: int  # place among the parent's children of this tag, from 1, pruned ones included
    attrs: dict[str, str]
    children: list[int | str]  # element indices and text, in displayed order


class Snapshot(msgspec.Struct, frozen=True):
    """The pruned tree in document order, and what the page declares about itself."""

    url: str
    base: str  # what relative links resolve against
    elements: list[Element]
    styles: list[Style]
    width: int = 0
    height: int = 0
    css_rules: int = 0  # style rules that took effect: next to none when a page was saved without its stylesheets
    title: str = ""
    language: str = ""
    meta: list[tuple[str, str]] = []  # (lower-case name, property, itemprop or http-equiv; content)
    links: list[tuple[str, str]] = []  # (lower-case rel, href) of <link> elements
    json_ld: list[str] = []
    widgets: list[str] = []  # signs of a wall, seen or not: "password", and the address of each frame and script
    variables: dict[str, list[str]] = {}  # matches of a shared host's patterns in the page's scripts
    form_fields: int = 0  # on show, outside the page's header, menus and footer; a text area counts as two
    file: FileContent | None = None  # of a PDF, Office or EPUB file, whose elements are made from this when needed

    def walk(self, index: int) -> Iterator[int | str]:
        """Yields the element's index, then the indices and text below it in displayed order."""
        pending: list[int | str] = [index]
        while pending:
            item = pending.pop()
            yield item
            if isinstance(item, int):
                pending.extend(reversed(self.elements[item].children))

    def text(self, index: int) -> str:
        """All text below an element, with white space collapsed."""
        return " ".join("".join(item for item in self.walk(index) if isinstance(item, str)).split())


STORED_LEVEL = 5  # of zstd

_DECODER = msgspec.json.Decoder(Snapshot)
_COLUMN_DECODER = msgspec.msgpack.Decoder(tuple[Snapshot, list[list[Any]]])
_COLUMNS_START = b"\x92"  # MessagePack's array of two, with which no JSON starts
_PARENT, _Y, _CHILDREN = map(Element.__struct_fields__.index, ("parent", "y", "children"))


def pack(json: str) -> bytes:
    """A snapshot's JSON, compressed."""
    return zstandard.compress(json.encode(), 3)


def repack(packed: bytes) -> bytes:
    """The stored form, a fifth smaller: the elements a field at a time, with positions given as differences."""
    data = zstandard.decompress(packed)
    if data.startswith(_COLUMNS_START):
        return packed
    snapshot = _DECODER.decode(data)
    columns: list[Any] = list(zip(*map(astuple, snapshot.elements), strict=True))
    if not columns:
        return packed
    columns[_Y] = list(map(sub, columns[_Y], (0, *columns[_Y])))
    _mirror_indices(columns)
    return zstandard.compress(msgspec.msgpack.encode((replace(snapshot, elements=[]), columns)), STORED_LEVEL)


def unpack(packed: bytes) -> Snapshot:
    """Reads what `pack` or `repack` gave."""
    data = zstandard.decompress(packed)
    if not data.startswith(_COLUMNS_START):
        return _DECODER.decode(data)
    snapshot, columns = _COLUMN_DECODER.decode(data)
    columns[_Y] = list(accumulate(columns[_Y]))
    _mirror_indices(columns)
    return replace(snapshot, elements=list(map(Element, *columns)))


def _mirror_indices(columns: list[Any]) -> None:
    """Turns the indices of each element's parent and children into their distances from it, or those back."""
    columns[_PARENT] = list(map(sub, range(len(columns[_PARENT])), columns[_PARENT]))
    columns[_CHILDREN] = [
        [child if type(child) is str else index - child for child in children]
        for index, children in enumerate(columns[_CHILDREN])
    ]
