"""Serves generated pages on several loopback addresses, from a thread of the process that uses them."""

import asyncio
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from endurance.faults import SOUND, UNLISTED_HOST, Fault, html, silent

HOSTS = [f"127.0.0.{last}" for last in range(11, 19)]


class Site:
    """`asked` counts the requests for each page, by its number."""

    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults
        self.asked: Counter[int] = Counter()
        self.urls: list[str] = []

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            match request.path.split("/")[1:]:
                case ["robots.txt"]:
                    return web.Response(text="User-agent: *\nDisallow: /barred/")
                case ["silent"]:
                    return await silent(request, 0, 0)
                case ["moved", number]:
                    return await SOUND.answer(request, int(number), 1)
                case ["story" | "barred", number]:
                    self.asked[int(number)] += 1
                    return await self.faults[int(number)].answer(request, int(number), self.asked[int(number)])
        except ConnectionError:  # a browser hangs up whenever it likes
            pass
        return html("", 404)

    async def listen(self) -> web.ServerRunner:
        runner = web.ServerRunner(web.Server(self.answer, handler_cancellation=True), shutdown_timeout=1)
        await runner.setup()
        port = 0
        for host in [*HOSTS, UNLISTED_HOST]:
            await web.TCPSite(runner, host, port).start()
            port = runner.addresses[0][1]
        self.urls = [
            f"http://{HOSTS[number % len(HOSTS)]}:{port}/{fault.folder}/{number}"
            for number, fault in enumerate(self.faults)
        ]
        return runner


@contextmanager
def serving(faults: list[Fault]) -> Iterator[Site]:
    site, loop = Site(faults), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    runner = asyncio.run_coroutine_threadsafe(site.listen(), loop).result()
    try:
        yield site
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
