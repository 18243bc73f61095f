"""The rows of the speed table that are about the store: its size, and what a few more pages cost."""

import resource
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import duckdb

from timing.journal import crawled_journal, write_archive
from timing.rows import Bench, Row
from timing.runs import BLOCKSIFT, crawl, execute, replayed

PAGE_BYTES = 45_000
REFRESHES = 3
REFRESHED_GROWTH = 1.1
SITE_PAGES, ADDED_PAGES = 100_000, 10
ADDING_S = 30


def live_size(bench: Bench) -> Iterator[Row]:
    """After a crawl of the live pages, and after each of some refreshes."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    url_list, db = folder / "live.txt", folder / "crawl.duckdb"
    with replayed([bench.peer_python, bench.replay], bench.archives, bench.pages, url_list):
        yield _size_row("live", crawl([url_list], folder).pages, db)
        sizes = [db.stat().st_size]
        for _ in range(REFRESHES):
            execute([BLOCKSIFT, "crawl", url_list, "--refresh"], folder)
            sizes.append(db.stat().st_size)
    first, *later = (f"{size / 1e6:.1f}" for size in sizes)
    work, target = f"the database after each of {REFRESHES} refreshes", f"{REFRESHED_GROWTH}x"
    yield Row(work, f"{', '.join(later)} MB", f"before: {first} MB", target, max(sizes) <= REFRESHED_GROWTH * sizes[0])


def archived_size(bench: Bench) -> Iterator[Row]:
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    yield _size_row("archived", crawl(bench.archives, folder).pages, folder / "crawl.duckdb")


def adding(bench: Bench) -> Iterator[Row]:
    """The whole command, export included. The runs add to one copy of the site's store, each its own pages."""
    folder = shutil.copytree(crawled_journal(SITE_PAGES), Path(tempfile.mkdtemp(dir=bench.scratch), "journal"))
    spread = [SITE_PAGES * (at + 0.5) / ADDED_PAGES + 0.25 for at in range(ADDED_PAGES)]
    for kind in ("newest", "undated", "scattered"):
        times = []
        for run in range(bench.repeats):
            newest = range(SITE_PAGES + run * ADDED_PAGES, SITE_PAGES + (run + 1) * ADDED_PAGES)
            hours = {"newest": newest, "undated": [None] * ADDED_PAGES, "scattered": spread}[kind]
            pages = [(f"{kind}-{run}-{at}", hour) for at, hour in enumerate(hours)]
            times.append(_timed_crawl(write_archive(folder / "added.warc", pages), folder))
        seconds, cpu_s = map(median, zip(*times, strict=True))
        work = f"adding {ADDED_PAGES} {kind} pages to {SITE_PAGES:,} of one site, export included"
        yield Row(work, f"{seconds:.1f} s", f"CPU: {cpu_s:.1f} s", f"{ADDING_S} s", seconds < ADDING_S)
    [(exported,)] = duckdb.read_parquet(f"{folder}/dataset/documents/*.parquet").count("*").fetchall()
    assert exported == SITE_PAGES + 3 * bench.repeats * ADDED_PAGES
    shutil.rmtree(folder)


def _size_row(kind: str, pages: int, db: Path) -> Row:
    page_bytes = db.stat().st_size / pages
    ours, target = (f"{size / 1000:.1f} KB a page" for size in (page_bytes, PAGE_BYTES))
    return Row(f"the database of {pages} {kind} pages", ours, "", target, page_bytes <= PAGE_BYTES)


def _timed_crawl(source: Path, folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, _ = execute([BLOCKSIFT, "crawl", source], folder)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s
