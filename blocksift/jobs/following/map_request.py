"""What is asked of a site's map, and what it gives."""

from typing import Literal, TypedDict, get_args

from msgspec import Struct

from blocks.errors import BlocksiftError

SitemapUse = Literal["include", "skip", "only"]

MAX_SEARCH_CHARACTERS = 200


class MapRequest(Struct, frozen=True):
    search: str | None = None  # words, in a page's title or address
    limit: int = 5000  # of the pages returned
    sitemap: SitemapUse = "include"  # feeds count as sitemaps
    subdomains: bool = False
    ignore_query: bool = False  # addresses that differ only in their query are one page
    visits: int = 20  # the most pages that are opened for their links, the start page included

    def __post_init__(self) -> None:
        if not all(isinstance(number, int) and number >= 1 for number in (self.limit, self.visits)):
            raise BlocksiftError("limit and visits must be whole numbers, 1 or more")
        if self.sitemap not in get_args(SitemapUse):
            raise BlocksiftError("sitemap must be 'include', 'skip' or 'only'")
        if len(self.search or "") > MAX_SEARCH_CHARACTERS:
            raise BlocksiftError(f"a search has at most {MAX_SEARCH_CHARACTERS} characters")


class MapOptions(TypedDict, total=False):
    """The fields of `MapRequest`, as keywords."""

    search: str | None
    limit: int
    sitemap: SitemapUse
    subdomains: bool
    ignore_query: bool
    visits: int


class MappedPage(Struct, frozen=True):
    url: str
    title: str | None  # from a feed, the page itself or the links to it; a sitemap gives none


class SiteMap(Struct, frozen=True):
    pages: list[MappedPage]
    found: int  # the pages that match, including those past the limit
    incomplete: str | None = None  # why the site may have more
