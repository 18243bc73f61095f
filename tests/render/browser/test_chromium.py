"""The browser's command line, its start, and the pipes to it."""

import os
import random
import re
import shutil
import socket
import tempfile
from itertools import pairwise, takewhile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from blocks.errors import BlocksiftError
from render.browser import chromium, launcher, memory
from render.browser.install import FULL_COMMANDS, find_browser
from render.browser.pipes import MAX_MESSAGE_BYTES, MessagePipe
from render.browser.switches import switches
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target
from render.target import PageError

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


def test_the_browser_has_playwrights_switches_and_ours_and_nothing_listens(renderers, tmp_path, monkeypatch):
    temporary = tmp_path / ("a folder --whose name is too long for a socket " * 3).strip()
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    def listening(processes):
        found = (each for process in processes for each in process.net_connections("inet"))
        return {each.laddr for each in found if each.status == psutil.CONN_LISTEN}

    async def examine():
        before = listening([psutil.Process()])
        browser = await chromium.Chromium.launch(False, lambda _: None, False, memory.OWN)
        try:
            processes = (await browser.send("SystemInfo.getProcessInfo"))["processInfo"]
            own = next(psutil.Process(each["id"]) for each in processes if each["type"] == "browser")
            family = [own, *takewhile(lambda parent: parent.pid != os.getppid(), own.parents())]
            assert listening(family) <= before
            lines = [process.cmdline() for process in family]
            assert any("run-driver" in line for line in lines)
            address = next(line[line.index(launcher.__file__) + 1] for line in lines if launcher.__file__ in line)
            assert Path(address).parent.stat().st_mode & 0o077 == 0
            with socket.socket(socket.AF_UNIX) as late, pytest.raises((ConnectionRefusedError, FileNotFoundError)):
                late.connect(address)
            return " ".join(lines[0]), address
        finally:
            await browser.close()

    line, address = renderers.run(examine())
    (disabled,) = re.findall(r"--disable-features=(\S+)", line)
    assert {"MediaRouter", "Prerender2"} < set(disabled.split(","))
    assert f"--user-data-dir={temporary}/" in line
    assert "--disable-popup-blocking" not in line
    assert not Path(address).parent.exists()
    assert not list(temporary.iterdir())


def test_a_message_that_is_too_long_for_the_pipe_costs_only_itself(renderers):
    async def send_both():
        browser = await chromium.Chromium.launch(False, lambda _: None, False, memory.OWN)
        try:
            with pytest.raises(PageError, match="limit"):
                await browser.send("Browser.getVersion", padding="x" * MAX_MESSAGE_BYTES)
            return await browser.send("Browser.getVersion", padding="x" * (MAX_MESSAGE_BYTES - 100))
        finally:
            await browser.close()

    assert "product" in renderers.run(send_both())


def test_a_program_that_is_no_browser_is_refused_at_the_start(renderers, monkeypatch, tmp_path):
    program = tmp_path / "browser"
    program.write_text("#!/bin/sh\necho a library is missing >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setenv("BLOCKSIFT_BROWSER", str(program))
    with pytest.raises(BlocksiftError, match=r"could not start .*: a library is missing;"):
        renderers.run(chromium.Chromium.launch(False, lambda _: None, False, memory.OWN))


@pytest.mark.parametrize("seed", range(5))
def test_messages_arrive_whole_however_the_pipe_cuts_them(seed):
    messages = [{"id": 1, "text": "中文\0"}, {"id": 2, "text": "half \ud83d"}, {"id": 3, "text": "x" * 500}]
    sent, received, names = bytearray(), [], []
    sender, receiver = MessagePipe(None), MessagePipe(lambda name, pipe: names.append(name))
    sender.connection_made(SimpleNamespace(write=sent.extend, is_closing=lambda: False))
    receiver.connection_made(SimpleNamespace(write=lambda data: None))
    receiver.on_message = received.append
    sent += b'from browser\0{"cut short\0'
    for message in messages:
        sender.write(message)
    cuts = [0, *sorted(random.Random(seed).sample(range(len(sent)), seed * 20)), len(sent)]
    for start, end in pairwise(cuts):
        receiver.data_received(bytes(sent[start:end]))
    assert (names, received) == (["from browser"], messages)
