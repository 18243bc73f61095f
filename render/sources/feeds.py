"""Sitemaps and RSS or Atom feeds, replaced by the pages that they list."""

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from lxml import etree

from blocks.errors import BlocksiftError
from render.sources.file_kinds import GZIP_ERRORS, gunzip
from render.sources.written_urls import invalid_target, url_target
from render.target import MAX_PAGE_BYTES, PageError, Resource, Target, check_size, distinct

MAX_SITEMAPS = 10_000
MAX_FOUND_PAGES = 5_000_000

FEED_NAME = re.compile(r"sitemap|\b(?:feeds?|rss2?|atom)\b|\.(?:xml|rdf)(?:\.gz)?(?:$|\?)", re.I)
FEED_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>))*+"
    rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>/]",
    re.S,
)
# Escaping every other ampersand mends the commonest fault of sitemaps, and leaves no entity to expand.
STRAY_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)

Download = Callable[[str, bool], Awaitable[Resource]]


def source_target(url: str) -> Target:
    """A URL that is a source by itself, and so may be a sitemap or a feed."""
    target = url_target(url)
    return replace(target, maybe_feed=True) if target.request_url and FEED_NAME.search(target.url) else target


def is_feed(head: bytes) -> bool:
    return bool(FEED_START.match(head))


async def expand(targets: list[Target], download: Download) -> list[Target]:
    """Replaces each sitemap or feed by its pages. What cannot be read as one stays, to end as a row with its cause."""
    feeds = [target for target in targets if target.maybe_feed]
    if not feeds:
        return targets
    pages = [target for target in targets if not target.maybe_feed]
    limit = len(pages) + MAX_FOUND_PAGES
    queue, seen = deque(feeds), {feed.url for feed in feeds}
    while queue:
        feed = queue.popleft()
        for target in await _download_entries(feed, download):
            if not target.maybe_feed:
                pages.append(target)
            elif target.url not in seen:
                seen.add(target.url)
                queue.append(target)
        if len(seen) > MAX_SITEMAPS or len(pages) > limit:
            raise BlocksiftError(
                f"{feed.url} leads past the limit of {MAX_SITEMAPS:,} sitemaps or {MAX_FOUND_PAGES:,} pages a run: "
                "give some of the site's sitemaps as sources instead"
            )
    return distinct(pages)


def feed_targets(xml: bytes, url: str, trusted_host: str | None = None) -> Iterator[Target]:
    """The pages and further sitemaps that the file at `url` lists. Only those on `trusted_host` count as listed."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    xml = STRAY_AMPERSAND.sub(lambda found: found[1] or b"&amp;", xml.removeprefix(BOM_UTF8).lstrip())
    root = etree.fromstring(xml, parser, base_url=url)
    for entry in () if root is None else root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        if link := _link(entry).strip():
            with suppress(ValueError):  # which url_target goes on to report
                link = link if link.startswith(("http://", "https://")) else urljoin(entry.base, link)
            target = url_target(link, listed=False, place=f"{url}, line {entry.sourceline}")
            if target.request_url:
                listed = trusted_host is not None and _host(target) == trusted_host
                target = replace(target, listed=listed, maybe_feed=entry.tag.endswith("sitemap"))
            yield target
    for error in list(parser.error_log.filter_from_fatals())[:1]:
        yield invalid_target(url, f"{url}, line {error.line}: broken XML, so pages may be missing: {error.message}")


def _link(entry: etree._Element) -> str:
    """A sitemap's `loc`, an Atom entry's alternate link, or an RSS item's link or permanent ID."""
    namespace = entry.tag[: entry.tag.find("}") + 1]
    if location := entry.findtext(f"{namespace}loc"):
        return str(location)
    for link in entry.iterfind(f"{namespace}link"):
        if link.get("rel", "alternate") == "alternate" and (address := link.get("href") or link.text):
            return str(address)
    guid = entry.find("guid")
    return str(guid.text or "") if guid is not None and guid.get("isPermaLink") != "false" else ""


def _host(target: Target) -> str | None:
    return urlsplit(target.request_url or "").hostname


async def _download_entries(feed: Target, download: Download) -> list[Target]:
    assert feed.request_url
    with suppress(PageError, *GZIP_ERRORS):
        body = gunzip((await download(feed.request_url, feed.listed)).body, MAX_PAGE_BYTES + 1)
        check_size(len(body))
        if is_feed(body):
            return list(feed_targets(body, feed.url, _host(feed) if feed.listed else None))
    return [replace(feed, maybe_feed=False)]
