"""How many tabs may work at once: enough to keep the processor busy, since more only cost memory and cold caches."""

import asyncio
from collections.abc import Callable

import psutil

from render.cores import usable_cores
from render.network.open_files import MAX_TABS, file_budget

FIRST_TABS_PER_CORE = 2
TABS_PER_CORE = 24  # a page on the web takes two seconds or more, and the processor a tenth of one
TAB_BYTES = 400 << 20
GROW_EVERY_S = 0.2
TABS_PER_IDLE_CORE = 6
FULL_IDLE_SHARE = 0.1  # a busy processor has lulls of this size, which a new tab would cost more than it fills


def _idle_and_total_s() -> tuple[float, float]:
    cores = usable_cores()
    times = [each for core, each in enumerate(psutil.cpu_times(percpu=True)) if core in cores]
    return sum(each.idle for each in times), sum(map(sum, times))


class IdleMeter:
    """The share of the processor's time that has gone unused since the last reading."""

    def __init__(self) -> None:
        self._last = _idle_and_total_s()

    def read(self) -> float:
        (idle_before_s, total_before_s), self._last = self._last, _idle_and_total_s()
        idle_s, total_s = self._last
        return (idle_s - idle_before_s) / (total_s - total_before_s or 1)


class TabLimit:
    """A number that the user has chosen stays as it is, if the limit of open files allows it."""

    def __init__(self, chosen: int | None) -> None:
        self._cores = cores = len(usable_cores())
        allowed = file_budget().tabs
        chosen = chosen and min(chosen, allowed)
        fitting = min(allowed, MAX_TABS, max(2, psutil.virtual_memory().total // TAB_BYTES))
        self.most = chosen or min(fitting, TABS_PER_CORE * cores)
        self.most_saved = chosen or min(fitting, cores + 1)  # saved pages never wait for the network
        self.limit = self._least = chosen or min(self.most, max(4, FIRST_TABS_PER_CORE * cores))
        self._since_shrinking = IdleMeter()

    async def grow(self, is_wanted: Callable[[], bool], on_room: Callable[[], None]) -> None:
        """Makes room for as long as it is wanted and the processor has time."""
        meter = IdleMeter()
        while is_wanted() and self.limit < self.most:
            await asyncio.sleep(GROW_EVERY_S)
            for _ in range(int((meter.read() - FULL_IDLE_SHARE) * self._cores * TABS_PER_IDLE_CORE)):
                if is_wanted() and self.limit < self.most:
                    self.limit += 1
                    on_room()

    def shrink(self) -> None:
        """For when a tab ends anyway. Without this, each lull of a long crawl would add a tab for good."""
        if self._since_shrinking.read() < FULL_IDLE_SHARE:
            self.limit = max(self._least, self.limit - 1)
