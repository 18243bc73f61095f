"""`blocksift mcp`: the MCP server on standard input and output."""

import asyncio
import os
import signal

from blocksift.service.shared_extractor import SharedExtractor
from blocksift.service.tools import mcp_server

LAST_ANSWER_S = 0.5  # from a page's end until its answer has been written


async def serve_stdio(extractor: SharedExtractor) -> None:
    """Runs until its input ends. After SIGTERM or Ctrl-C it answers the calls in progress, and ends the process.

    The browser starts with the first page, since a client starts its servers whether or not it will use them.
    """
    loop = asyncio.get_running_loop()
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(signalled.set))
    async with extractor:
        serving = asyncio.create_task(mcp_server(extractor, one_caller=True).run_stdio_async())
        await asyncio.wait((serving, asyncio.create_task(signalled.wait())), return_when=asyncio.FIRST_COMPLETED)
        if serving.done():
            return serving.result()
        await extractor.queue.close()
        await asyncio.sleep(LAST_ANSWER_S)
    os._exit(0)  # the SDK reads its input on a thread that cannot be interrupted, and Python would wait for that
