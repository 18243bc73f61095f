"""The main content of web pages, found by rendered layout and by what a site repeats."""

from importlib import import_module
from typing import TYPE_CHECKING

from blocksift.installation import find_clash

if TYPE_CHECKING:
    from blocks.errors import BlocksiftError as BlocksiftError
    from blocks.records.record import Item as Item
    from blocks.records.record import Post as Post
    from blocks.stages import Document as Document
    from blocks.stages import Image as Image
    from blocks.stages import Product as Product
    from blocks.stages import Rule as Rule
    from blocks.writers.chunk_record import Chunk as Chunk
    from blocksift.api.crawling import crawl as crawl
    from blocksift.api.crawls import Crawl as Crawl
    from blocksift.api.extraction import AsyncExtractor as AsyncExtractor
    from blocksift.api.extraction import extract_async as extract_async
    from blocksift.api.extractor import Extractor as Extractor
    from blocksift.api.extractor import extract as extract
    from blocksift.api.extractor import map_site as map_site
    from blocksift.api.failure import PageFailure as PageFailure
    from blocksift.jobs.field_counts import FieldCount as FieldCount
    from blocksift.jobs.following.map_request import MappedPage as MappedPage
    from blocksift.jobs.following.map_request import SiteMap as SiteMap
    from blocksift.jobs.summary import Summary as Summary
    from blocksift.option_table import Options as Options
    from render.browser.install import find_browser as find_browser

__version__ = "0.3.0"

# Each is imported on first use, so that the command starts quickly.
_HOMES = {
    "AsyncExtractor": "blocksift.api.extraction",
    "BlocksiftError": "blocks.errors",
    "Chunk": "blocks.writers.chunk_record",
    "Crawl": "blocksift.api.crawls",
    "Document": "blocks.stages",
    "Extractor": "blocksift.api.extractor",
    "FieldCount": "blocksift.jobs.field_counts",
    "Image": "blocks.stages",
    "Item": "blocks.records.record",
    "MappedPage": "blocksift.jobs.following.map_request",
    "Options": "blocksift.option_table",
    "PageFailure": "blocksift.api.failure",
    "Post": "blocks.records.record",
    "Product": "blocks.stages",
    "Rule": "blocks.stages",
    "SiteMap": "blocksift.jobs.following.map_request",
    "Summary": "blocksift.jobs.summary",
    "crawl": "blocksift.api.crawling",
    "extract": "blocksift.api.extractor",
    "extract_async": "blocksift.api.extraction",
    "find_browser": "render.browser.install",
    "map_site": "blocksift.api.extractor",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'blocksift' has no attribute {name!r}")
        if clash := find_clash():
            raise ImportError(clash)
        value = globals()[name] = getattr(import_module(_HOMES[name]), name)
        return value
