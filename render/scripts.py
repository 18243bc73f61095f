"""The scripts that `render/inject` holds."""

from functools import cache
from importlib.resources import files

WORLD = "blocksift"  # the isolated world, where the page's scripts cannot reach ours


@cache
def script(name: str) -> str:
    """A script's text, less the comments and indentation that would travel with every page."""
    lines = (line.strip() for line in (files("render") / "inject" / f"{name}.js").read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))
