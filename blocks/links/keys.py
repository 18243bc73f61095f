"""Which spellings of a URL lead to the same page."""

import re
from functools import lru_cache
from urllib.parse import unquote, unquote_plus, urlsplit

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
_FOLDER_INDEX = re.compile(r"/(?:index\.(?:s?html?|php|jsp)|default\.(?:aspx?|html?))$", re.IGNORECASE)
_ROUTE_INDEX = re.compile(r"(?:/(?:README|index))?(?:\.md)?$")
CACHED_URLS = 2**14  # a site's menus repeat on each of its pages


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
def link_key(url: str) -> str:
    """Equal for URLs that differ only in scheme, `www.`, escapes, `index.html`, a final slash or the query's order."""
    parts = urlsplit(page_url(url))
    route, _, route_query = parts.fragment.removeprefix("!").partition("?")
    path = _FOLDER_INDEX.sub("", unquote(parts.path)).rstrip("/")
    route = _ROUTE_INDEX.sub("", unquote(route), count=1).strip("/")
    return f"{parts.netloc.lower().removeprefix('www.')}{path}?{_sorted(parts.query)}#{route}?{_sorted(route_query)}"


def _significant(query: str) -> str:
    kept = [field for field in query.split("&") if field and not (_TRACKING.match(field) or _SESSION.match(field))]
    return "?" + "&".join(kept) if kept else ""


def _sorted(query: str) -> str:
    return "&".join(sorted(map(unquote_plus, query.split("&")))) if query else ""
