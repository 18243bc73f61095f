"""A document as a typed tree, from which its text, Markdown, HTML and chunks are each written.

It depends on no layout: whatever can give nodes, such as the reader of a file, gets a tree from `tree_of`.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal

import msgspec
from msgspec import Struct

from blocks.nodes.node import LABEL, NOTE, Kind, Nest, Node, Row, TextRun
from blocks.nodes.note_pairs import pair_notes
from blocks.nodes.numbering import STYLES, item_label

BranchKind = Literal[
    "document", "section", "post", "item", "ul", "ol", "dl", "li", "blockquote", "callout", "note", "figure"
]  # fmt: skip
LISTS = ("ul", "ol", "dl")
QUOTES = ("blockquote", "callout")


class Leaf(Struct, omit_defaults=True, gc=False, tag="leaf"):
    """One node as the document shows it, with absolute links. `Node` describes the fields that both have."""

    kind: Kind
    text: str
    node: int | None = None  # its id on the page; None for a post's author's line, or an item's letter alone
    runs: tuple[TextRun, ...] = ()
    level: int = 0
    cells: tuple[Row, ...] = ()
    language: str | None = None
    image: str | None = None
    alt: str | None = None
    anchor: str | None = None
    page: int | None = None
    header_rows: int = 1
    caption: str | None = None  # of an image, if that caption is no part of the running text
    plain: str | None = None  # its lines of the plain text, if they are not `text`: posts and items are rearranged

    @property
    def plain_text(self) -> str:
        return self.text if self.plain is None else self.plain


class Branch(Struct, omit_defaults=True, tag="branch"):
    """A section starts with its heading, a post with its author's line, and a figure with its image.

    A list holds `li` branches, or the `item` branches of a listing.
    """

    kind: BranchKind
    children: "list[Leaf | Branch]"
    number: int = 0  # of an `li` in an `ol`; of a post or an item, its place in the document's `posts` or `items`
    alert: str = ""  # of a callout
    numbering: str = ""  # of an `li` in an `ol`, as in `Nest`

    def note_opening(self) -> Leaf | None:
        """If this is a footnote, its first leaf, whose first run is the note's mark."""
        first = self.children[0] if self.kind == "note" else None
        return first if isinstance(first, Leaf) and first.runs and first.runs[0].marks & NOTE else None


Placed = tuple[tuple[Branch, ...], Leaf]  # a leaf, after the branches around it from the outermost in

_DECODER = msgspec.json.Decoder(Branch)


def pack_tree(tree: Branch) -> str:
    return msgspec.json.encode(tree).decode()


def unpack_tree(packed: str) -> Branch:
    return _DECODER.decode(packed)


def to_text(branch: Branch) -> str:
    parts = [child.plain_text if isinstance(child, Leaf) else to_text(child) for child in branch.children]
    return "\n".join(filter(None, parts))


def walk(branch: Branch, path: tuple[Branch, ...] = ()) -> Iterator[Placed]:
    """The leaves in reading order. Their paths begin with `path`, and leave out `branch` itself."""
    for child in branch.children:
        if isinstance(child, Leaf):
            yield path, child
        else:
            yield from walk(child, (*path, child))


def assemble(leaves: Iterable[Placed]) -> Branch:
    """The reverse of `walk`: a tree of only these leaves, in copies of their branches."""
    copies = [Branch("document", [])]
    before: tuple[Branch, ...] = ()
    for path, leaf in leaves:
        if path is not before:
            shared = 0
            while shared < len(path) and shared < len(before) and path[shared] is before[shared]:
                shared += 1
            del copies[shared + 1 :]
            for branch in path[shared:]:
                copies.append(Branch(branch.kind, [], branch.number, branch.alert, branch.numbering))
                copies[-2].children.append(copies[-1])
            before = path
        copies[-1].children.append(leaf)
    return copies[0]


def tree_of(nodes: Iterable[Node], ids: Iterable[int | None] | None = None) -> Branch:
    """Groups nodes by their headings, nesting and captions. Without `ids`, they are numbered from 0."""
    return assemble(_place(pair_notes(nodes), count() if ids is None else ids))


def _place(nodes: list[Node], ids: Iterable[int | None]) -> Iterator[Placed]:
    branches: dict[object, Branch] = {}
    levels: list[int] = []  # of the open sections' headings
    sections: tuple[Branch, ...] = ()
    figure: tuple[Branch, ...] = ()
    lettered = {nest for node in nodes if node.runs and node.runs[0].marks & LABEL for nest in node.nesting}

    def opened_by(nest: Nest) -> Iterator[Branch]:
        if nest.tag in (*LISTS, "item"):
            kind = "ul" if nest.tag == "item" else nest.tag
            yield branches.setdefault((kind, nest.container), Branch(kind, []))
        own = Branch("li" if nest.tag in LISTS else nest.tag, [], nest.number, nest.alert, nest.numbering)
        yield branches.setdefault(nest, own)

    for at, (node, node_id) in enumerate(zip(nodes, ids, strict=False)):
        if node.kind == "heading" and not node.nesting:
            levels = [*(level for level in levels if level < node.level), node.level]
            sections = (*sections[: len(levels) - 1], Branch("section", []))
        if node.image:
            figure = (Branch("figure", []),)
        elif figure and (node.kind != "caption" or node.nesting != nodes[at - 1].nesting):
            figure = ()
        nests: tuple[Branch, ...] = ()
        for nest in node.nesting:
            nests += tuple(opened_by(nest))
            if nest.numbering and nest not in lettered:  # it has no line to carry its letter, only code or an image
                lettered.add(nest)
                letter = f"{item_label(STYLES[nest.numbering], nest.number)}."
                yield sections + nests, Leaf("list_item", letter, None, (TextRun(letter, LABEL),))
        fields = node.runs, node.level, node.cells, node.language, node.image, node.alt, node.anchor
        yield sections + nests + figure, Leaf(node.kind, node.text, node_id, *fields, node.page, node.header_rows)
