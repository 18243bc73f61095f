"""The commands that the inspector and the report offer."""

import re
from collections.abc import Iterator
from pathlib import Path

from blocksift import shell_words
from blocksift.messages import printable
from store.database.invocation import Invocation


def command(*arguments: str) -> str:
    return printable(shell_words.join(["blocksift", *arguments]))


def location_flags(db: Path, invocation: Invocation) -> list[str]:
    """The paths are absolute, since the command may be pasted in any folder."""
    return ["--db", str(db.absolute()), *(["--out", invocation.out] if invocation.out else [])]


def repeating(invocation: Invocation, *arguments: str) -> str:
    """The command with the options of a run. A variable of the shell stands for each secret."""
    return " ".join([command(*arguments, *_option_flags(invocation)), *_secret_flags(invocation)])


def _option_flags(invocation: Invocation) -> Iterator[str]:
    for name, value in invocation.options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, list | tuple):
            yield from (word for each in value for word in (flag, each))
            continue
        yield flag
        if name == "scripts":
            yield "on" if value else "off"
        elif value is not True:
            yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _secret_flags(invocation: Invocation) -> Iterator[str]:
    for name in invocation.header_names:
        variable = re.sub(r"\W", "_", name).upper()
        yield "--header " + shell_words.with_variable(f"{name}: ", f"HEADER_{variable}")
    if invocation.secret_proxy:
        yield "--proxy " + shell_words.with_variable("", "BLOCKSIFT_PROXY")
