"""URLs, read as the browser reads them (the WHATWG URL Standard), and which of them belong to one site."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ada_url import URL

if TYPE_CHECKING:
    from tldextract import TLDExtract

DEFAULT_PORTS = {"http": 80, "https": 443}

_AUTHORITY_LOGIN = re.compile(r"^(\s*(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/\\?#]*@", re.IGNORECASE)


def parse(url: str, base: str | None = None) -> URL | None:
    """The URL's components, named as in JavaScript (`hostname`, `pathname`, `search`), or None if it is not valid.

    A URL that is absolute needs no valid base.
    """
    try:
        return URL(url, base) if base else URL(url)
    except ValueError:
        return parse(url) if base else None


def join(base: str, link: str) -> str | None:
    """The address that a link leads to, in ASCII and normalised, or None if it is not valid."""
    parsed = parse(link, base)
    return parsed.href if parsed else None


def normalize(url: str) -> str | None:
    """The URL as the browser's `location.href` would give it, or None if it is not valid."""
    parsed = parse(url)
    return parsed.href if parsed else None


def is_web_url(url: str) -> bool:
    """Whether an absolute URL's scheme is http or https. It does not check the rest."""
    return url[:8].lower().startswith(("http://", "https://"))


def host(url: str) -> str:
    """The host in lower-case ASCII, without a port, a final dot or IPv6's brackets. Empty if there is none."""
    return endpoint(url)[0]


def endpoint(url: str) -> tuple[str, int]:
    """The host and port that a URL connects to, or ("", 0) if it is not valid."""
    parsed = parse(url)
    if not parsed:
        return "", 0
    return parsed.hostname.strip("[]").rstrip("."), int(parsed.port or DEFAULT_PORTS.get(parsed.protocol[:-1], 0))


def origin(url: str) -> str:
    """Scheme, host and any unusual port, as in `https://example.com:8443`. Empty if the URL has no origin."""
    parsed = parse(url)
    return parsed.origin if parsed and parsed.origin != "null" else ""


def without_login(url: str) -> str:
    """The URL less any `user:password@`, and otherwise as it was written. It need not be valid."""
    return _AUTHORITY_LOGIN.sub(r"\1", url) if "@" in url else url


def with_login_of(other: str, url: str) -> str:
    """The URL with the `user:password@` of another, if that has one."""
    login = _AUTHORITY_LOGIN.match(other)
    return url.replace("//", "//" + login[0].removeprefix(login[1]), 1) if login else url


@lru_cache(maxsize=4096)
def registrable_domain(name: str) -> str:
    """The part of a host that one owner holds, by the Public Suffix List: `a.com.cn`, `user.github.io`.

    An IP address, a single label and a public suffix are their own domain. An unlisted ending counts as a suffix.
    """
    found = _suffix_list()(name)
    if ":" in name or found.ipv4:
        return name
    return ".".join(name.split(".")[-2 - found.suffix.count(".") :])


def same_site(url: str, other: str) -> bool:
    """Whether two URLs have one registrable domain, whatever their schemes and ports.

    This is the browser's meaning of "site". The groups of pages that teach impurities are `blocks.hosts.site_of`.
    """
    first, second = host(url), host(other)
    return bool(first and second) and (first == second or registrable_domain(first) == registrable_domain(second))


@cache
def top_level_domains() -> frozenset[str]:
    return frozenset(suffix.rpartition(".")[2] for suffix in _suffix_list().tlds)


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract  # slow to import, and many runs never need it

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
