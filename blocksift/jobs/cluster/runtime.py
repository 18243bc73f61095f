"""All that touches Ray: joining or starting a cluster, and mapping work over a pool of actors with Ray Data."""

import logging
import pickle
import socket
import warnings
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import ray
from ray import data
from ray._private import node
from ray.exceptions import RayError

from blocks.errors import BlocksiftError

ACTOR_CPUS = 2  # a browser, and a process that analyses its pages
# An actor's children all end with its pipes. Ray would kill them first, and with them the one that clears up a browser.
SPARE_CHILDREN = {"RAY_kill_child_processes_on_worker_exit": "0"}
CONNECT_TIMEOUT_S = 10
LOCAL_OBJECT_STORE_BYTES = 1 << 30  # it holds lists of pages, never pages


def omit_side_processes() -> None:
    """Changes Ray for the whole process, so only a process of our own may call it.

    With the dashboard and the statistics both off, Ray still starts the dashboard's process, which asks the metadata
    services of three clouds where it is. No setting prevents that, so it is not started. Nor are the autoscaler and
    the log forwarder, which would have nothing to do.
    """

    def omitted(self: Any, **_: object) -> None:
        self._webui_url = None

    for name in ("start_api_server", "start_monitor", "start_log_monitor"):
        getattr(node.Node, name)  # fails if Ray has renamed it, where an assignment would pass in silence
        setattr(node.Node, name, omitted)


def connect(address: str) -> None:
    """Joins a cluster, or starts a node for `local`. Only a process of our own may call it."""
    own: dict[str, Any] = {}
    if address == "local":
        omit_side_processes()
        own = {"include_dashboard": False, "object_store_memory": LOCAL_OBJECT_STORE_BYTES}
    try:
        _knock(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
    except (OSError, ValueError, RuntimeError, RayError) as error:
        raise BlocksiftError(f"cannot use Ray at {address}: {_last_line(error)}") from error


def disconnect() -> None:
    ray.shutdown()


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


def spread(make: bytes, work: Sequence[bytes], retries: int) -> Iterator[bytes]:
    """Has actors run the pieces of work, one at a time each, and yields the reply to each as it is finished.

    All are pickles. `make` is a function that gives an actor its object, which has `run(piece)` and `close()`.
    Ray restarts an actor that is lost, and gives it its piece again up to `retries` times.
    """
    context = data.DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # a large site takes days at a polite pace
    actors, cpus = capacity()
    with data.DataContext.current(context), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args`")  # there is no other way yet to bound the retries
        pieces = data.from_items([{"piece": piece} for piece in work], override_num_blocks=len(work))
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
                yield row["reply"]
        except RayError as error:
            raise BlocksiftError(f"the cluster failed, and the same command resumes: {_last_line(error)}") from error


class _Actor:
    """An expected failure travels as a value, since Ray would bury its one line in a trace."""

    def __init__(self, make: bytes) -> None:
        self._make = make
        self._runner: Any = None

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            self._runner = self._runner or pickle.loads(self._make)()
            return {"reply": pickle.dumps(self._runner.run(pickle.loads(row["piece"])))}
        except (BlocksiftError, OSError) as error:
            return {"reply": pickle.dumps(BlocksiftError(f"on {ray.util.get_node_ip_address()}: {error}"))}

    def __del__(self) -> None:
        if self._runner:
            self._runner.close()


def _last_line(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[-1]
