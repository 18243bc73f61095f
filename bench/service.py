"""Measures a warm `blocksift serve` on loopback: one page's time, throughput, crawls, and a long run with faults.

    python bench/service.py
    python bench/service.py --only latency crawl busy    # the three rows of Firecrawl's API
    python bench/service.py --only soak --requests 500

The corpus pages name real hosts, so the runs take place in a network namespace that has only loopback.
That needs Linux, root and iproute2.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import aiohttp
import psutil
from endurance.command import POLL_S, pss_bytes, tree
from endurance.faults import Fault, article_with, plan
from endurance.site import serving
from speed import add_corpus_arguments, restart_isolated
from timing.runs import BLOCKSIFT, HERE, execute, fresh_crawl, replayed

from render.browser.install import find_browser

CALLERS = 16
WARMING_PAGES = 8  # asked for first, and not counted
FAULTY_SHARE = 0.1
KILLS = 5
SAMPLE_S = 1.0
UNANSWERED = "unanswered"
LINKS_A_PAGE = 10
SCRAPE_PAUSE_S = 0.2
STATUS_EVERY_S = 0.1


@dataclass(frozen=True)
class Answer:
    seconds: float
    status: str


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[bytes]
    origin: str

    async def ask(self, urls: list[str], callers: int, on_answer: Callable[[int], None] | None = None) -> list[Answer]:
        """Each caller asks for the next URL as soon as it has its last answer."""
        answers: dict[int, Answer] = {}
        waiting = iter(enumerate(urls))

        async def call(session: aiohttp.ClientSession) -> None:
            for number, url in waiting:
                started_s, status = time.perf_counter(), UNANSWERED
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with session.get(f"{self.origin}/extract", params={"url": url}) as response:
                        body = await response.json()
                        status = "ok" if response.ok else body["error"]["status"]
                answers[number] = Answer(time.perf_counter() - started_s, status)
                if on_answer:
                    on_answer(len(answers))

        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(call(session) for _ in range(callers)))
        return [answers[number] for number in range(len(urls))]

    async def scrape(self, session: aiohttp.ClientSession, url: str) -> Answer:
        started_s = time.perf_counter()
        async with session.post(f"{self.origin}/v2/scrape", json={"url": url}) as response:
            body = await response.json()
        status = ("ok" if body["data"]["markdown"] else "empty") if response.ok else body["code"].lower()
        return Answer(time.perf_counter() - started_s, status)

    async def scrape_each(self, urls: list[str]) -> list[Answer]:
        async with aiohttp.ClientSession() as session:
            return [await self.scrape(session, url) for url in urls]

    async def crawl(self, url: str, limit: int) -> tuple[float, int]:
        """The seconds until a client has all the documents, and their number."""
        started_s, documents = time.perf_counter(), 0
        async with aiohttp.ClientSession(raise_for_status=True) as session:
            body = {"url": url, "limit": limit, "crawlEntireDomain": True}
            link = (await (await session.post(f"{self.origin}/v2/crawl", json=body)).json())["url"]
            while link:
                job = await (await session.get(link)).json()
                if job["status"] == "scraping":
                    await asyncio.sleep(STATUS_EVERY_S)
                else:
                    link, documents = job.get("next"), documents + len(job["data"])
        return time.perf_counter() - started_s, documents

    def kill_browser(self) -> bool:
        browser = []
        for process in tree(self.process):
            with suppress(psutil.Error):
                if "chrom" in process.name():
                    process.kill()
                    browser.append(process)
        return bool(browser)


@contextmanager
def started(*options: str) -> Iterator[Service]:
    with tempfile.NamedTemporaryFile() as file, tempfile.TemporaryDirectory() as jobs:
        log = Path(file.name)
        with subprocess.Popen(
            [BLOCKSIFT, "serve", "--port", "0", "--allow-private", "--jobs", jobs, *options], stderr=file
        ) as process:
            try:
                while not (found := re.search(r"Listening on (\S+)\n", log.read_text())) and process.poll() is None:
                    time.sleep(POLL_S)
                if found:
                    yield Service(process, found[1])
            finally:
                process.terminate()
        if process.returncode or "Traceback" in log.read_text():
            sys.exit(f"the service failed:\n{log.read_text()[-4000:]}")


@contextmanager
def corpus_pages(options: argparse.Namespace, pages: int) -> Iterator[tuple[list[str], Path]]:
    """The URLs of replayed pages, those for warming first, and a file that lists them."""
    archives = [options.shared / "corpus" / f"{name}.warc.gz" for name in options.sets]
    with tempfile.TemporaryDirectory() as scratch:
        url_list = Path(scratch, "urls.txt")
        with replayed(
            [options.peer_python, options.shared / "tools" / "replay.py"], archives, WARMING_PAGES + pages, url_list
        ):
            yield url_list.read_text().splitlines(), url_list


def latency(options: argparse.Namespace) -> str:
    with corpus_pages(options, options.latency_pages) as (urls, url_list):
        with started() as service:
            ours = asyncio.run(service.scrape_each(urls))[WARMING_PAGES:]
        peer = [options.peer_python, HERE / "peer_crawl4ai_warm.py", find_browser(), url_list]
        theirs = json.loads(execute(peer, url_list.parent)[1].splitlines()[-1])[WARMING_PAGES:]
    ours_s, theirs_s = median(answer.seconds for answer in ours), median(seconds for seconds, _ in theirs)
    return (
        f"| median time of a scrape, over {len(ours)} pages | {1000 * ours_s:.0f} ms, {_read(ours)} read "
        f"| crawl4ai: {1000 * theirs_s:.0f} ms, {sum(read for _, read in theirs)} read; {ours_s / theirs_s:.2f}x |"
    )


def throughput(options: argparse.Namespace) -> str:
    with corpus_pages(options, options.pages) as (urls, url_list):
        warming, urls = urls[:WARMING_PAGES], urls[WARMING_PAGES:]
        with started() as service:
            asyncio.run(service.ask(warming, CALLERS))
            started_s = time.perf_counter()
            answers = asyncio.run(service.ask(urls, CALLERS))
            speed = len(urls) / (time.perf_counter() - started_s)
        url_list.write_text("\n".join(urls))
        crawl = fresh_crawl(url_list)
    return (
        f"| {len(urls)} pages, {CALLERS} callers | {speed:.1f} pages/s, {_read(answers)} read | `blocksift crawl`: "
        f"{crawl.pages_a_second:.1f} pages/s, {len(crawl.texts)} read; {speed / crawl.pages_a_second:.2f}x |"
    )


@contextmanager
def linked_site(pages: int) -> Iterator[list[str]]:
    """Generated articles that link to each other as a tree. Each is served by several hosts, which the URLs rotate."""

    def links(number: int) -> str:
        below = range(number * LINKS_A_PAGE + 1, min(pages, (number + 1) * LINKS_A_PAGE + 1))
        return "".join(f'<a href="/story/{other}">Story {other}</a> ' for other in below)

    with serving([Fault("sound", "ok", article_with(links(number))) for number in range(pages)]) as site:
        yield site.urls


def crawl(options: argparse.Namespace) -> str:
    pages = options.crawl_pages
    with linked_site(pages) as urls:
        with started() as service:
            asyncio.run(service.crawl(urls[1], WARMING_PAGES))
            seconds, documents = asyncio.run(service.crawl(urls[0], pages))
        command = fresh_crawl(urls[0], "--follow", "--max-pages", str(pages))
    return (
        f"| a crawl of {pages} pages through /v2/crawl | {seconds:.1f} s, {documents} read "
        f"| `blocksift crawl --follow`: {command.seconds:.1f} s, {len(command.texts)} read; "
        f"{seconds / command.seconds:.2f}x |"
    )


def busy(options: argparse.Namespace) -> str:
    """One scrape in eight is for the host that is being crawled."""

    async def scrape_during_crawl(service: Service, urls: list[str]) -> tuple[list[Answer], int]:
        await service.scrape_each(urls[:WARMING_PAGES])
        crawling, waiting, answers = asyncio.create_task(service.crawl(urls[0], len(urls))), cycle(urls), []
        async with aiohttp.ClientSession() as session:
            while not crawling.done() or len(answers) < 2:
                answers.append(await service.scrape(session, next(waiting)))
                await asyncio.sleep(SCRAPE_PAUSE_S)
        return answers, crawling.result()[1]

    with linked_site(options.crawl_pages) as urls, started() as service:
        answers, documents = asyncio.run(scrape_during_crawl(service, urls))
    seconds = [answer.seconds for answer in answers]
    slow_s = quantiles(seconds, n=20, method="inclusive")[-1]
    return (
        f"| {len(answers)} scrapes during a crawl of {documents} pages | {slow_s:.2f} s at the 95th percentile, "
        f"{_read(answers)} read | median {median(seconds):.2f} s, slowest {max(seconds):.2f} s |"
    )


def soak(options: argparse.Namespace) -> str:
    total = options.requests
    faults = plan(total, round(total * FAULTY_SHARE), random.Random(0))
    with serving(faults) as site, started("--timeout", str(options.timeout)) as service:
        answers, kills, samples = asyncio.run(_endure(service, site.urls))
    # The service runs with --allow-private, so it follows the redirect that a crawl refuses.
    expected = ["ok" if fault.status == "refused" else fault.status for fault in faults]
    surprises = Counter(
        (fault.name, answer.status)
        for fault, status, answer in zip(faults, expected, answers, strict=True)
        if answer.status != status
    )
    for (name, status), count in surprises.most_common():
        print(f"  {count} pages of the kind {name!r} ended as {status}", file=sys.stderr)
    answered = sum(answer.status != UNANSWERED for answer in answers)
    quarter = max(1, len(samples) // 4)
    early, late = median(samples[quarter : 2 * quarter] or samples), median(samples[-quarter:])
    return (
        f"| {total:,} requests, a tenth faulty, the browser killed {kills} times | {answered:,} answered, "
        f"{total - surprises.total():,} with the expected status; peak memory {max(samples) / 1e6:,.0f} MB "
        f"| median memory in the second quarter {early / 1e6:,.0f} MB, in the last {late / 1e6:,.0f} MB |"
    )


async def _endure(service: Service, urls: list[str]) -> tuple[list[Answer], int, list[int]]:
    """The answers, the number of kills, and the memory of the whole process tree at each second."""
    kills, samples = 0, []

    def kill_when_due(answered: int) -> None:
        nonlocal kills
        if kills < KILLS and answered > len(urls) * (kills + 1) / (KILLS + 1):
            kills += service.kill_browser()

    asking = asyncio.create_task(service.ask(urls, CALLERS, kill_when_due))
    while not asking.done():
        samples.append(await asyncio.to_thread(lambda: pss_bytes(tree(service.process))))
        await asyncio.wait([asking], timeout=SAMPLE_S)
    return asking.result(), kills, samples


def _read(answers: list[Answer]) -> int:
    return sum(answer.status == "ok" for answer in answers)


def main() -> None:
    rows = {"latency": latency, "throughput": throughput, "crawl": crawl, "busy": busy, "soak": soak}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=rows, default=list(rows), help="the rows to measure")
    parser.add_argument("--latency-pages", type=int, default=40, help="pages for latency (default: 40)")
    parser.add_argument("--pages", type=int, default=240, help="pages for throughput (default: 240)")
    parser.add_argument("--crawl-pages", type=int, default=500, help="pages for crawl and busy (default: 500)")
    parser.add_argument("--requests", type=int, default=5000, help="requests for soak (default: 5,000)")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for a request of soak (default: 10)")
    add_corpus_arguments(parser)
    options = parser.parse_args()
    options.shared = options.shared.resolve()
    if not options.isolated and {"latency", "throughput"}.intersection(options.only):
        restart_isolated(options)
    print("| Work | blocksift serve | Against |\n|---|---|---|")
    for name in options.only:
        print(rows[name](options), flush=True)
    print(f"\nOne run each, on {len(os.sched_getaffinity(0))} cores.")


if __name__ == "__main__":
    main()
