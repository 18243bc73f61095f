"""Finds the damaged parts of an Office or EPUB file, which anydoc passes over without a word."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from render.target import PageError

# As the last word of a relationship's type.
TEXT_PARTS = frozenset({"officeDocument", "footnotes", "endnotes", "slide", "notesSlide", "worksheet", "sharedStrings"})
EPUB_CONTAINER, EPUB_ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
UNREADABLE = (KeyError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError)


class _NoTree:
    """A parser's target that builds nothing, as a sheet may be very large."""

    def close(self) -> None:
        pass


def damaged_parts(package: zipfile.ZipFile) -> tuple[str, ...]:
    """The names of the parts with text that are missing or cannot be read to their end. Raises PageError."""
    is_book = EPUB_CONTAINER in package.NameToInfo
    members = {unquote(name).lower(): name for name in package.namelist()}
    damaged = []
    for name in dict.fromkeys(_chapters(package) if is_book else _office_parts(package)):
        try:
            data = package.read(members[name.lower()])
            if not is_book:  # a chapter is read as HTML, which need not be well-formed
                etree.fromstring(data, etree.XMLParser(target=_NoTree(), resolve_entities=False, huge_tree=True))
        except UNREADABLE:
            damaged.append(name)
    return tuple(damaged)


def _office_parts(package: zipfile.ZipFile) -> Iterator[str]:
    for name in package.namelist():
        for link in _elements(package, name, "Relationship") if name.endswith(".rels") else ():
            if link.get("Type", "").rpartition("/")[2] in TEXT_PARTS and link.get("TargetMode") != "External":
                yield _resolved(posixpath.dirname(name), link.get("Target", ""))


def _chapters(package: zipfile.ZipFile) -> list[str]:
    chapters = []
    for root in _elements(package, EPUB_CONTAINER, "rootfile")[:1]:
        index = root.get("full-path", "")
        links = {item.get("id"): item.get("href", "") for item in _elements(package, index, "item")}
        spine = (entry.get("idref") for entry in _elements(package, index, "itemref"))
        chapters += [_resolved(index, links[key]) for key in spine if key in links]
    # Many a book that is free to read has its fonts encrypted.
    encrypted = {_resolved("", each.get("URI", "")) for each in _elements(package, EPUB_ENCRYPTION, "CipherReference")}
    if encrypted.intersection(chapters):
        raise PageError("encrypted", "the book needs a key")
    return chapters


def _resolved(base: str, link: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), unquote(link))).lstrip("/")


def _elements(package: zipfile.ZipFile, name: str, tag: str) -> list[etree._Element]:
    try:
        return list(etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False)).iter(f"{{*}}{tag}"))
    except UNREADABLE:
        return []
