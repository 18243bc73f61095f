"""How much memory pages may take."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

LARGE_TAB_BYTES = 400 << 20


@dataclass(frozen=True, slots=True)
class MemoryLimits:
    heap_flags: str  # V8's
    tab_bytes: int
    is_joint: bool = False  # whether all large tabs together are under `tab_bytes`

    def enforce(self, renderer_pids: Iterable[int]) -> None:
        """Kills the largest renderers until the rest are within the limit."""
        large = []
        for pid in renderer_pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if (size := process.memory_info().rss) > min(LARGE_TAB_BYTES, self.tab_bytes):
                    large.append((size, pid, process))
        limit_bytes, held_bytes = min(self.tab_bytes, psutil.virtual_memory().total // 3), 0
        for size, _, process in sorted(large):
            held_bytes = size + (held_bytes if self.is_joint else 0)
            if held_bytes > limit_bytes:
                with suppress(psutil.Error):
                    process.kill()


OWN = MemoryLimits("--max-old-space-size=1024 --min-semi-space-size=16", tab_bytes=3 << 30)
# Any caller may send many large pages, and a service keeps many tabs open.
SHARED = MemoryLimits("--max-old-space-size=512 --max-semi-space-size=4", tab_bytes=700 << 20, is_joint=True)
