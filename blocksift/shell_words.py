"""Quotes the commands that are printed for a user to paste: for a POSIX shell, or on Windows for PowerShell.

There they have double quotes, which the older Command Prompt understands too. It would misread only a `$` or a
backtick, and still run none of a page's text.
"""

import re
import shlex
import sys
from collections.abc import Iterable

_BARE_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+", re.ASCII)
_SPECIAL_IN_POWERSHELL = re.compile("[$`“”„]")  # it takes typographic quotes for plain ones


def quote(word: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if _BARE_ON_WINDOWS.fullmatch(word) else f'"{_escaped(word)}"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def with_variable(start: str, variable: str) -> str:
    """One word: `start`, and then the value of a variable of the environment."""
    if sys.platform != "win32":
        return f'{shlex.quote(start) if start else ""}"${variable}"'
    return f'"{_escaped(start)}$env:{variable}"'


def _escaped(text: str) -> str:
    return _SPECIAL_IN_POWERSHELL.sub(r"`\g<0>", text).replace('"', '""')
