"""What sources hand to the renderer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from blocks.hosts.tokens import scrub
from blocks.stages import Source, Status, Validators
from blocks.urls import origin, without_login

MAX_PAGE_BYTES = 64 * 1024 * 1024


class PageError(Exception):
    """Ends one page with a status."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message


def public_url(url: str) -> str:
    """The URL less any login and personal tokens: what may be stored."""
    return scrub(without_login(url))


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_PAGE_BYTES:
        raise PageError("too_large", f"larger than the limit of {MAX_PAGE_BYTES // 2**20} MB a page")


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Resource:
    content_type: str  # as a Content-Type header, with the charset if the source gave one
    body: bytes
    url: str | None = None  # where a download ended, after redirects


@dataclass(frozen=True, slots=True)
class SavedPage:
    """A page that needs no network."""

    url: str  # what its links resolve against: its original address if known, or its `file:` URL
    page: Resource
    find: Callable[[str], Resource | None]  # a stylesheet, frame or script saved with it, by absolute URL
    http_status: int | None = None
    fetched_at: datetime | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # of the archived response, with names in lower case
    incomplete: str | None = None  # see `blocks.incomplete`


@dataclass(frozen=True, slots=True)
class Target:
    """A page to read. It can be pickled, and stays small until it is opened."""

    url: str  # as listed, as the archive names it, or a file's URL, less personal tokens: the row's key
    request_url: str | None = None  # the address to fetch, for a live page
    open: Callable[[], SavedPage] | None = None  # for a saved or archived page; may raise PageError
    archived_at: datetime | None = None  # of an archived page: a later capture replaces the stored one
    invalid: str | None = None  # why this line of a list is no URL, with its line number
    site: str | None = None  # the user's own grouping
    listed: bool = True  # False if a sitemap, feed or page named it: then it opens no private address
    maybe_feed: bool = False  # to be downloaded first, and replaced by its pages if it is a sitemap or feed
    found: bool = False  # by following: a redirect to another page is then one more link, and is not taken at once
    in_feed: bool = False  # a sitemap or feed names it, and the user does not
    title: str = ""  # as its feed gives it
    validators: Validators | None = None  # of the stored capture: the page is rendered only if they no longer hold

    @property
    def source(self) -> Source:
        if not self.request_url:
            return "saved"
        if public_url(self.request_url) != self.request_url:
            return "secret"
        if self.found:
            return "found"
        return "named" if not self.listed else "feed" if self.in_feed else "listed"


def distinct(targets: Iterable[Target]) -> list[Target]:
    """The first target of each URL, unless a later one is the first that can be read."""
    by_url: dict[str, Target] = {}
    for target in targets:
        if by_url.setdefault(target.url, target).invalid and not target.invalid:
            by_url[target.url] = target
    return list(by_url.values())


def listed_origins(targets: Iterable[Target]) -> set[str]:
    """The origins of the live pages that the user named."""
    return {origin(target.request_url) for target in targets if target.listed and target.request_url} - {""}
