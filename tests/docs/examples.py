"""Finds the manual's examples, and runs them in a shell."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.blocksift.sites import PATIENCE_S

DOCS = Path(__file__).parents[2] / "docs"
WITH_COMMAND = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)
    assert found
    return found


def replay(transcript, folder, replacements):
    """Runs each line that begins with `$`. It must print the lines under it, in which `...` stands for anything."""
    for written, real in replacements.items():
        transcript = transcript.replace(written, real)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)
    assert steps
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=WITH_COMMAND,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE_S,
        )
        printed = re.sub(r"(?m)^.*sandbox.*\n", "", done.stdout)  # a remark for root
        assert done.returncode == 0, printed
        shown = re.sub(r"(?m)^\.\.\.\n", "...", shown)  # it may stand for no line
        assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), doctest.ELLIPSIS), printed
