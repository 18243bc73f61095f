"""Shows how the site pass grows: the seconds and peak memory that one site takes to learn, through a real store.

    python bench/site_pass.py
    python bench/site_pass.py --pages 1000 2000 --impurity literal

The pages are made up: 50 nodes each, half of them Chinese, with a header, a dated footer that changes with time,
a reading list, recurring headings and some copies. Each size is learned in a fresh process.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from blocks.nodes.node import Node, TextRun
from blocks.stages import ImpurityMode, Metadata
from blocks.text import identity
from blocksift.jobs.site_pass import learn_sites
from scoring.impurity.classifier import shipped_classifier
from scoring.impurity.outline import outline, pack_outline
from store.database.writer import open_store
from store.schema import page_id

SITE = "bench.example"
PARAGRAPHS = 38
FOOTER_LIFE_PAGES = 5_000
COPY_EVERY_PAGES = 50
BATCH_PAGES = 2_000
BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024

_RANDOM = random.Random(0)
ENGLISH = ["".join(_RANDOM.choices("etaoinshrdlucmfw", k=_RANDOM.randint(2, 9))) + " " for _ in range(5_000)]
CHINESE = [chr(0x4E00 + offset) for offset in range(3_000)]

T = TypeVar("T")


class Silent:
    def note(self, message: str) -> None: ...

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...


def lines(number: int) -> Iterator[tuple[str, str]]:
    """The kind and text of each node of a page."""
    rng = random.Random(number)
    vocabulary, size, stop = (CHINESE, 80, "。") if number % 2 else (ENGLISH, 35, ".")
    yield "paragraph", "点击上方蓝字关注我们"
    for _ in range(PARAGRAPHS):
        yield "paragraph", "".join(rng.choices(vocabulary, k=rng.randint(size // 2, 2 * size))).strip() + stop
    yield from (("image", f"https://{SITE}/{number}/{index}.jpg") for index in range(3))
    yield "heading", "Summary"
    yield "paragraph", "".join(rng.choices(vocabulary, k=size)).strip() + stop
    yield "heading", "Recommended reading"
    yield from (("list_item", "".join(rng.choices(vocabulary, k=8)).strip()) for _ in range(3))
    yield "paragraph", f"That was issue {number}. Follow us for the next one."
    yield "image", f"https://{SITE}/qr-{number // FOOTER_LIFE_PAGES}.png?v={number}"


def rows(number: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """A page's rows with their tables, in the columns that the site pass reads."""
    original = number - (number % COPY_EVERY_PAGES == 1)
    url = f"https://{SITE}/{number}"
    published = (datetime(2000, 1, 1) + timedelta(hours=original)).isoformat()
    key = {"page_id": page_id(url)}
    page = {"status": "ok", "title": f"Issue {original}", "published": published}
    yield "pages", {**key, "url": url, "site": SITE, **page}
    nodes = []
    for kind, body in lines(original):
        text, image = ("", body) if kind == "image" else (body, None)
        runs = (TextRun(text, link="/" if kind == "list_item" else None),)
        nodes.append(Node(kind, text, identity(body), 0, (0, 0, 0, 0), runs, image=image))
    outlined = outline(nodes, range(len(nodes)), Metadata(page["title"]), shipped_classifier().wording)
    yield "ledger", {**key, "settled": True, "outline": pack_outline(outlined)}
    for node_id, node in enumerate(nodes):
        yield "nodes", {**key, "node_id": node_id, "kind": node.kind, "text": node.text, "image": node.image}


def fill(path: Path, pages: int) -> None:
    numbers = iter(range(pages))
    with open_store(path, print) as store:
        while batch := list(islice(numbers, BATCH_PAGES)):
            tables: dict[str, list[dict[str, Any]]] = {}
            for number in batch:
                for table, row in rows(number):
                    tables.setdefault(table, []).append(row)
            with store.write() as connection:
                for table, values in tables.items():
                    connection.register("batch", pa.Table.from_pylist(values))
                    connection.execute(f"INSERT INTO {table} BY NAME FROM batch")


def measure(path: Path, mode: ImpurityMode) -> tuple[float, int, int, int]:
    """Seconds, peak bytes, impurities and cleaned pages."""
    with open_store(path, print) as store:
        store.adopt_learner(mode)
        started_s = time.perf_counter()
        learn_sites(store, mode, Silent())
        seconds = time.perf_counter() - started_s
        with store.read() as connection:
            [(cleaned,)] = connection.execute("SELECT count(removals) FROM ledger").fetchall()
        peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_IN_MAXRSS
        return seconds, peak_bytes, store.count("impurities")[0], cleaned


def in_fresh_process(work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 30_000, 100_000], help="the site's sizes")
    parser.add_argument("--impurity", choices=["guarded", "literal"], default="guarded")
    options = parser.parse_args()
    print(
        "| Pages | Seconds | Milliseconds a page | Peak memory, MB | Impurities | Pages cleaned |\n" + "|---" * 6 + "|"
    )
    for pages in options.pages:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "crawl.duckdb")
            in_fresh_process(fill, path, pages)
            seconds, peak_bytes, impurities, cleaned = in_fresh_process(measure, path, options.impurity)
        cells = [f"{pages:,}", f"{seconds:.1f}", f"{1000 * seconds / pages:.2f}", f"{peak_bytes / 1e6:,.0f}"]
        print("|", " | ".join([*cells, f"{impurities:,}", f"{cleaned:,}"]), "|", flush=True)


if __name__ == "__main__":
    main()
