"""The bottom-up segmenter: from the lowest containers to the root, nodes that belong together become blocks."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from blocks.measure import Measure
from blocks.nodes.node import Node
from blocks.snapshot import Style
from blocks.tree import Tree

_CONTAINER_KINDS = {"div": "div", "table": "table", "td": "table", "section": "section"}
_MIN_KIND_SHARE = 0.15
# These tags mark regions whichever kind of container lays the page out. The first set never joins a neighbour.
_APART_TAGS = frozenset(("nav", "header", "footer", "aside", "dialog", "form", "h1"))
_REGION_TAGS = _APART_TAGS | {"html", "body", "main", "article", "ul", "iframe", "frame"}
_APART_POSITIONS = ("fixed", "sticky")

_LINKED = 0.5  # link density above which a piece is a list of links
_PROSE_LENGTH = 80
_FONT_TOLERANCE = 0.13
_MAX_BRIDGED = 6
_MIN_INFORMATION_KEPT = 0.95


class _Piece(Struct, gc=False):
    """A range of nodes that is a block, unless it is joined with its neighbours further up the tree."""

    start: int
    stop: int
    length: int
    link_length: int
    punctuation: int
    pieces: int
    longest: int  # the length of its longest node, which gives the piece its style
    style: Style
    left: int
    right: int
    apart: bool = False

    @property
    def linked(self) -> bool:
        return self.link_length > _LINKED * self.length

    @property
    def prose(self) -> bool:
        return self.longest >= _PROSE_LENGTH and not self.linked


def information(length: int, link_length: int, punctuation: int, pieces: int) -> float:
    """Information content: length, discounted for links, for scraps of text and for a lack of sentences."""
    if not length:
        return 0.0
    text_density, punct_density = length / pieces, punctuation / pieces
    return (
        length
        * (1 - link_length / length) ** 2
        * (text_density + 10) / (text_density + 20)
        * (punct_density + 0.5) / (punct_density + 0.6)
    )  # fmt: skip


def layout_tags(tree: Tree, nodes: list[Node]) -> frozenset[str]:
    """The container tags that lay this page out. Data tables are nodes, and do not count."""
    counts = Counter(element.tag for element in tree.elements)
    for node in nodes:
        if node.kind in ("table", "code"):
            counts.subtract(element.tag for element in tree.elements[node.element : tree.stop[node.element]])
    kinds: Counter[str] = Counter()
    for tag, kind in _CONTAINER_KINDS.items():
        kinds[kind] += counts[tag]
    return frozenset(tag for tag, kind in _CONTAINER_KINDS.items() if kinds[kind] > _MIN_KIND_SHARE * kinds.total())


def segment(tree: Tree, nodes: list[Node], measures: list[Measure]) -> list[tuple[int, int]]:
    """The blocks, as ranges of nodes that cover the page in order."""
    tags = layout_tags(tree, nodes) | _REGION_TAGS
    fixed = [style.position in _APART_POSITIONS for style in tree.styles]
    container: list[int] = []
    for index, element in enumerate(tree.elements):
        divides = not index or element.tag in tags or fixed[element.style]
        container.append(index if divides else container[element.parent])

    held: dict[int, list[_Piece]] = {index: [] for index, own in enumerate(container) if own == index}
    for index, (node, measure) in enumerate(zip(nodes, measures, strict=True)):
        x, _, width, _ = tree.box(measure.holder) if node.image else node.box
        held[container[measure.holder]].append(
            _Piece(
                index, index + 1, measure.length, measure.link_length, measure.punctuation, measure.pieces,
                measure.length, tree.style(measure.lead), x, x + width,
            )
        )  # fmt: skip
    for index in reversed(held):
        element, pieces = tree.elements[index], held[index]
        if len(pieces) > 1:
            pieces = [piece for group in _adjacent_groups(pieces) for piece in _merge(group)]
        if element.tag in _APART_TAGS or fixed[element.style]:
            for piece in pieces:
                piece.apart = True
        if not index:
            return [(piece.start, piece.stop) for piece in pieces]
        held[container[element.parent]] += pieces
    return []


def _adjacent_groups(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """The pieces in reading order, split wherever a node of another container comes between two of them.

    That happens in an inline container, whose loose text is in a line of the block around it. Only pieces of one
    group are ever joined, so no block can overlap another.
    """
    pieces.sort(key=lambda piece: piece.start)
    first = 0
    for index in range(1, len(pieces)):
        if pieces[index - 1].stop != pieces[index].start:
            yield pieces[first:index]
            first = index
    yield pieces[first:]


def _merge(pieces: list[_Piece]) -> list[_Piece]:
    """Makes the container the block if that loses no information; else joins only the neighbours that are alike."""
    groups: list[_Piece] = []
    for piece in pieces:
        reach = _reach(groups, piece)
        if reach:
            piece = _join([*groups[-reach:], piece])
            del groups[-reach:]
        groups.append(piece)
    if len(groups) == 1 or any(piece.apart for piece in groups):
        return groups
    whole = _join(groups)
    if not any(piece.prose for piece in groups):
        return [whole]
    sums = [information(piece.length, piece.link_length, piece.punctuation, piece.pieces) for piece in (whole, *groups)]
    fits = all(_same_column(whole, piece) and (_same_look(whole, piece) or not piece.prose) for piece in groups)
    return [whole] if fits and sums[0] >= _MIN_INFORMATION_KEPT * sum(sums[1:]) else groups


def _reach(groups: list[_Piece], piece: _Piece) -> int:
    """How many of the last groups the piece joins. Prose bridges the headings, figures and code within it."""
    if piece.apart or not groups:
        return 0
    last = groups[-1]
    if not piece.prose:
        return int(not last.apart and not last.prose and last.linked == piece.linked and _same_look(last, piece))
    for count, earlier in enumerate(groups[: -_MAX_BRIDGED - 1 : -1], 1):
        if earlier.apart or (earlier.linked and earlier.stop - earlier.start > 2):
            break
        if earlier.prose and _same_look(earlier, piece) and _same_column(earlier, piece):
            return count
    return 0


def _same_look(first: _Piece, second: _Piece) -> bool:
    a, b = first.style, second.style
    same_size = abs(a.font_size - b.font_size) <= _FONT_TOLERANCE * a.font_size
    return same_size and a.background == b.background and (a.color == b.color or first.prose)


def _same_column(first: _Piece, second: _Piece) -> bool:
    return first.left <= second.right and second.left <= first.right


def _join(pieces: list[_Piece]) -> _Piece:
    first = pieces[0]
    joined = _Piece(first.start, pieces[-1].stop, 0, 0, 0, 0, -1, first.style, first.left, first.right)
    for piece in pieces:
        joined.length += piece.length
        joined.link_length += piece.link_length
        joined.punctuation += piece.punctuation
        joined.pieces += piece.pieces
        if piece.longest > joined.longest:
            joined.longest, joined.style = piece.longest, piece.style
            joined.left, joined.right = piece.left, piece.right
    return joined
