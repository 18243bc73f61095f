"""Fetches a file with the browser's network stack, for servers that Python's HTTP client cannot talk to."""

import asyncio
from base64 import b64decode
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from blocks.urls import endpoint
from render.browser.cdp import CommandError, Message, response_fields
from render.browser.pool import Pool
from render.browser.tab import DOCUMENTS, Kind, Tab
from render.network.exchange import HttpRequest, Reply
from render.options import RenderOptions
from render.status import PassingError, judge_net_error

FIRST_READ_BYTES = 1024
READ_BYTES = 256 * 1024


async def get(pool: Pool, options: RenderOptions, request: HttpRequest) -> Reply:
    """Follows no redirect, and renders nothing. Raises PageError if no answer comes.

    The tab is not borrowed from the pool: the page that waits for this file may hold the pool's last one.
    """
    browser = await asyncio.shield(pool.warm_up(options.screenshots))
    tab = Tab(browser, Kind(live=True, scripts=False, draws=browser.draws), options.proxy, pool.login)
    try:
        await tab.open()
        download = _Download(tab, request)
        return await tab.perform(download.run(), download.on_request)
    except CommandError as error:
        raise PassingError("network_error", "the browser could not fetch the file") from error
    finally:
        await tab.close()


class _Download:
    def __init__(self, tab: Tab, request: HttpRequest) -> None:
        self._tab, self._request = tab, request
        self._reply: Reply | None = None

    async def run(self) -> Reply:
        tab = self._tab
        tab.proxy.begin(self._request.permit)
        await tab.intercept(DOCUMENTS)
        failure = await tab.navigate(self._request.url)  # which ends when `on_request` aborts it
        if self._reply is None:
            raise tab.proxy.failures.get(endpoint(self._request.url)) or judge_net_error(failure or "no answer")
        return self._reply

    async def on_request(self, paused: Message) -> None:
        if "responseErrorReason" in paused:
            await self._tab.proceed(paused)
        elif "responseStatusCode" in paused:
            code = paused["responseStatusCode"]
            fields = response_fields(paused)
            try:
                self._reply = Reply(self._request.url, code, fields, await self._body(paused) if code < 300 else b"")
            finally:
                await self._tab.abort(paused)
        else:
            await self._tab.proceed(paused, self._request.headers)

    async def _body(self, paused: Message) -> bytes:
        body, limit = bytearray(), self._request.limit_bytes
        async with aclosing(response_chunks(self._tab, paused)) as chunks:
            while len(body) < limit and (chunk := await anext(chunks, None)) is not None:
                body += chunk
        return bytes(body[:limit])


async def response_chunks(tab: Tab, paused: Message) -> AsyncGenerator[bytes, None]:
    """The body of a paused response, which the page can then no longer have. The first chunk is small."""
    send, size = tab.session.send, FIRST_READ_BYTES
    stream = (await send("Fetch.takeResponseBodyAsStream", requestId=paused["requestId"]))["stream"]
    with suppress(GeneratorExit):
        is_over = False
        while not is_over:
            chunk = await send("IO.read", handle=stream, size=size)
            is_over, size = chunk["eof"], READ_BYTES
            yield b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
    await send("IO.close", handle=stream)
