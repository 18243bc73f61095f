"""Firecrawl's own client and LangChain's loader. `.ci/smoke` runs these against the installed wheel too."""

import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions
from langchain_community.document_loaders.firecrawl import FireCrawlLoader

from tests.blocksift.service.firecrawl.sample_site import TOPICS, manual
from tests.blocksift.service.running import held_page
from tests.blocksift.sites import article, paragraphs


@pytest.fixture
def client(service):
    return Firecrawl(api_key="any", api_url=service.origin)


def test_scrape_and_map(client, new_server):
    start = manual(site := new_server())
    page = client.scrape(f"{start}glue", formats=["markdown", "rawHtml", "links"], exclude_tags=["footer"])
    assert paragraphs("glue")[0] in page.markdown and "<footer>" in page.raw_html and page.links
    assert (page.metadata.title, page.metadata.source_url, page.metadata.status_code) == (
        "On glue",
        f"{start}glue",
        200,
    )
    assert {f"{start}saws", f"{start}unlinked"} <= {link.url for link in client.map(start).links}
    assert [(link.url, link.title) for link in client.map(start, search="saws").links] == [(f"{start}saws", "On saws")]
    assert client.get_credit_usage().remaining_credits > 0
    with pytest.raises(Exception, match="does not support mobile"):
        client.scrape(start, mobile=True)
    with pytest.raises(Exception, match="HTTP 404"):
        client.scrape(f"{start}nowhere")
    assert len(site.hits("/docs/nowhere")) == 1


def test_jobs(client, new_server):
    start = manual(site := new_server())
    options = ScrapeOptions(formats=["html"])
    crawl = client.crawl(start, include_paths=["saws|oils|missing"], scrape_options=options, poll_interval=1)
    assert crawl.status == "completed" and {page.metadata.title for page in crawl.data} == {"On saws", "On oils"}
    assert all(page.html and not page.markdown for page in crawl.data)
    assert [error.url for error in client.get_crawl_errors(crawl.id).errors] == [f"{start}missing"]
    batch = client.batch_scrape([f"{start}{topic}" for topic in TOPICS[:2]], formats=["markdown"], poll_interval=1)
    assert (batch.status, batch.completed, len(batch.data)) == ("completed", 2, 2)
    held, release = held_page(site, article("held"))
    assert client.cancel_crawl(client.start_crawl(held).id)
    assert client.cancel_batch_scrape(client.start_batch_scrape([held]).id)
    release.set()


def test_langchain(service, new_server):
    start = manual(new_server())

    def loaded(url, mode, **params):
        return FireCrawlLoader(url, api_key="any", api_url=service.origin, mode=mode, params=params).load()

    [page] = loaded(f"{start}glue", "scrape")
    assert paragraphs("glue")[0] in page.page_content and page.metadata["description"] == "All about glue"
    [page] = loaded(start, "crawl", include_paths=["clamps"], poll_interval=1)
    assert paragraphs("clamps")[0] in page.page_content
    assert [page.page_content for page in loaded(start, "map", search="oils")] == [f"{start}oils"]
