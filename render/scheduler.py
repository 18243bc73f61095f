"""Decides which page starts next: a queue for each host, and a few tasks that work through each queue.

A slow host therefore holds up no other. The queues together are bounded, and more targets may arrive during a run.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from blocks.stages import Capture
from render.network.pace import host_key
from render.target import Target

HOSTS_PER_TAB = 8
MAX_QUEUED = 2_000_000
MAX_QUEUED_SAVED = 256  # from a stream, whose saved pages may each hold their HTML
MAX_NEIGHBOURS = 32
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
        self._active: dict[str, int] = {}  # the number of tasks of each host that is being worked on
        self._tasks: set[asyncio.Task[None]] = set()
        self._finished: asyncio.Queue[Capture | asyncio.Task[None]] = asyncio.Queue()

    async def run(self, targets: Iterable[Target] | AsyncIterable[Iterable[Target]]) -> AsyncGenerator[Capture, None]:
        """Visits a list of targets, or each of the lists that a growing frontier yields."""
        self._has_room.set()
        self._spawn(self._read_each(targets) if isinstance(targets, AsyncIterable) else self._read(targets))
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

    async def _read_each(self, lists: AsyncIterable[Iterable[Target]]) -> None:
        async for targets in lists:
            await self._read(targets)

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
            while self._queued >= MAX_QUEUED or (is_stream and len(self._queues.get(_OFFLINE, ())) >= MAX_QUEUED_SAVED):
                self._start_tasks(touched)
                self._wants_more.clear()
                await self._wants_more.wait()
            if count % READ_BATCH == 0:
                if is_stream:  # it may have no end
                    self._start_tasks(touched)
                await asyncio.sleep(0)
        self._start_tasks(touched)

    def _start_tasks(self, refilled: dict[str, None]) -> None:
        """Starts on further hosts while there is room, and adds tasks to the queues that can use more."""
        while self._unstarted and len(self._active) < HOSTS_PER_TAB * self._tabs:
            key = self._unstarted.popleft()
            self._active[key] = 0
            refilled[key] = None
        # While there are hosts enough for every tab, each gets one task: a second tab would load its assets again.
        crowded = len(self._active) >= self._tabs
        for key in refilled if crowded else self._active:
            if key in self._active:
                limit = self._saved_tabs if key == _OFFLINE else 1 if crowded else min(self._per_host, self._tabs)
                for _ in range(min(limit - self._active[key], len(self._queues[key]))):
                    self._active[key] += 1
                    self._spawn(self._work_through(key))
        refilled.clear()

    async def _work_through(self, key: str) -> None:
        queue = self._queues[key]
        while queue:
            taken = _take_neighbours(queue, self._saved_tabs) if key == _OFFLINE else [queue.popleft()]
            self._queued -= len(taken)
            self._wants_more.set()
            for target in taken:
                self._finished.put_nowait(await self._visit(target, self._batch))
                if self._finished.qsize() >= self._tabs:
                    self._has_room.clear()
                    await self._has_room.wait()
        self._active[key] -= 1
        if not self._active[key]:
            del self._active[key], self._queues[key]
            self._start_tasks({})


def _take_neighbours(queue: deque[Target], tasks: int) -> list[Target]:
    """The next saved pages of one site, which share parsed stylesheets in one tab. Other tasks are left a share."""
    most = min(MAX_NEIGHBOURS, len(queue) // tasks)
    taken = [queue.popleft()]
    while len(taken) < most and host_key(queue[0].url) == host_key(taken[0].url):
        taken.append(queue.popleft())
    return taken
