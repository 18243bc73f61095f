"""A picture of the page that a tab has just read."""

from base64 import b64decode

from render.browser.tab import Tab
from render.snapshot.scripts import VIEWPORT
from render.visit import page_reader

MAX_SIDE_PX = 16_000
JPEG_QUALITY = 80


async def take_screenshot(tab: Tab) -> bytes:
    """A JPEG of the whole page, laid out as in its snapshot."""
    await page_reader.leave_open(tab.session.send)
    size = (await tab.session.send("Page.getLayoutMetrics"))["cssContentSize"]
    height = min(max(size["height"], VIEWPORT[1]), MAX_SIDE_PX)
    clip = {"x": 0, "y": 0, "width": min(size["width"], MAX_SIDE_PX), "height": height, "scale": 1}
    reply = await tab.session.send(
        "Page.captureScreenshot", format="jpeg", quality=JPEG_QUALITY, clip=clip, captureBeyondViewport=True
    )
    return b64decode(reply["data"])
