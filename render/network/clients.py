"""Lends out HTTP clients, so that a host's next request finds a connection open."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from render.network.address import Permit
from render.network.open_files import file_budget
from render.network.pace import host_key

if TYPE_CHECKING:
    from render.network.download import Client

MAX_DOWNLOADS = 24
MAX_IDLE = 16


class Clients:
    def __init__(self, users_proxy: str | None) -> None:
        self._users_proxy = users_proxy
        allowed = file_budget().clients
        self._most_idle = min(MAX_IDLE, allowed // 3)
        self._room = asyncio.Semaphore(min(MAX_DOWNLOADS, allowed - self._most_idle))
        self._idle: list[tuple[str, Client]] = []  # each with its host; the least recently used first

    @asynccontextmanager
    async def borrow(self, url: str, permit: Permit) -> AsyncIterator["Client"]:
        from render.network.download import Client  # aiohttp is slow to import, and saved pages do not need it

        host = host_key(url)
        async with self._room:
            place = next((place for place, (last, _) in enumerate(self._idle) if last == host), None)
            client = Client(self._users_proxy) if place is None else self._idle.pop(place)[1]
            try:
                await client.begin(permit)
                yield client
            except BaseException:
                await client.close()
                raise
            self._idle.append((host, client))
            if len(self._idle) > self._most_idle:
                await self._idle.pop(0)[1].close()

    async def close(self) -> None:
        self._most_idle = 0
        while self._idle:
            await self._idle.pop()[1].close()
