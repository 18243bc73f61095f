"""Tells an archive's pages from the frames, data requests and other files that were captured with them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from lxml import etree

from blocks import urls
from render.files.file_formats import FILE_TYPES, is_named_as_file
from render.sources.archives.captures import best_by_address
from render.sources.archives.index_entries import ArchiveRecord
from render.sources.archives.warc import read_payload
from render.sources.file_kinds import HEAD_BYTES, looks_like_html, type_by_name
from render.sources.written_urls import address_key
from render.status import HTML_TYPES, TEXT_TYPES
from render.target import PageError

# The frames that scripts add are beacons and advertisements, with less text than this.
MIN_PAGE_CHARACTERS = 400
MAX_REMEMBERED_REFERRERS = 64
FILE_FOR_ROBOTS = re.compile(r"/(?:(?:robots|ads|app-ads)\.txt|\.well-known/.*)")
SHOWN_TEXT = etree.XPath("//body//text()[not(ancestor::script or ancestor::style or ancestor::template)]")


def has_page_type(record: ArchiveRecord) -> bool:
    """Whether the answer is HTML, text, or a PDF or its like. A redirect is not, nor a missing image's error page."""
    if record.location:
        return False
    if record.media_type in (*HTML_TYPES, *FILE_TYPES) and record.succeeded:
        return True
    parsed = urls.parse(record.url)
    path = parsed.pathname if parsed else ""
    named = type_by_name(path)
    if record.succeeded and is_named_as_file(path):
        return True
    if record.media_type in TEXT_TYPES:
        return record.succeeded and named in (None, *HTML_TYPES, *TEXT_TYPES) and not FILE_FOR_ROBOTS.fullmatch(path)
    is_untyped_page = not record.media_type and (record.http_status == 200 or bool(record.revisit_of))
    return named in (None, *HTML_TYPES) and (record.media_type in HTML_TYPES or is_untyped_page)


class PageSelector:
    """Goes by the request that was archived with a capture, and where that does not decide, by the markup."""

    def __init__(self, records: Sequence[ArchiveRecord]) -> None:
        self._records = records
        # A crawler sends one `Accept` for everything. A browser asks for HTML only when it opens a page or a frame.
        accepts = {(record.file, record.request.agent, record.request.accepts_html) for record in records}
        self._browsers = {
            (file, agent)
            for file, agent, accepts_html in accepts
            if accepts_html and (file, agent, False) in accepts and (not agent or agent.startswith("Mozilla/"))
        }
        self._references = lru_cache(MAX_REMEMBERED_REFERRERS)(_references)

    def is_page(self, record: ArchiveRecord) -> bool:
        request = record.request
        if record.is_data or (request.method != "GET" and not looks_like_html(_body(record)[:HEAD_BYTES])):
            return False
        if record.media_type in FILE_TYPES:  # a browser's viewer asks for it as an embed or as data
            return True
        if request.destination:
            return request.destination == "document"
        if (record.file, request.agent) not in self._browsers:
            return True
        return request.accepts_html is not False and not self._is_frame(record)

    def _is_frame(self, record: ArchiveRecord) -> bool:
        """Without `Sec-Fetch-Dest`, which goes to https sites only, a frame is requested just as a clicked link is."""
        referrer, address = record.request.referrer, address_key(record.url)
        if not referrer or address_key(referrer) == address or urls.host(referrer) not in self._hosts:
            return False
        if parent := self._by_address.get(address_key(referrer)):
            frames, links = self._references(parent)
            if address in frames or address in links:
                return address not in links
        root = _markup(record)
        return root is None or len("".join("".join(SHOWN_TEXT(root)).split())) < MIN_PAGE_CHARACTERS

    @cached_property
    def _by_address(self) -> Mapping[str, ArchiveRecord]:
        return best_by_address(record for record in self._records if has_page_type(record))

    @cached_property
    def _hosts(self) -> set[str]:
        return {urls.host(record.url) for record in self._by_address.values()}


def _body(record: ArchiveRecord) -> bytes:
    with suppress(PageError):
        return read_payload(record).resource.body
    return b""


def _markup(record: ArchiveRecord) -> etree._Element | None:
    return etree.fromstring(_body(record) or b" ", etree.HTMLParser(huge_tree=True))


def _references(page: ArchiveRecord) -> tuple[set[str], set[str]]:
    """The address keys of a page's frames, and of its links."""
    root = _markup(page)

    def keys(links: Iterable[str]) -> set[str]:
        return {address_key(urls.join(page.url, link) or "") for link in links}

    if root is None:
        return set(), set()
    return keys(root.xpath("//iframe/@src | //frame/@src")), keys(root.xpath("//a/@href | //area/@href"))
