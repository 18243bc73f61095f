"""Reads lists of URLs that have a syntax of their own: a browser's bookmarks, Markdown, JSON and JSON Lines."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from blocks import urls
from blocks.errors import BlocksiftError
from blocks.phrases import entries
from render.sources.written_urls import BLANKS, CONTROL, invalid_target, is_url, url_target
from render.target import Target

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# The names of the column or field that holds the URL, in order of preference.
URL_NAMES = entries("sources.url_column")
SITE_NAME = "site"
MIN_READABLE_SHARE = 0.1  # of the lines of JSON Lines; with fewer URLs, the file is some other JSON that is broken

UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]")
BOOKMARK = re.compile(r'<A\s[^<>]*?\bHREF="([^"]*)"', re.I)
NOT_A_PAGE = ("javascript:", "place:", "mailto:", "#")  # a bookmarklet, a Firefox folder, a place in the list itself
LIST_MARKER = re.compile(r"\s*(?:[-*+>]\s+|\d+[.)]\s+)+(?:\[[ xX]\]\s+)?")
MARKDOWN_ITEM = re.compile(rf"(?:{LIST_MARKER.pattern}|\s*\|.*?)?[*_]*\[.*\]\(\s*<?https?://|\s*[-*+]\s+<?https?://")
BARE_URL = re.compile(r"[a-z]+://[^\s<>\"`，。；、（）「」]+", re.I)
JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"])')


def line_target(url: str, site: str | None, place: str) -> Target:
    if UNDECODED.search(url + site if site else url):
        return invalid_target(url, f"{place}: not UTF-8 or UTF-16: save the list as UTF-8")
    return url_target(url, site=CONTROL.sub(" ", site or "").strip() or None, place=place)


def row_without_url(place: str, reason: str) -> Target:
    """The row is known by its place, since its other fields may be private."""
    return invalid_target(place, f"{place}: {reason}")


def bookmark_targets(lines: list[str], name: str) -> Iterator[Target]:
    for number, line in enumerate(lines, 1):
        for link in BOOKMARK.findall(line):
            if not link.startswith(NOT_A_PAGE):
                # Not `html.unescape` alone, which would turn the parameter `&copy=1` into a sign.
                url = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), link)
                yield line_target(url, None, f"{name}, line {number}")


def is_markdown_list(sample: Iterable[str]) -> bool:
    return any(MARKDOWN_ITEM.match(line) for line in sample)


def markdown_targets(lines: list[str], name: str) -> Iterator[Target]:
    """Every link and bare URL. Headings, prose and images are not entries of the list."""
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        marker = LIST_MARKER.match(line)
        item = line[marker.end() if marker else 0 :].strip(BLANKS)
        first, _, rest = item.partition(" ")
        # Without a scheme or a path, a word such as `Node.js` is a URL only if it is all that the line has.
        is_entry = not rest or rest.lstrip().startswith("#") or ("/" in first and "://" not in item)
        if is_entry and "](" not in first and is_url(first):
            yield line_target(first, None, place)
        elif "://" in item or "](" in item:
            for link in _markdown_links(item.replace("|", " ") if item.startswith("|") else item):
                if ":" in link or link.startswith(("www.", "//")):
                    yield line_target(link, None, place)
                else:
                    yield invalid_target(link, f"{place}: a relative link is not a URL")


def _markdown_links(text: str) -> Iterator[str]:
    in_link = False
    for token in _markdown_parser().parseInline(text)[0].children or ():
        if token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
            if (link := str(token.attrs.get("href", ""))) and not link.startswith(NOT_A_PAGE):
                yield link
        elif token.type in ("text", "code_inline") and not in_link:
            yield from map(_without_closing_marks, BARE_URL.findall(token.content))


def _without_closing_marks(url: str) -> str:
    """Emphasis, a sentence's punctuation, or a bracket that the URL did not open, is not part of it."""
    url = url.rstrip(".,;:!?'*")
    return url[:-1] if url.endswith(")") and url.count(")") > url.count("(") else url


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and few lists need it

    class LinkParser(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url  # a row's key is the URL as it was written

    return LinkParser("zero").enable(["link", "image", "autolink", "backticks", "escape"])


def looks_like_json(text: str) -> bool:
    return bool(JSON_START.match(text))


def json_targets(lines: list[str], name: str) -> Iterable[Target]:
    """An array of URLs or of objects that have one, or such an object on each line."""
    try:
        document = json.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(BLANKS + "[]")]
        targets = [_json_line_target(line, f"{name}, line {number}") for number, line in filled]
        if sum(not target.invalid for target in targets) < len(targets) * MIN_READABLE_SHARE:
            raise BlocksiftError(f"{name} is neither JSON nor JSON Lines with URLs: {error}") from error
        return targets
    entries = enumerate(_json_entries(document, name), 1)
    return (_json_target(entry, f"{name}, entry {number}") for number, entry in entries)


def _json_entries(document: object, name: str) -> list[object]:
    if isinstance(document, list):
        return document
    assert isinstance(document, dict)
    if isinstance(log := document.get("log"), dict) and "entries" in log:
        raise BlocksiftError(
            f"{name} is a HAR file, a browser's network log, and may hold cookies: "
            "give a list of its pages' URLs, or convert it to WARC"
        )
    named = _url_field(document)
    if named is None:
        kind = "a browser's saved login, for --storage-state" if "cookies" in document else "JSON with no `url` field"
        raise BlocksiftError(f"{name} is {kind}, and not a list of URLs")
    return named if isinstance(named, list) else [document]


def _json_line_target(line: str, place: str) -> Target:
    try:
        return _json_target(json.loads(line.strip(BLANKS + ",")), place)
    except (ValueError, RecursionError):
        return row_without_url(place, "not valid JSON")


def _json_target(entry: object, place: str) -> Target:
    url, site = entry, None
    if isinstance(entry, dict):
        url, site = _url_field(entry), next((value for key, value in entry.items() if key.lower() == SITE_NAME), None)
    if not isinstance(url, str) or not url.strip():
        return row_without_url(place, "it has no `url` field")
    return line_target(url, None if site is None else str(site), place)


def _url_field(entry: dict[str, object]) -> object:
    """The field that is named as a URL, or else the only one that holds one."""
    fields = {key.lower(): value for key, value in entry.items()}
    held = [value for value in fields.values() if isinstance(value, str) and urls.is_web_url(value)]
    return next((fields[key] for key in URL_NAMES if fields.get(key)), held[0] if len(held) == 1 else None)
