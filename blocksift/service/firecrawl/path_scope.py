"""Which pages belong to a crawl, by Firecrawl's rules."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import re2

from blocks import urls
from blocks.hosts import site_of
from blocks.links.link import Folder, Follow
from blocksift.jobs.following.scope import Scope, as_folder
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.request_bodies import CrawlBody

MAX_PATTERN_BYTES = 256 << 10  # for the automaton of a list of patterns, which also bounds the time for each character


class PathPatterns:
    """`includePaths` and `excludePaths`. RE2 matches in linear time, so that no caller's pattern stalls the service."""

    def __init__(self, body: CrawlBody) -> None:
        self._include = _compiled(body.include_paths, "includePaths")
        self._exclude = _compiled(body.exclude_paths, "excludePaths")
        self._on_full_url = body.regex_on_full_url

    def allow(self, url: str) -> bool:
        part = url if self._on_full_url else urlsplit(url).path or "/"
        spellings = {part, urls.unescaped(part)}
        if self._exclude and any(map(self._exclude, spellings)):
            return False
        return not self._include or any(map(self._include, spellings))


class PathScope(Scope):
    """What lies below the start page, or its whole site, less what the patterns leave out."""

    def __init__(self, body: CrawlBody, start_url: str, follow: Follow) -> None:
        super().__init__(follow)
        self.uses_sitemaps = body.sitemap == "only" or (body.sitemap == "include" and self.uses_sitemaps)
        self.is_closed = False  # set to end at once a thread that is still going through links
        self._body, self._start_url, self.patterns = body, start_url, PathPatterns(body)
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
        if self.is_closed:
            return False
        if self._body.allow_subdomains and urls.is_web_url(url) and self._is_on_subdomain(url):
            super().add(Folder(site_of(url), "/"))
        if not (super().holds(url) and self.patterns.allow(url)):
            return False
        return (
            not self._body.ignore_query_parameters or self._first_by_path.setdefault(url.partition("?")[0], url) == url
        )

    def _is_on_subdomain(self, url: str) -> bool:
        return urls.host(url).endswith(self._domain) and site_of(url) != site_of(self._start_url)


def _compiled(patterns: Sequence[str], name: str) -> Callable[[str], object] | None:
    """Searches for any of them. An empty one, such as a form's unused field, would match everything."""
    options = re2.Options()
    options.max_mem, options.log_errors, options.never_capture = MAX_PATTERN_BYTES, False, True

    def compile_one(pattern: str) -> Any:
        try:
            return re2.compile(pattern, options)
        except re2.error:
            problem = "is too large or no regular expression of RE2, which has no look-around or back-references"
            raise ServiceError("invalid_request", f"{pattern!r:.200} in {name} {problem}") from None

    valid = [f"(?:{compile_one(pattern).pattern})" for pattern in patterns if pattern]
    return compile_one("|".join(valid)).search if valid else None
