"""Runs one of our modules in another process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO

Stream = IO[bytes] | int | None


def start_child(
    module: str,
    environment: Mapping[str, str],
    stdin: Stream = subprocess.PIPE,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = None,
) -> subprocess.Popen[bytes]:
    """It imports from our own path, less the working directory."""
    path = [*filter(None, map(str, sys.path)), str(Path(__file__).parents[1])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env={**os.environ, **environment, "PYTHONPATH": os.pathsep.join(path)},
        start_new_session=True,  # Ctrl-C is the parent's to handle
    )


def reply_pipe() -> IO[bytes]:
    """In a child: the pipe to its parent. What a library prints goes to standard error from now on."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies
