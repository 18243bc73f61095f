"""The script that anyone would write: six tabs, a new one a page, images off, then trafilatura.

Arguments: BROWSER URL_LIST OUTPUT.
"""

import asyncio
import json
import sys
from pathlib import Path

import trafilatura
from playwright.async_api import Error, async_playwright

AT_ONCE = 6


async def crawl(executable: str, urls: list[str]) -> list[str]:
    turns = asyncio.Semaphore(AT_ONCE)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=executable, args=["--blink-settings=imagesEnabled=false"]
        )
        context = await browser.new_context()

        async def read(url: str) -> str:
            async with turns, await context.new_page() as page:
                try:
                    await page.goto(url)
                    html = await page.content()
                except Error:
                    return ""
            return trafilatura.extract(html, url=url) or ""

        return await asyncio.gather(*map(read, urls))


if __name__ == "__main__":
    browser, url_list, output = sys.argv[1:]
    Path(output).write_text(json.dumps(asyncio.run(crawl(browser, Path(url_list).read_text().splitlines()))))
