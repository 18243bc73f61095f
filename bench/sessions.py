"""The processor time of a live crawl through Playwright's supported sessions, against our relay of DevTools commands.

    python bench/sessions.py [PAGES]

Both ways send the same commands for the same generated pages. Time is summed over Python, the driver and the browser.
"""

import asyncio
import json
import statistics
import sys
from contextlib import suppress
from unittest.mock import patch

import psutil
from endurance.faults import SOUND
from endurance.site import serving
from playwright.async_api import Error as PlaywrightError

from render.browser import chromium
from render.browser.cdp import Session
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target

ROUNDS = 3
WARM_UP_PAGES = 16


class Supported(chromium.Chromium):
    """Has Playwright make each context and page, and talks to the page through `new_cdp_session`."""

    def __init__(self, draws):
        super().__init__(draws)
        self.contexts, self.channels = {}, {}

    async def send(self, method, **params):
        context = self.contexts.get(params.get("browserContextId"))
        match method:
            case "Target.createBrowserContext":
                proxy = {"server": params["proxyServer"], "bypass": params["proxyBypassList"]}
                context = await self._browser.new_context(proxy=proxy, accept_downloads=False)
                self.contexts[id(context)] = context
                return {"browserContextId": id(context)}
            case "Target.createTarget":
                channel = await context.new_cdp_session(await context.new_page())
                target_id = (await channel.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
                self.channels[target_id] = channel
                return {"targetId": target_id}
            case "Target.disposeBrowserContext":
                with suppress(PlaywrightError):
                    await context.close()
        return {} if context else await super().send(method, **params)

    async def attach(self, target_id):
        channel = self.channels[target_id]

        async def transmit(text):
            command = json.loads(text)
            try:
                reply = {"result": await channel.send(command["method"], command["params"])}
            except PlaywrightError as error:
                reply = {"error": {"message": error.message}}
            session.receive(json.dumps({"id": command["id"], **reply}))

        session = Session(transmit)
        channel.on("event", lambda event: session.on_event(event["method"], event.get("params", {})))
        return session


def processor_s():
    """Of this process and its descendants, those that have ended included."""
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


async def ms_a_page(urls):
    async with Renderer(RenderOptions(concurrency=4)) as renderer:
        for batch in (urls[:WARM_UP_PAGES], urls[WARM_UP_PAGES:]):
            before = processor_s()
            statuses = {capture.status async for capture in renderer.captures(map(url_target, batch))}
            assert statuses == {"ok"}, statuses
        return 1000 * (processor_s() - before) / len(batch)


def main(pages=200):
    results = {chromium.Chromium: [], Supported: []}
    with serving([SOUND] * (WARM_UP_PAGES + pages)) as site:
        for _ in range(ROUNDS):
            for kind, times in results.items():
                with patch("render.browser.pool.Chromium", kind):
                    times.append(asyncio.run(ms_a_page(site.urls)))
    for name, times in zip(("relay", "supported"), results.values(), strict=True):
        print(f"{name}: median {statistics.median(times):.1f} ms a page of", *(f"{each:.1f}" for each in times))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
