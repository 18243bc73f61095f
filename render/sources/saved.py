"""Saved pages: an HTML or Markdown file with the files around it, an MHTML or Safari archive, or a PDF and its like."""

import email
import os
import posixpath
import re
import sys
import zipfile
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from blocks import urls
from blocks.phrases import any_of
from render.files.file_formats import ZIP_MAGIC, is_named_as_file, may_be_file, pdf_start
from render.sources.file_kinds import (
    HEAD_BYTES,
    XHTML,
    ZIP_ERRORS,
    is_binary,
    looks_like_html,
    looks_like_mhtml,
    type_by_name,
)
from render.sources.webarchive import open_webarchive
from render.sources.written_urls import address_key
from render.status import HTML_TYPES, TEXT_TYPES
from render.target import PageError, Resource, SavedPage, Target, check_size, public_url

# A page on a file: URL could frame other files, so in the browser this origin stands for `file://`.
LOCAL_ORIGIN = "http://saved.invalid"
BACKUP_SUFFIXES = (".orig", ".bak", "~")  # wget keeps an .orig of each page whose links it converts
PACKED_PAGE_SUFFIXES = (".mhtml", ".mht", ".webarchive")
PROPERTY_LIST_MAGIC = b"bplist00"
PACKAGE_MARKS = ("[Content_Types].xml", "META-INF/container.xml")  # of an Office file, and of an EPUB
OFFICE_LOCK_PREFIX = "~$"
# The first is the comment of Chromium and Internet Explorer, the second SingleFile's.
ORIGIN = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+?)\s*(?:\s|-->)"
)
# Browsers name the folder of a page's files after the page, in the user's language.
COMPANION_FOLDER = re.compile(f"(.+)[_.-]{any_of('sources.companion_folder')}", re.IGNORECASE)
MEDIA_TAG = re.compile(rb"<(?:img|source|video|audio|embed)\s[^<>]{0,4000}>", re.I)
RELATIVE_LINK = re.compile(rb"""((?:=\s*["']?|,\s+))(\./|(?=[^"'/:<>=]+/))(?=([^"'/<>]*))""")
# MHTML links its frames and inline styles by a scheme that no web page can load.
CID_LINK = re.compile(rb"""(?<=["'(=])cid:""")
CID_PATH = "/.mhtml-part/"

ReadAsset = Callable[[Path], bytes | None]


def is_named_as_page(path: Path) -> bool:
    return type_by_name(path.name) in HTML_TYPES or path.suffix.lower() in PACKED_PAGE_SUFFIXES


def begins_as_page(head: bytes) -> bool:
    return looks_like_html(head) or looks_like_mhtml(head)


def is_document_file(path: Path) -> bool:
    """Whether it is a PDF, Office or EPUB file, by its name or else by its bytes."""
    if is_named_as_file(path.name) or pdf_start(head := read_head(path)) is not None:
        return True
    with suppress(*ZIP_ERRORS):
        if head.startswith(ZIP_MAGIC):
            with zipfile.ZipFile(path) as package:
                return any(mark in package.NameToInfo for mark in PACKAGE_MARKS)
    return False


def path_of(file_url: str) -> Path:
    from urllib.request import url2pathname  # slow to import

    parsed = urls.parse(file_url)
    share = f"//{parsed.host}" if parsed and parsed.host and sys.platform == "win32" else ""
    return Path(url2pathname(share + parsed.pathname) if parsed else file_url)


def local_address(file_url: str) -> str:
    """Where a saved file is served. The path of a Windows share begins with two slashes and its host."""
    return LOCAL_ORIGIN + file_url.removeprefix("file://" if file_url.startswith("file:///") else "file:")


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def is_saved_page(path: Path) -> bool:
    """Whether a file in a folder is a page. A mirror names its files as the site did: `about`, `index.php?id=3`."""
    is_page = is_page_by_name(path)
    return looks_like_html(read_head(path)) or is_document_file(path) if is_page is None else is_page


def is_page_by_name(path: Path) -> bool | None:
    """None if the name does not tell."""
    named = type_by_name(path.name)
    if path.name.endswith(BACKUP_SUFFIXES) or path.name.startswith(OFFICE_LOCK_PREFIX):
        return False
    if is_named_as_page(path) or is_named_as_file(path.name) or named == "text/markdown":
        return True
    return False if named else None


