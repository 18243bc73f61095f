"""Removes secrets from URLs before they are stored: logins, credentials and signatures."""

import hashlib
import re
from typing import Any
from urllib.parse import unquote

import msgspec

from blocks.hosts.spellings import SPELLINGS
from blocks.hosts.wechat_tokens import without_wechat_tokens
from blocks.snapshot import EMBED, PICTURE, Element

# These say who is asking, not what is asked for. They are removed, so a page keeps its URL when one is renewed.
_CREDENTIALS = (
    "(?:access|id|refresh|auth|oauth|api|private|session|bearer|security)[_-]?token|api[_-]?key"
    "|(?:client|app)[_-]?secret|secret[_-]?key|access[_-]?key(?:[_-]?id)?|awsaccesskeyid|ossaccesskeyid"
    "|passw(?:or)?d|phpsessid|jsessionid|jwt"
    "|x-(?:amz|goog|oss)-(?:signature|credential|security-token|algorithm|date|expires|signedheaders)"
)
# These may be all that tells two pages apart, so each is replaced by a digest of its value.
_SIGNATURES = r"(?:[a-z]{1,12}[_-])?(?:signature|sig|sign|hmac)|token|secret|auth|authorization"
_ANY_SECRET = re.compile(rf"(?ai)(?:[?#&;]|%(?:25)*(?:3F|26|3B)|\\(?:u00|x)26)(?:{_CREDENTIALS}|{_SIGNATURES})[=%\\]")
# As in `?sig=networking`, `?sign=leo`, `?token=2`, a function's signature or a blockchain address.
_ORDINARY_VALUE = re.compile(r"[A-Z]?[a-z]{0,14}|[A-Z]{1,5}|\d{1,5}|0x[0-9a-fA-F]{40}|.*(?:\(|%28|%[C-F]\w%[89AB]).*")
_PATH_SESSION = re.compile(r";jsessionid=[\w.!-]*", re.IGNORECASE)
_LINK_LOGIN = re.compile(r"://[^/\\?#@:\s\"]*:[^/\\?#\s\"]*@")
_IMAGE_LINK = re.compile(r"[^?#\s]*\.(?:avif|gif|jpe?g|png|svg|webp)\?", re.IGNORECASE)
_PROSE_ATTRIBUTES = ("alt", "title", "aria-label")
_DIGEST_CHARACTERS = 12
_VALUE = re.compile(r"=([\w.~%+/-]{8,})")  # a shorter one could be in the text by chance
_ATTRS = Element.__struct_fields__.index("attrs")
_STAND_IN = "redacted"


def scrub(text: str, keep_signatures: bool = False) -> str:
    """A URL, or a message that quotes URLs, without secret parameters, also inside a redirect's parameter."""
    text = without_wechat_tokens(text)
    if not _ANY_SECRET.search(text):
        return text
    text = _PATH_SESSION.sub("", text)
    for spelling in SPELLINGS:
        value = f"({spelling.equals})((?:{spelling.value})*+)"
        text = re.sub(f"(?ai)(?:{spelling.separator})(?:{_CREDENTIALS}){value}", "", text)
        text = re.sub(f"(?ai)({spelling.start})(?:{_CREDENTIALS}){value}({spelling.separator})?", _first_removed, text)
        if not keep_signatures:
            text = re.sub(f"(?ai)({spelling.start}|{spelling.separator})({_SIGNATURES}){value}", _digested, text)
    return text


def _first_removed(match: re.Match[str]) -> str:
    return match[1] if match[4] else ""


def _digested(match: re.Match[str]) -> str:
    before, name, equals, value = match.groups()
    if _ORDINARY_VALUE.fullmatch(value) and (name.lower() != "signature" or not value.isalnum()):
        return match[0]
    digest = hashlib.sha256(unquote(value).encode(errors="replace")).hexdigest()[:_DIGEST_CHARACTERS]
    return f"{before}{_STAND_IN}{equals}{digest}"


def scrub_snapshot(source: str) -> str:
    """A snapshot's JSON without secrets in its address, links and declarations.

    What the page says stays as it is, since a tutorial may well show a URL with a token. The exceptions are WeChat's
    personal tokens, and the secrets of the page's own address where the page repeats them.
    """
    source = without_wechat_tokens(source)
    if not (_ANY_SECRET.search(source) or _LINK_LOGIN.search(source)):
        return source
    snapshot = msgspec.json.decode(source)
    own_secrets = _secret_values(snapshot["url"])
    for name in ("url", "base", "links", "json_ld", "widgets"):
        if name in snapshot:
            snapshot[name] = _scrub_all(snapshot[name])
    snapshot["meta"] = [(name, _scrub_link(text, "image" in name)) for name, text in snapshot.get("meta", ())]
    for element in snapshot["elements"]:
        attrs = element[_ATTRS]
        is_image = element[0] == "img" or attrs.get(EMBED) == "image"
        for name, value in attrs.items():
            if name not in _PROSE_ATTRIBUTES:
                attrs[name] = _scrub_link(value, name == PICTURE or (is_image and name == "src"))
    source = msgspec.json.encode(snapshot).decode()
    for secret in own_secrets:
        source = source.replace(f"={secret}", f"={_STAND_IN}")
    return source


def _scrub_all(value: Any) -> Any:
    return _scrub_link(value) if isinstance(value, str) else [_scrub_all(each) for each in value]


def _scrub_link(link: str, is_image: bool = False) -> str:
    """An image keeps its signature: image servers sign a size or a crop, and serve nothing without it."""
    link = _LINK_LOGIN.sub("://", link) if "@" in link else link
    return scrub(link, keep_signatures=is_image or bool(_IMAGE_LINK.match(link))) if "=" in link else link


def _secret_values(url: str) -> list[str]:
    clean = scrub(url)
    return [value for value in _VALUE.findall(url) if value not in clean]
