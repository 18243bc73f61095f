"""Pages and chunks as every retrieval framework wants them: an id, a text and flat metadata."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from msgspec.structs import asdict

from blocks.errors import BlocksiftError
from blocks.stages import Document
from blocks.writers.chunk_record import check_size
from blocksift.api.document_text import titled
from blocksift.api.extractor import Extractor
from blocksift.api.failure import PageFailure
from blocksift.messages import logger
from blocksift.option_table import Options, Source, as_sources
from blocksift.settings import read_options

DOCUMENT_FIELDS = ("url", "title", "author", "published", "language", "page_type", "incomplete")


class Passage(NamedTuple):
    id: str  # a UUID, which some vector stores demand. Loading it again replaces it, and makes no duplicate.
    markdown: str
    metadata: dict[str, str]  # without lists and None, which some vector stores refuse


class PagePassages:
    """Fetches pages with one browser, and gives each whole or as chunks."""

    def __init__(
        self, chunk_size: int | None, continue_on_failure: bool, db: Source | None, **options: Unpack[Options]
    ) -> None:
        if chunk_size is not None:
            check_size(chunk_size)
        read_options(options)  # so that a wrong one is reported where it was written
        self._chunk_size, self._continues, self._db, self._options = chunk_size, continue_on_failure, db, options
        self.failures: list[PageFailure] = []  # of the latest load

    def load(self, urls: Source | Iterable[Source]) -> Iterator[Passage]:
        self.failures.clear()
        with Extractor(self._db, **self._options) as extractor:
            for result in extractor.extract_many(as_sources(urls)):
                if isinstance(result, Document):
                    yield from self._passages(result)
                elif self._continues:
                    self.failures.append(result)
                    logger.warning("%s", result)
                else:
                    raise result

    def _passages(self, document: Document) -> Iterator[Passage]:
        about = asdict(document)
        if self._chunk_size:
            yield from (_chunk_passage(about | asdict(chunk)) for chunk in document.chunks(self._chunk_size))
        else:
            key = str(uuid.uuid5(uuid.NAMESPACE_URL, document.url))
            yield Passage(key, titled(document.markdown, document.title), _metadata(about, source=document.url))


def exported_passages(dataset: Source) -> Iterator[Passage]:
    """The chunks that `blocksift export --format chunks` wrote to this folder."""
    import pyarrow.dataset  # slow to import

    folder = Path(dataset).expanduser() / "chunks"
    if not folder.is_dir():
        raise BlocksiftError(f"{dataset} has no chunks: write them with `blocksift export --format chunks`")
    for batch in pyarrow.dataset.dataset(folder).to_batches():
        # With --since, a row without an id stands for a deleted page.
        yield from (_chunk_passage(row) for row in batch.to_pylist() if row["id"])


def _chunk_passage(chunk: Mapping[str, Any]) -> Passage:
    metadata = _metadata(chunk, source=chunk["link"], headings=" > ".join(chunk["headings"]))
    return Passage(chunk["id"], chunk["markdown"], metadata)


def _metadata(row: Mapping[str, Any], **more: str) -> dict[str, str]:
    return more | {name: row[name] for name in DOCUMENT_FIELDS if row.get(name)}
