"""Keeps the mark `browser` true, so that `-m "not browser"` needs no Chromium.

A test gets the mark if it uses a fixture that has a browser, or if its module imports a way to run the whole product.
Any other test finds a stand-in for Chromium, and fails if it starts it.
"""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest

import blocksift
from render.browser.install import BROWSER_VARIABLE
from render.renderer import Renderer
from tests.blocksift.service.running import running
from tests.blocksift.sites import run, started

BROWSER_FIXTURES = {"renderers", "browser_type", "service"}
STARTERS = (blocksift, blocksift.crawl, blocksift.extract, blocksift.Extractor, Renderer, run, started, running)
STAND_IN = pytest.StashKey[Path]()


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="no-browser-")
    config.add_cleanup(folder.cleanup)
    stand_in = config.stash[STAND_IN] = Path(folder.name, "chromium")
    stand_in.write_text('#!/bin/sh\n: > "$0.started"\nexit 1\n')
    stand_in.chmod(0o755)


def pytest_itemcollected(item):
    imported = set(map(id, vars(item.module).values()))
    if BROWSER_FIXTURES.intersection(item.fixturenames) or imported.intersection(map(id, STARTERS)):
        item.add_marker("browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if item.get_closest_marker("browser"):
        return (yield)
    with patch.dict(os.environ, {BROWSER_VARIABLE: str(item.config.stash[STAND_IN])}):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    trace = item.config.stash[STAND_IN].with_suffix(".started")
    if trace.exists():
        trace.unlink()
        report.outcome, report.longrepr = "failed", "this test starts a browser: give it @pytest.mark.browser"
    return report
