"""Pages saved by a browser: an HTML file with the files beside it, or one MHTML file."""

import email
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from render.sources.file_kinds import HEAD_BYTES, HTML_TYPES, looks_like_html, looks_like_mhtml, type_by_name
from render.sources.written_urls import address_key, public_url
from render.target import PageError, Resource, SavedPage, Target, check_size

MHTML_SUFFIXES = (".mhtml", ".mht")
# The first is the comment of Chromium and Internet Explorer, the second SingleFile's.
ORIGIN = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+?)\s*(?:\s|-->)"
)
# Browsers name the folder of a page's files after the page, in the user's language.
COMPANION_FOLDER = re.compile(
    r"(.+)[_.-](?:files?|filer|dateien|fichiers|archivos|arquivos|ficheiros|bestanden|pliki|soubory|dosyalar)", re.I
)
# MHTML links its frames and inline styles by a scheme that no web page can load.
CID_LINK = re.compile(rb"""(?<=["'(=])cid:""")
CID_PATH = "/.mhtml-part/"


def is_named_as_page(path: Path) -> bool:
    return type_by_name(path.name) in HTML_TYPES or path.suffix.lower() in MHTML_SUFFIXES


def saved_target(path: Path) -> Target:
    path = path.resolve()
    return Target(public_url(path.as_uri()), open=partial(_open_saved, str(path)))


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
    return SavedPage(url, page, lambda _: None)


def _open_saved(name: str) -> SavedPage:
    path = Path(name)
    try:
        body = _read(path)
        saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except OSError as error:
        raise PageError("network_error", f"cannot read {path}: {error.strerror}") from error
    if looks_like_mhtml(body[:HEAD_BYTES]):
        return _open_mhtml(body, path.as_uri(), saved_at)
    url = _origin(body) or path.as_uri()
    return SavedPage(url, Resource("text/html", body), partial(_find_beside, path.parent, url), fetched_at=saved_at)


def _read(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def _origin(body: bytes) -> str | None:
    found = ORIGIN.search(body, 0, HEAD_BYTES)
    return public_url(found[1].decode(errors="replace")) if found else None


def _find_beside(folder: Path, page_url: str, url: str) -> Resource | None:
    """The file that a link relative to the page means, if it is a web page's kind of file inside the page's folder."""
    with suppress(OSError, ValueError, RuntimeError, PageError):  # RuntimeError is a loop of links
        base, wanted = urlsplit(urljoin(page_url, ".")), urlsplit(url)
        inside, name = unquote(base.path or "/"), unquote(wanted.path)
        if base.netloc.lower() != wanted.netloc.lower() or not name.startswith(inside):
            return None
        name = name.removeprefix(inside)
        path = (folder / name).resolve()
        if path.is_relative_to(folder) and path.is_file():
            return _asset(path, path.relative_to(folder))
    return None


def _asset(path: Path, relative: Path) -> Resource | None:
    content_type = type_by_name(path.name.partition("?")[0].removesuffix(".download"))
    if COMPANION_FOLDER.fullmatch(relative.parts[0]):
        body = _read(path)  # browsers save frames and stylesheets here under any name
        return Resource(content_type or ("text/html" if looks_like_html(body[:HEAD_BYTES]) else "text/css"), body)
    # A page in a downloads folder must not frame the notes and keys that lie beside it.
    if content_type and content_type != "text/plain" and not any(part.startswith(".") for part in relative.parts):
        return Resource(content_type, _read(path))
    return None


def _open_mhtml(body: bytes, file_url: str, saved_at: datetime) -> SavedPage:
    message = email.message_from_bytes(body.removeprefix(BOM_UTF8).lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    page = next((part for part in parts if part.get_content_type() in HTML_TYPES), None)
    if page is None:
        raise PageError("not_html", "the MHTML file holds no HTML page")
    by_address = {address_key(_location(part)): part for part in reversed(parts)}
    by_address |= {f"cid:{str(part['Content-ID']).strip('<>')}": part for part in parts if "Content-ID" in part}
    url = public_url(_location(page)) if _location(page).startswith(("http://", "https://")) else file_url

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
