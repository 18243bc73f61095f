"""Takes one target to its capture: as a saved page, by a 304, or live. Each attempt gets a tab and a deadline."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from blocks import urls
from blocks.errors import BlocksiftError
from blocks.hosts import site_of
from blocks.stages import Capture
from render.browser.cdp import Message
from render.browser.pool import Pool
from render.browser.tab import Kind, Tab
from render.files.file_formats import may_be_file
from render.files.reading import FileReaders
from render.network.access import HostAccess
from render.network.address import Permit
from render.network.pace import Pace, host_key
from render.options import NO_EXTRAS, NO_STEPS, Extras, RenderOptions
from render.scheduler import Batch
from render.status import MAY_BE_WALL, judge_code
from render.target import PageError, SavedPage, Target, public_url
from render.visit.findings import VisitFindings
from render.visit.live import FileResponse, LiveVisit, Terms
from render.visit.logins import across_logins
from render.visit.offline import OfflineVisit
from render.visit.page_reader import PageContent, read_markup
from render.visit.retries import with_retries
from render.visit.screenshots import take_screenshot

_SPOILS_TAB = ("timeout", "crashed", "too_large")


def check_url(url: str) -> None:
    if not (urls.is_web_url(url) and all(urls.endpoint(url))):
        raise PageError("invalid_url", "not an http or https URL")


class TargetVisit:
    def __init__(
        self,
        options: RenderOptions,
        pool: Pool,
        network: HostAccess,
        files: FileReaders,
        batch: Batch,
        extras: Extras = NO_EXTRAS,
    ) -> None:
        self.found = VisitFindings()
        self._steps = NO_STEPS
        self._options, self._pool, self._network, self._batch = options, pool, network, batch
        self._files, self._extras = files, extras

    async def run(self, target: Target) -> Capture:
        """Raises only what ends the whole run: BlocksiftError when no browser can be started."""
        try:
            if target.invalid:
                raise PageError("invalid_url", target.invalid)
            self._steps = self._options.steps_for(target.site or site_of(target.url))
            await (self._visit_saved(target.open) if target.open else self._visit_live(target))
        except PageError as error:
            return self.found.capture(target, error)
        except BlocksiftError:
            raise
        except Exception as error:  # noqa: BLE001 - the boundary of one page
            return self.found.capture(target, PageError("crashed", f"{type(error).__name__}: {error}"))
        return self.found.capture(target, None)

    def _kind(self, live: bool, private: bool = False, login_site: str | None = None) -> Kind:
        return Kind.of(self._options, live, bool(self._extras.screenshot), private, login_site)

    async def _visit_saved(self, open_saved: Callable[[], SavedPage]) -> None:
        found, saved = self.found, open_saved()
        found.final_url, found.http_status, found.fetched_at = saved.url, saved.http_status, saved.fetched_at
        found.incomplete, found.fields = saved.incomplete, list(saved.headers.items())
        error = judge_code(saved.http_status or 200)
        if error is None and may_be_file(saved.page.body):
            await self._read_file(saved.page.body, saved.url)
        elif error is None or saved.http_status in MAY_BE_WALL:
            await with_retries(partial(self._try_saved, saved))
        if error:
            raise error

    async def _read_file(self, data: bytes, url: str) -> None:
        started = time.monotonic()
        try:
            snapshot = await self._files.snapshot(data, public_url(url))
            self.found.note_file(snapshot, self._kind(live=True).scripts)
        finally:
            self.found.elapsed_s += time.monotonic() - started

    async def _try_saved(self, saved: SavedPage) -> None:
        host = host_key(saved.url)
        tab = await self._pool.borrow(self._kind(live=False), host)
        await self._in_tab(tab, host, OfflineVisit(tab, saved, self._options.timeout_s, self._steps).run)

    async def _visit_live(self, target: Target) -> None:
        url = target.request_url or target.url
        check_url(url)
        kind = self._kind(live=True)
        # The conditional request carries no login, so its answer would be about another page. Nor does it know whether
        # the stored capture was made with the same steps.
        validators = None if self._pool.login.site_for(url) or self._steps != NO_STEPS else target.validators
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
            return
        try:
            await with_retries(partial(across_logins, url, self._pool.login, partial(self._try_live, target, permit)))
        except FileResponse as response:
            data, response.body = response.body, b""  # the tab may still refer to the exception
            await self._read_file(data, self.found.final_url or url)

    async def _try_live(
        self, target: Target, permit: Permit, url: str, login_site: str | None, cookies: list[Message]
    ) -> None:
        network, found, pace = self._network, self.found, self._network.pace(url)
        asked = target.request_url or target.url
        only = urls.page_key(urls.without_login(asked)) if target.found else None
        headers, vet = partial(network.consent.headers, asked), partial(network.check_robots, permit)
        terms = Terms(permit, headers, vet, pace, self._pool.login, only, self._extras.reads_data)
        with pace.held():
            tab = await self._await_turn(pace, self._kind(True, bool(permit.hosts), login_site), host_key(url))
            visit = LiveVisit(tab, url, terms, self._options.timeout_s, self._steps, self._extras.pause_s)
            found.snapshots, found.incomplete = (), None
            try:
                await self._in_tab(tab, host_key(url), partial(visit.run, cookies))
            finally:
                pace.finish(is_answered=visit.http_status is not None)
                found.final_url, found.http_status, found.fields = visit.final_url, visit.http_status, visit.fields
                if found.redirect != "temporary":  # the redirects may have begun in another tab
                    found.redirect = visit.redirect or found.redirect
        if visit.error:
            raise visit.error

    async def _await_turn(self, pace: Pace, kind: Kind, host: str) -> Tab:
        """Nothing is held while waiting, so a page asked for meanwhile never queues behind an unread one."""
        room = self._batch.has_room
        while True:
            if room:
                await room.wait()
            await pace.wait()
            tab = await self._pool.borrow(kind, host, self._extras.owner)
            if (room is None or room.is_set()) and pace.try_start():
                return tab
            self._pool.put_back(tab)

    async def _in_tab(self, tab: Tab, host: str, visit: Callable[[], Awaitable[PageContent]]) -> None:
        tab.cached_hosts.add(host)
        started, sound = time.monotonic(), False
        try:
            async with asyncio.timeout(self._options.timeout_s):
                self.found.note(await visit(), tab.kind.scripts)
                if self._extras.markup:
                    self.found.markup = await read_markup(tab.session.send, tab.frame_id)
                if self._extras.screenshot:
                    self.found.picture = await take_screenshot(tab, self._extras.screenshot)
            sound = True
        except TimeoutError as error:
            self.found.snapshots = ()
            raise PageError("timeout", f"not finished within {self._options.timeout_s:g} s") from error
        except PageError as error:
            sound = error.status not in _SPOILS_TAB
            raise
        finally:
            await self._pool.give_back(tab, sound, self._extras.owner)
            self.found.elapsed_s += time.monotonic() - started
