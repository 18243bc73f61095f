"""Times a refresh of unchanged static pages against their crawl, and measures the memory of a growing frontier.

python bench/refresh.py time [--pages 1000]
python bench/refresh.py frontier [--urls 1000000]
"""

import argparse
import asyncio
import random
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import psutil

from blocks.links.link import Follow, Link, pack_links
from blocksift.jobs.following.link_frontier import FollowingFrontier
from blocksift.jobs.frontier import RefetchPolicy
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target
from store.leads import Leads
from store.schema import page_id
from store.scratch import PageIndex
from store.stored import KnownPage

WORDS = "river stone bridge lantern harvest window garden copper valley morning thread market winter sail oak".split()
BRANCHES = 30  # the pages that each page leads to
SAMPLES = 10
SITE = "https://example.com"


def children(number: int, pages: int) -> range:
    return range(number * BRANCHES + 1, min((number + 1) * BRANCHES + 1, pages))


def write_site(folder: Path, pages: int) -> None:
    (folder / "style.css").write_text(
        "nav { float: left; width: 200px } nav a { display: block } main { margin: 0 220px }"
    )
    for number in range(pages):
        chance = random.Random(number)
        text = "".join(f"<p>The {' '.join(chance.choices(WORDS, k=60))}, and no more.</p>" for _ in range(8))
        menu = "".join(f'<a href="{n}.html">Page {n}</a>' for n in [*children(0, pages), *children(number, pages)])
        (folder / f"{number}.html").write_text(
            f'<!doctype html><html lang="en"><title>Page {number}</title><link rel="stylesheet" href="style.css">'
            f"<nav>{menu}</nav><main><h1>Page {number}</h1>{text}</main>"
        )


def timed(folder: Path, expected: str, *arguments: str) -> float:
    started = time.monotonic()
    done = subprocess.run([sys.executable, "-m", "blocksift", *arguments], cwd=folder, capture_output=True, text=True)
    if expected not in done.stderr:
        sys.exit(f"expected {expected!r} in:\n{done.stderr}")
    return time.monotonic() - started


def time_refresh(pages: int) -> None:
    """Whole commands, with their start-up and export, against Python's own file server."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_site(folder, pages)
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                assert server.stdout
                home = server.stdout.readline().partition("(")[2].partition(")")[0] + "0.html"
                crawl_s = timed(folder, f"{pages:,} ok", "crawl", home, "--follow", "--max-pages", str(pages))
                refresh_s = timed(folder, f"0 changed, {pages:,} unchanged", "crawl", "--refresh")
            finally:
                server.kill()
    print(f"{pages:,} pages: crawl {crawl_s:.1f} s, refresh {refresh_s:.1f} s, {crawl_s / refresh_s:.1f} times as fast")


async def measure_frontier(urls: int) -> None:
    """Resumes a crawl of which every page is stored, so each URL is found, taken and looked up, and none fetched."""
    process, read, started = psutil.Process(), 0, time.monotonic()

    def url_of(number: int) -> str:
        return f"{SITE}/guide/{WORDS[number % len(WORDS)]}/section-{number}"

    pages = (KnownPage("ok", url=url_of(n), source="found") for n in range(urls))
    stored = PageIndex((page_id(page.url), msgspec.json.encode(page)) for page in pages)

    def read_leads(ids: list[int]) -> Mapping[int, Leads]:
        nonlocal read
        leads = {}
        for key in ids:
            number = int(stored[key].url.rpartition("-")[2])
            links = pack_links(Link(url_of(child), "More") for child in children(number, urls))
            leads[key] = Leads("ok", stored[key].url, "example.com", links, None, "")
            read += 1
            if read % max(1, urls // SAMPLES) == 0:
                print(f"| {read:,} | {process.memory_info().rss / 2**20:.0f} | {time.monotonic() - started:.0f} |")
        return leads

    print("| Pages walked | Resident MB | Seconds |\n|---|---|---|")
    async with Renderer(RenderOptions()) as renderer:
        frontier = FollowingFrontier(stored, RefetchPolicy(RenderOptions()), read_leads, renderer)
        # With a depth, no sitemap is asked for.
        frontier.start([(url_target(url_of(0)), Follow(depth=urls, include=("*",), max_pages=urls))])
        await frontier.refill()
    assert (read, frontier.due) == (urls, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["time", "frontier"])
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--urls", type=int, default=1_000_000)
    given = parser.parse_args()
    time_refresh(given.pages) if given.what == "time" else asyncio.run(measure_frontier(given.urls))
