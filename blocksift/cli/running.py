"""Runs a command as a program: its signals, its output's encoding, and its errors as one line and a status."""

import gc
import os
import signal
import sys
from typing import NoReturn

import click

from blocks.errors import BlocksiftError
from blocksift.cli.commands import cli
from blocksift.cli.terminal import say


def run(command: str | None) -> NoReturn:
    signal.signal(signal.SIGTERM, _interrupt)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread for each core, for nothing
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # Windows would change the line breaks in a CSV cell
    try:
        # On Windows, click would take a pattern, a selector or a query for the names of files. See `read_sources`.
        (cli.commands[command] if command else cli).main(standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted")
    except (BlocksiftError, OSError, UnicodeError) as error:
        if isinstance(error, BrokenPipeError) or isinstance(error.__cause__, BrokenPipeError):
            os._exit(0)  # the reader has all that it wants
        _fail(str(error))
    gc.freeze()  # Python would spend a tenth of a second on collecting what is about to vanish
    sys.exit(0)


def _interrupt(number: int, frame: object) -> None:
    """Ends on SIGTERM as on Ctrl-C, through asyncio's handler while that is installed."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, None)


def _fail(message: str, status: int = 1) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)
