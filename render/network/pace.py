"""When the next page of a host may start."""

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime

from blocks import urls
from render.network.address import is_loopback
from render.network.throttle import Throttle
from render.options import RenderOptions
from render.status import SLOW_DOWN, retry_after_s
from render.target import PageError

FIRST_BACK_OFF_S = 1.0
MAX_BACK_OFF_S = 8.0
MAX_WAIT_S = 300.0  # a host that asks for more has its pages failed, so that the crawl ends
MAX_IDLE_HOSTS = 10_000

# A pattern, since a list of a million URLs goes through here before the first page starts.
_AUTHORITY = re.compile(r"[^/]*//(?:[^/?#]*@)?([^/?#]*?)(?::80|:443)?(?:[/?#]|$)")


def host_key(url: str) -> str:
    """The host, with its port if that is an unusual one."""
    match = _AUTHORITY.match(url)
    return match[1].lower() if match else ""


class Pace:
    """One host's limits: pages at once, the time between starts, and any pause that it asked for."""

    def __init__(self, limit: int, throttle: Throttle) -> None:
        self.users = 0  # pages that hold this record, started or not
        self.crawl_delay_s = 0.0
        self._limit, self._throttle = limit, throttle
        self._active = 0
        self._last_start = self._paused_until = float("-inf")
        self._back_off_s = FIRST_BACK_OFF_S
        self._finished = asyncio.Event()

    @property
    def wait_s(self) -> float:
        delay_s = max(self._throttle.delay_s, self.crawl_delay_s)
        return max(self._last_start + delay_s, self._paused_until) - time.monotonic()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps this record from being forgotten."""
        self.users += 1
        try:
            yield
        finally:
            self.users -= 1

    async def wait(self) -> None:
        """Returns once a page could start. It reserves nothing, so a waiting page holds up no other."""
        while not self._is_free():
            await self.wait_out_pause()
            if self.wait_s > 0 and self.crawl_delay_s > max(MAX_WAIT_S, self._throttle.delay_s):
                message = f"robots.txt asks for {self.crawl_delay_s:g} s between pages; --ignore-robots overrides it"
                raise PageError("robots", message)
            if self.wait_s > 0:
                await asyncio.sleep(self.wait_s)
            elif not self._is_free():
                self._finished.clear()
                await self._finished.wait()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[float]:
        """One request's turn, for a request that needs no tab. Gives the time at which it began."""
        with self.held():
            await self.wait()
            self.try_start()
            is_answered = False
            try:
                yield self._last_start
                is_answered = True
            finally:
                self.finish(is_answered)

    async def wait_out_pause(self) -> None:
        """Returns once any pause that the host asked for is over. Raises PageError if that is too far off."""
        while (pause_s := self._paused_until - time.monotonic()) > 0:
            if pause_s > MAX_WAIT_S:
                raise PageError("http_error", f"the host asked for a pause of {pause_s:.0f} s; try again later")
            await asyncio.sleep(pause_s)

    def try_start(self) -> bool:
        if not self._is_free():
            return False
        self._active += 1
        self.note_request()
        return True

    def note_request(self) -> float:
        """Counts the delay from now: a busy browser sends a page's request some time after it was told to."""
        self._last_start = time.monotonic()
        return self._last_start

    def finish(self, is_answered: bool) -> None:
        if not is_answered:
            self._throttle.fall_back()
        self._active -= 1
        self._finished.set()

    def heed(self, code: int, headers: Mapping[str, str], asked_at: float) -> None:
        """Fits the pace to a response, and pauses the host if it asks for that.

        A pause is as long as it says, or else twice the last. Raises PageError if that is more than is ever waited.
        """
        self._throttle.note_answer(code, time.monotonic() - asked_at)
        if code not in SLOW_DOWN:
            self._back_off_s = FIRST_BACK_OFF_S
            return
        pause_s = retry_after_s(headers.get("retry-after"), datetime.now(UTC)) or self._back_off_s
        self._paused_until = max(self._paused_until, time.monotonic() + pause_s)
        self._back_off_s = min(2 * self._back_off_s, MAX_BACK_OFF_S)
        if pause_s > MAX_WAIT_S:
            raise PageError("http_error", f"HTTP {code}, and the host asked for a pause of {pause_s:.0f} s")

    def _is_free(self) -> bool:
        return self._active < self._limit and self.wait_s <= 0


class Paces:
    """Each host's `Pace`. Past a bound, idle hosts are forgotten, the least recently used first."""

    def __init__(self, options: RenderOptions) -> None:
        self._options = options
        self._hosts: OrderedDict[str, Pace] = OrderedDict()

    def of(self, url: str) -> Pace:
        key = host_key(url)
        if len(self._hosts) > MAX_IDLE_HOSTS:
            oldest_key, oldest = self._hosts.popitem(last=False)
            if oldest.users or oldest.wait_s > 0:
                self._hosts[oldest_key] = oldest
        if key not in self._hosts:
            delay_s = self._options.delay_s
            if delay_s is None and is_loopback(urls.host(url)):
                delay_s = 0
            throttle = Throttle() if delay_s is None else Throttle(delay_s, delay_s)
            self._hosts[key] = Pace(self._options.per_host, throttle)
        self._hosts.move_to_end(key)
        return self._hosts[key]
