"""The measurements behind each row of the speed table."""

import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from statistics import median

from render.sources.targets import read_sources
from store.export.formats import export
from timing.after_snapshot import capture_all, cpu_seconds
from timing.copies import multiply
from timing.heavy_sites import LAST_WORDS, heavy_sites
from timing.runs import (
    BLOCKSIFT,
    HERE,
    Run,
    browser_alone,
    crawl,
    execute,
    fresh_crawl,
    peer_crawl,
    replayed,
    side_by_side,
)
from timing.whole_sites import paced_site, whole_sites

SAVED_PAGE = HERE.parents[1] / "examples" / "site" / "workshop" / "glue.html"
CRAWL4AI, PLAIN, LIGHTPANDA = "crawl4ai", "Playwright + trafilatura", "Lightpanda + trafilatura"
PEERS = {CRAWL4AI: "peer_crawl4ai.py", PLAIN: "peer_plain.py", LIGHTPANDA: "peer_lightpanda.py"}
LIMIT, FIXED_PACE = "Chromium alone", "`--delay 1`"
DEFAULTS, OFF = "", "--scripts off"
RESCORED_A_SECOND = 100
EXPORTED_A_SECOND = 5000
STORE_COPIES = 10
EXTRACT_S = 1.5
HELP_S = 0.2


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str
    target: str
    met: bool


