"""A warm crawl4ai, called for one page at a time. It prints each page's seconds and whether it gave text, as JSON.

Arguments: BROWSER URL_LIST
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from crawl4ai import AsyncWebCrawler, BrowserConfig
from peer_crawl4ai import run_config, use_browser


async def time_pages(urls: list[str]) -> list[tuple[float, bool]]:
    timings, config = [], run_config()
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        for url in urls:
            started_s = time.perf_counter()
            result = await crawler.arun(url, config)
            timings.append((time.perf_counter() - started_s, bool(result.success and result.markdown.fit_markdown)))
    return timings


if __name__ == "__main__":
    browser, url_list = sys.argv[1:]
    use_browser(browser)
    print(json.dumps(asyncio.run(time_pages(Path(url_list).read_text().splitlines()))))
