"""Runs the CPU-bound stages in other processes.

The pools of the standard library run the caller's script again in each process, outlive a `kill -9`, and fail every
pending call when one process dies. Here a worker ends with its pipe, and its death costs one call.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from blocks.errors import BlocksiftError
from render.cores import usable_cores

Result = TypeVar("Result")

MAX_WORKERS = 16
ATTEMPTS = 2  # a worker may have been killed for another's use of memory
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class WorkerDied(BlocksiftError):
    """A call ended its worker each time that it was tried."""


def default_size() -> int:
    """Half of the cores: the browser and the database need the rest."""
    return max(1, min(len(usable_cores()) // 2, MAX_WORKERS))


class Workers:
    """A process starts only when a call finds all the others busy."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or default_size()
        self._threads = ThreadPoolExecutor(self.size, "blocksift-worker")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by the thread that talks to it
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._processes:
            _reap(self._processes.popitem()[1])

    def _call(self, function: Callable[..., Result], arguments: tuple[object, ...]) -> Any:
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        for _ in range(ATTEMPTS):
            process = self._process()
            assert process.stdin and process.stdout
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                process.stdin.write(request)
                process.stdin.flush()
                return pickle.load(process.stdout)
            with self._lock:
                _reap(self._processes.pop(threading.get_ident()))
        raise WorkerDied(f"the analysis process ended with status {process.returncode}")

    def _process(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise BlocksiftError("the analysis was stopped")
            if threading.get_ident() not in self._processes:
                self._processes[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-m", "blocksift.pipeline.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(_import_path())},
                    start_new_session=True,  # Ctrl-C is the parent's to handle
                )
            return self._processes[threading.get_ident()]


def _import_path() -> list[str]:
    """The parent's, less the working directory, which may have changed since it imported us."""
    home = str(Path(__file__).parents[2])
    return [*filter(None, map(str, sys.path)), home]


def _reap(process: subprocess.Popen[bytes]) -> None:
    """Closing its pipes ends a worker that is still alive."""
    with suppress(OSError):
        process.__exit__(None, None, None)
