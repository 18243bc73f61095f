"""Prints the CPU seconds that trafilatura takes for the pages in a folder, with its default settings."""

import sys
import time
from pathlib import Path

import trafilatura

if __name__ == "__main__":
    pages = [path.read_bytes() for path in sorted(Path(sys.argv[1]).iterdir())]
    trafilatura.extract(pages[0])  # loads what it loads on first use
    started_s = time.process_time()
    for page in pages:
        trafilatura.extract(page)
    print(time.process_time() - started_s)
