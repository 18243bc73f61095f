"""crawl4ai with the faster of its pruning filters, six pages at once. Arguments: BROWSER URL_LIST OUTPUT."""

import asyncio
import json
import sys
from functools import partialmethod
from pathlib import Path

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
from crawl4ai.content_filter_strategy_lxml import PruningContentFilterLXML
from crawl4ai.markdown_generation_strategy import DefaultMarkdownGenerator
from playwright.async_api import BrowserType

AT_ONCE = 6


def use_browser(path: str) -> None:
    """crawl4ai has no setting for the browser's path."""
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=path)


def run_config() -> CrawlerRunConfig:
    markdown = DefaultMarkdownGenerator(content_filter=PruningContentFilterLXML())
    return CrawlerRunConfig(markdown_generator=markdown, cache_mode=CacheMode.BYPASS, verbose=False)


async def crawl(urls: list[str]) -> list[str]:
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        # Its default dispatcher also pauses between requests to a host, which blocksift does not do on loopback.
        results = await crawler.arun_many(urls, run_config(), SemaphoreDispatcher(semaphore_count=AT_ONCE))
    return [result.markdown.fit_markdown or "" for result in results if result.success]


if __name__ == "__main__":
    browser, url_list, output = sys.argv[1:]
    use_browser(browser)
    Path(output).write_text(json.dumps(asyncio.run(crawl(Path(url_list).read_text().splitlines()))))
