"""The way to a cluster: through the caller's own connection to Ray, or else through a child process of ours.

Ray takes its settings from the environment and installs its own signal handlers and loggers, and a private node needs
changes to Ray itself. In a child process, none of that touches the user's program.
"""

import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from subprocess import TimeoutExpired
from typing import Any, Protocol

from blocks.errors import BlocksiftError
from render.child_process import start_child

NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, on every system
SHUTDOWN_TIMEOUT_S = 120


class Cluster(Protocol):
    """The functions of `runtime`."""

    def capacity(self) -> tuple[int, int]: ...

    def spread(self, make: bytes, work: Sequence[bytes], retries: int) -> Iterator[bytes]: ...


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """A caller's own connection to Ray is used as it is, and left open."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        from blocksift.jobs.cluster import runtime  # imports Ray, which is an extra

        yield runtime
    else:
        with closing(_Child(address)) as child:
            child.connect()
            yield child


class _Child:
    """Has `driver` call the functions of `runtime`."""

    def __init__(self, address: str) -> None:
        self._address = address
        private = LOOPBACK_ONLY if address == "local" else {}
        self._process = start_child("blocksift.jobs.cluster.driver", NO_STATISTICS | private)

    def connect(self) -> None:
        list(self._call("connect", self._address))

    def capacity(self) -> tuple[int, int]:
        ((actors, cpus),) = self._call("capacity")
        return actors, cpus

    def spread(self, make: bytes, work: Sequence[bytes], retries: int) -> Iterator[bytes]:
        return self._call("spread", make, work, retries)

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError), self._process.stdin as requests:
            pickle.dump(None, requests)
        self._process.stdout.close()
        with suppress(TimeoutExpired):
            self._process.wait(SHUTDOWN_TIMEOUT_S)
        self._process.kill()
        self._process.wait()

    def _call(self, name: str, *arguments: object) -> Iterator[Any]:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((name, arguments), self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            while (reply := pickle.load(self._process.stdout)) is not None:
                if isinstance(reply, BlocksiftError):
                    raise reply
                yield reply
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise BlocksiftError("the process that talks to Ray ended, and the same command resumes") from None
