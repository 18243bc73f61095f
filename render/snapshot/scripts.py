"""Assembles the scripts that run in a page from their source files."""

import json
from functools import cache
from importlib.resources import files

from blocks.hosts import PAGE_RULES
from blocks.text import CJK

WORLD = "blocksift"  # the isolated world, where the page's scripts cannot reach ours
VIEWPORT = (1280, 900)
MAX_ELEMENTS = 500_000
_READER = "prose loading frames changes sequel wait scroll press links served settle".split()


@cache
def source(*names: str) -> str:
    """The files' text, less the comments and indentation that would travel with every page."""
    paths = (files("render.snapshot") / f"{name}.js" for name in names)
    lines = (line.strip() for path in paths for line in path.read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))


def walk_function() -> str:
    """A JavaScript function of the URL, or null, that a page can keep: compiled code then serves many snapshots."""
    options = json.dumps({"maxElements": MAX_ELEMENTS, "hosts": PAGE_RULES, "cjk": CJK})
    # The files only declare things, so their order does not matter.
    parts = sorted(f"walk/{path.name.removesuffix('.js')}" for path in (files("render.snapshot") / "walk").iterdir())
    return f"(url, leaveOpen) => {{\n{source(*parts)}\nreturn takeSnapshot({{ url, leaveOpen, ...{options} }});\n}}"


@cache
def reader_script() -> str:
    """Defines `reader` in our world. A tab runs it in each new document, so it is sent and compiled only once."""
    return f"""globalThis.reader = (() => {{
const CJK = {json.dumps(CJK)};
const walk = {walk_function()};
{source(*(f"inject/{name}" for name in _READER))}
return reader;
}})();"""
