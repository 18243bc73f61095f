"""Sitemaps and RSS, Atom or JSON feeds, replaced by the pages that they list."""

import asyncio
import html
import json
import re
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple
from urllib.parse import urljoin

import webencodings
from lxml import etree

from blocks import urls
from blocks.errors import BlocksiftError
from render.sources.file_kinds import GZIP_ERRORS, gunzip, unpacks_past
from render.sources.written_urls import failed_target, invalid_target, url_target
from render.status import HTML_TYPES, TOO_LARGE, bare_type
from render.target import MAX_PAGE_BYTES, PageError, Resource, Target, distinct, public_url

MAX_SITEMAPS = 10_000
MAX_FOUND_PAGES = 5_000_000
FEED_HEAD_BYTES = 64 * 1024
PARSE_CHARACTERS = 64 * 1024
XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"

FEED_NAME = re.compile(r"sitemap|\b(?:feeds?|rss2?|atom|urllist)\b|\.(?:xml|rdf|json)(?:\.gz)?(?:$|\?)", re.I)
XML_FEED_START = re.compile(
    r"(?:\s|(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>))*+"
    r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>/]",
    re.S,
)
JSON_FEED_START = re.compile(r'\s*\{.*?"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', re.S)
FEED_TITLE = re.compile(
    r'(?:(?!<item|<entry|"items"|<title|"title").)*+'
    r'(?:<title[^>]*>\s*(?:<!\[CDATA\[)?(?P<xml>[^<]*?)(?:\]\]>)?\s*</|"title"\s*:\s*(?P<json>"(?:[^"\\]|\\.)*"))',
    re.S,
)
TEXT_SITEMAP_START = re.compile(r"\s*https?://\S+[ \t]*(?:[\r\n]|\Z)")
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([\w.:-]+)""", re.I)
XML_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
# Escaping every other ampersand mends the commonest fault of sitemaps, and leaves no entity to expand.
STRAY_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)

Download = Callable[[str, bool], Awaitable[Resource]]


class FeedEntry(NamedTuple):
    link: str
    place: str  # where it stands in its feed
    is_sitemap: bool = False
    bases: tuple[str, ...] = ()  # between the feed's address and a relative link: each resolves against the one before
    title: str = ""
    author: str = ""
    date: str = ""  # as written
    html: str = ""  # its content, or else its summary

    def address(self, feed_url: str) -> str:
        """Unlike the browser's parser, `urljoin` keeps the link's spelling, which is the row's key."""
        with suppress(ValueError):  # which url_target goes on to report
            return self.link if urls.is_web_url(self.link) else reduce(urljoin, (*self.bases, self.link), feed_url)
        return self.link


class BrokenFeedError(Exception):
    """Raised after the entries that could be read."""


def source_target(url: str) -> Target:
    """A URL that is a source by itself, and so may be a sitemap or a feed."""
    target = url_target(url)
    return replace(target, maybe_feed=True) if target.request_url and FEED_NAME.search(target.url) else target


def is_feed(body: bytes) -> bool:
    """Whether it is an XML or JSON feed, perhaps gzipped. A text sitemap cannot be told from a list."""
    head = decoded_as_declared(gunzip(body, FEED_HEAD_BYTES)[:FEED_HEAD_BYTES])
    if head.lstrip().startswith("{"):  # its keys have no order, so `version` may follow all the items
        return JSON_FEED_START.match(decoded_as_declared(gunzip(body, MAX_PAGE_BYTES)[:MAX_PAGE_BYTES])) is not None
    return XML_FEED_START.match(head) is not None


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


async def sitemap_pages(sitemaps: list[str], download: Download) -> AsyncGenerator[dict[str, str], None]:
    """The pages of each sitemap, and of those that it lists, a file at a time. One that cannot be read is left out.

    Each URL comes with its title, which only a feed has.
    """
    queue, seen = deque(url_target(url, listed=False) for url in sitemaps), set[str]()
    while queue and len(seen) < MAX_SITEMAPS:
        sitemap = queue.popleft()
        if sitemap.request_url and sitemap.url not in seen:
            seen.add(sitemap.url)
            entries = [entry for entry in await _download_entries(sitemap, download) if entry.url != sitemap.url]
            queue += (entry for entry in entries if entry.maybe_feed)
            yield {
                public_url(each.request_url): each.title for each in entries if each.request_url and not each.maybe_feed
            }