def saved_target(path: Path, root: Path | None = None) -> Target:
    """The page may use the files in and below `root`, which is its own folder unless a wider one was the source."""
    path = path.resolve()
    folder = root.resolve() if root else path.parent
    return Target(public_url(path.as_uri()), open=partial(_open_saved, str(path), str(folder)))


def html_target(html: str | bytes, url: str | None) -> Target:
    """A page that is already in memory. `url` is what its links resolve against."""
    if isinstance(html, str):
        page = Resource("text/html; charset=utf-8", html.encode(errors="replace"))
    else:
        page = Resource("text/html", html)
    url = public_url(url or _origin(page.body) or "about:blank")
    return Target(url, open=partial(_open_in_memory, url, page))


def folder_files(folder: Path, notify: Callable[[str], None]) -> Iterator[Path]:
    """The files in and below a folder, less hidden ones and those that were saved as part of a page."""
    root = folder.resolve()

    def walk(parent: Path) -> Iterator[Path]:
        entries = sorted(entry for entry in parent.iterdir() if not entry.name.startswith("."))
        pages = {entry.stem for entry in entries if is_named_as_page(entry)}
        for entry in entries:
            if entry.is_symlink():  # whatever it leads to inside the folder is found under its own name
                if not entry.exists() or not entry.resolve().is_relative_to(root):
                    notify(f"{entry} is a link that leads out of {folder}, and is skipped")
            elif entry.is_file():
                yield entry
            elif entry.is_dir() and not ((named := COMPANION_FOLDER.fullmatch(entry.name)) and named[1] in pages):
                yield from walk(entry)

    return walk(root)


def _open_in_memory(url: str, page: Resource) -> SavedPage:
    check_size(len(page.body))
    if looks_like_mhtml(page.body[:HEAD_BYTES]):
        return _open_mhtml(page.body, url, datetime.now(UTC))
    if page.body.startswith(PROPERTY_LIST_MAGIC):
        return open_webarchive(page.body, url, datetime.now(UTC))
    is_markup = page.body.removeprefix(BOM_UTF8).lstrip().startswith(b"<")
    if is_binary(page.body) and not (is_markup or may_be_file(page.body)):
        raise PageError("not_html", "the bytes are no page: they may be compressed, or an image")
    return SavedPage(url, page, lambda _: None)


def _open_saved(name: str, root: str) -> SavedPage:
    path = Path(name)
    try:
        body = _read(path)
        saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except OSError as error:
        raise PageError("network_error", f"cannot read {path}: {error.strerror}") from error
    return saved_page(path, body, saved_at, Path(root), _read_if_file)


def saved_page(path: Path, body: bytes, saved_at: datetime, root: Path, read: ReadAsset) -> SavedPage:
    """`read` gives the files that the page asks for in and below `root`."""
    if may_be_file(body):
        return SavedPage(path.as_uri(), Resource("", body), lambda _: None, fetched_at=saved_at)
    if is_named_as_file(path.name) and not looks_like_html(body[:HEAD_BYTES]):
        raise PageError("broken", f"it does not begin as a {path.suffix} file does")
    if looks_like_mhtml(body[:HEAD_BYTES]):
        return _open_mhtml(body, path.as_uri(), saved_at)
    if body.startswith(PROPERTY_LIST_MAGIC) or path.suffix.lower() == ".webarchive":
        return open_webarchive(body, path.as_uri(), saved_at)
    content_type = _page_type(path, body)
    origin = None if content_type in TEXT_TYPES else _origin(body)
    page = Resource(content_type, _with_local_media(body, path.parent) if origin else body)
    return SavedPage(origin or path.as_uri(), page, partial(_find, read, root, path, origin), fetched_at=saved_at)


def _page_type(path: Path, body: bytes) -> str:
    """XHTML is XML, where `<title/>` is closed. But as XML, a file that is not well-formed shows only an error."""
    named = type_by_name(path.name)
    if named in (XHTML, "text/xml"):
        with suppress(etree.XMLSyntaxError):
            root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
            return XHTML if root.tag == "{http://www.w3.org/1999/xhtml}html" else "text/html"
    return named if named and named in TEXT_TYPES and not looks_like_html(body[:HEAD_BYTES]) else "text/html"


def _with_local_media(body: bytes, folder: Path) -> bytes:
    """Links saved pictures by their files. Against the page's web address, `post_files/a.png` would lead nowhere."""
    prefix = f"{local_address(folder.as_uri())}/".replace("'", "%27").encode()
    is_saved_frame = COMPANION_FOLDER.fullmatch(folder.name)

    def relink(link: re.Match[bytes]) -> bytes:
        is_saved = COMPANION_FOLDER.fullmatch(link[3].decode("latin-1")) or (is_saved_frame and link[2])
        return link[1] + prefix if is_saved else link[0]

    return MEDIA_TAG.sub(lambda tag: RELATIVE_LINK.sub(relink, tag[0]), body)


