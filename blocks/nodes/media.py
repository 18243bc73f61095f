"""The node of an image, a video or another embedded player."""

from blocks.nodes.node import Nest, Node, TextRun
from blocks.snapshot import EMBED
from blocks.text import identity, tidy
from blocks.tree import Tree, absolute_link


def media_node(tree: Tree, index: int, nesting: tuple[Nest, ...]) -> Node | None:
    """None if its address is malformed or would run something."""
    attrs = tree.elements[index].attrs
    url = absolute_link(tree.snapshot.base, attrs.get("src", ""))
    if url is None:
        return None
    medium, box = attrs.get(EMBED, "image"), tree.box(index)
    name = tidy(attrs.get("title" if EMBED in attrs else "alt", ""))
    if medium == "image":
        return Node("image", "", identity(url), index, box, (), nesting, image=url, alt=name or None)
    label = f"{medium.capitalize()}: {name}" if name else medium.capitalize()
    return Node("embed", "", identity(url), index, box, (TextRun(label, 0, url),), nesting)
