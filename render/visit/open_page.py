"""Captures a page that the user already has open in Playwright's Chromium, and leaves it as it was."""

from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any

from playwright import async_api, sync_api

from blocks.errors import BlocksiftError
from blocks.stages import Capture
from render.browser.cdp import CommandError, Message
from render.target import PageError, public_url
from render.visit import page_reader

_STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus"
_UNREADABLE = "the page cannot be read: it must be open, in Chromium, and not navigating"


def capture_page(page: sync_api.Page) -> Capture:
    try:
        session = page.context.new_cdp_session(page)
    except sync_api.Error as error:
        raise BlocksiftError(_UNREADABLE) from error

    async def send(method: str, **params: object) -> Message:
        return session.send(method, params)

    try:
        return _complete(_capture(send, page.url))
    finally:
        if not page.is_closed():
            session.detach()


async def capture_page_async(page: async_api.Page) -> Capture:
    try:
        session = await page.context.new_cdp_session(page)
    except async_api.Error as error:
        raise BlocksiftError(_UNREADABLE) from error
    try:
        return await _capture(lambda method, **params: session.send(method, params), page.url)
    finally:
        if not page.is_closed():
            await session.detach()


def _complete(work: Coroutine[Any, Any, Capture]) -> Capture:
    """Runs a coroutine that never suspends, so that both interfaces share one reader and need no second loop."""
    try:
        work.send(None)
    except StopIteration as done:
        capture: Capture = done.value
        return capture
    raise AssertionError("a synchronous session suspended")


async def _capture(transmit: page_reader.Send, address: str) -> Capture:
    async def send(method: str, **params: object) -> Message:
        try:
            return await transmit(method, **params)
        except async_api.Error as error:
            raise CommandError(method) from error

    url, now = public_url(address), datetime.now(UTC)
    try:
        frame_id = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        code = (await send("Runtime.evaluate", expression=_STATUS, silent=True))["result"].get("value")
        snapshots = page_reader.packed((await page_reader.read_untouched(send, frame_id, url)).snapshot)
    except CommandError as error:
        raise BlocksiftError(_UNREADABLE) from error
    except PageError as error:
        return Capture(url, error.status, now, url, error=error.message)
    return Capture(url, "ok", now, url, code if isinstance(code, int) and code else None, snapshots=snapshots)
