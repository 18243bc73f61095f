"""All that touches Ray: joining or starting a cluster, and mapping work over a pool of actors with Ray Data."""

import logging
import os
import pickle
import socket
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import node, ray_constants
from ray.exceptions import RayError

from blocks.errors import BlocksiftError

ACTOR_CPUS = 2  # a browser, and a process that analyses its pages
NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, on every system
QUIET_CORE = {"RAY_BACKEND_LOG_LEVEL": "fatal"}  # it reports each pool of Ray Data's as an error
# An actor's children all end with its pipes. Ray would kill them first, and with them the one that clears up a browser.
SPARE_CHILDREN = {"RAY_kill_child_processes_on_worker_exit": "0"}
CONNECT_TIMEOUT_S = 10
LOCAL_OBJECT_STORE_BYTES = 1 << 30  # it holds lists of pages, never pages


class Stage(Protocol):
    def run(self, work: Any) -> list[str]: ...

    def close(self) -> None: ...


@contextmanager
def private_node() -> Iterator[None]:
    """A node that is started within listens on loopback only, and asks nothing of any other address.

    With the dashboard and the statistics both off, Ray still starts the dashboard's process, which asks the metadata
    services of three clouds where it is. No setting prevents that, so it is not started. Nor are the autoscaler and
    the log forwarder, which would have nothing to do.
    """

    def no_dashboard(self: Any, **_: object) -> None:
        self._webui_url = None

    with (
        patch.dict(os.environ, NO_STATISTICS | LOOPBACK_ONLY),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(node.Node, "start_api_server", no_dashboard),
        patch.object(node.Node, "start_monitor"),
        patch.object(node.Node, "start_log_monitor"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A caller's own connection to Ray is used as it is, and left open."""
    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(private_node() if address == "local" else patch.dict(os.environ, NO_STATISTICS))
            stack.enter_context(patch.dict(os.environ, QUIET_CORE | dict(os.environ)))
            stack.callback(ray.shutdown)
            own: dict[str, Any] = {"include_dashboard": False, "object_store_memory": LOCAL_OBJECT_STORE_BYTES}
            try:
                _knock(address)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own if address == "local" else {})
            except (OSError, ValueError, RuntimeError, RayError) as error:
                raise BlocksiftError(f"cannot use Ray at {address}: {_last_line(error)}") from error
        yield


def _knock(address: str) -> None:
    """Ray would go on trying a mistyped address for minutes."""
    head = urlsplit(address if "://" in address else f"//{address}")
    if head.port:
        socket.create_connection((head.hostname, head.port), CONNECT_TIMEOUT_S).close()


def capacity() -> tuple[int, int]:
    """How many actors the cluster holds now, and the CPUs of each."""
    nodes = [int(each["Resources"].get("CPU", 0)) for each in ray.nodes() if each["Alive"]]
    if not any(nodes):
        raise BlocksiftError("the Ray cluster has no CPUs: start its worker nodes first")
    cpus = min(ACTOR_CPUS, max(nodes))
    return sum(count // cpus for count in nodes), cpus


def spread(make: Callable[[], Stage], work: Sequence[object], retries: int) -> Iterator[list[str]]:
    """Has actors run the pieces of work, one at a time each, and yields the remarks on each as it is finished.

    Ray restarts an actor that is lost, and gives it its piece again up to `retries` times.
    """
    from ray import data  # slow to import

    context = data.DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # a large site takes days at a polite pace
    actors, cpus = capacity()
    with data.DataContext.current(context), _quiet():
        pieces = data.from_items([{"piece": pickle.dumps(piece)} for piece in work], override_num_blocks=len(work))
        replies = pieces.map(
            _Actor,
            fn_constructor_args=[make],
            compute=data.ActorPoolStrategy(size=min(actors, len(work)), max_tasks_in_flight_per_actor=1),
            num_cpus=cpus,
            max_task_retries=retries,
            runtime_env={"env_vars": SPARE_CHILDREN},
        )
        try:
            for row in replies.iter_rows():
                if isinstance(reply := pickle.loads(row["reply"]), BlocksiftError):
                    raise reply
                yield reply
        except RayError as error:
            raise BlocksiftError(f"the cluster failed, and the same command resumes: {_last_line(error)}") from error


class _Actor:
    """An expected failure travels as a value, since Ray would bury its one line in a trace."""

    def __init__(self, make: Callable[[], Stage]) -> None:
        self._make = make
        self._stage: Stage | None = None

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            self._stage = self._stage or self._make()
            return {"reply": pickle.dumps(self._stage.run(pickle.loads(row["piece"])))}
        except (BlocksiftError, OSError) as error:
            return {"reply": pickle.dumps(BlocksiftError(f"on {ray.util.get_node_ip_address()}: {error}"))}

    def __del__(self) -> None:
        if self._stage:
            self._stage.close()


@contextmanager
def _quiet() -> Iterator[None]:
    with patch.object(logging.getLogger("ray.data"), "handlers", [logging.NullHandler()]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args`")  # there is no other way yet to bound the retries
        yield


def _last_line(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[-1]
