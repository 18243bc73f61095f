"""Which pages belong to a crawl, by Firecrawl's rules."""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import re2

from blocks import urls
from blocks.hosts import site_of
from blocks.links.link import Folder, Follow
from blocksift.jobs.following.scope import Scope, as_folder
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.request_bodies import CrawlBody

MAX_PATTERN_BYTES = 256 << 10  # of one pattern's automaton


class PathPatterns:
    """`includePaths` and `excludePaths`. RE2 matches in linear time, so that no caller's pattern stalls the service."""

    def __init__(self, body: CrawlBody) -> None:
        self._include = _compiled(body.include_paths, "includePaths")
        self._exclude = _compiled(body.exclude_paths, "excludePaths")
        self._on_full_url = body.regex_on_full_url

    def allow(self, url: str) -> bool:
        part = url if self._on_full_url else urlsplit(url).path or "/"
        spellings = {part, urls.unescaped(part)}
        if any(search(each) for search in self._exclude for each in spellings):
            return False
        return not self._include or any(search(each) for search in self._include for each in spellings)


class PathScope(Scope):
    """What lies below the start page, or its whole site, less what the patterns leave out."""

    def __init__(self, body: CrawlBody, start_url: str, follow: Follow) -> None:
        super().__init__(follow)
        self.uses_sitemaps = body.sitemap == "only" or (body.sitemap == "include" and self.uses_sitemaps)
        self._body, self._start_url, self._patterns = body, start_url, PathPatterns(body)
        self._first_by_path = {start_url.partition("?")[0]: urls.page_url(start_url)}
        self._domain = "." + urls.host(start_url).removeprefix("www.")

    def add(self, folder: Folder) -> None:
        """The command takes a start page with nothing below it for its whole site, which here must be asked for."""
        if self._body.crawl_entire_domain:
            folder = Folder(folder.site, "/")
        elif folder.path == "/" and folder.site == site_of(self._start_url):
            folder = Folder(folder.site, as_folder(self._start_url))
        super().add(folder)

    def holds(self, url: str) -> bool:
        if self._body.allow_subdomains and urls.is_web_url(url) and self._is_on_subdomain(url):
            super().add(Folder(site_of(url), "/"))
        if not (super().holds(url) and self._patterns.allow(url)):
            return False
        return (
            not self._body.ignore_query_parameters or self._first_by_path.setdefault(url.partition("?")[0], url) == url
        )

    def _is_on_subdomain(self, url: str) -> bool:
        return urls.host(url).endswith(self._domain) and site_of(url) != site_of(self._start_url)


def _compiled(patterns: Sequence[str], name: str) -> list[Callable[[str], object]]:
    options = re2.Options()
    options.max_mem, options.log_errors, options.never_capture = MAX_PATTERN_BYTES, False, True
    searches = []
    for pattern in filter(None, patterns):  # a form's empty field would match everything
        try:
            searches.append(re2.compile(pattern, options).search)
        except re2.error:
            problem = "is not a regular expression that RE2 accepts: it has no look-around or back-references"
            raise ServiceError("invalid_request", f"{pattern!r} in {name} {problem}") from None
    return searches
