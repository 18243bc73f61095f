"""Whole runs of blocksift and of its peers, each in a process and a folder of its own."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import duckdb

from render.browser.install import find_browser

HERE = Path(__file__).resolve().parent
BLOCKSIFT = Path(sys.executable).with_name("blocksift")
REPLAY_START_S = 120


@dataclass(frozen=True)
class Run:
    seconds: float
    pages: int
    texts: list[str]

    @property
    def pages_a_second(self) -> float:
        return self.pages / self.seconds


def execute(command: Sequence[str | Path], folder: Path) -> tuple[float, str]:
    """The seconds that a command takes, and its output."""
    started_s = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started_s
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return seconds, done.stdout


def crawl(arguments: Sequence[str | Path], folder: Path) -> Run:
    seconds, _ = execute([BLOCKSIFT, "crawl", *arguments], folder)
    with duckdb.connect() as connection:
        pages = connection.read_parquet(f"{folder}/dataset/pages/*.parquet").select("url").fetchall()
        texts = connection.read_parquet(f"{folder}/dataset/documents/*.parquet").select("text").fetchall()
    return Run(seconds, len(pages), [text for (text,) in texts])


def fresh_crawl(*arguments: str | Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return crawl(arguments, Path(folder))


def peer_crawl(python: Path, script: str, url_list: Path) -> Run:
    with tempfile.TemporaryDirectory() as name:
        output = Path(name, "texts.json")
        seconds, _ = execute([python, HERE / script, find_browser(), url_list, output], Path(name))
        return Run(seconds, len(url_list.read_text().splitlines()), json.loads(output.read_text()))


def browser_alone(tool: Path, url_list: Path) -> Run:
    """The tool loads and lays out the pages, reads none, and times itself from the browser's start."""
    pages = len(url_list.read_text().splitlines())
    _, said = execute([sys.executable, tool, url_list], url_list.parent)
    return Run(pages / float(said.split()[0]), pages, [])


def side_by_side(contenders: dict[str, Callable[[], Run]], repeats: int) -> dict[str, Run]:
    """Each contender's median run. They take turns, so that a slow spell of the machine falls on all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            runs[name].append(run := contender())
            print(f"  {name or 'blocksift'}: {run.pages} pages in {run.seconds:.1f} s", file=sys.stderr)
    return {
        name: Run(median(run.seconds for run in found), found[0].pages, min((run.texts for run in found), key=len))
        for name, found in runs.items()
    }


@contextmanager
def replayed(replay: Sequence[Path], archives: Sequence[Path], pages: int, url_list: Path) -> Iterator[None]:
    """Serves a sample of the archives' pages as live sites, and writes their URLs to `url_list`."""
    command = [*archives, "--urls", url_list, "--sample", str(pages), "--seconds", str(4 * 3600)]
    with subprocess.Popen([*replay, *command]) as server:
        try:
            deadline_s = time.monotonic() + REPLAY_START_S
            while not url_list.exists():
                if server.poll() is not None or time.monotonic() > deadline_s:
                    sys.exit("the replay server did not start")
                time.sleep(0.1)
            yield
        finally:
            server.terminate()
