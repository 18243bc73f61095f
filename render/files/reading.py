"""Has a file read by a worker, which is killed when it passes the limit on time or on memory."""

import asyncio
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

import msgspec
import psutil

from blocks.files.content import FileContent
from blocks.snapshot import Snapshot, pack
from render.child_process import start_child
from render.cores import usable_cores
from render.files.file_limits import FileLimits
from render.files.worker import LIMITS_VARIABLE, FileAnswer
from render.target import PageError, check_size

WATCH_EVERY_S = 0.02
MAX_WORKERS = 8
LIMITS = FileLimits()
WORKER_MODULE = "render.files.worker"


class FileReaders:
    """Reads as many files at once as there are cores."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(min(len(usable_cores()), MAX_WORKERS))

    async def snapshot(self, data: bytes, url: str) -> bytes:
        """The file's snapshot, packed. Raises PageError. Cancelling this ends the worker."""
        stop = threading.Event()

        def read() -> bytes:
            return pack(msgspec.json.encode(Snapshot(url, url, [], [], file=read_file(data, stop))).decode())

        async with self._room:
            try:
                return await asyncio.to_thread(read)
            finally:
                stop.set()


def read_file(data: bytes, stop: threading.Event | None = None) -> FileContent:
    """Raises PageError. The worker's streams are temporary files, so that neither side can hold the other up."""
    check_size(len(data))
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as result:
        source.write(data)
        source.seek(0)
        environment = {LIMITS_VARIABLE: msgspec.json.encode(LIMITS).decode()}
        with start_child(WORKER_MODULE, environment, source, result, subprocess.DEVNULL) as process:
            try:
                _watch(process, stop or threading.Event())
            finally:
                process.kill()
        if process.returncode:
            raise PageError("crashed", f"the file's reader ended with status {process.returncode}")
        result.seek(0)
        answer = msgspec.msgpack.decode(result.read(), type=FileAnswer)
    if answer.content is None:
        raise PageError(answer.status, answer.error)
    return answer.content


def _memory_bytes(process: psutil.Process) -> int:
    """On Windows a virtual environment's Python only starts the real one."""
    return sum(each.memory_info().rss for each in (process, *(process.children() if sys.platform == "win32" else ())))


def _watch(process: subprocess.Popen[bytes], stop: threading.Event) -> None:
    """Memory is watched from outside, as only Linux enforces a limit that a process sets on itself."""
    deadline = time.monotonic() + LIMITS.seconds
    while process.poll() is None and not stop.wait(WATCH_EVERY_S):
        if time.monotonic() > deadline:
            raise PageError("timeout", f"the file was not read within {LIMITS.seconds:g} s")
        with suppress(psutil.Error):
            if _memory_bytes(psutil.Process(process.pid)) > LIMITS.memory_mb << 20:
                raise PageError(
                    "too_large", f"reading it takes more than the limit of {LIMITS.memory_mb:,} MB of memory"
                )
