"""One target's way to its capture: its turn, a tab, the deadline, and retries."""

import asyncio
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from blocks import urls
from blocks.data import Capture, Validators
from blocks.errors import BlocksiftError
from blocks.hosts import scrub
from blocks.incomplete import joined
from blocks.links.data import Link, pack_links
from blocks.links.keys import link_key
from blocks.metadata import opt_out
from render.browser.cdp import LostBrowserError, Message
from render.browser.pool import Pool
from render.browser.tab import Kind, Tab
from render.network.access import Network
from render.network.address import Permit
from render.network.pace import Pace, host_key
from render.options import RenderOptions
from render.scheduler import Batch
from render.snapshot.scripts import VIEWPORT
from render.status import MAY_BE_WALL, PassingError, judge_code
from render.target import PageError, SavedPage, Target
from render.visit import reading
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


def _validators(url: str, visit: LiveVisit, scripts: bool, added_texts: tuple[str, ...] | None) -> Validators | None:
    """None where a 304 would prove nothing, as after a redirect that may lead elsewhere next time."""
    final_url = urls.without_login(visit.final_url or url)
    if added_texts is None or not (visit.etag or visit.last_modified):
        return None
    moved = final_url != urls.without_login(url)
    if moved and (link_key(final_url) != link_key(url) or scrub(final_url) != final_url):
        return None
    texts = tuple(map(scrub, added_texts))
    return Validators(visit.etag, visit.last_modified, final_url if moved else None, scripts, texts)


@dataclass(slots=True)
class _Findings:
    final_url: str | None = None
    http_status: int | None = None
    fetched_at: datetime | None = None
    snapshots: tuple[bytes, ...] = ()
    incomplete: str | None = None
    opt_out: tuple[str, ...] = ()
    links: bytes | None = None
    added_texts: tuple[str, ...] | None = None
    validators: Validators | None = None
    picture: bytes | None = None
    elapsed_s: float = 0  # in a tab: waiting for one's turn is not counted


class Attempts:
    def __init__(self, options: RenderOptions, pool: Pool, network: Network, batch: Batch, pictured: bool) -> None:
        self._options, self._pool, self._network, self._batch = options, pool, network, batch
        self._pictured = pictured
        self._found = _Findings()
        self._only: str | None = None

    async def run(self, target: Target) -> tuple[Capture, bytes | None]:
        """Raises only what ends the whole run: BlocksiftError when no browser can be started."""
        failure = None
        try:
            await self._visit(target)
        except PageError as error:
            failure = error
        except BlocksiftError:
            raise
        except Exception as error:  # noqa: BLE001 - the boundary of one page
            failure = PageError("crashed", f"{type(error).__name__}: {error}")
        found = self._found
        final_url = found.final_url and scrub(urls.without_login(found.final_url))
        if failure and failure.status == "redirected" and final_url:
            found.snapshots, found.links = (), pack_links([Link(final_url)])
        capture = Capture(
            url=target.url,
            status=failure.status if failure else "ok",
            fetched_at=found.fetched_at or datetime.now(UTC),
            final_url=final_url,
            http_status=found.http_status,
            error=scrub(failure.message.encode(errors="replace").decode()) if failure else None,
            site=target.site,
            elapsed_ms=round(1000 * found.elapsed_s),
            snapshots=found.snapshots,
            incomplete=found.incomplete,
            opt_out=found.opt_out,
            links=found.links,
            source=target.source,
            validators=None if failure else found.validators,
        )
        return capture, found.picture

    def _kind(self, live: bool, private: bool = False, login_site: str | None = None) -> Kind:
        scripts = live if self._options.scripts is None else self._options.scripts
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
            self._found.http_status = 304
            return None
        self._only = link_key(urls.without_login(url)) if target.found else None
        return await persist(partial(self._try_live, url, permit))

    async def _visit_saved(self, saved: SavedPage) -> None:
        found = self._found
        found.final_url, found.http_status, found.fetched_at = saved.url, saved.http_status, saved.fetched_at
        found.incomplete, found.opt_out = saved.incomplete, opt_out.from_headers(saved.headers)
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
        for _ in range(MAX_LOGIN_CHANGES):
            site = self._pool.login.site_for(url)
            try:
                return await self._try_in_tab(listed, url, permit, site, jars.get(site, []))
            except OtherLoginError as change:
                url, jars[site] = change.url, change.cookies
        raise PageError("network_error", "the page keeps redirecting between sites")

    async def _try_in_tab(
        self, listed: str, url: str, permit: Permit, login_site: str | None, cookies: list[Message]
    ) -> None:
        network, found = self._network, self._found
        pace = network.pace(url)
        with pace.held():
            tab = await self._await_turn(pace, self._kind(True, bool(permit.hosts), login_site), host_key(url))
            headers = partial(network.consent.headers, listed)
            terms = Terms(permit, headers, partial(network.check_robots, permit), pace, self._pool.login, self._only)
            visit = LiveVisit(tab, url, terms, self._options.timeout_s)
            found.snapshots, found.incomplete = (), None
            try:
                await self._in_tab(tab, host_key(url), partial(visit.run, cookies))
            finally:
                pace.finish()
                found.final_url, found.http_status, found.opt_out = visit.final_url, visit.http_status, visit.opt_out
        if visit.error:
            raise visit.error
        found.validators = _validators(listed, visit, tab.kind.scripts, found.added_texts)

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

    async def _in_tab(self, tab: Tab, host: str, visit: Callable[[], Awaitable[reading.Reading]]) -> None:
        tab.cached_hosts.add(host)
        started, sound = time.monotonic(), False
        try:
            async with asyncio.timeout(self._options.timeout_s):
                read = await visit()
                self._found.snapshots = reading.packed(read.snapshot)
                self._found.links, self._found.added_texts = reading.packed_links(read.links), read.added_texts
                self._found.incomplete = joined(self._found.incomplete, read.incomplete and scrub(read.incomplete))
                if self._pictured:
                    self._found.picture = await _picture(tab)
            sound = True
        except TimeoutError as error:
            self._found.snapshots = ()
            raise PageError("timeout", f"not finished within {self._options.timeout_s:g} s") from error
        except PageError as error:
            sound = error.status not in _SPOILS_TAB
            raise
        finally:
            await self._pool.give_back(tab, sound)
            self._found.elapsed_s += time.monotonic() - started


async def _picture(tab: Tab) -> bytes:
    await reading.leave_open(tab.session.send)
    size = (await tab.session.send("Page.getLayoutMetrics"))["cssContentSize"]
    height = min(max(size["height"], VIEWPORT[1]), MAX_PICTURE_PX)
    clip = {"x": 0, "y": 0, "width": min(size["width"], MAX_PICTURE_PX), "height": height, "scale": 1}
    reply = await tab.session.send(
        "Page.captureScreenshot", format="jpeg", quality=PICTURE_QUALITY, clip=clip, captureBeyondViewport=True
    )
    return b64decode(reply["data"])
