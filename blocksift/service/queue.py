"""Admits pages up to a bound, and shares the tabs fairly between the requests that they belong to."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from blocksift.service.error_body import ServiceError

MAX_PAGES = 256
MAX_HOST_PAGES = 64  # so that a slow host leaves most of the queue to the others
RESERVED_SHARE = 0.25  # of the tabs, for requests that have no page running


@dataclass(slots=True)
class Caller:
    """The pages that take turns as one: those of a request, or of a longer job."""

    is_job: bool = False  # then it never takes a reserved tab, and gives way to requests for the same host
    running: int = 0
    waiting_since: float = field(default_factory=time.monotonic)
    matching: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that its selectors take one worker at most


class PageQueue:
    """Counts a page from its admission until its request is answered. It is in the browser only during its `turn`."""

    def __init__(self, tabs: int, per_host: int) -> None:
        self._tabs = tabs
        self._unreserved = tabs - max(1, int(tabs * RESERVED_SHARE))
        self._per_host = min(per_host, max(1, self._unreserved))  # one host never gets all the tabs
        self._pages: Counter[str] = Counter()
        self._running: Counter[str] = Counter()
        self._running_for_requests: Counter[str] = Counter()
        self._waiting: dict[asyncio.Event, tuple[Caller, str]] = {}
        self._is_closed = False
        self._shortened = asyncio.Event()

    def __len__(self) -> int:
        return self._pages.total()

    @contextmanager
    def admitted(self, hosts: Sequence[str]) -> Iterator[None]:
        """Admits all of a request's pages or none, given each one's host."""
        asked = Counter(hosts)
        if self._is_closed:
            raise ServiceError("unavailable", "the service is stopping")
        if len(self) + len(hosts) > MAX_PAGES:
            raise ServiceError("busy", f"the queue holds at most {MAX_PAGES} pages: try again later")
        if any(self._pages[host] + count > MAX_HOST_PAGES for host, count in asked.items()):
            raise ServiceError("busy", f"the queue holds at most {MAX_HOST_PAGES} pages of one host: try again later")
        self._pages += asked
        try:
            yield
        finally:
            self._pages -= asked
            self._shortened.set()

    @asynccontextmanager
    async def turn(self, caller: Caller, host: str) -> AsyncIterator[None]:
        """Waits until a tab and the host are free, and no caller has a better claim to them."""
        started = asyncio.Event()
        self._waiting[started] = caller, host
        try:
            self._start_pages()
            await started.wait()
            yield
        finally:
            if started.is_set():
                caller.running -= 1
                self._running -= Counter([host])
                self._running_for_requests -= Counter({host: not caller.is_job})
                self._start_pages()
            else:
                del self._waiting[started]

    async def close(self) -> None:
        """Admits no more pages, and waits for those in progress."""
        self._is_closed = True
        while self._pages:
            self._shortened.clear()
            await self._shortened.wait()

    def _start_pages(self) -> None:
        """The caller with the fewest pages running goes first, and of equals the one who has waited longest."""
        while ready := [(started, *page) for started, page in self._waiting.items() if self._may_start(*page)]:
            started, caller, host = min(ready, key=lambda page: (page[1].running, page[1].waiting_since))
            del self._waiting[started]
            caller.running += 1
            caller.waiting_since = time.monotonic()
            self._running[host] += 1
            self._running_for_requests += Counter({host: not caller.is_job})
            started.set()

    def _may_start(self, caller: Caller, host: str) -> bool:
        if caller.is_job and self._running_for_requests[host]:
            return False  # that page may still wait for the host's pace, and the job's could pass it again and again
        tabs = self._unreserved if caller.running else max(1, self._unreserved) if caller.is_job else self._tabs
        return self._running[host] < self._per_host and self._running.total() < tabs
