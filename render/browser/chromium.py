"""One Chromium with its own Playwright driver: its launch, commands, health checks and shutdown."""

import asyncio
import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil
from playwright.async_api import Browser, BrowserType, CDPSession, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from blocks.errors import BlocksiftError
from render.browser import cleanup
from render.browser.cdp import CommandError, LostBrowserError, Message, Session
from render.browser.install import BROWSER_VARIABLE, find_browser
from render.browser.memory import MemoryLimits
from render.browser.switches import added_to, switches
from render.status import PassingError

LAUNCH_TIMEOUT_S = 60
ANSWER_TIMEOUT_S = 20  # the browser process runs no page's code, so silence this long means that it hangs
CLOSE_TIMEOUT_S = 3
WATCH_EVERY_S = 0.5
# All traffic with tabs goes through this command, although it is marked deprecated. Playwright gives a supported
# session only for a page that it manages itself, and that takes more processor time (bench/sessions.py).
RELAY_COMMAND = "Target.sendMessageToTarget"


class Chromium:
    """Made by `launch`. Once `lost`, it fails every command at once."""

    _playwright: Playwright
    _browser: Browser
    _channel: CDPSession

    def __init__(self, draws: bool, limits: MemoryLimits) -> None:
        self.draws, self._limits = draws, limits
        self.user_agent = ""
        self.is_shell = False  # the headless shell, as against a full Chromium
        self.lost = asyncio.get_running_loop().create_future()
        self._sessions: dict[str, Session] = {}
        self._processes: list[psutil.Process] = []  # the browser, then its ancestors up to the driver
        self._watch: asyncio.Task[None] | None = None
        self._cleanup = subprocess.Popen(
            [sys.executable, "-I", "-S", cleanup.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            bufsize=0,
        )

    @classmethod
    async def launch(cls, draws: bool, warn: Callable[[str], None], isolated: bool, limits: MemoryLimits) -> "Chromium":
        """With `draws`, the browser loads images and fonts and paints its pages. `isolated`: see `switches`."""
        executable = find_browser()
        chromium = cls(draws, limits)
        started = False
        try:
            async with asyncio.timeout(LAUNCH_TIMEOUT_S):
                await chromium._start(executable, switches(draws, isolated, limits.heap_flags), warn)
            started = True
        except (PlaywrightError, OSError, psutil.Error, LostBrowserError) as error:
            cause = str(error).partition("\n")[0] or "it did not answer"
            raise BlocksiftError(
                f"could not start {executable}: {cause}; `blocksift install` gets a browser"
            ) from error
        finally:
            if not started:
                await chromium.close()
        return chromium

    async def _start(self, executable: str, ours: list[str], warn: Callable[[str], None]) -> None:
        folder = tempfile.mkdtemp(prefix="blocksift-")
        self._clean_up_later(folder)
        self._playwright = await async_playwright().start()
        self._browser = await _launch(self._playwright.chromium, executable, ours, folder, warn)
        self._browser.on("disconnected", lambda _: self.lose())
        self._channel = await self._browser.new_browser_cdp_session()
        self._channel.on("Target.receivedMessageFromTarget", _with_signature(self._receive))
        self._channel.on("Target.detachedFromTarget", self._detached)
        version, info = await asyncio.gather(self.send("Browser.getVersion"), self.send("SystemInfo.getProcessInfo"))
        self.user_agent = version["userAgent"]
        self.is_shell = version["product"].startswith("Headless")
        self._adopt(next(process["id"] for process in info["processInfo"] if process["type"] == "browser"))
        await self._require_relay(executable)
        self._watch = asyncio.create_task(self._keep_watch())

    async def _require_relay(self, executable: str) -> None:
        """A browser that has the command complains of the missing parameters instead."""
        try:
            await self._channel.send(RELAY_COMMAND)
        except PlaywrightError as error:
            if "wasn't found" in error.message:
                raise BlocksiftError(
                    f"{executable} lacks the DevTools command {RELAY_COMMAND}, which blocksift needs: "
                    f"upgrade blocksift, or set {BROWSER_VARIABLE} to an older Chromium"
                ) from error

    def _adopt(self, pid: int) -> None:
        process = psutil.Process(pid)
        for profile in cleanup.profile_in(" ".join(process.cmdline())):
            self._clean_up_later(profile)
        self._clean_up_later(os.getpgid(pid) if hasattr(os, "getpgid") else pid)
        while process and process.pid != os.getpid():
            self._processes.append(process)
            process = process.parent()
        if not process:
            del self._processes[1:]  # a launcher detached the browser, so those ancestors are not ours

    def _clean_up_later(self, group_or_folder: int | str) -> None:
        assert self._cleanup.stdin
        self._cleanup.stdin.write(json.dumps(group_or_folder).encode() + b"\n")

    async def send(self, method: str, **params: object) -> Message:
        if self.lost.done():
            raise LostBrowserError
        call = asyncio.ensure_future(self._channel.send(method, params))
        call.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait((call, self.lost), timeout=ANSWER_TIMEOUT_S, return_when=asyncio.FIRST_COMPLETED)
        if call.done() and not call.exception():
            return call.result()
        if call.done() and "Protocol error" in str(call.exception()):
            raise CommandError(f"{method} was declined")
        call.cancel()
        self.lose()
        raise LostBrowserError

    async def attach(self, target_id: str) -> Session:
        session_id = (await self.send("Target.attachToTarget", targetId=target_id, flatten=False))["sessionId"]
        session = Session(lambda text: self.send(RELAY_COMMAND, sessionId=session_id, message=text))
        self._sessions[session_id] = session
        return session

    def _receive(self, event: Message) -> None:
        if session := self._sessions.get(event["sessionId"]):
            session.receive(event["message"])

    def _detached(self, event: Message) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.die(PassingError("crashed", "the tab closed"))

    def lose(self) -> None:
        """Marks the browser as dead, and fails its sessions."""
        if not self.lost.done():
            self.lost.set_result(None)
        while self._sessions:
            self._sessions.popitem()[1].die(LostBrowserError())

    async def _keep_watch(self) -> None:
        """Notices a dead driver, which raises no event, and kills a renderer that passes the memory limit."""
        with suppress(LostBrowserError, CommandError):
            while True:
                await asyncio.sleep(WATCH_EVERY_S)
                processes = (await self.send("SystemInfo.getProcessInfo"))["processInfo"]
                self._limits.enforce(each["id"] for each in processes if each["type"] == "renderer" and each["id"])

    async def close(self) -> None:
        """Kills the browser, whose profile holds nothing worth saving, and waits until its files are removed."""
        self.lose()
        if self._watch:
            self._watch.cancel()
        assert self._cleanup.stdin
        with suppress(OSError, ValueError):  # the clean-up process is gone, or this is a second call
            self._cleanup.stdin.write(b"null\n")
        self._cleanup.stdin.close()
        if hasattr(self, "_playwright"):
            stopping = asyncio.ensure_future(self._playwright.stop())
            stopping.add_done_callback(lambda done: done.cancelled() or done.exception())
            if not (await asyncio.wait((stopping,), timeout=CLOSE_TIMEOUT_S))[0]:
                for process in self._processes:
                    with suppress(psutil.Error):
                        process.kill()
                await asyncio.wait((stopping,), timeout=CLOSE_TIMEOUT_S)
        while self._cleanup.poll() is None:
            await asyncio.sleep(0.005)


def _with_signature(listener: Callable[[Message], None]) -> Callable[[Message], None]:
    """Playwright inspects a listener anew for each event, which otherwise takes longer than handling it."""
    signed = partial(listener)
    vars(signed)["__signature__"] = inspect.signature(listener)
    return signed


async def _playwright_command_line(kind: BrowserType, folder: str) -> str:
    """Text that quotes the switches which Playwright gives a browser.

    It has no call that returns them, but logs them when a launch fails. Python refuses them and exits at once.
    """
    try:
        await kind.launch(executable_path=sys.executable, handle_sigint=False, artifacts_dir=folder)
    except PlaywrightError as error:
        return error.message
    return ""


async def _launch(
    kind: BrowserType, executable: str, ours: list[str], folder: str, warn: Callable[[str], None]
) -> Browser:
    arguments = added_to(await _playwright_command_line(kind, folder), ours)

    async def start(sandbox: bool) -> Browser:
        return await kind.launch(
            executable_path=executable,
            args=[*arguments, cleanup.MARK + folder],
            ignore_default_args=["--disable-popup-blocking"],
            chromium_sandbox=sandbox,
            handle_sigint=False,
            artifacts_dir=folder,
        )

    if hasattr(os, "geteuid") and os.geteuid() == 0:
        reason = "it cannot run as root"
    else:
        try:
            return await start(sandbox=True)
        except PlaywrightError as error:
            # The message quotes the command line too, so the word alone would be no evidence.
            if not any(sign in error.message for sign in ("sandboxing failed", "usable sandbox", "SUID sandbox")):
                raise
        reason = "this system does not permit it"
    warn(f"Chromium's sandbox is off: {reason}")
    return await start(sandbox=False)
