"""One made-up site of any size, as a crawl would have left it. A few hundred pages are crawled, and then copied."""

import random
import shutil
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from blocksift.pipeline.source_digest import learner_digest
from scoring.impurity.node_keys import Keys
from scoring.impurity.outline import LINE, Outline, pack_outline, unpack_outline
from store.database.connections import Connection, write
from store.database.site_learning import stage
from store.schema import PAGE_ID
from timing.copies import copy_pages
from timing.runs import BLOCKSIFT, HERE, execute

CACHE = HERE.parents[1] / ".cache" / "journal"
CRAWLED_PAGES = 250
PARAGRAPHS, MENU_LINKS = 20, 25
MARK = "7000"  # in each text that is a page's own. A copy has another number there.
FIRST_DAY = datetime(2005, 1, 1)

_RANDOM = random.Random(0)
WORDS = ["".join(_RANDOM.choices("etaoinshrdlucmfw", k=_RANDOM.randint(2, 9))) for _ in range(5_000)]
FREQUENCIES = [1 / rank for rank in range(1, len(WORDS) + 1)]

PAGE = """<!doctype html><html lang="en"><title>{title}</title>{date}<nav>{menu}</nav>
<article><h1>{title}</h1>{body}<h2>Summary</h2><p>{summary}</p>
<p>That was issue {issue}. Follow us for the next one, which comes out on Friday.</p></article>
<footer>Copyright the Journal</footer></html>"""
RECORD = (
    "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
    "Content-Type: application/http; msgtype=response\r\nContent-Length: {length}\r\n\r\n{response}\r\n\r\n"
)


def page(issue: str, hour: float | None) -> str:
    """`hour` counts from the site's first page, and is None for a page without a date."""
    chance = random.Random(issue)

    def sentence(words: int) -> str:
        return " ".join([*chance.choices(WORDS, FREQUENCIES, k=words), MARK]).capitalize()

    def paragraph() -> str:
        return ", ".join(sentence(chance.randint(8, 20)) for _ in range(3)) + "."

    published = "" if hour is None else (FIRST_DAY + timedelta(hours=hour)).isoformat()
    return PAGE.format(
        title=sentence(5),
        date=published and f'<meta property="article:published_time" content="{published}">',
        menu="".join(f'<div><a href="/{word}/">{word}</a></div>' for word in WORDS[:MENU_LINKS]),
        body="".join(f"<p>{paragraph()}</p>" for _ in range(PARAGRAPHS)),
        summary=paragraph(),
        issue=issue,
    )


def write_archive(file: Path, pages: Iterable[tuple[str, float | None]]) -> Path:
    """Of each issue with its hour."""
    with file.open("w", newline="") as archive:
        for issue, hour in pages:
            response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page(issue, hour)}"
            archive.write(
                RECORD.format(url=f"https://journal.example/{issue}", length=len(response), response=response)
            )
    return file


def crawled_journal(pages: int) -> Path:
    """A folder with `crawl.duckdb` and `dataset`, of a page an hour. It is kept until the analysis changes."""
    folder = CACHE / f"{pages}-{learner_digest()}"
    if folder.exists():
        return folder
    draft = CACHE / "draft"
    for stale in (draft, *CACHE.glob(f"{pages}-*")):
        shutil.rmtree(stale, ignore_errors=True)
    draft.mkdir(parents=True)
    archive = write_archive(draft / "first.warc", ((f"{MARK}{hour:03}", hour) for hour in range(CRAWLED_PAGES)))
    execute([BLOCKSIFT, "crawl", archive], draft)
    copy_pages(draft / "crawl.duckdb", pages // CRAWLED_PAGES, _copied_url, _copied_columns())
    with write(draft / "crawl.duckdb") as connection:
        _make_distinct(connection)
        connection.execute("INSERT INTO pending_sites SELECT DISTINCT site FROM pages")
    execute([BLOCKSIFT, "crawl"], draft)
    return draft.rename(folder)


def _make_distinct(connection: Connection) -> None:
    """Gives each page's own lines keys that no other page has, or learning would take most pages for copies."""
    pages = [
        (key, unpack_outline(packed))
        for key, packed in connection.execute("SELECT page_id, outline FROM ledger").fetchall()
    ]
    repeats = np.intersect1d(*(page.lines["letters"] for _, page in pages[:2]))
    rows = []
    for key, page in pages:
        nodes, lines = page.nodes.copy(), page.lines.copy()
        own = ~np.isin(lines["letters"], repeats)
        nodes["hash"][lines["node"][own]] ^= key
        for name in Keys._fields:
            lines[name][own] ^= np.int64(key).astype(LINE[name])
        rows.append((key, pack_outline(Outline(nodes, lines))))
    stage(connection, "outlines", (PAGE_ID, ("outline", "BLOB", "")), rows)
    connection.execute("UPDATE ledger SET outline = n.outline FROM new_outlines n WHERE ledger.page_id = n.page_id")


def _copied_url(url: str, number: int) -> str:
    return url.replace(MARK, str(int(MARK) + number), 1)


def _copied_columns() -> dict[str, str]:
    later = f"published::TIMESTAMP + to_hours(n * {CRAWLED_PAGES})"
    return {
        **{name: f"replace({name}, '{MARK}', ({MARK} + n)::VARCHAR)" for name in ("text", "markdown", "html", "title")},
        "published": f"strftime({later}, '%Y-%m-%d')",
        "nodes.hash": f"CASE WHEN contains(text, '{MARK}') THEN xor(hash, n) ELSE hash END",
    }
