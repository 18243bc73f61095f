"""Loads blocksift's chunks as LangChain documents, each with the link that an answer can cite.

    blocksift export --format chunks
    vector_store.add_documents(ChunkLoader("dataset").load())

A chunk keeps its id while its section is unchanged, so loading a later export replaces it and makes no duplicate.
"""

from collections.abc import Iterator
from pathlib import Path

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from pyarrow.dataset import dataset


class ChunkLoader(BaseLoader):
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder, "chunks")

    def lazy_load(self) -> Iterator[Document]:
        for batch in dataset(self.folder).to_batches():
            for chunk in batch.to_pylist():
                if chunk["id"]:  # with --since, a row without one stands for a deleted page
                    metadata = {"source": chunk["link"], "url": chunk["url"], "headings": " > ".join(chunk["headings"])}
                    yield Document(chunk["markdown"], id=chunk["id"], metadata=metadata)
