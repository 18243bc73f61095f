"""Which failures are tried again, and how often."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from render.browser.cdp import LostBrowserError
from render.status import PassingError

MAX_ATTEMPTS = 3
MAX_CRASHES = 2
MAX_LOST_BROWSERS = 4
FIRST_RETRY_S = 0.5

T = TypeVar("T")


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeats an attempt while it meets temporary faults, a bounded number of times."""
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
