"""Assembles the script that takes a snapshot inside the page."""

import json
from functools import cache
from importlib.resources import files

from blocks.hosts import PAGE_RULES

VIEWPORT = (1280, 900)
MAX_ELEMENTS = 500_000
_PARTS = ("sight", "reveal", "furniture", "formulas", "images", "declared", "snapshot")


@cache
def _source() -> str:
    folder = files("render") / "walk"
    lines = (line.strip() for part in _PARTS for line in (folder / f"{part}.js").read_text("utf-8").splitlines())
    # The script is sent with every page, so its comments stay behind.
    return "\n".join(line for line in lines if line and not line.startswith("//"))


def function() -> str:
    """A JavaScript function of the URL, or null, that a page can keep: compiled code then serves many snapshots."""
    options = json.dumps({"maxElements": MAX_ELEMENTS, "hosts": PAGE_RULES})
    return f"(url, leaveOpen) => {{\n{_source()}\nreturn takeSnapshot({{ url, leaveOpen, ...{options} }});\n}}"


def expression(url: str | None = None) -> str:
    """JavaScript whose value is the snapshot's JSON, or "too_large". `url` stands in for the page's location."""
    return f"({function()})({json.dumps(url)})"