def feed_targets(body: bytes, url: str, trusted_host: str | None = None) -> Iterator[Target]:
    """The pages and further sitemaps that the file at `url` lists. Only those on `trusted_host` count as listed."""
    try:
        for entry in feed_entries(body):
            if not entry.link:
                continue
            target = url_target(entry.address(url), listed=False, place=f"{url}, {entry.place}")
            if target.request_url:
                listed = trusted_host is not None and urls.host(target.request_url) == trusted_host
                target = replace(target, listed=listed, maybe_feed=entry.is_sitemap, title=entry.title)
            yield target
    except BrokenFeedError as error:
        yield invalid_target(url, f"{url}, {error}")


def feed_entries(body: bytes) -> Iterator[FeedEntry]:
    """An item may have no link. Raises BrokenFeedError."""
    text = decoded_as_declared(body)
    read = _text_entries if TEXT_SITEMAP_START.match(text) else _json_entries if JSON_FEED_START.match(text) else None
    return (read or _xml_entries)(text)


def feed_title(body: bytes) -> str:
    """The first title that comes before the entries."""
    found = FEED_TITLE.match(decoded_as_declared(body[:FEED_HEAD_BYTES]))
    with suppress(ValueError):
        return json.loads(found["json"]) if found and found["json"] else html.unescape(found["xml"] if found else "")
    return ""


def decoded_as_declared(body: bytes) -> str:
    """Encodings have the browser's meaning, in which `gb2312` is GBK. A bad byte costs only its own character."""
    declared = DECLARED_ENCODING.match(body)
    encoding = webencodings.lookup(declared[1].decode()) if declared else None
    return str(webencodings.decode(body, encoding or webencodings.UTF8)[0])


def _text_entries(text: str) -> Iterator[FeedEntry]:
    for number, line in enumerate(text.splitlines(), 1):
        if (link := line.strip()) and not link.startswith("#"):
            yield FeedEntry(link, f"line {number}", bases=("about:blank",))  # its URLs are absolute, or else not valid


def _json_entries(text: str) -> Iterator[FeedEntry]:
    try:
        items = json.loads(text, strict=False).get("items")
    except (ValueError, RecursionError) as error:
        raise BrokenFeedError(f"broken JSON, so its pages are missing: {error}") from error
    for number, item in enumerate(items if isinstance(items, list) else (), 1):
        if isinstance(item, dict):
            permanent_link = item.get("id") if urls.is_web_url(str(item.get("id"))) else None
            link = item.get("url") or permanent_link or item.get("external_url") or ""
            yield FeedEntry(str(link).strip(), f"item {number}", False, (), *_json_details(item))


def _json_details(item: dict[str, object]) -> tuple[str, str, str, str]:
    """The title, author, date and HTML."""
    authors = item.get("authors") or [item.get("author")]
    names = [each.get("name") for each in authors if isinstance(each, dict)] if isinstance(authors, list) else []
    content = item.get("content_html") or html.escape(str(item.get("content_text") or item.get("summary") or ""))
    author = ", ".join(str(name) for name in names if name)
    return str(item.get("title") or ""), author, str(item.get("date_published") or ""), str(content)


