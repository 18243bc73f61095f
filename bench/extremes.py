"""Times each interface on tiny and huge inputs.

python bench/extremes.py
"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing.copies import multiply
from timing.runs import BLOCKSIFT, execute

import blocksift
from render.sources.targets import read_sources

WORDS = "tide moon gauge harbour wall ferry storm water boat light rope sand wind chart hour".split()
SMALL = "<h1>Tides</h1><p>The gauge at the harbour mouth is read every hour.</p>"
STORED_PAGES = 100_000


def timed(work: str, call: Callable[[], object]) -> None:
    started_s = time.perf_counter()
    call()
    print(f"| {work} | {time.perf_counter() - started_s:.2f} s |", flush=True)


def prose(paragraphs: int, words: int) -> str:
    rng = random.Random(0)
    return "<article>" + "".join(f"<p>{' '.join(rng.choices(WORDS, k=words))}.</p>" for _ in range(paragraphs))


def pages() -> None:
    table = "".join(f"<tr><td>{row}<td>{WORDS[row % 15]}<td>{row / 7:.2f}<td>metres" for row in range(20_000))
    with blocksift.Extractor() as extractor:
        timed("Python: a tiny page, starting the browser", lambda: extractor.extract(html=SMALL))
        for work, html in {
            "another tiny page": SMALL,
            "a 1 MB page": prose(1_800, 100),
            "a 10 MB page": prose(18_000, 100),
            "a table of 20,000 rows": f"{SMALL}<table><tr><th>Hour<th>Kind<th>Level<th>Unit{table}</table>",
        }.items():
            timed(f"Python: {work}", lambda html=html: extractor.extract(html=html))


def url_list(folder: Path) -> None:
    path = folder / "urls.txt"
    path.write_text("".join(f"https://site{number % 5000}.example/{number}\n" for number in range(1_000_000)))
    timed("reading a list of a million URLs", lambda: read_sources([path], print))


def store(folder: Path) -> None:
    (folder / "page.html").write_text(prose(30, 20))
    execute([BLOCKSIFT, "crawl", "page.html"], folder)
    multiply(folder / "crawl.duckdb", STORED_PAGES)
    for command in (["sql", "FROM site_stats"], ["sql", "FROM block_stats"], ["report", "-o", "run.html"], ["export"]):
        work = f"`blocksift {' '.join(command)}` on {STORED_PAGES:,} pages"
        timed(work, lambda command=command: execute([BLOCKSIFT, *command], folder))
    timed("Python: `documents()` of those", blocksift.Crawl(folder / "crawl.duckdb").documents)


def main() -> None:
    print("| Work | Time |\n|---|---|")
    pages()
    with tempfile.TemporaryDirectory() as scratch:
        url_list(Path(scratch))
        store(Path(scratch))


if __name__ == "__main__":
    main()
