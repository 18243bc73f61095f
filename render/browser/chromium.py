"""One Chromium, which Playwright starts and owns: its launch, commands, health checks and shutdown."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright, async_playwright

from blocks.errors import BlocksiftError
from render.browser import cleanup, launcher
from render.browser.cdp import CommandError, LostBrowserError, Message, Session
from render.browser.install import find_browser
from render.browser.memory import MemoryLimits
from render.browser.pipes import MAX_SOCKET_FOLDER_BYTES, MessagePipe, PipeListener
from render.browser.switches import added_to, switches
from render.child_process import out_of_reach_of_ctrl_c

LAUNCH_TIMEOUT_S = 60
ANSWER_TIMEOUT_S = 20  # the browser process runs no page's code, so silence this long means that it hangs
CLOSE_TIMEOUT_S = 3
WATCH_EVERY_S = 0.5
_PROFILE = "profile"
_USE_PIPES = "--remote-debugging-pipe"
_UNWANTED_SWITCHES = ("--disable-popup-blocking",)
_NO_SANDBOX_SIGNS = ("sandboxing failed", "usable sandbox", "SUID sandbox")  # the bare word is in the command line too


class Chromium:
    """Made by `launch`. Once `lost`, it fails every command at once."""

    _playwright: Playwright
    _session: Session

    def __init__(self, draws: bool, limits: MemoryLimits) -> None:
        self.draws, self._limits = draws, limits
        self.user_agent = ""
        self.is_shell = False  # the headless shell, as against a full Chromium
        self.lost = asyncio.get_running_loop().create_future()
        self._listeners: list[PipeListener] = []  # one for each attempt to start
        self._processes: list[psutil.Process] = []  # the browser, then its ancestors up to the driver
        self._tasks: set[asyncio.Task[None]] = set()
        self._cleanup = subprocess.Popen(
            [sys.executable, "-I", "-S", cleanup.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            **out_of_reach_of_ctrl_c(),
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
            last_words = re.findall(r"\[err\] (.+)", str(error))[-1:]  # Playwright logs what the browser printed
            cause = "".join(last_words) or str(error).partition("\n")[0] or "it did not answer"
            raise BlocksiftError(
                f"could not start {executable}: {cause}; `blocksift install` gets a browser"
            ) from error
        finally:
            if not started:
                await chromium.close()
        return chromium

    async def _start(self, executable: str, ours: list[str], warn: Callable[[str], None]) -> None:
        folder = self._new_folder(None)
        try:
            self._playwright = await async_playwright().start()
        except Exception as error:  # Playwright has no class for this, and it would pass for the fault of one page
            raise BlocksiftError(f"could not start Playwright's driver, which says why above: {error}") from error
        command = [executable, *added_to(await self._playwrights_switches(folder), ours), "--no-startup-window"]
        if reason := await self._run_in_sandbox(command, folder):
            warn(f"Chromium's sandbox is off: {reason}")
            await self._run([*command, "--no-sandbox"], folder)
        self._session.on_event = lambda method, params: self.lose() if method == "died" else None
        version, info = await asyncio.gather(self.send("Browser.getVersion"), self.send("SystemInfo.getProcessInfo"))
        self.user_agent = version["userAgent"]
        self.is_shell = version["product"].startswith("Headless")
        self._adopt(next(process["id"] for process in info["processInfo"] if process["type"] == "browser"))
        self._in_background(self._keep_watch())

    def _new_folder(self, parent: str | None) -> str:
        """One that only this user can enter, and that goes with the browser."""
        folder = tempfile.mkdtemp(prefix="blocksift-", dir=parent)
        self._clean_up_later(folder)
        return folder

    async def _have_playwright_start(self, arguments: list[str] | None, folder: str) -> None:
        """Starts Python in a browser's place: with these arguments, or else with Playwright's own."""
        await self._playwright.chromium.launch_persistent_context(
            Path(folder, _PROFILE),
            executable_path=sys.executable,
            args=arguments,
            ignore_default_args=True if arguments else _UNWANTED_SWITCHES,
            chromium_sandbox=True,
            handle_sigint=False,
            artifacts_dir=folder,
        )

    async def _playwrights_switches(self, folder: str) -> list[str]:
        """No call returns them, but it logs them when a launch fails. Python refuses them and exits at once."""
        try:
            await self._have_playwright_start(None, folder)
        except PlaywrightError as error:
            if logged := re.search(r"<launching> .*? (--.*?) --user-data-dir=", error.message):
                # The log quotes nothing, so the profile's path cannot be read back from it.
                return [*re.split(r" (?=--)", logged[1]), f"--user-data-dir={Path(folder, _PROFILE)}", _USE_PIPES]
            raise
        raise AssertionError("Python passed for a browser")

    async def _run_in_sandbox(self, command: list[str], folder: str) -> str | None:
        """Returns the reason if there can be no sandbox, and then nothing runs."""
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            return "it cannot run as root"
        try:
            await self._run(command, folder)
        except PlaywrightError as error:
            if not any(sign in error.message for sign in _NO_SANDBOX_SIGNS):
                raise
            return "this system does not permit it"
        return None

    async def _run(self, command: list[str], folder: str) -> None:
        is_too_long = sys.platform != "win32" and len(os.fsencode(folder)) > MAX_SOCKET_FOLDER_BYTES
        self._listeners.append(listener := PipeListener(self._connect))
        address = await listener.start(self._new_folder("/tmp") if is_too_long else folder)
        await self._have_playwright_start(["-I", "-S", launcher.__file__, address, *command], folder)

    def _connect(
        self, to_browser: MessagePipe, from_browser: MessagePipe, to_driver: MessagePipe, from_driver: MessagePipe
    ) -> None:
        session = self._session = Session(to_browser.write)
        from_browser.on_message = session.receive
        from_browser.on_close = lambda: session.die(LostBrowserError())
        from_driver.on_message = lambda command: self._in_background(_pass_on(command, session, to_driver))

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _adopt(self, pid: int) -> None:
        process = psutil.Process(pid)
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
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                return await self._session.send(method, **params)
        except TimeoutError:
            self.lose()
            raise LostBrowserError from None

    async def attach(self, target_id: str) -> Session:
        attached = await self.send("Target.attachToTarget", targetId=target_id, flatten=True)
        return self._session.child(attached["sessionId"])

    def lose(self) -> None:
        """Marks the browser as dead, and fails its sessions."""
        if not self.lost.done():
            self.lost.set_result(None)
        if hasattr(self, "_session"):
            self._session.die(LostBrowserError())

    async def _keep_watch(self) -> None:
        """Notices a browser that hangs, and kills a renderer that passes the memory limit."""
        with suppress(LostBrowserError, CommandError):
            while True:
                await asyncio.sleep(WATCH_EVERY_S)
                processes = (await self.send("SystemInfo.getProcessInfo"))["processInfo"]
                self._limits.enforce(each["id"] for each in processes if each["type"] == "renderer" and each["id"])

    async def close(self) -> None:
        """Kills the browser, whose profile holds nothing worth saving, and waits until its files are removed."""
        self.lose()
        for task in self._tasks:
            task.cancel()
        assert self._cleanup.stdin
        with suppress(OSError, ValueError):  # the clean-up process is gone, or this is a second call
            self._cleanup.stdin.write(b"null\n")
        self._cleanup.stdin.close()
        for listener in self._listeners:
            listener.close()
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


async def _pass_on(command: Message, browser: Session, to_driver: MessagePipe) -> None:
    """Answers a command of Playwright's. It is not told of tabs, each of which it would stop and examine."""
    with suppress(LostBrowserError):
        try:
            is_withheld = command["method"] == "Target.setAutoAttach"
            result = {} if is_withheld else await browser.send(command["method"], **command.get("params", {}))
            to_driver.write({"id": command["id"], "result": result})
        except CommandError as error:
            to_driver.write({"id": command["id"], "error": {"message": str(error)}})
