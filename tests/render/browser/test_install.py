import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from blocks.errors import BlocksiftError
from blocksift import extract
from render.browser import install
from render.browser.install import find_browser, install_browser


@pytest.fixture
def program(tmp_path, monkeypatch):
    """A machine without a browser, and a way to put programs on it."""
    monkeypatch.delenv("BLOCKSIFT_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "playwright"))

    def program(name, script=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return program


@pytest.fixture
def failing_download(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:  # it refuses every request
        for name in [name for name in os.environ if name.lower().endswith(("_proxy", "_download_host"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def test_the_users_choice_then_the_newest_headless_shell_then_a_full_browser(program, monkeypatch):
    for better in [
        "bin/chromium",
        "playwright/chromium-1260/chrome-linux64/chrome",
        "bin/chromium-headless-shell",
        "playwright/chromium_headless_shell-999/linux64/chrome-headless-shell",
        "playwright/chromium_headless_shell-1260/linux64/chrome-headless-shell",
    ]:
        assert program(better) == find_browser()
    monkeypatch.setenv("BLOCKSIFT_BROWSER", chosen := program("mine"))
    assert find_browser() == chosen


@pytest.mark.parametrize(
    ("platform", "worst_first"),
    [
        (
            "darwin",
            [
                "all/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                "home/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "all/Google Chrome.app/Contents/MacOS/Google Chrome",
            ],
        ),
        (
            "win32",
            [
                "x86/Microsoft/Edge/Application/msedge.exe",
                "all/Google/Chrome/Application/chrome.exe",
                "home/Google/Chrome/Application/chrome.exe",
            ],
        ),
    ],
)
def test_an_installed_chrome_or_edge_is_found(program, monkeypatch, tmp_path, platform, worst_first):
    monkeypatch.setattr(install, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(install, "MAC_APPLICATIONS", tmp_path / "all")
    for name, folder in {
        "HOME": "home",
        "LOCALAPPDATA": "home",
        "PROGRAMFILES": "all",
        "PROGRAMFILES(X86)": "x86",
    }.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    for better in [*worst_first, "bin/chromium-headless-shell"]:
        assert program(better) == find_browser()


def test_without_a_browser_the_error_says_what_to_run(program):
    with pytest.raises(BlocksiftError, match="run `blocksift install`"):
        find_browser()


def test_a_wrong_choice_is_not_passed_over(program, monkeypatch):
    program("bin/chromium")
    monkeypatch.setenv("BLOCKSIFT_BROWSER", "chromum")
    with pytest.raises(BlocksiftError, match="BLOCKSIFT_BROWSER is 'chromum'"):
        install_browser(pytest.fail)


def test_a_browser_that_is_there_is_not_installed_again(program):
    assert program("bin/chromium") == install_browser(pytest.fail)


def test_debians_packages_are_installed_when_the_download_fails(program, failing_download, tmp_path):
    shell = tmp_path / "bin/chromium-headless-shell"
    program("bin/sudo", '"$@"')
    program("bin/apt-get", f'echo "$@" > {shell}; /bin/chmod +x {shell}')
    assert install_browser(lambda _: None) == str(shell)
    assert shell.read_text().split()[-3:] == ["chromium-headless-shell", "fonts-noto-cjk", "libatomic1"]


def test_a_driver_that_cannot_start_is_no_fault_of_the_page(program, monkeypatch):
    monkeypatch.setenv("BLOCKSIFT_BROWSER", program("bin/chromium"))
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", program("bin/node", "exit 127"))
    with pytest.raises(BlocksiftError, match="could not start Playwright's driver"):
        extract(html="<p>Some words.")
