"""Lends out tabs. It starts browsers when they are first needed, and replaces both as they age or die."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Container, Coroutine
from contextlib import suppress
from typing import Any

from blocks.errors import BlocksiftError
from render.browser import memory
from render.browser.cdp import CommandError, LostBrowserError
from render.browser.chromium import Chromium
from render.browser.tab import Kind, Tab
from render.browser.tab_limit import TabLimit
from render.network.identity import read_login
from render.network.open_files import file_budget
from render.options import RenderOptions
from render.target import PageError

VISITS_PER_TAB = 100
VISITS_PER_SCRIPTLESS_TAB = 400  # no page leaves anything running in it, and a new process costs ten pages
SPARE_TABS = 2  # of each kind, where every page gets a new one
VISITS_PER_BROWSER = 3000
YIELD_EVERY = 32
OPEN_TIMEOUT_S = 30  # a new tab runs no page's code, so its browser is at fault
RESET_TIMEOUT_S = 3
RELAUNCH_AFTER_S = 2


class Pool:
    def __init__(self, options: RenderOptions, warn: Callable[[str], None]) -> None:
        self.tab_limit = TabLimit(options.concurrency)
        self._limits = memory.SHARED if options.shared else memory.OWN
        self._is_shared = options.shared
        self._opening: Counter[Kind] = Counter()  # spare tabs
        self._growth: asyncio.Task[None] | None = None
        self._proxy, self.login, self._warn = options.proxy, read_login(options.storage_state), warn
        self._browsers: dict[bool, asyncio.Task[Chromium]] = {}  # the current one, by whether it draws
        self._tabs: dict[Chromium, set[Tab]] = {}
        self._visits: Counter[Chromium] = Counter()
        self._idle: list[Tab] = []
        self._owners: dict[Tab, str] = {}  # of the shared browser's tabs that have shown a page
        self._lent = 0
        self._contested = 0  # requests that came while others were waiting
        self._has_launched = False
        self._waiting: deque[tuple[str, asyncio.Future[None]]] = deque()  # each with its host
        self._background: set[asyncio.Task[None]] = set()

    def warm_up(self, draws: bool) -> asyncio.Task[Chromium]:
        """The launch of the current browser, begun now if need be."""
        launch = self._browsers.get(draws)
        if launch and launch.done() and not launch.exception():
            browser = launch.result()
            if browser.lost.done() or self._visits[browser] >= VISITS_PER_BROWSER:
                launch = None
                self._retire(browser)
        elif launch and launch.done() and self._has_launched:
            launch = None  # a replacement that could not be started is tried again for the next page
        if launch is None:
            launch = self._browsers[draws] = asyncio.create_task(self._launch(draws))
        return launch

    async def borrow(self, kind: Kind, host: str, owner: str | None = None) -> Tab:
        """A tab, if possible one whose cache holds the host's assets. Raises PageError if the browser dies."""
        # A caller that has just given a tab back may go ahead of the queue, which keeps that tab on its site.
        # Now and then it may not, or a long site would keep every other page waiting until it was done.
        yields = bool(self._waiting) and self._is_oldests_turn
        self._contested += bool(self._waiting)
        while yields or self._lent >= self.tab_limit.limit:
            yields = False
            self._waiting.append((host, turn := asyncio.get_running_loop().create_future()))
            self._grow()
            try:
                await turn
            except asyncio.CancelledError:
                self._wake()
                raise
        self._lent += 1
        tab = None
        try:
            launch = self.warm_up(kind.draws)
            browser = launch.result() if launch.done() else await asyncio.shield(launch)
            tab = self._take_idle(kind, host, owner) or await self._open(browser, kind)
            self._visits[browser] += 1
            return tab
        finally:
            if tab is None:
                self._free()

    async def give_back(self, tab: Tab, sound: bool, owner: str | None = None) -> None:
        """Takes back a tab after a visit. One that may be hung or bloated is not `sound`."""
        if self._is_shared and not owner:  # no list of what to clear is complete, so the tab's whole context goes
            self.put_back(tab, reusable=False)
            self.open_spares(tab.kind)
            return
        if owner:
            self._owners[tab] = owner
        await self._reset(tab, sound)

    def close_tabs_of(self, owner: str) -> None:
        for tab in [tab for tab in self._idle if self._owners.get(tab) == owner]:
            self._idle.remove(tab)
            self._discard(tab)

    def open_spares(self, kind: Kind) -> None:
        """Opens tabs in the background, so that the next pages need not wait for theirs."""
        for _ in range(SPARE_TABS - len(self._idle_for(kind, None)) - self._opening[kind]):
            self._opening[kind] += 1
            self._in_background(self._open_spare(kind))

    async def _open_spare(self, kind: Kind) -> None:
        try:
            browser = next(filter(self._is_current, (each for each in self._tabs if each.draws == kind.draws)), None)
            if browser:
                with suppress(CommandError, PageError):  # the next page meets the same fault, and reports it
                    self._keep(await self._open(browser, kind))
        finally:
            self._opening[kind] -= 1

    async def _reset(self, tab: Tab, sound: bool) -> None:
        reusable = False
        try:
            if tab.visits >= (VISITS_PER_TAB if tab.kind.scripts else VISITS_PER_SCRIPTLESS_TAB):
                self.tab_limit.shrink()
            elif sound:
                async with asyncio.timeout(RESET_TIMEOUT_S):
                    reusable = await tab.reset()
        except (TimeoutError, CommandError, PageError):
            pass
        finally:
            self.put_back(tab, reusable)

    def put_back(self, tab: Tab, reusable: bool = True) -> None:
        """Takes back a tab as it is."""
        (self._keep if reusable else self._discard)(tab)
        self._free(tab.cached_hosts if reusable else ())

    async def close(self) -> None:
        # A launch is allowed to finish, since a driver that is half started cannot be stopped.
        await asyncio.gather(*self._browsers.values(), return_exceptions=True)
        if self._growth:
            self._growth.cancel()
        self._browsers.clear()
        for browser, tabs in self._tabs.items():
            self._in_background(browser.close())
            for tab in tabs:
                self._in_background(tab.close())
        self._tabs.clear()
        self._idle.clear()
        while self._background:  # a spare tab that was being opened is closed last
            await asyncio.gather(*self._background)
            await asyncio.sleep(0)

    def _grow(self) -> None:
        """A processor that is idle while the browser starts says nothing about the pages."""
        if self._waiting and self._has_launched and (self._growth is None or self._growth.done()):
            self._growth = asyncio.create_task(self.tab_limit.grow(lambda: bool(self._waiting), self._wake))

    async def _launch(self, draws: bool) -> Chromium:
        isolated = bool(self.login)
        try:
            browser = await Chromium.launch(draws, self._warn, isolated, self._limits)
        except BlocksiftError:
            if not self._has_launched:
                raise
            # Whatever killed the last browser may have caught this one too.
            await asyncio.sleep(RELAUNCH_AFTER_S)
            browser = await Chromium.launch(draws, self._warn, isolated, self._limits)
        self._has_launched = True
        self._tabs[browser] = set()
        self._grow()
        return browser

    def _is_current(self, browser: Chromium) -> bool:
        launch = self._browsers.get(browser.draws)
        return bool(launch and launch.done() and not launch.exception() and launch.result() is browser)

    def _retire(self, browser: Chromium) -> None:
        """Lends no more of a browser's tabs. It closes once the last has come back."""
        del self._browsers[browser.draws]
        for tab in [tab for tab in self._idle if tab.chromium is browser]:
            self._idle.remove(tab)
            self._discard(tab)
        self._close_if_unused(browser)

    def _idle_for(self, kind: Kind, owner: str | None) -> list[Tab]:
        """The latest first. A tab that has an owner is never another's."""
        usable = (tab for tab in reversed(self._idle) if tab.kind == kind and not tab.session.dead)
        return [tab for tab in usable if self._owners.get(tab) in (None, owner)]

    def _take_idle(self, kind: Kind, host: str, owner: str | None) -> Tab | None:
        fitting = self._idle_for(kind, owner)
        tab = next((tab for tab in fitting if host in tab.cached_hosts), fitting[0] if fitting else None)
        # A crawl may need tabs with and without scripts by turns, and should not close one to open the other.
        most_open = min(self.tab_limit.limit + self.tab_limit.most_saved, file_budget().tabs)
        if tab:
            self._idle.remove(tab)
        elif self._idle and len(self._idle) + self._lent > most_open:
            self._discard(self._idle.pop(0))
        return tab

    async def _open(self, browser: Chromium, kind: Kind) -> Tab:
        if browser not in self._tabs:
            raise LostBrowserError
        tab = Tab(browser, kind, self._proxy, self.login)
        self._tabs[browser].add(tab)
        opened = False
        try:
            async with asyncio.timeout(OPEN_TIMEOUT_S):
                await tab.open()
            opened = True
        except TimeoutError as error:
            browser.lose()
            raise LostBrowserError from error
        finally:
            if not opened:
                self._discard(tab)
        return tab

    def _keep(self, tab: Tab) -> None:
        if self._is_current(tab.chromium):
            self._idle.append(tab)
        else:
            self._discard(tab)

    def _discard(self, tab: Tab) -> None:
        self._in_background(tab.close())
        self._owners.pop(tab, None)
        self._tabs.get(tab.chromium, set()).discard(tab)
        self._close_if_unused(tab.chromium)

    def _close_if_unused(self, browser: Chromium) -> None:
        if browser in self._tabs and not self._tabs[browser] and not self._is_current(browser):
            del self._tabs[browser], self._visits[browser]
            self._in_background(browser.close())

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    @property
    def _is_oldests_turn(self) -> bool:
        return self._contested % YIELD_EVERY == YIELD_EVERY - 1

    def _free(self, cached_hosts: Container[str] = ()) -> None:
        self._lent -= 1
        self._wake(() if self._is_oldests_turn else cached_hosts)

    def _wake(self, cached_hosts: Container[str] = ()) -> None:
        """The first page whose host's assets are in the free tab, or else the one that has waited longest."""
        while self._waiting:
            waiter = next((each for each in self._waiting if each[0] in cached_hosts), self._waiting[0])
            self._waiting.remove(waiter)
            if not waiter[1].done():
                waiter[1].set_result(None)
                return
