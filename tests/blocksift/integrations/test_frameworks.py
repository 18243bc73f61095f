"""The loaders and readers, with LangChain's and LlamaIndex's own indexes."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.node_parser import MarkdownNodeParser
from llama_index.core.schema import MetadataMode

from blocksift import BlocksiftError, Crawl, PageFailure
from blocksift.integrations.langchain import BlocksiftLoader, ChunkLoader
from blocksift.integrations.llama_index import BlocksiftReader, ChunkReader
from tests.blocksift.sites import article, paragraphs
from tests.store.samples import fill, outcome

SECTION = f'<h2 id="bark">树皮</h2><p>{paragraphs("bark")[0]}</p>'


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frameworks")
    pages = [outcome(f"https://a.test/{tree}", f"All about the {tree}.") for tree in ("ash", "elm")]
    Crawl(fill(folder / "crawl.duckdb", *pages)).export(folder / "dataset", format="chunks")
    return folder / "dataset"


@pytest.mark.browser
def test_langchain_gets_a_document_for_each_page_and_hears_of_failures(server):
    url, absent = server.page(article("ash")), f"{server.origin}/absent"
    loader = BlocksiftLoader([url, absent], continue_on_failure=True, keep=".story")
    with ThreadPoolExecutor(1) as thread:  # the main one may be inside Playwright's loop
        (page,) = thread.submit(asyncio.run, loader.aload()).result()
    assert page.page_content.startswith("# On ash\n") and paragraphs("ash")[-1] in page.page_content
    assert (page.metadata["source"], page.metadata["title"]) == (url, "On ash")
    assert all(isinstance(value, str) for value in page.metadata.values())
    assert [(failure.url, failure.status) for failure in loader.failures] == [(absent, "gone")]
    with pytest.raises(PageFailure, match="invalid_url"):
        BlocksiftLoader("no url").load()


@pytest.mark.browser
def test_llama_index_gets_chunks_that_link_to_their_sections(server):
    url = server.page(article("ash", extra=SECTION))
    *_, last = BlocksiftReader(chunk_size=600, keep=".story").load_data(url)
    assert (last.metadata["source"], last.metadata["headings"]) == (f"{url}#bark", "On ash > 树皮")
    assert url in last.get_content(MetadataMode.LLM) and url not in last.get_content(MetadataMode.EMBED)


def test_langchain_loads_an_export_twice_without_duplicates(dataset):
    vectors = InMemoryVectorStore(DeterministicFakeEmbedding(size=16))
    for _ in range(2):
        vectors.add_documents(ChunkLoader(dataset).load())
    (found,) = vectors.similarity_search("All about the elm.", k=1)
    assert len(vectors.store) == 2 and found.metadata["source"] == "https://a.test/elm"


def test_llama_index_finds_nothing_to_refresh_in_the_same_export(dataset):
    parts = {"embed_model": MockEmbedding(embed_dim=4), "transformations": [MarkdownNodeParser()]}
    index = VectorStoreIndex.from_documents(ChunkReader().load_data(dataset), **parts)
    assert index.refresh_ref_docs(ChunkReader().load_data(dataset)) == [False, False]
    found = index.as_retriever(similarity_top_k=5).retrieve("trees")
    assert sorted(each.text for each in found) == ["All about the ash.", "All about the elm."]


def test_wrong_arguments_are_told_plainly(tmp_path):
    with pytest.raises(BlocksiftError, match="export --format chunks"):
        ChunkLoader(tmp_path).load()
    with pytest.raises(BlocksiftError, match="whole number"):
        BlocksiftReader(chunk_size=0)


@pytest.mark.slow
def test_neither_framework_needs_the_other():
    code = "import sys; sys.modules['llama_index'] = None; import blocksift.integrations.langchain"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