def _xml_entries(text: str) -> Iterator[FeedEntry]:
    """Each entry is dropped once it is read: the tree of a large sitemap takes many times its size in memory."""
    text = STRAY_AMPERSAND.sub(lambda found: found[1] or "&amp;", XML_DECLARATION.sub("", text))
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    parser = etree.XMLPullParser(tag=tags, recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    for start in range(0, len(text) + PARSE_CHARACTERS, PARSE_CHARACTERS):
        with suppress(etree.XMLSyntaxError):  # which the parser's log has too
            parser.feed(text[start : start + PARSE_CHARACTERS]) if start < len(text) else parser.close()
        for _, entry in parser.read_events():
            holder, is_item = _link_holder(entry), entry.tag.endswith(("item", "entry"))
            if holder is not None or is_item:
                link = "" if holder is None else _address(holder)
                around = () if holder is None or urls.is_web_url(link) else (holder, *holder.iterancestors())
                bases = tuple([element.get(XML_BASE, "").strip() for element in reversed(around)])
                details = _xml_details(entry) if is_item else ("", "", "", "")
                yield FeedEntry(link, f"line {entry.sourceline}", entry.tag.endswith("sitemap"), bases, *details)
                entry.clear()
            while (earlier := entry.getprevious()) is not None and earlier.tag == entry.tag:
                entry.getparent().remove(earlier)
    for error in list(parser.feed_error_log.filter_from_fatals())[:1]:
        raise BrokenFeedError(f"line {error.line}: broken XML, so pages may be missing: {error.message}")


def _link_holder(entry: etree._Element) -> etree._Element | None:
    """A sitemap's `loc`, an Atom entry's alternate link, in HTML if it has several, or an RSS item's link or ID."""
    namespace = entry.tag[: entry.tag.find("}") + 1]
    if (location := entry.find(f"{namespace}loc")) is not None and _address(location):
        return location
    links = [link for link in entry.iterfind(f"{namespace}link") if link.get("rel", "alternate") == "alternate"]
    ids = [guid for guid in entry.iterfind("guid") if guid.get("isPermaLink") != "false"]
    return next(filter(_address, [*sorted(links, key=_unlikeness_to_html), *ids]), None)


def _xml_details(entry: etree._Element) -> tuple[str, str, str, str]:
    """The title, author, date and HTML of an RSS item or an Atom entry."""

    def first(*paths: str) -> etree._Element:
        found = (each for path in paths for each in entry.iterfind(f"{{*}}{path}") if "".join(each.itertext()).strip())
        return next(found, etree.Element("none"))

    def text(*paths: str) -> str:
        return html.unescape("".join(first(*paths).itertext())).strip()

    content = first("encoded", "content", "description", "summary")
    markup = (content.text or "") + "".join(etree.tostring(child, encoding="unicode") for child in content)
    is_plain = content.get("type", "text" if entry.tag.endswith("entry") else "html") == "text"
    author, date = text("author/{*}name", "creator", "author"), text("published", "pubDate", "date", "updated")
    return text("title"), author, date, html.escape(markup) if is_plain else markup


def _address(holder: etree._Element) -> str:
    return str(holder.get("href") or holder.text or "").strip()


def _unlikeness_to_html(link: etree._Element) -> int:
    kind = bare_type(link.get("type", ""))
    return 0 if kind in HTML_TYPES else 2 if kind else 1


async def _download_entries(feed: Target, download: Download) -> list[Target]:
    assert feed.request_url
    with suppress(PageError, *GZIP_ERRORS):
        file = await download(feed.request_url, feed.listed)
        return await asyncio.to_thread(_file_entries, feed, file)  # a large one would hold up the other pages
    return [replace(feed, maybe_feed=False)]


def _file_entries(feed: Target, file: Resource) -> list[Target]:
    assert feed.request_url
    if unpacks_past(file.body, MAX_PAGE_BYTES):
        return [failed_target(feed.url, "too_large", TOO_LARGE)]
    body = gunzip(file.body, -1)
    if not (is_feed(body) or TEXT_SITEMAP_START.match(decoded_as_declared(body[:FEED_HEAD_BYTES]))):
        return [replace(feed, maybe_feed=False)]
    trusted_host = urls.host(feed.request_url) if feed.listed else None
    was_redirected = file.url and urls.normalize(file.url) != feed.request_url
    address = public_url(file.url) if file.url and was_redirected else feed.url
    return distinct(feed_targets(body, address, trusted_host))
