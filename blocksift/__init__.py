"""The main content of web pages, found by rendered layout and by what a site repeats."""

from importlib import import_module
from typing import TYPE_CHECKING

from blocksift.installation import find_clash

if TYPE_CHECKING:
    from blocks.errors import BlocksiftError as BlocksiftError
    from blocks.records import Document as Document
    from blocks.records import Image as Image
    from blocksift.crawls import Crawl as Crawl
    from blocksift.crawls import crawl as crawl
    from blocksift.extraction import AsyncExtractor as AsyncExtractor
    from blocksift.extraction import PageFailure as PageFailure
    from blocksift.extraction import extract_async as extract_async
    from blocksift.extractor import Extractor as Extractor
    from blocksift.extractor import extract as extract
    from blocksift.options import Options as Options
    from blocksift.summary import Summary as Summary
    from render.install import find_browser as find_browser

__version__ = "0.1.0"

# Each is imported on first use, so that the command starts quickly.
_HOMES = {
    "AsyncExtractor": "blocksift.extraction",
    "BlocksiftError": "blocks.errors",
    "Crawl": "blocksift.crawls",
    "Document": "blocks.records",
    "Extractor": "blocksift.extractor",
    "Image": "blocks.records",
    "Options": "blocksift.options",
    "PageFailure": "blocksift.extraction",
    "Summary": "blocksift.summary",
    "crawl": "blocksift.crawls",
    "extract": "blocksift.extractor",
    "extract_async": "blocksift.extraction",
    "find_browser": "render.install",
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
