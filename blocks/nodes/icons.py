"""What an icon says: by its label, by its shape if that is a tick or a cross, or by an image's alternative text."""

import re
import unicodedata

from blocks.phrases import any_of
from blocks.snapshot import ICON, SIGN, SPOKEN, Element
from blocks.text import printable, tidy
from blocks.tree import Tree

TICKS = ("✓", "✗")

_ICON_PX = 32
_MAX_LABEL_CHARACTERS = 24
_MAX_EMOJI_CHARACTERS = 8
_SMILEY = re.compile("emoji|smil")
_NO_LABEL = re.compile(rf"\.(png|gif|svg|jpe?g|webp)$|^{any_of('nodes.any_image')}?$|_", re.IGNORECASE)


def emoji_of(element: Element) -> str | None:
    """The emoji that an image stands for: empty for a smiley that names none, and None for any other image."""
    alt = printable(element.attrs.get("alt", "").strip())
    is_short = len(alt) <= _MAX_EMOJI_CHARACTERS and not alt.isascii()
    if _SMILEY.search(element.attrs.get("class", "")):
        return alt if is_short else ""
    return alt if is_short and unicodedata.category(alt[0]) == "So" and not any(map(str.isalnum, alt)) else None


def is_icon_image(element: Element) -> bool:
    """By the size that it declares: an image that was not loaded and declares none is laid out as small as an icon."""
    declared = (element.attrs.get("height") or element.attrs.get("width") or "").removesuffix("px")
    return declared.isascii() and declared.isdigit() and len(declared) < 4 and int(declared) <= _ICON_PX


def image_label(element: Element) -> str:
    """The alternative text of a small image, if it can stand for it in a line."""
    label = tidy(element.attrs.get("alt") or element.attrs.get("title", ""))
    return "" if len(label) > _MAX_LABEL_CHARACTERS or _NO_LABEL.search(label) else label


def cell_label(tree: Tree, index: int) -> str:
    """What the icons say in a cell that has no text."""
    inside = tree.elements[index + 1 : tree.stop[index]]
    spoken = [element.attrs[SIGN] for element in inside if SPOKEN in element.attrs]
    is_alone = sum(element.tag == "img" for element in inside) == 1
    labels = spoken or [_label(element, is_alone) for element in inside]
    own = tree.elements[index].attrs.get("aria-label", "")[:_MAX_LABEL_CHARACTERS]
    return tidy(" ".join(labels)) or tidy(own)


def _label(element: Element, is_alone: bool) -> str:
    if element.tag == "img":
        return (
            emoji_of(element) or image_label(element)
            if is_icon_image(element) or (is_alone and element.height <= _ICON_PX)
            else ""
        )
    return element.attrs.get(ICON) or element.attrs.get(SIGN, "")
