"""Kills a real process before each of a swap's changes to the file system."""

import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from store.export import swap

pytestmark = pytest.mark.slow

ROOT = Path(swap.__file__).parents[2]
NAMES = ("documents", "nodes", "pages")
KILLED = 9
SWAP = f"""
import os, sys
from pathlib import Path
from store.export import swap

out, left, exchanges = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "True"
if not exchanges:
    swap._can_exchange = lambda staging: False

def count_down(event, _):
    global left
    if event in ("os.rename", "os.symlink", "os.remove", "os.rmdir", "ctypes.dlsym") and (left := left - 1) < 0:
        os._exit({KILLED})

with swap.drafting(out) as draft:
    for name in {NAMES}:
        (draft / name).mkdir()
        (draft / name / "part").write_text("new")
    sys.addaudithook(count_down)
    swap.swap_in(out, draft)
"""


def seen(out):
    return [file.read_text() if (file := out / name / "part").exists() else None for name in NAMES]


@pytest.mark.parametrize(("old", "exchanges"), [("old", True), (None, True), ("old", False)])
def test_no_kill_leaves_old_beside_new_and_the_next_writer_finishes(tmp_path, old, exchanges):
    if exchanges and not swap._can_exchange(tmp_path):
        pytest.skip("this file system cannot exchange two names")
    outcomes = set()
    for steps in count():
        out = tmp_path / str(steps)
        for name in NAMES if old else ():
            (out / name).mkdir(parents=True)
            (out / name / "part").write_text(old)
        status = subprocess.run([sys.executable, "-Sc", SWAP, out, str(steps), str(exchanges)], cwd=ROOT).returncode
        assert status in (0, KILLED)
        assert len(set(seen(out)) if exchanges else set(seen(out)) - {None}) <= 1

        swap.resume_swap(out)
        [whole] = set(seen(out))
        outcomes.add(whole)
        assert not any(entry.is_symlink() or entry.name not in NAMES for entry in out.iterdir())
        if status == 0:
            break
    assert outcomes == {old, "new"} and whole == "new"
