"""URLs as people write them, made into addresses that can be fetched and compared."""

import re
from functools import partial

from blocks import urls
from blocks.hosts import scrub
from blocks.stages import Status
from render.target import PageError, SavedPage, Target, public_url

MAX_URL_LENGTH = 32 * 1024

# Nearly every line of a long list is already as the browser would write it, and parsing it takes three times as long.
NORMAL_URL = re.compile(r"https?://(?!.*(?:xn--|/\.|%2[eE]))(?:[a-z0-9-]++\.)++[a-z]++/[\w~%&=+,;/?#.-]*+", re.A)
SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
BARE_HOST = re.compile(r"(?:\[[0-9a-f:.]+\]|[^/?#:@\\]*)(?=(?::[^/?#@]*)?(?:[/?#]|$))", re.I)
IP_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+|\[.*\]")
HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?|\[.*\]", re.A)
CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# A space may belong to a file's name or a query, but words after a URL are not part of it.
SPACED_PATH = re.compile(r"\S+(?: +(?!\S*://)\S+)* +(?!\S*://)\S*(?:[/=]\S*|\w\.[a-z]{3,5})")
# Where a login begins in text that is no valid URL: `name@` after `//`, or `name:` that is not a scheme.
LOGIN_START = re.compile(r"(?<=//)[^\s/?#:@]*+@|(?<![^\s/])(?!mailto:)[^\s/:]*+:(?!//)")
# `https://ann:12/34@example.com` is valid, but its host is `ann`, and most of the password has become its path.
# An @ that begins a path segment, or is in a query's value, or comes before a version or `2x`, is no sign of that.
SPLIT_LOGIN = re.compile(r"https?://[^/?#\\]*:[^/?#\\]*+(?!.*[?&]\w+=[^&]*@).+(?<!/)@(?!\dx\.|v?\d+(?:\.\d+){0,2}/)")

BLANKS = " \t\r\n\xa0\u3000\ufeff\u200b\u200e\u200f\u202a\u202c\u202f"
QUOTES = {'"': '"', "'": "'", "<": ">", "`": "`", "“": "”", "‘": "’", "「": "」"}


def url_target(url: str, listed: bool = True, *, site: str | None = None, place: str | None = None) -> Target:
    """A live page, or an invalid one whose message starts with `place`.

    The row's key stays as it was written, so that users can join it to their list. The request is the browser's form.
    """
    if len(url) <= MAX_URL_LENGTH and NORMAL_URL.fullmatch(url):
        return Target(scrub(url), url, site=site, listed=listed)
    try:
        written = with_scheme(unwrap(url))
        return Target(public_url(written), _fetchable(written), site=site, listed=listed)
    except ValueError as error:
        return invalid_target(url, f"{place}: {error}" if place else str(error))


def invalid_target(text: str, reason: str) -> Target:
    shown = CONTROL.sub(" ", mask_login(text)[:MAX_URL_LENGTH]).strip(BLANKS)
    return Target(scrub(shown), invalid=scrub(reason))


def failed_target(url: str, status: Status, message: str) -> Target:
    """A page that is known to end with `status`, and is not fetched."""
    return Target(public_url(url), open=partial(_fail, status, message))


def mask_login(text: str) -> str:
    """Hides a login in text that is no valid URL. A password may hold any character, so all up to the last @ goes."""
    before, at, after = text.rpartition("@")
    start = LOGIN_START.search(before + at)
    return f"{before[: start.start()]}***@{after}" if start else text


def address_key(url: str) -> str:
    """The `resource_key` of what an archive holds, or a page asks for, whatever tokens either had."""
    return urls.resource_key(scrub(url))


def unwrap(text: str) -> str:
    text = text.strip(BLANKS)
    while len(text) > 1 and QUOTES.get(text[0]) == text[-1]:
        text = text[1:-1].strip(BLANKS)
    return text


def with_scheme(text: str) -> str:
    """Adds a missing scheme to what is plainly a web address. Raises ValueError for anything else."""
    if scheme := SCHEME.match(text):
        if urls.is_web_url(text):
            return scheme[1].lower() + text[scheme.end(1) :]
        if "@" in text and "://" not in text and scheme[1] != "mailto":
            raise ValueError("a URL with a login must begin with http:// or https://")
        raise ValueError("only http:// and https:// URLs are fetched")
    address = text.removeprefix("//")
    host = found[0].lower() if (found := BARE_HOST.match(address)) else ""
    if _is_local_or_numeric(host):
        return f"http://{address}"
    if _has_top_level_domain(host):
        return f"https://{address}"
    raise ValueError("not a URL")


def is_url(text: str) -> bool:
    """Whether the text is meant as a web address. It may still not be valid."""
    try:
        return bool(with_scheme(unwrap(text)))
    except ValueError:
        return False


def _fetchable(url: str) -> str:
    """The URL as the browser sends it. No message quotes any of it, since any part may be a password."""
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"a URL has at most {MAX_URL_LENGTH:,} characters")
    if CONTROL.search(url) or (" " in url and not SPACED_PATH.fullmatch(url)):
        raise ValueError("a URL has no spaces or control characters: give one a line, with any space as %20")
    parsed = urls.parse(url)
    host = parsed.hostname if parsed else ""
    if "@" in url and SPLIT_LOGIN.match(url) and not (_is_local_or_numeric(host) or _has_top_level_domain(host)):
        raise ValueError("write a /, ? or # in a password as %2F, %3F or %23, and an @ in a path as %40")
    if parsed is None or not HOST_NAME.fullmatch(host):
        raise ValueError("its host name is not valid, or its port is out of range")
    return parsed.href


def _is_local_or_numeric(host: str) -> bool:
    return host == "localhost" or bool(IP_ADDRESS.fullmatch(host) and urls.parse(f"http://{host}"))


def _has_top_level_domain(host: str) -> bool:
    name, _, top_level = host.rstrip(".").rpartition(".")
    return bool(name) and (top_level in urls.top_level_domains() or top_level.startswith("xn--"))


def _fail(status: Status, message: str) -> SavedPage:
    raise PageError(status, message)
