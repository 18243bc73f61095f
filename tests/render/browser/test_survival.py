"""A fault costs its own page at most, and nothing outlives a run."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from render.browser import chromium, memory, pool
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target

CRAWL = """import asyncio, sys
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.targets import url_target
async def main():
    async with Renderer(RenderOptions()) as renderer:
        await renderer.capture(url_target(sys.argv[1]))
asyncio.run(main())"""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met


def is_running(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def trickle(handler):
    handler.reply("<p>Start", headers={"Content-Length": None})
    while not handler.server.closing.wait(0.1):
        handler.wfile.write(b".")


@pytest.fixture
def own_run(renderers):
    """Runs URLs on a renderer of this test's own. `own_run.processes()` are the ones that it has started."""
    before = set(psutil.Process().children(recursive=True))
    roots = set(psutil.Process().children())

    def run(urls, notify=lambda message: None, **options):
        async def collect():
            async with Renderer(RenderOptions(**options), notify) as renderer:
                return {item.url: item async for item in renderer.captures(map(url_target, urls))}

        items = renderers.run(collect())
        return [items[url] for url in urls]

    def processes():
        new = set(psutil.Process().children()) - roots
        return [process for root in new for process in [root, *root.children(recursive=True)] if process not in before]

    run.processes = processes
    yield run
    assert eventually(lambda: not processes())


def test_pages_that_never_finish_time_out_and_their_neighbours_do_not(capture_all, capture, new_server, text_of):
    spin = "<script>for (;;);</script>"
    site = new_server()
    urls = [
        new_server().page(spin),
        new_server().page(trickle),
        new_server().page(lambda handler: handler.server.closing.wait()),
        site.page(f"<iframe src={site.page(spin)}></iframe>"),
    ]
    items = capture_all(urls, timeout_s=5)
    assert [item.status for item in items] == ["timeout"] * 4
    assert text_of(capture(site.page("<p>Fine"), timeout_s=5)) == "Fine"


@pytest.mark.parametrize(
    "script",
    [
        "alert(1); confirm(2); prompt(3)",
        "for (let i = 0; i < 50; i++) open(location.href)",
        "Object.assign(document.createElement('a'), { href: location.href, target: '_blank' }).click()",
        "Object.assign(document.createElement('a'), { href: 'data:,x', download: 'x' }).click()",
        "onload = () => location.reload()",
        "setTimeout(() => location.search = Math.random(), 10)",
        "history.back(); close(); print()",
        "onbeforeunload = onpagehide = onunload = () => { for (;;); }",
        "onload = () => { document.open(); document.write('<p>Text'); document.close(); }",
    ],
)
def test_a_page_that_misbehaves_is_still_read_and_so_is_the_next(capture, server, text_of, script):
    url = server.page(f"<p>Text</p><script>{script}</script>")
    assert text_of(capture(url)) == "Text"
    assert len(server.hits(url)) <= 3
    assert text_of(capture(server.page("<p>Next"))) == "Next"


def test_a_memory_bomb_costs_its_page(own_run, server, monkeypatch):
    monkeypatch.setattr(memory, "OWN", memory.MemoryLimits(memory.OWN.heap_flags, 400 << 20))
    bomb = server.page("<script>for (const held = []; ; ) held.push(new Uint8Array(1e7).fill(1))</script>")
    assert [item.status for item in own_run([bomb, server.page("<p>Text")])] == ["crashed", "ok"]


@pytest.mark.parametrize(
    ("victim", "blow"),
    [
        ("renderer", signal.SIGKILL),
        ("browser", signal.SIGKILL),
        ("driver", signal.SIGKILL),
        ("launcher", signal.SIGKILL),
        ("browser", signal.SIGSTOP),
    ],
)
def test_the_death_of_a_process_loses_no_page(own_run, new_server, monkeypatch, victim, blow):
    if blow == signal.SIGSTOP:
        monkeypatch.setattr(chromium, "ANSWER_TIMEOUT_S", 4)
    site, struck = new_server(), []

    def role(process):
        line = " ".join(process.cmdline())
        if "--type=" in line:
            return "renderer" if "--type=renderer" in line else None
        if "launcher.py" in line:
            return "launcher"
        return "driver" if "run-driver" in line else "browser" if "--user-data-dir" in line else None

    def strike(handler):
        if not struck:
            struck.extend(process for process in own_run.processes() if role(process) == victim)
            for process in struck:
                with suppress(psutil.Error):
                    process.send_signal(blow)
        handler.reply("<p>Text")

    items = own_run([site.page("<p>Text"), site.page(strike), *(site.page("<p>Text") for _ in range(3))])
    assert struck
    assert [item.status for item in items] == ["ok"] * 5


