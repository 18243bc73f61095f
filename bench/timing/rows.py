"""The measurements behind each row of the speed table."""

import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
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
from timing.runs import BLOCKSIFT, HERE, Run, crawl, execute, fresh_crawl, peer_crawl, replayed, side_by_side

SAVED_PAGE = HERE.parents[1] / "examples" / "site" / "workshop" / "glue.html"
# Each peer's script, and how many times as fast blocksift aims to be.
PEERS = {"crawl4ai": ("peer_crawl4ai.py", 3.0), "Playwright + trafilatura": ("peer_plain.py", 2.0)}
ARCHIVES_OVER_LIVE = 1.7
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
        return _against_peers("live pages", self._live_runs, lambda text: bool(text.strip()))

    def heavy(self) -> Iterator[Row]:
        url_list = self.scratch / "heavy.txt"
        with heavy_sites(self.pages // 2) as urls:
            url_list.write_text("\n".join(urls))
            # Without the option, blocksift would be spared the third party, which is on an unlisted loopback address.
            runs = self._with_peers(url_list, "--allow-private")
        return _against_peers("slow, heavy pages", runs, lambda text: LAST_WORDS in text)

    def archived(self) -> Iterator[Row]:
        run = self._median(partial(fresh_crawl, *self.archives))
        live = self._live_runs["blocksift"]
        ratio = run.pages_a_second / live.pages_a_second
        against = f"live: {_speed(live)}; {ratio:.1f}x"
        yield Row(
            f"{run.pages} archived pages", _speed(run), against, f"{ARCHIVES_OVER_LIVE}x", ratio >= ARCHIVES_OVER_LIVE
        )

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
            return self._with_peers(url_list)

    @cached_property
    def _stored_crawl(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        crawl(self.archives, folder)
        return folder

    def _with_peers(self, url_list: Path, *options: str) -> dict[str, Run]:
        peers = {name: partial(peer_crawl, self.peer_python, script, url_list) for name, (script, _) in PEERS.items()}
        return side_by_side({"blocksift": partial(fresh_crawl, url_list, *options), **peers}, self.repeats)

    def _median(self, run: Callable[[], Run]) -> Run:
        return side_by_side({"blocksift": run}, self.repeats)["blocksift"]

    def _command(self, work: str, target_s: float, *arguments: str | Path) -> Row:
        seconds = median(execute([BLOCKSIFT, *arguments], self.scratch)[0] for _ in range(self.repeats))
        return Row(work, f"{seconds:.2f} s", "", f"{target_s} s", seconds <= target_s)


def _speed(run: Run) -> str:
    return f"{run.pages_a_second:,.1f} pages/s"


def _at_least(work: str, run: Run, pages_a_second: int) -> Row:
    return Row(work, _speed(run), "", f"{pages_a_second:,} pages/s", run.pages_a_second >= pages_a_second)


def _against_peers(work: str, runs: dict[str, Run], is_read: Callable[[str], bool]) -> Iterator[Row]:
    """Speed that costs content is none, so each figure comes with the number of pages whose text was read."""
    figures = {name: f"{_speed(run)}, {sum(map(is_read, run.texts))} read" for name, run in runs.items()}
    ours = runs["blocksift"]
    for name, (_, target) in PEERS.items():
        ratio = ours.pages_a_second / runs[name].pages_a_second
        against = f"{name}: {figures[name]}; {ratio:.1f}x"
        yield Row(f"{ours.pages} {work}", figures["blocksift"], against, f"{target:g}x", ratio >= target)
