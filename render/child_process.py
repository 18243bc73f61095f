"""Runs one of our modules in another process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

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
        **out_of_reach_of_ctrl_c(),
    )


def out_of_reach_of_ctrl_c() -> dict[str, Any]:
    """Keywords for `Popen`. Ctrl-C is the parent's to handle, and Windows has no sessions."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def reply_pipe() -> IO[bytes]:
    """In a child: the pipe to its parent. What a library prints goes to standard error from now on."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies
