"""A node, and the runs of inline text in it."""

from typing import Literal

from msgspec import Struct

Kind = Literal["paragraph", "heading", "list_item", "caption", "image", "table", "code", "formula", "embed"]

# Bits of `TextRun.marks`.
BOLD, ITALIC, CODE, MATH, STRUCK, SUPERSCRIPT, SUBSCRIPT = 1, 2, 4, 8, 16, 32, 64
NOTE = 128  # a footnote's mark, such as "[1]": where the note is referred to, and as the note's own first run
TASK = 256  # a task's checkbox, "[x]" or "[ ]"
LABEL = 512  # the letter or Roman numeral of an item whose nest has a `numbering`, such as "b. "
SHIFTED = SUPERSCRIPT | SUBSCRIPT

LINKED_RATIO = 3  # characters inside links for each one outside, in a node that counts as a link


class TextRun(Struct, frozen=True, array_like=True, gc=False):
    """Inline text with one style and one link. A line break is a newline in `text`."""

    text: str
    marks: int = 0
    link: str | None = None  # as the page wrote it


Cell = tuple[TextRun, ...]
Row = tuple[Cell, ...]


class Nest(Struct, frozen=True, array_like=True, gc=False):
    """One level of list, quotation, callout or footnote around a node. The two ids tell neighbours apart.

    Posts and a listing's items are added when a document is built.
    """

    tag: Literal["ul", "ol", "dl", "blockquote", "callout", "note", "post", "item"]
    container: int
    item: int = 0  # 0 in a quotation or a callout
    number: int = 0  # of an item of an ordered list
    alert: str = ""  # of a callout that shows its kind only by an icon or a colour: "note", "warning", ...
    numbering: str = ""  # of an item that counts in letters or Roman numerals: "a", "A", "i" or "I", as in HTML


class Node(Struct, frozen=True, array_like=True, gc=False):
    """The smallest unit that is kept or dropped. Its id is its index in the page's list."""

    kind: Kind
    text: str  # plain text; empty for an image or an embed
    hash: int  # identity across pages, a signed 64-bit number: of the text, or of an image's or embed's link
    element: int  # the snapshot element that holds it
    box: tuple[int, int, int, int]  # x, y, width, height
    runs: tuple[TextRun, ...] = ()  # an embed has one: its name, linked to the player
    nesting: tuple[Nest, ...] = ()
    level: int = 0  # of a heading
    cells: tuple[Row, ...] = ()  # of a table: rows of cells, spans expanded
    language: str | None = None  # of code
    image: str | None = None  # absolute URL
    alt: str | None = None
    folded: bool = False  # kept although it was not on show
    look: str = ""  # its font, colours and surroundings: see `blocks.look`
    anchor: str | None = None  # of a heading: the fragment, without "#", that leads to it on the page
    path: str = ""  # its place in the page's template: see `blocks.look`
    page: int | None = None  # in a file that has pages: the one on which it starts, from 1
    header_rows: int = 1  # of a table; one without a header starts with an empty row

    @property
    def linked(self) -> bool:
        """Whether it is a link, but for a bullet or a number."""
        balance = sum([len(run.text) if run.link is not None else -LINKED_RATIO * len(run.text) for run in self.runs])
        return balance > 0
