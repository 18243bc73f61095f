"""Turns a page's main column into its outcome, inside the frame of an ordinary site."""

import pytest

from blocks.stages import Choices
from blocksift.pipeline.page import analyse, decide

FRAME = """<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{title}</title>{head}
<style>body {{font: 16px/1.5 sans-serif; margin: 0}} main {{width: 900px; margin: auto}}</style>
<nav><a href="/">Home</a> <a href="/all">Everything</a> <a href="/about">About</a></nav>
<main><h1>{title}</h1>{main}</main><footer><a href="/terms">Terms</a> © Harbour Society</footer>"""


@pytest.fixture(scope="session")
def capture_main(capture_html):
    def capture(main, title="Which paint for a wooden hull?", language="en", head=""):
        return capture_html(FRAME.format(main=main, title=title, language=language, head=head))

    return capture


@pytest.fixture(scope="session")
def document_of(capture_main):
    def read(main, drop=(), **frame):
        capture = capture_main(main, **frame)
        return decide(capture, analyse(capture), Choices(drop=drop)).document

    return read
