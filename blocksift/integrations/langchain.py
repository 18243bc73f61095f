"""LangChain's document loaders for live pages and for an export's chunks. They need `langchain-core`."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from blocksift.integrations.passages import PagePassages, Passage, exported_passages
from blocksift.option_table import Options, Source, as_sources


class BlocksiftLoader(BaseLoader):
    """Loads URLs, sitemaps and saved pages' `Path`s as Markdown: a document for each page, or else for each chunk.

    A page that fails raises `PageFailure`. With `continue_on_failure` it is logged, and listed in `failures`.
    """

    def __init__(
        self,
        urls: Source | Iterable[Source],
        *,
        chunk_size: int | None = None,
        continue_on_failure: bool = False,
        db: Source | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.urls = list(as_sources(urls))
        self._pages = PagePassages(chunk_size, continue_on_failure, db, **options)
        self.failures = self._pages.failures

    def lazy_load(self) -> Iterator[Document]:
        yield from map(_document, self._pages.load(self.urls))


class ChunkLoader(BaseLoader):
    """Loads the chunks that `blocksift export --format chunks` wrote to a dataset's folder."""

    def __init__(self, folder: Source) -> None:
        self.folder = folder

    def lazy_load(self) -> Iterator[Document]:
        yield from map(_document, exported_passages(self.folder))


def _document(passage: Passage) -> Document:
    return Document(passage.markdown, id=passage.id, metadata=passage.metadata)
