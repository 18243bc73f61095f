"""A picture of the page that a tab has just read."""

from base64 import b64decode

from render.browser.tab import Tab
from render.options import Screenshot
from render.snapshot.scripts import VIEWPORT
from render.visit import page_reader

MAX_SIDE_PX = 16_000


async def take_screenshot(tab: Tab, asked: Screenshot) -> bytes:
    """A JPEG of the page, laid out as in its snapshot unless another viewport is asked for."""
    await page_reader.leave_open(tab.session.send)
    if asked.viewport:
        await _resize(tab, asked.viewport)
    viewport = asked.viewport or VIEWPORT
    size = (await tab.session.send("Page.getLayoutMetrics"))["cssContentSize"]
    width, height = (size["width"], max(size["height"], viewport[1])) if asked.whole_page else viewport
    clip = {"x": 0, "y": 0, "width": min(width, MAX_SIDE_PX), "height": min(height, MAX_SIDE_PX), "scale": 1}
    reply = await tab.session.send(
        "Page.captureScreenshot", format="jpeg", quality=asked.quality, clip=clip, captureBeyondViewport=True
    )
    if asked.viewport:
        await _resize(tab, VIEWPORT)  # for the tab's next page
    return b64decode(reply["data"])


async def _resize(tab: Tab, size: tuple[int, int]) -> None:
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    await tab.session.send("Emulation.setDeviceMetricsOverride", **metrics)