@dataclass
class Bench:
    archives: list[Path]
    replay: Path
    peer_python: Path
    pages: int
    repeats: int
    scratch: Path

    def live(self) -> Iterator[Row]:
        runs = self._live_runs
        yield _against("live pages", runs, DEFAULTS, LIMIT, 0.65)
        yield _against("live pages", runs, DEFAULTS, PLAIN, 2.2)
        yield _against("live pages", runs, DEFAULTS, CRAWL4AI, 3.5)
        yield _against("live pages", runs, OFF, LIGHTPANDA, 0.9)

    def heavy(self) -> Iterator[Row]:
        # Without the option, blocksift would be spared the third party, which is on an unlisted loopback address.
        ours = "--allow-private"
        with heavy_sites(self.pages // 2) as urls:
            runs = self._side_by_side(self._listed(urls), [ours], [CRAWL4AI])
        yield _against("slow, heavy pages", runs, ours, CRAWL4AI, 2.0, lambda text: LAST_WORDS in text)

    def sites(self) -> Iterator[Row]:
        with whole_sites(self.pages * 5 // 8) as urls:
            runs = self._side_by_side(self._listed(urls), [OFF], [LIGHTPANDA])
        yield _against("pages of four whole sites", runs, OFF, LIGHTPANDA, 0.9)

    def pace(self) -> Iterator[Row]:
        """The crawl at a fixed pace mostly sleeps, so it runs once, beside the others."""
        with paced_site(self.pages * 5 // 4) as urls, ThreadPoolExecutor() as beside:
            url_list = self._listed(urls)
            fixed = beside.submit(fresh_crawl, url_list, "--delay", "1")
            runs = self._side_by_side(url_list, [DEFAULTS], []) | {FIXED_PACE: fixed.result()}
        yield _against("pages of one quick site", runs, DEFAULTS, FIXED_PACE, 3.5)

    def archived(self) -> Iterator[Row]:
        runs = {**self._live_runs, DEFAULTS: self._median(partial(fresh_crawl, *self.archives))}
        yield _against("archived pages, against live ones", runs, DEFAULTS, PLAIN, 3.7)

    def cpu(self) -> Iterator[Row]:
        targets = read_sources(self.archives, print)
        targets = random.Random(0).sample(targets, min(self.pages, len(targets)))
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for number, target in enumerate(targets):
            assert target.open
            (folder / f"{number}.html").write_bytes(target.open().page.body)
        captures, peer = capture_all(targets), [self.peer_python, HERE / "peer_trafilatura.py", folder]
        pairs = [(cpu_seconds(captures), float(execute(peer, folder)[1])) for _ in range(self.repeats)]
        ours_ms, theirs_ms = (1000 * median(seconds) / len(targets) for seconds in zip(*pairs, strict=True))
        against = f"trafilatura: {theirs_ms:.1f} ms"
        yield Row("CPU a page after the snapshot", f"{ours_ms:.1f} ms", against, "no slower", ours_ms <= theirs_ms)

    def rescore(self) -> Iterator[Row]:
        folder, methods = self._stored_crawl, cycle(["density", "model"])
        run = self._median(lambda: crawl([*self.archives, "--method", next(methods)], folder))
        yield _at_least(f"rescoring {run.pages} pages", run, RESCORED_A_SECOND)

    def export(self) -> Iterator[Row]:
        """Opening and closing DuckDB is a fifth of the export of a small store, so a larger one stands beside it."""
        db, pages = self.scratch / "copy.duckdb", len(read_sources(self.archives, print))

        def export_once(times: int) -> Run:
            shutil.rmtree(self.scratch / "exported", ignore_errors=True)  # or no shard would be written
            started_s = time.perf_counter()
            export(db, self.scratch / "exported")
            return Run(time.perf_counter() - started_s, pages * times, [])

        for times, what in ((1, f"{pages} pages"), (STORE_COPIES, f"{STORE_COPIES} copies of them")):
            shutil.copy(self._stored_crawl / "crawl.duckdb", db)
            multiply(db, times)
            run = self._median(partial(export_once, times))
            yield _at_least(f"exporting {what}, less Python's start-up", run, EXPORTED_A_SECOND)

    def extract(self) -> Iterator[Row]:
        yield self._command("`blocksift extract` of a saved page", EXTRACT_S, "extract", SAVED_PAGE)

    def help(self) -> Iterator[Row]:
        yield self._command("`blocksift --help`", HELP_S, "--help")

    @cached_property
    def _live_runs(self) -> dict[str, Run]:
        url_list = self.scratch / "live.txt"
        with replayed([self.peer_python, self.replay], self.archives, self.pages, url_list):
            return self._side_by_side(url_list, [DEFAULTS, OFF], [LIMIT, *PEERS])

    @cached_property
    def _stored_crawl(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        crawl(self.archives, folder)
        return folder

    def _listed(self, urls: list[str]) -> Path:
        (url_list := self.scratch / "urls.txt").write_text("\n".join(urls))
        return url_list

    def _side_by_side(self, url_list: Path, ours: list[str], peers: list[str]) -> dict[str, Run]:
        """Our runs are named by their options."""
        contenders = {options: partial(fresh_crawl, url_list, *options.split()) for options in ours}
        others = {name: partial(peer_crawl, self.peer_python, script, url_list) for name, script in PEERS.items()}
        others[LIMIT] = partial(browser_alone, self.replay.with_name("browser_limit.py"), url_list)
        return side_by_side(contenders | {name: others[name] for name in peers}, self.repeats)

    def _median(self, run: Callable[[], Run]) -> Run:
        return side_by_side({"blocksift": run}, self.repeats)["blocksift"]

    def _command(self, work: str, target_s: float, *arguments: str | Path) -> Row:
        seconds = median(execute([BLOCKSIFT, *arguments], self.scratch)[0] for _ in range(self.repeats))
        return Row(work, f"{seconds:.2f} s", "", f"{target_s} s", seconds <= target_s)


def _speed(run: Run) -> str:
    return f"{run.pages_a_second:,.1f} pages/s"


def _at_least(work: str, run: Run, pages_a_second: int) -> Row:
    return Row(work, _speed(run), "", f"{pages_a_second:,} pages/s", run.pages_a_second >= pages_a_second)


def _against(
    work: str,
    runs: dict[str, Run],
    options: str,
    peer: str,
    target: float,
    is_read: Callable[[str], object] = str.strip,
) -> Row:
    """Speed that costs content is none, so each figure comes with the number of pages whose text was read."""
    ours, theirs = (
        _speed(run) + f", {len(list(filter(is_read, run.texts)))} read" * bool(run.texts)
        for run in (runs[options], runs[peer])
    )
    ratio = runs[options].pages_a_second / runs[peer].pages_a_second
    work = f"{runs[options].pages} {work}" + (f", `{options}`" if options else "")
    return Row(work, ours, f"{peer}: {theirs}; {ratio:.2f}x", f"{target:g}x", ratio >= target)
