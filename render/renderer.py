"""Targets in, captures out."""

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self
from weakref import WeakSet

from blocks.stages import Capture
from blocks.urls import is_web_url
from render.browser import browser_download
from render.browser.pool import Pool
from render.browser.tab import Kind
from render.files.reading import FileReaders
from render.network.access import HostAccess
from render.options import NO_EXTRAS, NO_STEPS, Extras, RenderOptions, Screenshot, Steps
from render.scheduler import Batch, Scheduler
from render.status import TOO_LARGE, judge_code
from render.target import MAX_PAGE_BYTES, PageError, Resource, Target
from render.visit.findings import VisitFindings
from render.visit.retries import with_retries
from render.visit.routing import TargetVisit, check_url


class Renderer:
    """Belongs to one event loop, on any thread. The browser starts on first need and ends with the `async with`."""

    def __init__(self, options: RenderOptions, notify: Callable[[str], None] = lambda message: None) -> None:
        self._options, self._notify = options, notify
        self._warned: set[str] = set()
        self._listed_hosts: set[str] = set()
        self._pool = Pool(options, self._warn_once)
        self._network = HostAccess(options, partial(browser_download.get, self._pool, options))
        self._files = FileReaders()
        self._streams: WeakSet[AsyncGenerator[Capture, None]] = WeakSet()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            for stream in list(self._streams):
                with suppress(RuntimeError):  # another task is reading it, and ends it
                    await stream.aclose()
            await self._network.close()
        finally:
            await self._pool.close()

    def captures(self, targets: Iterable[Target] | AsyncIterable[Iterable[Target]]) -> AsyncGenerator[Capture, None]:
        """Exactly one capture for each target, as they finish. No page starts while finished ones lie unread."""
        tab_limit = self._pool.tab_limit
        scheduler = Scheduler(self._capture, self._note, tab_limit.most, tab_limit.most_saved, self._options.per_host)
        stream = scheduler.run(targets)
        self._streams.add(stream)
        return stream

    async def capture(self, target: Target, timeout_s: float | None = None, steps: Steps = NO_STEPS) -> Capture:
        """For this page, `timeout_s` replaces the option's limit, and `steps` come after those of the options."""
        return (await self.visit(target, timeout_s, steps))[0]

    async def visit(
        self, target: Target, timeout_s: float | None = None, steps: Steps = NO_STEPS, extras: Extras = NO_EXTRAS
    ) -> tuple[Capture, VisitFindings]:
        """As `capture`. The findings hold the markup and the picture that `extras` asks for."""
        options = replace(self._options, timeout_s=timeout_s) if timeout_s else self._options
        if steps != NO_STEPS:
            options = replace(options, click=options.click + steps.click, wait_for=options.wait_for + steps.wait_for)
        visit = TargetVisit(options, self._pool, self._network, self._files, Batch(), extras)
        return await visit.run(target), visit.found

    async def screenshot(self, target: Target) -> tuple[Capture, bytes | None]:
        """The capture, made with images and fonts loaded, and a JPEG of the whole page as the snapshot saw it."""
        capture, found = await self.visit(target, extras=Extras(screenshot=Screenshot()))
        return capture, found.picture

    def close_tabs_of(self, owner: str) -> None:
        """For when the `owner` of some `Extras` has no more pages."""
        self._pool.close_tabs_of(owner)

    def open_spare_tabs(self) -> None:
        """Begins to open tabs for the first live pages."""
        self._pool.open_spares(Kind.of(self._options, live=True))

    def note_listed(self, listed: Iterable[str]) -> None:
        """Lets the files of these pages reach the private hosts that an earlier crawl could, since it listed them."""
        for url in listed:
            self._network.consent.note_listed(url, self._listed_hosts)

    async def download(self, url: str, listed: bool, page: str | None = None) -> Resource:
        """A file such as a sitemap, under the address rule and the host's pace. Raises PageError.

        A file that belongs to a `page` is asked for with it as the referrer, and may be wherever that page may reach.
        """
        check_url(url)
        network = self._network
        permit = network.consent.permit(page, self._listed_hosts) if page else network.consent.permit_alone(url, listed)
        pace = network.pace(url)
        referrer = page.partition("#")[0] if page and is_web_url(page) else None

        async def attempt() -> Resource:
            async with pace.turn() as asked_at:
                reply = await network.fetch(url, permit, referrer=referrer)
            pace.heed(reply.code, reply.headers, asked_at)
            if error := judge_code(reply.code):
                raise error
            if len(reply.body) > MAX_PAGE_BYTES:
                raise PageError("too_large", TOO_LARGE)
            return Resource(reply.headers.get("content-type", ""), reply.body, reply.url)

        return await with_retries(attempt)

    async def sitemaps(self, url: str, listed: bool, likely: list[str]) -> list[str]:
        """Those that the robots.txt of the URL's site names, or else the `likely` ones that it allows.

        Raises PageError.
        """
        return await self._network.sitemaps(self._network.consent.permit_alone(url, listed), url, likely)

    async def robots_filter(self, url: str, listed: bool) -> Callable[[str], bool]:
        """Tells which addresses the robots.txt of the URL's site allows. Raises PageError."""
        return await self._network.robots_filter(self._network.consent.permit_alone(url, listed), url)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._notify(message)

    async def _capture(self, target: Target, batch: Batch) -> Capture:
        return await TargetVisit(self._options, self._pool, self._network, self._files, batch).run(target)

    def _note(self, target: Target, batch: Batch) -> None:
        """Learns a list's private hosts before its first page starts, so that the list's order does not matter."""
        if target.listed and target.request_url:
            with suppress(ValueError):
                self._network.consent.note_listed(target.request_url, batch.private_hosts)
