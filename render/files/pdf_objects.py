"""What liteparse does not do with a PDF's objects: pypdf reads what the file declares, and mends its fonts.

The text can be read without either, so an object that pypdf cannot read is passed over, and the others are not.
"""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pypdf
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import DecodedStreamObject, NameObject

from blocks.files.content import FileProperties
from blocks.text import printable

_EMPTY_MAP = b"1 begincodespacerange <0000> <ffff> endcodespacerange"
_FONT_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
# pypdf uses an object as the type that it should have, so a malformed one raises more than pypdf's own errors.
_MALFORMED = (
    *(PyPdfError, DependencyError, struct.error, zlib.error, OSError, RuntimeError),
    *(ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError),
)


def declared_properties(data: bytes) -> FileProperties:
    title = author = created = None
    with suppress(*_MALFORMED):
        if declared := pypdf.PdfReader(io.BytesIO(data)).metadata:
            texts = (declared.title, declared.author)
            title, author = (" ".join(printable(each).split()) if isinstance(each, str) else None for each in texts)
            created = declared.creation_date.isoformat() if declared.creation_date else None
    return FileProperties(title or None, author or None, created)


def with_trusted_fonts(data: bytes, max_pages: int) -> bytes:
    """Gives a Unicode map to each CJK font that the file only names, as many Chinese files do with STSong.

    Without one, liteparse guesses characters from the machine's stand-in font, and reads a 9 as a 5. With an empty one,
    PDFium goes by the font's encoding, which is right.
    """
    with suppress(*_MALFORMED):
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) <= max_pages and any(_unmapped_fonts(reader.pages, set())):
            writer, stream = pypdf.PdfWriter(clone_from=reader), DecodedStreamObject()
            stream.set_data(_EMPTY_MAP)
            for font in _unmapped_fonts(writer.pages, set()):
                font[NameObject("/ToUnicode")] = writer._add_object(stream)
            writer.write(mended := io.BytesIO())
            return mended.getvalue()
    return data


def _unmapped_fonts(drawings: Iterable[Any], seen: set[int]) -> Iterator[Any]:
    """Those of some pages, and of the forms that these draw."""
    for drawing in drawings:
        with suppress(*_MALFORMED):
            if "/Resources" in drawing and id(resources := drawing["/Resources"]) not in seen:
                seen.add(id(resources))
                yield from filter(_is_unmapped, _members(resources, "/Font"))
                yield from _unmapped_fonts(_members(resources, "/XObject"), seen)


def _is_unmapped(font: Any) -> bool:
    with suppress(*_MALFORMED):
        if "/DescendantFonts" in font and "/ToUnicode" not in font:
            glyphs = font["/DescendantFonts"][0].get_object()
            return not ("/FontDescriptor" in glyphs and any(key in glyphs["/FontDescriptor"] for key in _FONT_FILES))
    return False


def _members(resources: Any, kind: str) -> list[Any]:
    objects = [each.get_object() for each in resources[kind].values()] if kind in resources else []
    return [each for each in objects if isinstance(each, dict)]
