"""URLs, read as the browser reads them (the WHATWG URL Standard), and which are one page or one site."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from ada_url import URL

if TYPE_CHECKING:
    from tldextract import TLDExtract

DEFAULT_PORTS = {"http": 80, "https": 443}

_AUTHORITY_LOGIN = re.compile(r"^(\s*(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/\\?#]*@", re.IGNORECASE)
_TRACKING = re.compile(
    r"(?:(?:utm|pk|mtm|matomo|hsa)_\w+|(?:g|fb|d|ms|y|tw|tt)clid|msclkid|[gw]braid|gclsrc|gad_source|srsltid|igshid"
    r"|mc_[ce]id|_g[al]|_hs(?:enc|mi)|mkt_tok|vero_id|oly_(?:anon|enc)_id|ref_src|spm|spm_id_from|vd_source)(?:=|$)",
    re.IGNORECASE,
)
# A short value, as in `sid=42`, is likelier to name a story or a section.
_SESSION = re.compile(
    r"(?:sess(?:ion)?[_-]?id|aspsessionid\w*|oscsid|zenid|cfid|cftoken)=|(?:sid|sess|session)=[\w,%-]{16,}$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(?:sid|sess(?:ion)?id)=[^/;]*|/\(S\(\w+\)\)", re.IGNORECASE)
FOLDER_INDEX = re.compile(r"/(?:index\.(?:s?html?|php|jsp)|default\.(?:aspx?|html?))$", re.IGNORECASE)
_ROUTE_INDEX = re.compile(r"(?:/(?:README|index))?(?:\.md)?$")
CACHED_URLS = 2**14  # a site's menus repeat on each of its pages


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


@lru_cache(maxsize=CACHED_URLS)
def page_url(url: str) -> str:
    """The URL without tracking parameters, session ids or a fragment. A route such as `#/guide` stays."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    route, _, route_query = fragment.partition("#")[0].partition("?")
    cleaned = _SESSION_IN_PATH.sub("", path) + _significant(query)
    is_route = route.startswith(("/", "!")) and (route.strip("/!") or route_query)
    return f"{cleaned}#{route}{_significant(route_query)}" if is_route else cleaned


@lru_cache(maxsize=CACHED_URLS)
def page_key(url: str) -> str:
    """Equal for spellings of one page: by scheme, `www.`, escapes, `index.html`, a final slash, field order."""
    parts = urlsplit(page_url(url))
    route, _, route_query = parts.fragment.removeprefix("!").partition("?")
    path = FOLDER_INDEX.sub("", unescaped(parts.path)).rstrip("/")
    route = _ROUTE_INDEX.sub("", unescaped(route), count=1).strip("/")
    return f"{parts.netloc.lower().removeprefix('www.')}{path}?{_sorted(parts.query)}#{route}?{_sorted(route_query)}"


def resource_key(url: str) -> str:
    """Equal only for URLs that make the same request, by http or https. `/a` and `/a/` differ: one may redirect."""
    parsed = parse(url) if is_web_url(url) else None
    if parsed is None:
        return url
    return parsed.host.removesuffix(":80").removesuffix(":443") + unescaped(parsed.pathname + parsed.search)


def unescaped(text: str) -> str:
    """For comparing. Bytes that are not UTF-8, as in GBK or Latin-1, stay distinct."""
    return unquote(text, errors="backslashreplace")


def _significant(query: str) -> str:
    kept = [field for field in query.split("&") if field and not (_TRACKING.match(field) or _SESSION.match(field))]
    return "?" + "&".join(kept) if kept else ""


def _sorted(query: str) -> str:
    return "&".join(sorted(map(unescaped, query.replace("+", " ").split("&")))) if query else ""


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
