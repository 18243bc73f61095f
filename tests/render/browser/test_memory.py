import subprocess
import sys
from contextlib import ExitStack

import pytest

from render.browser import memory

HOLDS = "import sys; held = b'x' * (int(sys.argv[1]) << 20); print(flush=True); sys.stdin.read()"


@pytest.mark.parametrize(("is_joint", "survivors"), [(False, [1, 60, 90]), (True, [1, 60])])
def test_the_largest_processes_go_until_the_rest_fit(monkeypatch, is_joint, survivors):
    monkeypatch.setattr(memory, "LARGE_TAB_BYTES", 40 << 20)
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        commands = {size_mb: [sys.executable, "-c", HOLDS, str(size_mb)] for size_mb in (1, 60, 90, 160)}
        holders = {size: stack.enter_context(subprocess.Popen(command, **pipes)) for size, command in commands.items()}
        for holder in holders.values():
            holder.stdout.readline()
        memory.MemoryLimits("", 140 << 20, is_joint).enforce(holder.pid for holder in holders.values())
    assert [size for size, holder in holders.items() if holder.returncode == 0] == survivors
