"""robots.txt, by RFC 9309."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from protego import Protego

from blocks.urls import origin
from render.network.identity import AGENT
from render.status import PassingError
from render.target import PageError

MAX_BYTES = 500 * 1024
KEEP_S = 24 * 3600
KEEP_FAILURE_S = 60
MAX_SITES = 2000
RETRY_AFTER_S = (0.25, 1.0)
_REMEDY = "--ignore-robots overrides it"
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\s*[:\s]\s*(\*(?![^\s#])|[\w*-]*)", re.IGNORECASE)

Fetch = Callable[[str], Awaitable[tuple[int, bytes]]]  # URL -> status and body; raises PageError


@dataclass(frozen=True, slots=True)
class _Answer:
    expires: float
    rules: Protego | None = None
    failure: PageError | None = None  # an unreachable file bars the whole site


class Robots:
    """Fetches each site's file once, however many pages ask at the same time."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, bool], asyncio.Task[_Answer]] = {}  # least recently used first

    async def rules(self, url: str, fetch: Fetch, private: bool) -> Protego | None:
        """Those of the URL's site, if it has any. Raises PageError if it cannot be asked.

        `private` says that `fetch` may reach the host although it is private. Such answers are cached apart, so that
        a page without that permission does not pass its refusal on.
        """
        site = origin(url)
        task = self._answers.pop((site, private), None)
        if task is None or (task.done() and task.result().expires < time.monotonic()):
            task = asyncio.create_task(_ask(f"{site}/robots.txt", fetch))
        self._answers[site, private] = task
        if len(self._answers) > MAX_SITES:
            del self._answers[next(iter(self._answers))]
        answer = await asyncio.shield(task)
        if answer.failure:
            raise PageError(answer.failure.status, answer.failure.message)
        return answer.rules

    async def close(self) -> None:
        for task in self._answers.values():
            task.cancel()
        await asyncio.gather(*self._answers.values(), return_exceptions=True)


def is_allowed(rules: Protego | None, url: str) -> bool:
    return rules is None or rules.can_fetch(url, AGENT)


def check_allowed(rules: Protego | None, url: str) -> None:
    if not is_allowed(rules, url):
        raise PageError("robots", f"robots.txt disallows this page; {_REMEDY}")


async def _ask(url: str, fetch: Fetch) -> _Answer:
    waits_s = iter(RETRY_AFTER_S)
    while True:
        try:
            return _Answer(time.monotonic() + KEEP_S, await _read(url, fetch))
        except PageError as error:
            if isinstance(error, PassingError) and (wait_s := next(waits_s, None)):
                await asyncio.sleep(wait_s)
                continue
            # A host that is down is reported as down, not as forbidding.
            where = " (asking for robots.txt)" if error.status in ("timeout", "network_error") else ""
            return _Answer(time.monotonic() + KEEP_FAILURE_S, failure=PageError(error.status, error.message + where))


async def _read(url: str, fetch: Fetch) -> Protego | None:
    code, body = await fetch(url)
    if code >= 500:
        raise PassingError("robots", f"robots.txt answers HTTP {code}, which bars the whole site; {_REMEDY}")
    if code == 429:
        raise PassingError("http_error", "robots.txt answers HTTP 429; try again later")
    return parse(body) if code < 300 else None


def parse(body: bytes) -> Protego:
    return Protego.parse("\n".join(map(_with_whole_agent, body.decode("utf-8-sig", "replace").splitlines())))


def _with_whole_agent(line: str) -> str:
    """Makes agent names match whole: Protego would take `block` for us, and would not take `blocksift/1.0`."""
    match = _AGENT_LINE.match(line)
    if not match:
        return line
    name = match[1].lower()
    return f"user-agent: {name if name == '*' else AGENT if name.strip('*') == AGENT else 'another'}"
