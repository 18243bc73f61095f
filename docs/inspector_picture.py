"""Remakes inspector.png: the inspector on a page of the example site, with one of its impurities pinned."""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from render.browser.install import find_browser

DOCS = Path(__file__).resolve().parent
SITE = DOCS.parent / "examples" / "site" / "workshop"
PAGE = "glue.html"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        for arguments in (["crawl", SITE], ["inspect", SITE / PAGE, "--db", "crawl.duckdb"]):
            subprocess.run([sys.executable, "-m", "blocksift", *arguments], cwd=folder, check=True)
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": 1440, "height": 770})
        page.goto(Path(folder, "page.html").as_uri())
        page.locator("#outlines .impurity").first.click()
        # The page's own address would name the checkout's place on this machine.
        page.locator(".about .faint").evaluate(
            "(line, path) => line.textContent = path", f"examples/site/workshop/{PAGE}"
        )
        page.screenshot(path=DOCS / "inspector.png")


if __name__ == "__main__":
    main()
