"""Prepares a saved page's markup for a tab that runs no scripts. Only tags that would load something are touched."""

import html
import re
from collections.abc import Callable
from itertools import cycle

from blocks import urls

# Each is bounded, so that a page of unclosed tags takes linear time.
_LINK = re.compile(rb"<link\s[^<>]{0,4000}>", re.IGNORECASE)
_FRAME = re.compile(rb"<i?frame\s[^<>]{0,4000}>", re.IGNORECASE)
_WHOLE_FRAME = re.compile(rb"<iframe(\s[^<>]{0,4000}>[^<]{0,4000})</iframe\s*>", re.IGNORECASE)
_LITERAL = re.compile(rb"(<xmp[\s>](?:.*?</xmp|.*)|<plaintext[\s>].*)", re.IGNORECASE | re.DOTALL)
_BASE = re.compile(rb"<!--(?:.*?-->|.*)|(<base\s[^<>]{0,4000}>)", re.IGNORECASE | re.DOTALL)
_ANY_BASE = re.compile(rb"<base\s", re.IGNORECASE)
_REFRESH = re.compile(rb"""(<meta\s[^<>]{0,2000}?http-equiv\s*=\s*["']?)(?=refresh)""", re.IGNORECASE)
_CLOSED_ROOT = re.compile(rb"""(<template\s[^<>]{0,200}?shadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)
_SPRITE = re.compile(rb"""(<use\s[^<>]{0,2000}?)(?=href\s*=\s*["'][^#])""", re.IGNORECASE)
_SETTING = re.compile(
    r"""<(?:meta\s[^<>]{0,2000}?(?:color-scheme|content-language|default-style)
        |body(?=[\s/])[^<>]{0,4000}?\b(?:[av]?link|text)\s*=
        |(?:style(?=\s)|link(?=\s[^<>]{0,4000}?stylesheet))[^<>]{0,4000}?\btitle\s*=)""",
    re.IGNORECASE | re.VERBOSE,
)
_IMPORT = re.compile(
    rb"""@import\s{0,9}(?:url\(\s{0,9}([^\s"')]{1,2000})|(?:url\(\s{0,9})?["']([^"'\n]{1,2000})["'])"""
)
_ATTRIBUTE = re.compile(rb"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_PROLOGUE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+(?:<!doctype[^>]*>)?", re.IGNORECASE | re.DOTALL)
_HINTS = frozenset({"preload", "modulepreload", "prefetch", "prerender", "preconnect", "dns-prefetch"})


def _attributes(tag: bytes) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(tag))
    return {name.decode().lower(): html.unescape(b"".join(value).decode(errors="replace")) for name, *value in pairs}


def _resolve(base: str, link: str) -> str:
    return (urls.join(base, link) or base).partition("#")[0]


def base_of(markup: bytes, url: str) -> str:
    """What the page's links resolve against."""
    if _ANY_BASE.search(markup):
        for tag in _BASE.findall(markup):
            if (link := _attributes(tag).get("href")) is not None:
                return _resolve(url, link)
    return url


def _becomes_stylesheet(attributes: dict[str, str]) -> bool:
    return attributes.get("as") == "style" and "stylesheet" in attributes.get("onload", "")


def stylesheets(markup: bytes, base: str) -> list[str]:
    """The addresses of those that the page links or imports."""
    links = (_attributes(tag) for tag in _LINK.findall(markup) if b"stylesheet" in tag.lower())
    linked = (link for link in links if "stylesheet" in link.get("rel", "").lower() or _becomes_stylesheet(link))
    addresses = [_resolve(base, link["href"]) for link in linked if link.get("href") and link.get("media") != "print"]
    return addresses + imports(markup, base)


def imports(css: bytes, base: str) -> list[str]:
    return [_resolve(base, b"".join(link).decode(errors="replace")) for link in _IMPORT.findall(css)]


def refreshes(markup: bytes) -> bool:
    return bool(_REFRESH.search(markup))


def with_open_roots(markup: bytes) -> bytes:
    """Makes the shadow roots that the markup declares as closed readable."""
    return _CLOSED_ROOT.sub(rb"\1open", markup)


def without_loads(markup: bytes, base: str, is_saved: Callable[[str], bool], is_xml: bool) -> bytes:
    """Disables refreshes, and removes the links and frames that were not saved, as each request takes time."""

    def may_load(address: str) -> bool:
        is_plain = address.isascii() and not address.startswith("data:")  # else only the browser can say
        return not is_plain or is_saved(_resolve(base, address))

    def keep_if_useful(link: re.Match[bytes]) -> bytes:
        attributes = _attributes(link[0])
        kinds, address = attributes.get("rel", "").lower().split(), attributes.get("href", "")
        if "stylesheet" in kinds:
            return link[0] if may_load(address) else b"<link>"
        if _becomes_stylesheet(attributes):
            sheet = b'<link rel="stylesheet"' + link[0][len(b"<link") :]  # what its handler would have made of it
            return sheet if is_saved(_resolve(base, address)) else b"<link>"
        return link[0] if _HINTS.isdisjoint(kinds) else b"<link>"

    def keep_if_filled(frame: re.Match[bytes]) -> bytes:
        attributes = _attributes(frame[0])
        if "srcdoc" in attributes or may_load(attributes.get("src", "").strip() or "about:blank"):
            return frame[0]
        return b"<noembed blocksift-frame" + frame[1] + b"</noembed>"  # parsed as a frame is; see `inject/frames.js`

    def rewrite(part: bytes) -> bytes:
        if not is_xml:  # where the replacements would not be well-formed
            part = _WHOLE_FRAME.sub(keep_if_filled, _LINK.sub(keep_if_useful, part))
        return _REFRESH.sub(rb"\1no-", _SPRITE.sub(rb"\1no-", part))

    return b"".join(part if is_text else rewrite(part) for part, is_text in zip(_LITERAL.split(markup), cycle((0, 1))))


def changes_settings(text: str) -> bool:
    """Whether the page sets something that would stay when the next is written over it, such as link colours."""
    return bool(_SETTING.search(text))


def has_saved_frame(markup: bytes, base: str, is_saved: Callable[[str], bool]) -> bool:
    links = (_attributes(tag).get("src") for tag in _FRAME.findall(markup))
    return any(is_saved(_resolve(base, link)) for link in links if link)


def with_base(text: str, base: str) -> str:
    """Adds a <base> element. It goes after the doctype, which would otherwise lose its effect."""
    prologue = _PROLOGUE.match(text)
    at = prologue.end() if prologue else 0
    return f'{text[:at]}<base href="{html.escape(base)}">{text[at:]}'
