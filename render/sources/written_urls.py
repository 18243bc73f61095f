"""URLs as people write them, made into addresses that can be fetched and compared."""

import ipaddress
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import idna

from blocks.hosts import scrub
from render.target import Target

MAX_URL_LENGTH = 32 * 1024

# Nearly every line of a long list is of this form, and needs no further look.
PLAIN_URL = re.compile(
    r"(?P<scheme>https?://)?(?:[a-z0-9-]++\.)++(?P<top>[a-z0-9-]++)(?::[1-9][0-9]{0,3})?(?:[/?#](?:[!-~]++|\w++)*+)?"
)
SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
PARTS = re.compile(r"(?P<scheme>https?://)(?P<login>[^/?#\\]*@)?(?P<host>[^/?#\\]*)(?P<rest>.*)", re.I | re.S)
HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?", re.A)
DEFAULT_PORT = re.compile(r":(?:80|443)$")
UNSAFE = re.compile(r"[^!-~]+")
CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# A space may belong to a file's name or a query, but words after a URL are not part of it.
SPACED_PATH = re.compile(r"\S+(?: +(?!\S*://)\S+)* +(?!\S*://)\S*(?:[/=]\S*|\w\.[a-z]{3,5})")

BLANKS = " \t\r\n\xa0\u3000\ufeff\u200b\u200e\u200f\u202a\u202c\u202f"
QUOTES = {'"': '"', "'": "'", "<": ">", "`": "`", "“": "”", "‘": "’", "「": "」"}


def url_target(url: str, listed: bool = True, *, site: str | None = None, place: str | None = None) -> Target:
    """A live page, or an invalid one whose message starts with `place`."""
    plain = len(url) <= MAX_URL_LENGTH and PLAIN_URL.fullmatch(url)
    if plain and (plain["scheme"] or plain["top"] in _top_level_domains()):
        url = url if plain["scheme"] else f"https://{url}"
        return Target(scrub(url), url if url.isascii() else _in_ascii(url), site=site, listed=listed)
    try:
        written = with_scheme(unwrap(url))
        return Target(public_url(written), _fetchable(written), site=site, listed=listed)
    except ValueError as error:
        return invalid_target(url, f"{place}: {error}" if place else str(error))


def invalid_target(text: str, reason: str) -> Target:
    return Target(public_url(CONTROL.sub(" ", text[:MAX_URL_LENGTH]).strip(BLANKS)), invalid=scrub(reason))


def public_url(url: str) -> str:
    """The URL less any login and personal tokens: what may be stored."""
    if "@" in url and (parts := PARTS.match(url)):
        url = parts["scheme"] + parts["host"] + parts["rest"]
    return scrub(url)


def address_key(url: str) -> str:
    """Equal for the spellings of one address that a browser and an archiver may differ in, http and https included."""
    parts = PARTS.match(url.partition("#")[0])
    if not parts:
        return url
    return DEFAULT_PORT.sub("", parts["host"].lower()) + "/" + unquote(parts["rest"].removeprefix("/"))


def unwrap(text: str) -> str:
    text = text.strip(BLANKS)
    while len(text) > 1 and QUOTES.get(text[0]) == text[-1]:
        text = text[1:-1].strip(BLANKS)
    return text


def with_scheme(text: str) -> str:
    """Adds a missing scheme to what is plainly a web address. Raises ValueError for anything else."""
    if scheme := SCHEME.match(text):
        if not PARTS.match(text):
            raise ValueError("only http:// and https:// URLs are fetched")
        return scheme[1].lower() + text[scheme.end(1) :]
    address = text.removeprefix("//")
    host = urlsplit(f"//{address}").hostname or ""
    if "@" not in address.partition("/")[0]:
        if host == "localhost" or _is_ip_address(host):
            return f"http://{address}"
        name, _, top_level = host.rstrip(".").rpartition(".")
        if name and (top_level in _top_level_domains() or top_level.startswith("xn--")):
            return f"https://{address}"
    raise ValueError("not a URL")


def _fetchable(url: str) -> str:
    """The URL in ASCII, as it goes on the wire."""
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"a URL has at most {MAX_URL_LENGTH:,} characters")
    if CONTROL.search(url) or (" " in url and not SPACED_PATH.fullmatch(url)):
        raise ValueError("a URL has no spaces or control characters: give one a line, with any space as %20")
    parts = PARTS.match(url)
    assert parts
    authority = urlsplit(f"//{parts['host']}")
    host = authority.hostname or ""
    if not host.isascii():
        host = idna.encode(host, uts46=True).decode()
    if ":" in host:
        host = f"[{host}]"
    elif not HOST_NAME.fullmatch(host):
        raise ValueError("its host name is not valid")
    port = "" if authority.port is None else f":{authority.port}"
    return f"{parts['scheme']}{parts['login'] or ''}{host}{port}{_in_ascii(parts['rest'])}"


def _in_ascii(text: str) -> str:
    return UNSAFE.sub(lambda found: "%" + found[0].encode().hex("%").upper(), text)


def _is_ip_address(host: str) -> bool:
    if not (host[-1:].isdigit() or ":" in host):
        return False
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


@cache
def _top_level_domains() -> frozenset[str]:
    import tldextract  # slow to import, and few lists lack their schemes

    suffixes = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None).tlds
    return frozenset(suffix.rpartition(".")[2] for suffix in suffixes)
