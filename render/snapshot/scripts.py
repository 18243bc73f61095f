"""The three scripts that run in a page, each linked from its modules."""

from functools import cache
from pathlib import Path

from blocks.hosts import PAGE_RULES
from blocks.phrases import any_of
from blocks.text import CJK, CJK_CHARACTER_LENGTH
from render.snapshot.linker import Provided, link

WORLD = "blocksift"  # the isolated world, where the page's scripts cannot reach ours
VIEWPORT = (1280, 900)
MAX_ELEMENTS = 500_000

FOLDER = Path(__file__).parent
_SETTINGS = {
    "CJK": CJK,
    "CJK_CHARACTER_LENGTH": CJK_CHARACTER_LENGTH,
    "HOST_RULES": PAGE_RULES,
    "MAX_ELEMENTS": MAX_ELEMENTS,
}
_OTHER_TOPICS = {"ACTIONS_COMMANDS": "actions.commands", "PAGING_NEXT": "paging.next", "PAGING_PAGE": "paging.page"}
_PROVIDED: Provided = {  # declared in provided.d.ts
    "blocksift:settings": _SETTINGS.__getitem__,
    "blocksift:phrases": lambda name: any_of(_OTHER_TOPICS.get(name, f"page_scripts.{name.lower()}")),
}


@cache
def hooks_script() -> str:
    """For the page's own world, before its first script."""
    return link(FOLDER / "hooks/commands.js", _PROVIDED)


@cache
def watch_script() -> str:
    """For our world, before the page's first script."""
    return link(FOLDER / "watch.js", _PROVIDED)


@cache
def reader_script() -> str:
    """Defines `reader` in our world, at any time."""
    return link(FOLDER / "reader.js", _PROVIDED)
