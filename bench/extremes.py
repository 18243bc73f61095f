"""Times each interface on tiny and huge inputs.

python bench/extremes.py
"""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from endurance.faults import Fault, html
from endurance.site import serving
from timing.copies import multiply
from timing.runs import BLOCKSIFT, execute

import blocksift
from render.sources.targets import read_sources

WORDS = "tide moon gauge harbour wall ferry storm water boat light rope sand wind chart hour".split()
SMALL = "<h1>Tides</h1><p>The gauge at the harbour mouth is read every hour.</p>"
STORED_PAGES = 100_000
QUESTIONS = (0, 1, 30, 300)
QUESTION = """<h3><button aria-expanded=false onclick="this.ariaExpanded = true;
this.parentNode.nextSibling.textContent = 'Answer {0} is that the ferry leaves at high water.'"
>When does ferry {0} leave?</button></h3><p></p>"""


T = TypeVar("T")


def timed(work: str, call: Callable[[], T]) -> T:
    started_s = time.perf_counter()
    result = call()
    print(f"| {work} | {time.perf_counter() - started_s:.2f} s |", flush=True)
    return result


def prose(paragraphs: int, words: int) -> str:
    rng = random.Random(0)
    return "<article>" + "".join(f"<p>{' '.join(rng.choices(WORDS, k=words))}.</p>" for _ in range(paragraphs))


def pages() -> None:
    table = "".join(f"<tr><td>{row}<td>{WORDS[row % 15]}<td>{row / 7:.2f}<td>metres" for row in range(20_000))
    with blocksift.Extractor() as extractor:
        timed("Python: a tiny page, starting the browser", lambda: extractor.extract(html=SMALL))
        for work, markup in {
            "another tiny page": SMALL,
            "a 1 MB page": prose(1_800, 100),
            "a 10 MB page": prose(18_000, 100),
            "a table of 20,000 rows": f"{SMALL}<table><tr><th>Hour<th>Kind<th>Level<th>Unit{table}</table>",
        }.items():
            timed(f"Python: {work}", partial(extractor.extract, html=markup))


async def questions(request: object, number: int, tries: int) -> web.Response:
    """Each answer exists only once its question has been pressed."""
    return html(prose(5, 40) + "".join(map(QUESTION.format, range(QUESTIONS[number]))))


def presses() -> None:
    with serving([Fault("faq", "ok", questions)] * len(QUESTIONS)) as site, blocksift.Extractor() as reader:
        reader.extract(site.urls[0])
        for count, url in zip(QUESTIONS, site.urls, strict=True):
            document = timed(f"Python: a live page with {count} presses", partial(reader.extract, url))
            assert document.text.count("Answer") == count, document.incomplete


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
    presses()
    with tempfile.TemporaryDirectory() as scratch:
        url_list(Path(scratch))
        store(Path(scratch))


if __name__ == "__main__":
    main()
