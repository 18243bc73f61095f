"""A page in the form of Firecrawl's documents."""

import asyncio
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from blocks.hosts import site_of
from blocks.impurities import Impurity
from blocks.links.link import unpack_links
from blocks.snapshot import unpack
from blocks.stages import Capture, Choices, Document
from blocksift.api.document_text import titled
from blocksift.api.failure import PageFailure
from blocksift.pipeline.workers import Workers
from blocksift.service.error_body import ServiceError, page_error
from blocksift.service.firecrawl.request_bodies import ScrapeOptions, unsupported
from blocksift.service.firecrawl.tag_filter import TagFilter, filtered
from blocksift.service.queued_renderer import FetchedPage

NO_TEXT = "the page has no main content, or none that includeTags and excludeTags leave"
META_FIELDS = {
    "description": "description", "keywords": "keywords", "robots": "robots", "og:title": "ogTitle",
    "og:description": "ogDescription", "og:url": "ogUrl", "og:image": "ogImage", "og:locale": "ogLocale",
    "og:site_name": "ogSiteName", "article:modified_time": "modifiedTime",
}  # fmt: skip

ReadPage = FetchedPage[Document | PageFailure]
SiteImpurities = Callable[[str], Sequence[Impurity]]


@dataclass(frozen=True)
class PageFormatter:
    options: ScrapeOptions
    choices: Choices
    impurities: SiteImpurities
    workers: Workers

    async def data(self, page: ReadPage, asked_url: str, needs_text: bool = False) -> dict[str, Any]:
        """Raises ServiceError for a page that failed. One that only has no text gets a warning, unless `needs_text`."""
        if isinstance(page.result, PageFailure) and page.result.status != "empty":
            raise page_error(page.result)
        document = page.result if isinstance(page.result, Document) else None
        if document and document.media_type == "application/pdf" and not self.options.parsers:
            raise unsupported("an empty list of parsers, which asks for a PDF's bytes")
        body = await self._body(page.capture, document)
        if needs_text and not body:
            raise ServiceError("empty", NO_TEXT, asked_url)
        return await asyncio.to_thread(self._data, page, asked_url, document, body)

    async def _body(self, capture: Capture, document: Document | None) -> Document | None:
        tags = TagFilter(self.options.only_main_content, self.options.include_tags, self.options.exclude_tags)
        if tags == TagFilter():
            return document
        impurities = self.impurities(document.site if document else site_of(capture.url))
        body = await self.workers.run_page(filtered, capture, self.choices, impurities, tags)
        if isinstance(body, str):
            raise ServiceError("crashed", body, capture.url)
        return body

    def _data(self, page: ReadPage, asked_url: str, document: Document | None, body: Document | None) -> dict[str, Any]:
        writers: dict[str, Callable[[], object]] = {
            "markdown": lambda: titled(body.markdown, body.title) if body else "",
            "html": lambda: body.html if body else "",
            "rawHtml": lambda: page.markup or (document and document.html),  # a file has no other
            "links": lambda: [*{link.target: None for link in unpack_links(page.capture.links) if not link.is_sitemap}],
            "screenshot": lambda: page.picture and f"data:image/jpeg;base64,{b64encode(page.picture).decode()}",
        }
        data = {name: write() for name, write in writers.items() if self.options.format(name)}
        if warning := (body.incomplete and f"text may be missing: {body.incomplete}") if body else NO_TEXT:
            data["warning"] = warning
        return data | {"metadata": _metadata(page.capture, asked_url, document)}


def _metadata(capture: Capture, asked_url: str, document: Document | None) -> dict[str, object]:
    snapshot = unpack(capture.snapshots[0]) if capture.snapshots else None
    fields: dict[str, object] = {"sourceURL": asked_url, "url": capture.final_url, "statusCode": capture.http_status}
    if snapshot:
        fields |= {META_FIELDS[name]: value for name, value in reversed(snapshot.meta) if name in META_FIELDS}
        fields |= {"title": snapshot.title, "description": fields.get("description") or fields.get("ogDescription")}
    if document:
        fields |= {
            "title": document.title or fields.get("title"),
            "language": document.language,
            "author": document.author,
            "publishedTime": document.published,
            "contentType": document.media_type,
        }
    return {name: value for name, value in fields.items() if value}
