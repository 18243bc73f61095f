"""Runs a list of any length: a few lanes for each of a bounded number of hosts, so a slow host holds up no other."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from blocks.data import Capture
from render.network.pace import host_key
from render.target import Target

HOSTS_PER_TAB = 8
MAX_QUEUED = 2_000_000
MAX_QUEUED_SAVED = 256  # from a stream, whose saved pages may each hold their HTML
MAX_STRETCH = 32
READ_BATCH = 5000
_OFFLINE = "/"  # the key of the targets that need no host


@dataclass(slots=True)
class Batch:
    """What the pages of one list share."""

    private_hosts: set[str] = field(default_factory=set)
    has_room: asyncio.Event | None = None  # clear while finished pages pile up unread


class Scheduler:
    def __init__(
        self,
        visit: Callable[[Target, Batch], Awaitable[Capture]],
        note: Callable[[Target, Batch], None],
        tabs: int,
        saved_tabs: int,
        per_host: int,
    ) -> None:
        self._visit, self._note = visit, note
        self._tabs, self._saved_tabs, self._per_host = tabs, saved_tabs, per_host
        self._has_room, self._wants_more = asyncio.Event(), asyncio.Event()
        self._batch = Batch(has_room=self._has_room)
        self._queues: dict[str, deque[Target]] = {}
        self._queued = 0
        self._unstarted: deque[str] = deque()
        self._lanes: dict[str, int] = {}  # of the hosts being worked on
        self._tasks: set[asyncio.Task[None]] = set()
        self._finished: asyncio.Queue[Capture | asyncio.Task[None]] = asyncio.Queue()

    async def run(self, targets: Iterable[Target]) -> AsyncGenerator[Capture, None]:
        self._has_room.set()
        self._spawn(self._read(targets))
        try:
            while self._tasks or not self._finished.empty():
                item = await self._finished.get()
                if self._finished.qsize() < self._tabs:
                    self._has_room.set()
                if isinstance(item, Capture):
                    yield item
                else:
                    item.result()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_done)

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (task.exception() or not self._tasks):
            self._finished.put_nowait(task)

    async def _read(self, targets: Iterable[Target]) -> None:
        """Reads far ahead, since a list sorted by host has its other hosts far ahead."""
        is_stream = iter(targets) is targets
        touched: dict[str, None] = {}
        for count, target in enumerate(targets, 1):
            key = host_key(target.request_url) if target.request_url and not target.invalid else _OFFLINE
            if key not in self._queues:
                self._queues[key] = deque()
                self._unstarted.append(key)
                if key != _OFFLINE:
                    self._note(target, self._batch)
            self._queues[key].append(target)
            self._queued += 1
            touched[key] = None
            while is_stream and (self._queued >= MAX_QUEUED or len(self._queues.get(_OFFLINE, ())) >= MAX_QUEUED_SAVED):
                self._start_lanes(touched)
                self._wants_more.clear()
                await self._wants_more.wait()
            if count % READ_BATCH == 0:
                if is_stream:  # it may have no end
                    self._start_lanes(touched)
                await asyncio.sleep(0)
        self._start_lanes(touched)

    def _start_lanes(self, refilled: dict[str, None]) -> None:
        while self._unstarted and len(self._lanes) < HOSTS_PER_TAB * self._tabs:
            key = self._unstarted.popleft()
            self._lanes[key] = 0
            refilled[key] = None
        # While there are hosts enough for every tab, each gets one lane: a second tab would load its assets again.
        crowded = len(self._lanes) >= self._tabs
        for key in refilled if crowded else self._lanes:
            if key in self._lanes:
                limit = self._saved_tabs if key == _OFFLINE else 1 if crowded else min(self._per_host, self._tabs)
                for _ in range(min(limit - self._lanes[key], len(self._queues[key]))):
                    self._lanes[key] += 1
                    self._spawn(self._lane(key))
        refilled.clear()

    async def _lane(self, key: str) -> None:
        queue = self._queues[key]
        while queue:
            stretch = _take_stretch(queue, self._saved_tabs) if key == _OFFLINE else [queue.popleft()]
            self._queued -= len(stretch)
            self._wants_more.set()
            for target in stretch:
                self._finished.put_nowait(await self._visit(target, self._batch))
                if self._finished.qsize() >= self._tabs:
                    self._has_room.clear()
                    await self._has_room.wait()
        self._lanes[key] -= 1
        if not self._lanes[key]:
            del self._lanes[key], self._queues[key]
            self._start_lanes({})


def _take_stretch(queue: deque[Target], lanes: int) -> list[Target]:
    """The next saved pages of one site: in one tab they share its parsed stylesheets. Each lane is left its part."""
    most = min(MAX_STRETCH, len(queue) // lanes)
    stretch = [queue.popleft()]
    while len(stretch) < most and host_key(queue[0].url) == host_key(stretch[0].url):
        stretch.append(queue.popleft())
    return stretch
