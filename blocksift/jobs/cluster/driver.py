"""The child process that holds the connection to Ray. It calls the functions of `runtime` that its parent names."""

import logging
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from blocks.errors import BlocksiftError
from blocksift.jobs.cluster import runtime
from render.child_process import reply_pipe

Request = tuple[str, tuple[Any, ...]]


def _serve() -> None:
    replies = reply_pipe()
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # or each pool of Ray Data's is reported as an error
    logging.getLogger("ray.data").handlers = [logging.NullHandler()]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    requests: SimpleQueue[Request | None] = SimpleQueue()
    try:
        with suppress(KeyboardInterrupt, BrokenPipeError):
            threading.Thread(target=_listen, args=[requests], daemon=True).start()
            while request := requests.get():
                for reply in _answer(*request):
                    pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
                    replies.flush()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        runtime.disconnect()
        with suppress(BrokenPipeError):
            replies.close()


def _listen(requests: SimpleQueue[Request | None]) -> None:
    """Interrupts the work as soon as the parent says that it is over, or dies."""
    with suppress(EOFError, pickle.UnpicklingError):
        while request := pickle.load(sys.stdin.buffer):
            requests.put(request)
    signal.raise_signal(signal.SIGINT)
    requests.put(None)  # a signal that another thread received does not wake the main one


def _answer(name: str, arguments: tuple[Any, ...]) -> Iterator[object]:
    """The function's results, ended by None or by its error."""
    try:
        result = getattr(runtime, name)(*arguments)
        if isinstance(result, Iterator):
            yield from result
        elif result is not None:
            yield result
        yield None
    except BlocksiftError as error:
        yield error


if __name__ == "__main__":
    _serve()
