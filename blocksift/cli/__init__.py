"""The `blocksift` command."""

import sys
from typing import NoReturn

from blocksift.installation import find_clash


def main(command: str | None = None) -> NoReturn:
    """Runs the whole tool, or one of its commands as if that were the program."""
    if clash := find_clash():
        sys.exit(f"error: {clash}")
    from blocksift.cli.running import run  # only now is it safe to import the other packages

    run(command)
