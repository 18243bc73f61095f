"""The browser's command line, and what is required of a browser at the start."""

import shutil
import socket

import psutil
import pytest

from blocks.errors import BlocksiftError
from render.browser import chromium, memory
from render.browser.install import FULL_COMMANDS, find_browser
from render.browser.switches import switches
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target

BUILDS = {find_browser(), next(filter(None, map(shutil.which, FULL_COMMANDS)), find_browser())}
# The visit lasts until /hold is answered, which is once a packet has come or the peer has stopped trying.
CALLER = """<p>Text<script>const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:%d" }] });
peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && fetch("/gathered");
peer.createDataChannel("x"); peer.setLocalDescription(); fetch("/hold").then((reply) => reply.text())</script>"""


@pytest.mark.parametrize("build", sorted(BUILDS))
@pytest.mark.parametrize("with_policy", [True, False])
def test_webrtc_sends_nothing_around_the_proxy(build, with_policy, monkeypatch, new_server, renderers):
    """Without the policy the packet must arrive, which shows that the test can fail."""

    def visible_on_loopback(*kind):
        kept = [switch for switch in switches(*kind) if with_policy or "webrtc" not in switch]
        return [*kept, "--allow-loopback-in-peer-connection"]

    monkeypatch.setenv("BLOCKSIFT_BROWSER", build)
    monkeypatch.setattr(chromium, "switches", visible_on_loopback)
    site, packets = new_server(), []

    def hold(handler):
        while not (packets or site.hits("/gathered") or site.closing.is_set()):
            try:
                packets.append(listener.recv(100))
            except TimeoutError:
                continue
        handler.reply("")

    async def visit(url):
        async with Renderer(RenderOptions()) as renderer:
            return await renderer.capture(url_target(url))

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(0.05)
        site.route("/hold", hold)
        assert renderers.run(visit(site.page(CALLER % listener.getsockname()[1]))).status == "ok"
    assert (bool(packets), bool(site.hits("/gathered"))) == (not with_policy, with_policy)


def test_playwrights_feature_lists_are_added_to(renderers):
    async def command_line():
        browser = await chromium.Chromium.launch(False, lambda _: None, False, memory.OWN)
        processes = (await browser.send("SystemInfo.getProcessInfo"))["processInfo"]
        line = next(psutil.Process(each["id"]).cmdline() for each in processes if each["type"] == "browser")
        await browser.close()
        return " ".join(line).split()

    words = renderers.run(command_line())
    for name in ("--disable-features=", "--enable-features="):
        theirs, ours = (set(word.removeprefix(name).split(",")) for word in words if word.startswith(name))
        assert theirs < ours


def test_a_browser_without_the_relay_command_is_refused_at_the_start(renderers, monkeypatch):
    monkeypatch.setattr(chromium, "RELAY_COMMAND", "Target.removedCommand")
    with pytest.raises(BlocksiftError, match=r"lacks the DevTools command Target\.removedCommand"):
        renderers.run(chromium.Chromium.launch(False, lambda _: None, False, memory.OWN))
