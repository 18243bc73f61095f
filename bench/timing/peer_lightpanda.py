"""Lightpanda, which runs scripts but lays nothing out: a process a page, six at once, then trafilatura.

Arguments: BROWSER URL_LIST OUTPUT. The browser is not used.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import trafilatura

AT_ONCE = 6
BINARY = Path(find_spec("lightpanda").origin).with_name("lightpanda")


def command() -> list[str | Path]:
    """Under the newer C library that bench/speed.py installs where the system's is too old."""
    loader = next(Path(sys.prefix).glob("glibc/*/sysroot/lib64/ld-linux*"), None)
    return [loader, "--library-path", loader.parent, BINARY] if loader else [BINARY]


def read(url: str) -> str:
    environment = {**os.environ, "LIGHTPANDA_DISABLE_TELEMETRY": "true"}
    page = subprocess.run([*COMMAND, "fetch", "--dump", "html", url], capture_output=True, env=environment)
    return trafilatura.extract(page.stdout.decode(errors="replace"), url=url) or ""


if __name__ == "__main__":
    _, url_list, output = sys.argv[1:]
    COMMAND = command()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        Path(output).write_text(json.dumps(list(pool.map(read, Path(url_list).read_text().splitlines()))))
