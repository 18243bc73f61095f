"""Prints the speed table: whole runs of blocksift beside its peers, on the same browser and pages.

    python bench/speed.py
    python bench/speed.py --only live cpu --repeats 1

The corpus pages name real hosts, so the runs take place in a network namespace that has only loopback.
That needs Linux, root and iproute2. The whole sites are Debian's packages python3-doc, postgresql-doc, apache2-doc and
debian-handbook. Where the C library is too old for Lightpanda, a newer one is installed with micromamba.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import venv
from importlib.metadata import version
from pathlib import Path

from timing import storage
from timing.rows import Bench

ROOT = Path(__file__).resolve().parents[1]
PEERS_FOLDER = ROOT / ".cache" / "speed-peers"
PEER_REQUIREMENTS = ROOT / "bench" / "timing" / "requirements.txt"
LIGHTPANDA_GLIBC = (2, 38)
SETS = ["blogs", "styled", "manuals", "magic"]
ROWS = {
    "live": Bench.live,
    "heavy": Bench.heavy,
    "sites": Bench.sites,
    "archives": Bench.archived,
    "pace": Bench.pace,
    "size": storage.live_size,
    "archives-size": storage.archived_size,
    "adding": storage.adding,
    "cpu": Bench.cpu,
    "rescore": Bench.rescore,
    "export": Bench.export,
    "extract": Bench.extract,
    "help": Bench.help,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="the rows to measure")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of (default: 3)")
    parser.add_argument(
        "--pages",
        type=int,
        default=240,
        help="live pages; half as many heavy ones, and more of whole sites (default: 240)",
    )
    add_corpus_arguments(parser)
    return parser.parse_args()


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sets", nargs="+", default=SETS, help=f"the corpus's archives (default: {' '.join(SETS)})")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds corpus/ and tools/")
    parser.add_argument("--peer-python", type=Path, help="a Python that has the peers (default: made in .cache/)")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)


def restart_isolated(options: argparse.Namespace) -> None:
    """Installs the peers, and replaces this process by the same command with loopback as its only network."""
    peers = ["--peer-python", (options.peer_python or install_peers()).absolute()]
    isolated = options.shared.resolve() / "tools" / "isolated"
    os.execvp("bash", ["bash", isolated, sys.executable, *sys.argv, *peers, "--isolated"])


def install_peers() -> Path:
    python = PEERS_FOLDER / "bin" / "python"
    if not python.exists():
        print(f"Installing the peers in {PEERS_FOLDER}", file=sys.stderr)
        venv.create(PEERS_FOLDER, with_pip=True)
    playwright = f"playwright=={version('playwright')}"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", PEER_REQUIREMENTS, playwright], check=True)
    if tuple(map(int, platform.libc_ver()[1].split("."))) < LIGHTPANDA_GLIBC and not (PEERS_FOLDER / "glibc").exists():
        sysroot = f"sysroot_linux-{platform.machine().replace('x86_', '')}=2.39"
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", PEERS_FOLDER / "glibc", "-c", "conda-forge", sysroot], check=True
        )
    return python


def main() -> None:
    options = parse_arguments()
    shared = options.shared.resolve()
    if not options.isolated:
        restart_isolated(options)
    archives = [shared / "corpus" / f"{name}.warc.gz" for name in options.sets]
    replay, peer_python = shared / "tools" / "replay.py", options.peer_python.absolute()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(archives, replay, peer_python, options.pages, options.repeats, Path(scratch))
        for name in options.only:
            print(f"Measuring: {name}", file=sys.stderr)
            rows += ROWS[name](bench)
    print("| Work | blocksift | Against | Target | Met |\n|---|---|---|---|---|")
    for row in rows:
        print(f"| {row.work} | {row.ours} | {row.against} | {row.target} | {'yes' if row.met else 'no'} |")
    print(f"\nMedian of {options.repeats}, on {len(os.sched_getaffinity(0))} cores.")


if __name__ == "__main__":
    main()
