"""Which links lead to pages of the site that is being followed."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from blocks.hosts import site_of
from blocks.links.link import Folder, Follow, Link
from blocks.urls import FOLDER_INDEX, page_url, unescaped

MIN_QUERY_PAGES = 3

# Files that are not read. PDF, DOCX, PPTX, XLSX and EPUB are, and so count as pages.
_FILE = re.compile(
    r"\.(?:7z|aac|apk|atom|avi|avif|bib|bin|bmp|bz2|css|csv|deb|dmg|doc|eot|eps|exe|flac|flv|gif|gz|ico|ics|inv"
    r"|ipynb|iso|jar|jpe?g|js|jsonl?|m4[av]|map|md|mjs|mkv|mobi|mov|mp[34g]|mpeg|msi|od[pst]|og[gv]|otf|parquet|pkg"
    r"|png|ppt|ps|psd|py|rar|rpm|rss|rst|rtf|sh|sql|svg|tar|tgz|tiff?|toml|tsv|ttf|txt|wasm|wav|web[mp]|whl|wmv"
    r"|woff2?|xls|xml|xz|ya?ml|zip|zst)$",
    re.IGNORECASE,
)
# `/wiki/Node.js` and `/blob/main/README.md` are pages.
_PAGES_NAMED_LIKE_FILES = re.compile(r"/(?:wiki|blob|packages?|tags?|topics?)/.*\.(?:js|md|py|rst|sh|sql)$")
_WILDCARD = re.compile(r"\*+")


class Scope:
    """The folders of the start pages on their sites, or else what `include` names, less what `exclude` names."""

    def __init__(self, follow: Follow) -> None:
        self.uses_sitemaps = follow.depth is None  # their pages have no depth
        self._folders: dict[str, set[str]] = {}  # by site
        self._include, self._exclude = _pattern(follow.include), _pattern(follow.exclude)
        self._elsewhere = _pattern(glob for glob in follow.include if "://" in glob)
        self._wanted_files = _pattern(glob for glob in follow.include if _FILE.search(glob))

    def add(self, folder: Folder) -> None:
        self._folders.setdefault(folder.site, set()).add(folder.path)

    def holds(self, url: str) -> bool:
        if not url.startswith(("http://", "https://")):
            return False
        site, path = site_of(url), _path(url)
        # A crawl that starts above the accounts of a host, as at its home page, covers them.
        folders = self._folders.get(site) or self._folders.get(site.partition("/")[0])
        names = _names(url, folders or ())
        if _matches(self._exclude, names):
            return False
        if _FILE.search(path) and not (_PAGES_NAMED_LIKE_FILES.search(path) or _matches(self._wanted_files, names)):
            return False
        if not folders:
            return _matches(self._elsewhere, names[:1])
        if self._include:
            return _matches(self._include, names)
        return any(f"{path[:end]}/" in folders for end, character in enumerate(f"{path}/") if character == "/")


def start_folder(listed: str, url: str, site: str | None, links: Iterable[Link]) -> Folder:
    """The folder that a start page stands for, which is its whole site unless it has pages below it.

    `url` is where the `listed` address led, and `site` is what that page belongs to.
    """
    named = site_of(url)
    if site and site.startswith(f"{named}/"):
        # The page names an account that its address does not, so its folder holds the pages of all accounts.
        return Folder(site, "/")
    asked, folder = as_folder(listed), as_folder(url)
    if site_of(listed) == named and folder != asked and folder.startswith(asked):
        return Folder(named, asked)
    own = [link for link in links if site_of(link.target) == named]
    return Folder(named, folder if _has_pages_below(url, own) else "/")


def _has_pages_below(url: str, links: list[Link]) -> bool:
    """By their paths, their hash routes or their queries. A post's pictures and its links for sharing are none."""
    folder, queries = as_folder(url), set()
    for link in links:
        below, parts = as_folder(link.target), urlsplit(page_url(link.target))
        if not below.startswith(folder) or link.is_control or _FILE.search(parts.path):
            continue
        if below != folder or parts.fragment:
            return True
        queries.add(parts.query)
    return len(queries - {""}) >= MIN_QUERY_PAGES


def as_folder(url: str) -> str:
    """The same for `/docs`, `/docs/` and `/docs/index.html`."""
    return FOLDER_INDEX.sub("", _path(url)).rstrip("/") + "/"


def _path(url: str) -> str:
    return unescaped(urlsplit(url).path) or "/"


def _names(url: str, folders: Iterable[str]) -> list[str]:
    """What a glob may match: the URL, and its ends from the host, the path, a start folder and the route."""
    whole = unescaped(url)
    from_host = whole.partition("//")[2]
    from_path = "/" + from_host.partition("/")[2]
    relative = [from_path.removeprefix(folder) for folder in folders if from_path.startswith(folder)]
    route = whole.partition("#")[2]
    return [whole, from_host, from_path, *relative, *([route] if route else [])]


def _pattern(globs: Iterable[str]) -> re.Pattern[str] | None:
    """Only `*` is special, since URLs are full of `?` and `[`. Atomic groups keep matching linear."""
    patterns = []
    for glob in globs:
        first, *rest = map(re.escape, _WILDCARD.split(unescaped(glob)))
        patterns.append(
            first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + "".join(f".*{p}" for p in rest[-1:])
        )
    return re.compile("|".join(patterns), re.DOTALL) if patterns else None


def _matches(pattern: re.Pattern[str] | None, names: Iterable[str]) -> bool:
    return bool(pattern and any(map(pattern.fullmatch, names)))
