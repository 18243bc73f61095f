"""One target's way to its capture: its turn, a tab, the deadline, and retries."""

import asyncio
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from blocks import urls
from blocks.errors import BlocksiftError
from blocks.stages import Capture
from render.browser.cdp import LostBrowserError, Message
from render.browser.pool import Pool
from render.browser.tab import Kind, Tab
from render.network.access import Network
from render.network.address import Permit
from render.network.identity import user_agent
from render.network.pace import Pace, host_key
from render.network.trackers import is_third_party_tracker
from render.options import RenderOptions
from render.scheduler import Batch
from render.snapshot.scripts import VIEWPORT
from render.status import MAY_BE_WALL, PassingError, judge_code
from render.target import PageError, SavedPage, Target
from render.visit import page_reader
from render.visit.fetched import Fetched, Fetcher
from render.visit.findings import Findings
from render.visit.live import LiveVisit, OtherLoginError, Terms
from render.visit.offline import OfflineVisit

MAX_ATTEMPTS = 3
MAX_LOGIN_CHANGES = 8
MAX_CRASHES = 2
MAX_LOST_BROWSERS = 4
FIRST_RETRY_S = 0.5
MAX_PICTURE_PX = 16_000
PICTURE_QUALITY = 80
_SPOILS_TAB = ("timeout", "crashed", "too_large")

T = TypeVar("T")


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeats an attempt while it meets passing faults, a bounded number of times."""
    faults = lost_browsers = 0
    while True:
        try:
            return await attempt()
        except LostBrowserError:
            lost_browsers += 1
            if lost_browsers >= MAX_LOST_BROWSERS:
                raise
        except PassingError as error:
            faults += 1
            if faults >= (MAX_CRASHES if error.status == "crashed" else MAX_ATTEMPTS):
                raise
            await asyncio.sleep(FIRST_RETRY_S * faults)


def check_url(url: str) -> None:
    if not (urls.is_web_url(url) and all(urls.endpoint(url))):
        raise PageError("invalid_url", "not an http or https URL")


@dataclass(frozen=True, slots=True)
class Means:
    """What all of a renderer's pages share."""

    pool: Pool
    network: Network
    fetcher: Fetcher
    writing: asyncio.Semaphore  # of the tabs for fetched pages, which never wait for the network


