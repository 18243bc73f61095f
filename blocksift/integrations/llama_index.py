"""LlamaIndex's readers for live pages and for an export's chunks. They need `llama-index-core`."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from blocksift.integrations.passages import PagePassages, Passage, exported_passages
from blocksift.option_table import Options, Source

# LlamaIndex puts all other metadata in front of the text, where it counts against a splitter's chunk size.
EMBEDDED = ("title", "headings")
SHOWN_TO_MODEL = (*EMBEDDED, "source", "author", "published", "incomplete")


class BlocksiftReader(BaseReader):
    """Reads URLs, sitemaps and saved pages' `Path`s as Markdown: a document for each page, or else for each chunk.

    A page that fails raises `PageFailure`. With `continue_on_failure` it is logged, and listed in `failures`.
    """

    def __init__(
        self,
        *,
        chunk_size: int | None = None,
        continue_on_failure: bool = False,
        db: Source | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._pages = PagePassages(chunk_size, continue_on_failure, db, **options)
        self.failures = self._pages.failures

    def lazy_load_data(self, urls: Source | Iterable[Source]) -> Iterator[Document]:
        yield from map(_document, self._pages.load(urls))


class ChunkReader(BaseReader):
    """Reads the chunks that `blocksift export --format chunks` wrote to a dataset's folder."""

    def lazy_load_data(self, folder: Source) -> Iterator[Document]:
        yield from map(_document, exported_passages(folder))


def _document(passage: Passage) -> Document:
    return Document(
        id_=passage.id,
        text=passage.markdown,
        metadata=passage.metadata,
        excluded_embed_metadata_keys=[name for name in passage.metadata if name not in EMBEDDED],
        excluded_llm_metadata_keys=[name for name in passage.metadata if name not in SHOWN_TO_MODEL],
    )
