"""Runs the CPU-bound work in other processes. Each of them runs this module, and answers calls on its pipes.

The pools of the standard library run the caller's script again in each process, outlive a `kill -9`, and fail every
pending call when one process dies. Here a worker ends with its pipe, and its death costs one call.
"""

import asyncio
import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from blocks.errors import BlocksiftError
from render.child_process import reply_pipe, start_child
from render.cores import usable_cores

Result = TypeVar("Result")

MAX_WORKERS = 16
ATTEMPTS = 2  # a worker may have been killed for another's use of memory
CALL_LIMIT_S = 600  # many times what the largest page that is admitted takes
ABANDON_AFTER_S = 1  # letting a cancelled call run this long is cheaper than starting another worker
COLLECT_AFTER_OBJECTS = 100_000  # a page makes many objects and next to no cycles
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class WorkerDied(BlocksiftError):
    """A call ended its worker each time that it was tried."""


@dataclass(slots=True)
class _Call:
    process: subprocess.Popen[bytes] | None = None  # while it runs
    abandoned: bool = False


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
        return self._threads.submit(self._call, function, arguments, _Call())

    def submit_page(self, task: Callable[..., Result], *arguments: object) -> Future[Result]:
        """If the page keeps killing its worker, the task is called with one more argument, the failure to record."""
        return self._threads.submit(self._call_for_page, task, arguments, _Call())

    async def run_page(self, task: Callable[..., Result], *arguments: object) -> Result:
        """As `submit_page`. If it is cancelled, a worker that stays busy with it is killed, to make room for others."""
        call, loop = _Call(), asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._threads, self._call_for_page, task, arguments, call)
        except asyncio.CancelledError:
            loop.call_later(ABANDON_AFTER_S, self._abandon, call)
            raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._processes:
            _reap(self._processes.popitem()[1])

    def _abandon(self, call: _Call) -> None:
        call.abandoned = True
        if process := call.process:
            process.kill()

    def _call_for_page(self, task: Callable[..., Result], arguments: tuple[object, ...], call: _Call) -> Any:
        try:
            return self._call(task, arguments, call)
        except WorkerDied as death:
            return self._call(task, (*arguments, str(death)), call)

    def _call(self, function: Callable[..., Result], arguments: tuple[object, ...], call: _Call) -> Any:
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        for _ in range(ATTEMPTS):
            if call.abandoned:
                raise BlocksiftError("the analysis was stopped")
            process = call.process = self._process()
            assert process.stdin and process.stdout
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                process.stdin.write(request)
                process.stdin.flush()
                result, call.process = pickle.load(process.stdout), None
                if isinstance(result, BlocksiftError):
                    raise result
                return result
            with self._lock:
                _reap(self._processes.pop(threading.get_ident()))
        raise WorkerDied(f"the analysis process ended with status {process.returncode}")

    def _process(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise BlocksiftError("the analysis was stopped")
            if threading.get_ident() not in self._processes:
                self._processes[threading.get_ident()] = start_child(__name__, ONE_THREAD)
            return self._processes[threading.get_ident()]


def _reap(process: subprocess.Popen[bytes]) -> None:
    """Closing its pipes ends a worker that is still alive."""
    with suppress(OSError):
        process.__exit__(None, None, None)


class _WithoutPandas:
    """For a worker only. Arrow imports pandas wherever it can, which would add half to a worker's start."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> object:
    """A fault that is not the page's, such as a full disk or a missing model, goes to the parent as one line."""
    try:
        return function(*arguments)
    except BlocksiftError as error:
        return error
    except OSError as error:
        return BlocksiftError(f"the analysis cannot run: {error.strerror or error}")


def _serve() -> None:
    """Calls the functions that arrive on standard input, until that is closed or the parent dies."""
    replies = reply_pipe()
    sys.meta_path.insert(0, _WithoutPandas())
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(CALL_LIMIT_S, exit=True)
            pickle.dump(_answer(function, arguments), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            faulthandler.cancel_dump_traceback_later()
    os._exit(0)  # an orderly exit would try to flush a broken pipe, and complain


if __name__ == "__main__":
    _serve()
