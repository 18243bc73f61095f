"""A heading's anchor, and the links that only lead back to it."""

from urllib.parse import unquote, urlsplit

from blocks.snapshot import ANCHOR
from blocks.text import printable
from blocks.tree import Tree, absolute_link

_SECTION_LEVELS = 3
_MAX_CHARACTERS = 300


def heading_anchor(tree: Tree, index: int) -> str | None:
    """The heading's own id or permalink, an id inside it, or the id of a section that it opens."""
    elements = tree.elements
    inside = elements[index : tree.stop[index]]
    own = elements[index].attrs.get("id")
    # A site that routes by fragment needs the route as well: "/guide?id=setup".
    routed = (element.attrs.get("href", "").partition("#")[2] for element in inside)
    anchor = next((route for route in routed if own and unquote(route).endswith(f"?id={own}")), None)
    anchor = anchor or own or unquote(elements[index].attrs.get(ANCHOR, "")) or _inner_id(tree, index)
    for _ in range(_SECTION_LEVELS):
        parent = elements[index].parent
        if anchor or parent < 0 or parent != index - 1 or elements[parent].tag in ("body", "main", "aside", "nav"):
            break
        index, anchor = parent, elements[parent].attrs.get("id", "")
    return printable(anchor).strip() or None


def _inner_id(tree: Tree, index: int) -> str:
    """The id of an element around the heading's words. That of a link or a footnote's mark may change with the page."""
    if tree.characters[index] > _MAX_CHARACTERS:  # a line that only looks like a heading, in a box with more text
        return ""
    inside = (at for at in range(index + 1, tree.stop[index]) if tree.characters[at])
    holders = (tree.elements[at] for at in inside if tree.elements[at].tag not in ("a", "sup", "button"))
    return next((element.attrs["id"] for element in holders if "id" in element.attrs), "")


def leads_to_itself(tree: Tree, link: str) -> bool:
    """Whether a link in a heading stays on its page. A site's name that leads to its home page is not meant."""
    address, has_fragment, fragment = link.partition("#")
    if fragment.startswith(("/", "!")) and "?id=" not in fragment:
        return False
    if not address:
        return True
    page = tree.snapshot.url.partition("#")[0].rstrip("/")
    if (absolute_link(tree.snapshot.base, address) or "").rstrip("/") != page:
        return False
    return bool(has_fragment or urlsplit(page).path)