class Attempts:
    def __init__(self, options: RenderOptions, means: Means, batch: Batch) -> None:
        self.found = Findings()
        self._options, self._means, self._batch = options, means, batch
        self._pool, self._network = means.pool, means.network
        self._scripts = options.scripts
        self._pictured = False
        self._only: str | None = None
        self._may_fetch = self._scripts is False and not (options.screenshots or options.shared)

    async def run(self, target: Target, pictured: bool = False) -> Capture:
        """Raises only what ends the whole run: BlocksiftError when no browser can be started."""
        self._pictured = pictured
        try:
            await self._visit(target)
        except PageError as error:
            return self.found.capture(target, error)
        except BlocksiftError:
            raise
        except Exception as error:  # noqa: BLE001 - the boundary of one page
            return self.found.capture(target, PageError("crashed", f"{type(error).__name__}: {error}"))
        return self.found.capture(target, None)

    def _kind(self, live: bool, private: bool = False, login_site: str | None = None) -> Kind:
        scripts = live if self._scripts is None else self._scripts
        return Kind(
            live, scripts, self._pictured or self._options.screenshots, private, login_site, self._options.shared
        )

    async def _visit(self, target: Target) -> None:
        if target.invalid:
            raise PageError("invalid_url", target.invalid)
        if target.open:
            self._pool.warm_up(self._kind(live=False).draws)
            return await self._visit_saved(target.open())
        url = target.request_url or target.url
        check_url(url)
        kind = self._kind(live=True)
        # The conditional request carries no login, so its answer would be about another page.
        validators = None if self._pool.login.site_for(url) else target.validators
        if not validators:
            self._pool.warm_up(kind.draws)
        if target.listed:
            self._network.consent.note_listed(url, self._batch.private_hosts)
        permit = self._network.consent.permit(url, self._batch.private_hosts)
        await self._network.check_robots(permit, url)
        if (
            validators
            and validators.scripts == kind.scripts
            and await self._network.is_unmodified(url, permit, validators)
        ):
            self.found.http_status = 304
            return None
        self._only = urls.page_key(urls.without_login(url)) if target.found else None
        return await persist(partial(self._try_live, url, permit))

    async def _visit_saved(self, saved: SavedPage) -> None:
        found = self.found
        found.final_url, found.http_status, found.fetched_at = saved.url, saved.http_status, saved.fetched_at
        found.incomplete, found.fields = saved.incomplete, list(saved.headers.items())
        error = judge_code(saved.http_status or 200)
        if error is None or saved.http_status in MAY_BE_WALL:
            await persist(partial(self._try_saved, saved))
        if error:
            raise error

    async def _try_saved(self, saved: SavedPage) -> None:
        host = host_key(saved.url)
        tab = await self._pool.borrow(self._kind(live=False), host)
        await self._in_tab(tab, host, OfflineVisit(tab, saved, self._options.timeout_s).run)

    async def _try_live(self, listed: str, permit: Permit) -> None:
        """A tab holds one site's login or none, so a redirect to a site with another login goes on in another tab."""
        url, jars = listed, dict[str | None, list[Message]]()
        fetches, self._may_fetch = self._may_fetch and not self._pictured, False  # a retry is the browser's
        for _ in range(MAX_LOGIN_CHANGES):
            site = self._pool.login.site_for(url)
            try:
                if fetches and not jars and site is None and self._means.fetcher.can_fetch(url):
                    return await self._try_fetched(url, permit)
                return await self._try_in_tab(listed, url, permit, site, jars.get(site, []))
            except OtherLoginError as change:
                url, jars[site] = change.url, change.cookies
        raise PageError("network_error", "the page keeps redirecting between sites")

    async def _try_fetched(self, url: str, permit: Permit) -> None:
        """Without scripts a page needs no navigation, unless it turns out to be an unusual one."""
        pace = self._network.pace(url)
        browser = await asyncio.shield(self._pool.warm_up(draws=False))
        if self._batch.has_room:
            await self._batch.has_room.wait()
        async with pace.turn():
            fetched = await self._means.fetcher.fetch(
                url, permit, user_agent(browser.user_agent), self._options.timeout_s
            )
            self.found.elapsed_s += fetched.elapsed_s
            if fetched.reply:
                if not await self._write(fetched, pace):
                    tab = await self._pool.borrow(self._kind(True, bool(permit.hosts)), host_key(url))
                    await self._navigate(tab, url, url, permit, [], fetched)
                return
        await self._try_in_tab(url, url, permit, None, [])

    async def _write(self, fetched: Fetched, pace: Pace) -> bool:
        """Says whether the page could be read whole as a saved one."""
        found, page, reply = self.found, fetched.page, fetched.reply
        if not (page and reply):
            return False
        found.final_url, found.http_status, found.fields = page.url, reply.code, reply.fields
        pace.heed(reply.code, reply.headers)
        async with self._means.writing:
            tab = await self._pool.borrow(self._kind(live=False), host := host_key(page.url))
            visit = OfflineVisit(tab, page, self._options.timeout_s)
            await self._in_tab(tab, host, visit.run, fetched.elapsed_s)
        found.added_texts = ()
        return all(is_third_party_tracker(urls.host(url), [urls.host(page.url)]) for url in visit.lacked)

    async def _try_in_tab(
        self, listed: str, url: str, permit: Permit, login_site: str | None, cookies: list[Message]
    ) -> None:
        pace = self._network.pace(url)
        with pace.held():
            tab = await self._await_turn(pace, self._kind(True, bool(permit.hosts), login_site), host_key(url))
            try:
                await self._navigate(tab, listed, url, permit, cookies, Fetched(None))
            finally:
                pace.finish()

    async def _navigate(
        self, tab: Tab, listed: str, url: str, permit: Permit, cookies: list[Message], fetched: Fetched
    ) -> None:
        network, found = self._network, self.found
        headers, vet = partial(network.consent.headers, listed), partial(network.check_robots, permit)
        terms = Terms(permit, headers, vet, network.pace(url), self._pool.login, self._only)
        visit = LiveVisit(tab, url, terms, self._options.timeout_s - fetched.elapsed_s, fetched.reply)
        found.snapshots, found.incomplete = (), None
        try:
            await self._in_tab(tab, host_key(url), partial(visit.run, cookies), fetched.elapsed_s)
        finally:
            found.final_url, found.http_status, found.fields = visit.final_url, visit.http_status, visit.fields
        if visit.error:
            raise visit.error

    async def _await_turn(self, pace: Pace, kind: Kind, host: str) -> Tab:
        """Nothing is held while waiting, so a page asked for meanwhile never queues behind an unread one."""
        room = self._batch.has_room
        while True:
            if room:
                await room.wait()
            await pace.wait()
            tab = await self._pool.borrow(kind, host)
            if (room is None or room.is_set()) and pace.try_start():
                return tab
            self._pool.put_back(tab)

    async def _in_tab(
        self, tab: Tab, host: str, visit: Callable[[], Awaitable[page_reader.PageContent]], spent_s: float = 0
    ) -> None:
        tab.cached_hosts.add(host)
        started, sound = time.monotonic(), False
        try:
            async with asyncio.timeout(self._options.timeout_s - spent_s):
                self.found.note(await visit(), tab.kind.scripts)
                if self._pictured:
                    self.found.picture = await _picture(tab)
            sound = True
        except TimeoutError as error:
            self.found.snapshots = ()
            raise PageError("timeout", f"not finished within {self._options.timeout_s:g} s") from error
        except PageError as error:
            sound = error.status not in _SPOILS_TAB
            raise
        finally:
            await self._pool.give_back(tab, sound)
            self.found.elapsed_s += time.monotonic() - started


async def _picture(tab: Tab) -> bytes:
    await page_reader.leave_open(tab.session.send)
    size = (await tab.session.send("Page.getLayoutMetrics"))["cssContentSize"]
    height = min(max(size["height"], VIEWPORT[1]), MAX_PICTURE_PX)
    clip = {"x": 0, "y": 0, "width": min(size["width"], MAX_PICTURE_PX), "height": height, "scale": 1}
    reply = await tab.session.send(
        "Page.captureScreenshot", format="jpeg", quality=PICTURE_QUALITY, clip=clip, captureBeyondViewport=True
    )
    return b64decode(reply["data"])
