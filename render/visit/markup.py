"""Prepares a saved page's markup for its tab. Only tags that would load or hide something are touched.

A parser says which tags are real and what their attributes are, but gives no positions, and writing its tree out again
would change the page. So it reads a copy in which each possible tag carries its position. A tag is then changed by
putting an attribute in front of its others: of two with one name, the first counts.
"""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from lxml import etree

from blocks import urls

_BODY = "blocksift-body"  # the parser would drop a late <body>, whose attributes the browser takes
_TAGS = ("base", "frame", "iframe", "link", "meta", "style", "template", "use", "body")
_POSITION = "blocksift-at"
_TAG_START = re.compile(rf"<({'|'.join(_TAGS)})(?=\s)".encode(), re.IGNORECASE)
_FRAME_END = re.compile(rb"[^<]*</(iframe)(?=[\s/>])", re.IGNORECASE)
_PROLOGUE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+(?:<!doctype[^>]*>)?", re.IGNORECASE | re.DOTALL)
_HINTS = frozenset({"preload", "modulepreload", "prefetch", "prerender", "preconnect", "dns-prefetch"})
_LASTING_META = frozenset({"color-scheme", "content-language", "default-style"})
_LASTING_BODY = frozenset({"link", "alink", "vlink", "text"})

_Edit = tuple[int, int, bytes]  # the start and end of what is replaced, and what replaces it


@dataclass(frozen=True, slots=True)
class _StartTag:
    name: str
    name_end: int  # its position in the markup
    attributes: Mapping[str, str]
    is_inert: bool  # a <base> or frame does nothing inside a template or a drawing

    def word(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip().lower()

    def given(self, attribute: bytes) -> _Edit:
        return self.name_end, self.name_end, b" " + attribute


class SavedMarkup:
    def __init__(self, markup: bytes, url: str, is_saved: Callable[[str], bool]) -> None:
        self._markup, self._is_saved = markup, is_saved
        self._tags = list(_start_tags(markup))
        bases = (tag.attributes.get("href") for tag in self._tags if tag.name == "base" and not tag.is_inert)
        self._base = _resolve(url, next((link for link in bases if link is not None), url))

    def has_saved_frame(self) -> bool:
        links = (tag.attributes.get("src") for tag in self._tags if tag.name in ("frame", "iframe"))
        return any(self._is_saved(_resolve(self._base, link)) for link in links if link)

    def changes_settings(self) -> bool:
        """Whether the page sets something that would stay when the next is written over it, such as link colours."""
        return any(map(_is_setting, self._tags))

    def prepared(self, scripts: bool) -> bytes:
        """With its shadow roots open. Without scripts, also with no refresh, and no request for what was not saved."""
        edits = {tag.given(b'shadowrootmode="open"') for tag in self._tags if tag.word("shadowrootmode") == "closed"}
        if not scripts:
            edits.update(edit for tag in self._tags for edit in self._without_load(tag))
        pieces, at = list[bytes](), 0
        for start, end, replacement in sorted(edits):
            pieces += self._markup[at:start], replacement
            at = end
        return b"".join([*pieces, self._markup[at:]])

    def with_base(self, text: str) -> str:
        """Adds a <base> element. It goes after the doctype, which would otherwise lose its effect."""
        prologue = _PROLOGUE.match(text)
        at = prologue.end() if prologue else 0
        return f'{text[:at]}<base href="{html.escape(self._base)}">{text[at:]}'

    def _without_load(self, tag: _StartTag) -> Iterator[_Edit]:
        attributes, kinds = tag.attributes, tag.word("rel").split()
        match tag.name:
            case "meta" if tag.word("http-equiv") == "refresh":
                yield tag.given(b'http-equiv=""')
            case "use" if not attributes.get("href", attributes.get("xlink:href", "#")).startswith("#"):
                yield tag.given(b'href=""')
            case "link" if "stylesheet" in kinds:
                if not self._may_load(attributes.get("href", "")):
                    yield tag.given(b'href=""')
            case "link" if tag.word("as") == "style" and "stylesheet" in tag.word("onload"):
                is_saved = self._is_saved(_resolve(self._base, attributes.get("href", "")))
                yield tag.given(b'rel="stylesheet"' if is_saved else b'href=""')  # as its handler would have done
            case "link" if not _HINTS.isdisjoint(kinds):
                yield tag.given(b'href=""')
            case "iframe" if not (tag.is_inert or "srcdoc" in attributes):
                if not self._may_load(attributes.get("src", "").strip() or "about:blank"):
                    yield from self._as_placeholder(tag)

    def _may_load(self, link: str) -> bool:
        is_plain = link.isascii() and not link.startswith("data:")  # else only the browser can say
        return not is_plain or self._is_saved(_resolve(self._base, link))

    def _as_placeholder(self, frame: _StartTag) -> Iterator[_Edit]:
        """A <noembed> is parsed as a frame is, and costs nothing. See `inject/frames.js`."""
        end = _FRAME_END.match(self._markup, frame.name_end)
        if end and "<" not in "".join(frame.attributes.values()):  # a frame with markup in it stays a frame
            yield frame.name_end - len("iframe"), frame.name_end, b"noembed blocksift-frame"
            yield *end.span(1), b"noembed"


def _start_tags(markup: bytes) -> Iterator[_StartTag]:
    def with_position(tag: re.Match[bytes]) -> bytes:
        name = _BODY.encode() if tag[1].lower() == b"body" else tag[1]
        return b"<%s %s=%d" % (name, _POSITION.encode(), tag.end())

    parser = etree.HTMLPullParser(("start",), tag=(*_TAGS, _BODY), encoding="utf-8", huge_tree=True, collect_ids=False)
    parser.feed(_TAG_START.sub(with_position, markup) + b"<br>")  # it refuses a page without any element
    parser.close()
    for _, element in parser.read_events():
        if position := element.get(_POSITION):
            is_inert = next(element.iterancestors("template", "svg"), None) is not None
            yield _StartTag(element.tag, int(position), dict(element.items()), is_inert)


def _is_setting(tag: _StartTag) -> bool:
    if tag.name == _BODY:
        return not _LASTING_BODY.isdisjoint(tag.attributes)
    if tag.name == "meta":
        return not _LASTING_META.isdisjoint((tag.word("name"), tag.word("http-equiv")))
    return "title" in tag.attributes and (tag.name == "style" or "stylesheet" in tag.word("rel"))


def _resolve(base: str, link: str) -> str:
    return (urls.join(base, link) or base).partition("#")[0]
