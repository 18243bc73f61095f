"""Admits pages up to a bound, and lets each host's pages start in the order in which they were asked for."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from blocksift.service.error_body import ServiceError

MAX_PAGES = 256
MAX_HOST_PAGES = 64  # so that a slow host leaves most of the queue to the others


class PageQueue:
    """Counts a page from its admission until its request is answered."""

    def __init__(self, per_host: int) -> None:
        self._per_host = per_host
        self._pages: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._is_closed = False
        self._shortened = asyncio.Event()

    def __len__(self) -> int:
        return self._pages.total()

    @contextmanager
    def admitted(self, hosts: Sequence[str]) -> Iterator[list[asyncio.Semaphore]]:
        """Admits all of a request's pages or none, given each one's host. A page runs while it holds its semaphore."""
        asked = Counter(hosts)
        if self._is_closed:
            raise ServiceError("unavailable", "the service is stopping")
        if len(self) + len(hosts) > MAX_PAGES:
            raise ServiceError("busy", f"the queue holds at most {MAX_PAGES} pages: try again later")
        if any(self._pages[host] + count > MAX_HOST_PAGES for host, count in asked.items()):
            raise ServiceError("busy", f"the queue holds at most {MAX_HOST_PAGES} pages of one host: try again later")
        self._pages += asked
        try:
            yield [self._turns.setdefault(host, asyncio.Semaphore(self._per_host)) for host in hosts]
        finally:
            self._pages -= asked
            for host in asked.keys() - self._pages.keys():
                del self._turns[host]
            self._shortened.set()

    async def close(self) -> None:
        """Admits no more pages, and waits for those in progress."""
        self._is_closed = True
        while self._pages:
            self._shortened.clear()
            await self._shortened.wait()