def _read(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def _read_if_file(path: Path) -> bytes | None:
    return _read(path) if os.path.isfile(path) else None  # noqa: PTH113 - False too if a name is too long


def _origin(body: bytes) -> str | None:
    found = ORIGIN.search(body, 0, HEAD_BYTES)
    return public_url(found[1].decode(errors="replace")) if found else None


def _find(read: ReadAsset, root: Path, page: Path, origin: str | None, url: str) -> Resource | None:
    """The file that a page means by a URL, if it is a web page's kind of file inside `root`."""
    with suppress(OSError, ValueError, RuntimeError, PageError):  # RuntimeError is a loop of links
        for candidate in _candidate_files(root, page, origin, url):
            if candidate.drive not in (page.drive, root.drive):
                continue  # merely to look at another machine's share, Windows would send it the user's login
            path = candidate.resolve()
            if path.is_relative_to(root) and (asset := _asset(path, path.relative_to(root), read)):
                if origin and asset.content_type == "text/html":
                    return Resource(asset.content_type, _with_local_media(asset.body, path.parent))
                return asset
    return None


def _candidate_files(root: Path, page: Path, origin: str | None, url: str) -> Iterator[Path]:
    wanted = urls.parse(url)
    if wanted is None:
        return
    name = unquote(wanted.pathname)
    if wanted.protocol == "file:":
        # A mirror's link from its site's root, `/css/site.css`, starts at one of the folders above the page.
        above = [folder for folder in page.parents if folder.is_relative_to(root)]
        places = [path_of(url), *(folder / name.lstrip("/") for folder in above)]
    elif origin and (base := urls.parse(".", origin)) and base.host == wanted.host:
        places = [page.parent / posixpath.relpath(name, unquote(base.pathname))]
    else:
        return
    for place in places:
        yield Path(f"{place}{unquote(wanted.search)}")  # wget keeps the query in the name
        yield place


def _asset(path: Path, relative: Path, read: ReadAsset) -> Resource | None:
    content_type = type_by_name(path.name.removesuffix(".download"))
    # Browsers save frames and stylesheets in a page's own folder under any name. Elsewhere, a page in a downloads
    # folder must not frame the notes and keys that lie beside it.
    is_asset = COMPANION_FOLDER.fullmatch(relative.parent.name) or (content_type and content_type not in TEXT_TYPES)
    if not is_asset or any(part.startswith(".") for part in relative.parts) or (body := read(path)) is None:
        return None
    return Resource(content_type or ("text/html" if looks_like_html(body[:HEAD_BYTES]) else "text/css"), body)


def _open_mhtml(body: bytes, file_url: str, saved_at: datetime) -> SavedPage:
    message = email.message_from_bytes(body.removeprefix(BOM_UTF8).lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    page = next((part for part in parts if part.get_content_type() in HTML_TYPES), None)
    if page is None:
        raise PageError("not_html", "the MHTML file holds no HTML page")
    by_address = {address_key(_location(part)): part for part in reversed(parts)}
    by_address |= {f"cid:{str(part['Content-ID']).strip('<>')}": part for part in parts if "Content-ID" in part}
    url = public_url(_location(page)) if urls.is_web_url(_location(page)) else file_url

    def find(wanted: str) -> Resource | None:
        _, is_cid, cid = wanted.partition(CID_PATH)
        part = by_address.get(f"cid:{unquote(cid)}" if is_cid else address_key(wanted))
        return None if part is None else _part_resource(part)

    with suppress(ValueError):
        saved_at = parsedate_to_datetime(str(message["Date"])).astimezone(UTC)
    return SavedPage(url, _part_resource(page), find, fetched_at=saved_at)


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def _part_resource(part: Message) -> Resource:
    body, content_type = part.get_payload(decode=True), part.get_content_type()
    assert isinstance(body, bytes)
    if content_type.startswith("text/"):
        # Chromium writes shadow roots under a name that only its own MHTML reader knows.
        body = CID_LINK.sub(CID_PATH.encode(), body).replace(b"<template shadowmode=", b"<template shadowrootmode=")
    charset = part.get_content_charset()
    return Resource(f"{content_type}; charset={charset}" if charset else content_type, body)