def test_a_browser_that_can_start_no_more_tabs_is_replaced(own_run, new_server, monkeypatch):
    monkeypatch.setattr(pool, "VISITS_PER_TAB", 1)
    monkeypatch.setattr(pool, "OPEN_TIMEOUT_S", 4)
    site, stopped = new_server(), []

    def stop_what_starts_tabs(handler):
        if not stopped:
            stopped.extend(process for process in own_run.processes() if "--type=zygote" in " ".join(process.cmdline()))
            for process in stopped:
                process.suspend()
        handler.reply("<p>Text")

    items = own_run([site.page(stop_what_starts_tabs), site.page("<p>Text")], concurrency=1)
    assert stopped
    assert [item.status for item in items] == ["ok", "ok"]


def test_tabs_and_browsers_are_replaced_as_they_age(own_run, new_server, monkeypatch):
    monkeypatch.setattr(pool, "VISITS_PER_TAB", 2)
    monkeypatch.setattr(pool, "VISITS_PER_BROWSER", 5)
    site, drivers, notes = new_server(), set(), []

    def answer(handler):
        drivers.update(child for child in psutil.Process().children() if "node" in child.name())
        handler.reply("<p>Text")

    before = set(psutil.Process().children())
    assert {item.status for item in own_run([site.page(answer) for _ in range(8)], notes.append)} == {"ok"}
    assert len(drivers - before) == 2
    if os.geteuid() == 0:
        assert notes == ["Chromium's sandbox is off: it cannot run as root"]


def test_the_sandbox_is_on_unless_the_user_is_told(own_run, new_server, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)  # so that it is tried; for a real root Chromium then refuses
    switches, notes = set(), []

    def answer(handler):
        switches.update(word for process in own_run.processes() for word in " ".join(process.cmdline()).split())
        handler.reply("<p>Text")

    assert own_run([new_server().page(answer)], notes.append)[0].status == "ok"
    is_off = "--no-sandbox" in switches
    assert notes == ["Chromium's sandbox is off: this system does not permit it"] * is_off
    assert is_off or os.getuid() != 0


BLOWS = [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL), (os.killpg, signal.SIGINT)]


@pytest.mark.parametrize(("send", "blow"), BLOWS)
def test_nothing_outlives_a_run_killed_as_its_browser_starts(new_server, tmp_path_factory, send, blow):
    temporary = tmp_path_factory.mktemp("t")
    url = new_server().page(lambda handler: handler.server.closing.wait())
    environment = {**os.environ, "TMPDIR": str(temporary)}

    def browsers():
        lines = ((process, " ".join(process.info["cmdline"] or ())) for process in psutil.process_iter(["cmdline"]))
        return [process for process, line in lines if f"--user-data-dir={temporary}/" in line]

    with subprocess.Popen([sys.executable, "-c", CRAWL, url], env=environment, start_new_session=True) as run:
        assert eventually(browsers)
        send(run.pid, blow)
    assert eventually(lambda: not browsers() and not list(temporary.iterdir()))


@pytest.mark.parametrize(("send", "blow"), BLOWS)
def test_nothing_outlives_a_killed_run(new_server, tmp_path_factory, send, blow):
    asked, temporary = threading.Event(), tmp_path_factory.mktemp("t")
    site = new_server()
    site.route("/mark", lambda handler: (asked.set(), handler.reply("")))
    url = site.page("<script src=/mark></script><script>for (;;);</script>")
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", CRAWL, url], env=environment, start_new_session=True) as run:
        assert asked.wait(60)
        family = psutil.Process(run.pid).children(recursive=True)
        assert list(temporary.iterdir())
        send(run.pid, blow)
    assert eventually(lambda: not any(map(is_running, family)))
    assert list(temporary.iterdir()) == []
