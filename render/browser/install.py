"""Finds a Chromium on this machine, or gets one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from blocks.errors import BlocksiftError

BROWSER_VARIABLE = "BLOCKSIFT_BROWSER"

# Where Playwright puts each build below its browsers folder, and the names that the same build has on PATH.
SHELL_FILES = (
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/chrome-headless-shell.exe",
)
SHELL_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell")
FULL_FILES = ("chromium-*/*/chrome", "chromium-*/*/chrome.exe", "chromium-*/*/*.app/Contents/MacOS/*")
FULL_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
# On macOS and Windows, installed browsers are not on PATH.
MAC_APPLICATIONS = Path("/Applications")
MAC_NAMES = ("Chromium", "Google Chrome", "Microsoft Edge")
WINDOWS_FOLDER_VARIABLES = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
WINDOWS_FILES = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)

PLAYWRIGHT = (sys.executable, "-m", "playwright")
DEBIAN_PACKAGES = ("chromium-headless-shell", "fonts-noto-cjk", "libatomic1")  # the last for Playwright's Node


def find_browser() -> str:
    """The Chromium to run: the user's choice, else a headless shell, which is the faster build, else a full one."""
    if chosen := os.environ.get(BROWSER_VARIABLE):
        if path := shutil.which(os.path.expanduser(chosen)):  # noqa: PTH111 - on Windows, Python 3.11 takes no Path
            return path
        raise BlocksiftError(f"{BROWSER_VARIABLE} is {chosen!r}, which is no executable file: correct it or unset it")
    if path := next(_browsers(), None):
        return path
    raise BlocksiftError(f"no Chromium was found: run `blocksift install`, or set {BROWSER_VARIABLE} to one")


def install_browser(notify: Callable[[str], None]) -> str:
    """Gets a browser unless there is one already, and returns its path."""
    if not os.environ.get(BROWSER_VARIABLE) and not any(_browsers()):
        notify("Downloading Playwright's headless Chromium")
        if _succeeds(*PLAYWRIGHT, "install", "--only-shell", "chromium"):
            _complete_download(notify)
        else:
            notify(f"The download failed; installing {', '.join(DEBIAN_PACKAGES)} with apt-get instead")
            _install_debian_packages()
    return find_browser()


def _browsers() -> Iterator[str]:
    folder = _playwright_folder()
    for patterns, commands in ((SHELL_FILES, SHELL_COMMANDS), (FULL_FILES, FULL_COMMANDS)):
        files = [file for pattern in patterns for file in folder.glob(pattern)]
        # The folder is named for the revision, so this is newest first.
        files.sort(key=lambda file: (len(str(file)), str(file)), reverse=True)
        yield from filter(None, map(shutil.which, [*map(str, files), *commands]))
    yield from (str(file) for file in _installed_files() if file.is_file())


def _installed_files() -> list[Path]:
    """Where the installers of Chromium, Chrome and Edge put them, for one user or for all."""
    if sys.platform == "darwin":
        folders = [MAC_APPLICATIONS, Path.home() / "Applications"]
        return [folder / f"{name}.app/Contents/MacOS/{name}" for name in MAC_NAMES for folder in folders]
    if sys.platform == "win32":
        folders = [Path(os.environ[name]) for name in WINDOWS_FOLDER_VARIABLES if os.environ.get(name)]
        return [folder / file for file in WINDOWS_FILES for folder in folders]
    return []


def _playwright_folder() -> Path:
    """Where Playwright keeps its browsers. Asking Playwright itself would start its driver, which takes far longer."""
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0" and (package := find_spec("playwright")) and package.origin:
        return Path(package.origin).parent / "driver" / "package" / ".local-browsers"
    if chosen:
        return Path(chosen)
    caches = {
        "darwin": Path.home() / "Library" / "Caches",
        "win32": os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local",
    }
    return Path(caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ms-playwright")


def _complete_download(notify: Callable[[str], None]) -> None:
    """On a bare Linux the downloaded browser lacks its shared libraries and fonts."""
    if sys.platform != "linux" or _succeeds(find_browser(), "--version"):
        return
    notify("Installing the system libraries that the browser needs")
    if not _succeeds(*PLAYWRIGHT, "install-deps", "chromium"):
        raise BlocksiftError(f"the browser lacks system libraries: run `sudo {' '.join(PLAYWRIGHT)} install-deps`")


def _install_debian_packages() -> None:
    if not shutil.which("apt-get"):
        raise BlocksiftError(f"no browser could be downloaded: install Chromium, and set {BROWSER_VARIABLE} to it")
    apt = ("apt-get",) if os.geteuid() == 0 else ("sudo", "apt-get")
    _succeeds(*apt, "update")  # one unreachable repository fails the update, yet ours may be listed
    if not _succeeds(*apt, "install", "--yes", "--no-install-recommends", *DEBIAN_PACKAGES):
        raise BlocksiftError(f"no browser could be installed: run `sudo apt-get install {' '.join(DEBIAN_PACKAGES)}`")


def _succeeds(*command: str) -> bool:
    """Runs an installer with its progress on standard error, since standard output is for data."""
    return bool(shutil.which(command[0])) and subprocess.run(command, stdout=sys.__stderr__).returncode == 0
