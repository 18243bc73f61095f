"""Tells an image's type by its bytes, and gives it a form in which it can run no script."""

import re
from base64 import b64encode
from typing import NamedTuple

import filetype
from lxml import etree

SVG = "http://www.w3.org/2000/svg"
_RASTER = frozenset({"png", "apng", "jpg", "gif", "webp", "avif", "bmp", "ico", "tif", "heic", "jxl"})
_LENGTH = re.compile(r"([\d.]+)(px|pt|pc|mm|cm|in|em|ex|%)?")


class ImageFile(NamedTuple):
    extension: str
    body: bytes


def inert_image(body: bytes) -> ImageFile | None:
    """None for whatever is no image, such as the HTML of an error page."""
    kind = filetype.image_match(body)
    if kind and kind.extension in _RASTER:
        return ImageFile("png" if kind.extension == "apng" else kind.extension, body)
    try:
        root = etree.fromstring(body.lstrip(), etree.XMLParser(resolve_entities="internal", no_network=True))
    except etree.XMLSyntaxError:
        return None
    return ImageFile("svg", _wrapped(root, body.lstrip())) if root.tag == f"{{{SVG}}}svg" else None


def _wrapped(drawing: etree._Element, body: bytes) -> bytes:
    """An SVG that only shows the drawing as an image, where browsers run no script and load nothing.

    Taking the active parts out instead would lose text, since diagrams keep their labels in embedded HTML.
    """
    sizes = {name: found for name in ("width", "height") if (found := _LENGTH.fullmatch(drawing.get(name, "").strip()))}
    frame = etree.Element("svg", {name: found[0] for name, found in sizes.items()}, xmlns=SVG)
    box = re.findall(r"[-+\d.eE]+", drawing.get("viewBox", ""))[2:]
    box = box or [found[1] for found in sizes.values() if found[2] in (None, "px")]
    if len(box) == 2:
        frame.set("viewBox", f"0 0 {box[0]} {box[1]}")
    address = f"data:image/svg+xml;base64,{b64encode(body).decode()}"
    etree.SubElement(frame, "image", width="100%", height="100%", href=address)
    return bytes(etree.tostring(frame))
