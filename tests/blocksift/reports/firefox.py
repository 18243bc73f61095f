"""Firefox, with the verbs of `browsers.Chromium`. Playwright cannot drive a stock Firefox, so Marionette does."""

import shutil
import socket
from contextlib import contextmanager

from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.blocksift.reports.browsers import FINDERS, SETTLED
from tests.blocksift.sites import PATIENCE_S

FIREFOX_KEYS = {"Tab": Keys.TAB, "Escape": Keys.ESCAPE, "Enter": Keys.RETURN, "Shift": Keys.SHIFT}
SIZE = {"width": 1280, "height": 720}


class Firefox:
    def __init__(self, marionette):
        self._marionette = marionette

    def open(self, path):
        self._marionette.navigate(path.as_uri())

    def click(self, selector):
        self._marionette.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, *keys):
        actions = self._marionette.actions.sequence("key", "keyboard")
        for key in keys:
            held = [FIREFOX_KEYS.get(name, name) for name in key.split("+")]
            for each in held:
                actions.key_down(each)
            for each in reversed(held):
                actions.key_up(each)
        actions.perform()

    def value(self, expression):
        return self._marionette.execute_script(f"{FINDERS} return {SETTLED}.then(() => {expression});", sandbox=None)


@contextmanager
def started_firefox(folder):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need Firefox: `make test` installs it"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    marionette = Marionette(
        bin=program,
        port=port,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
        startup_timeout=PATIENCE_S,
        prefs={"network.dns.disabled": True},  # it opens only files
    )
    try:
        marionette.start_session()
        marionette.set_window_rect(**SIZE)
        yield Firefox(marionette)
    finally:
        marionette.cleanup()
