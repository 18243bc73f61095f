"""One `blocksift crawl` command in a folder of its own: its processes, its memory, and what it leaves."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import psutil
from timing.runs import BLOCKSIFT

CLEAN_UP_S = 30
POLL_S = 0.05


class Command:
    def __init__(self, folder: Path, urls: list[str], *options: str) -> None:
        self._folder, self._options = folder, options
        self._temporary, self._log = folder / "tmp", folder / "log.txt"
        self._temporary.mkdir(parents=True)
        (folder / "urls.txt").write_text("\n".join(urls))

    @contextmanager
    def started(self) -> Iterator[subprocess.Popen[bytes]]:
        """The running command, at the head of a process group, as a shell would start it."""
        command = [str(BLOCKSIFT), "crawl", "urls.txt", *self._options]
        environment = {**os.environ, "TMPDIR": str(self._temporary)}
        with (
            self._log.open("a") as log,
            subprocess.Popen(command, cwd=self._folder, env=environment, stderr=log, process_group=0) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    def finish(self, process: subprocess.Popen[bytes]) -> None:
        if process.wait():
            sys.exit(f"the crawl failed:\n{self._log.read_text()[-2000:]}")

    def tracebacks(self) -> int:
        return self._log.read_text().count("Traceback")

    def leftovers(self, known: list[psutil.Process]) -> list[str]:
        """The processes and temporary files that outlast the ended command. `known` were seen to be its own."""
        deadline_s = time.monotonic() + CLEAN_UP_S
        while (left := self._remaining(known)) and time.monotonic() < deadline_s:
            time.sleep(POLL_S)
        return left

    def _remaining(self, known: list[psutil.Process]) -> list[str]:
        left = [str(path) for path in self._temporary.iterdir()]
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                # Chromium overwrites its environment, but the browser names its profile in its arguments.
                ours = process in known or str(self._temporary) in " ".join(process.cmdline())
                if ours and process.status() != psutil.STATUS_ZOMBIE:
                    left.append(f"{process.name()} {process.pid}")
        return left

    def rows(self, table: str, columns: str) -> list[tuple]:
        with duckdb.connect() as connection:
            return connection.read_parquet(f"{self._folder}/dataset/{table}/*.parquet").select(columns).fetchall()


def tree(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    root = psutil.Process(process.pid)
    return [root, *root.children(recursive=True)]


def pss_bytes(processes: list[psutil.Process]) -> int:
    """Proportional set size, which counts a page of memory once however many processes share it."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total
