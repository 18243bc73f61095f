"""Checks a crawl on Ray against the crawl on one machine, or measures what Ray adds to its time.

    python bench/cluster.py check       the same documents on `--ray local`, and on two nodes of which one is killed
    python bench/cluster.py overhead    whole runs on 2,001 archived pages, plain and with `--ray local`

The pages are archived ones, and Ray listens on loopback only.
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from pyarrow.parquet import read_table

from blocksift.jobs.cluster.connection import LOOPBACK_ONLY, NO_STATISTICS
from render.sources.targets import read_sources
from store.cluster.shards import SHARDS, count_pages
from store.cluster.volume import Volume

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
SETS = {"check": ["blogs", "wechat"], "overhead": ["blogs", "wechat", "daniel", "fundus", "magic"]}
POLL_S = 0.2


def command(archives: list[Path], out: Path, ray: str | None) -> list[str]:
    place = ["--ray", ray] if ray else ["--db", f"{out}.duckdb"]
    return [sys.executable, "-m", "blocksift", "crawl", *map(str, archives), "--out", str(out), *place]


def crawl(archives: list[Path], out: Path, ray: str | None = None) -> float:
    """Returns the seconds that the whole command took."""
    started = time.monotonic()
    subprocess.run(command(archives, out, ray), check=True)
    return time.monotonic() - started


def crawl_and_lose_a_node(archives: list[Path], out: Path) -> None:
    total = len(read_sources(archives, logging.warning))
    os.environ.update(NO_STATISTICS | LOOPBACK_ONLY)
    from ray.cluster_utils import Cluster  # Ray reads the environment as it is imported

    from blocksift.jobs.cluster.runtime import omit_side_processes

    omit_side_processes()
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        doomed = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
        with subprocess.Popen(command(archives, out, cluster.address)) as job:
            while (saved := count_pages(Volume(out).names(SHARDS))) < total / 2 and job.poll() is None:
                time.sleep(POLL_S)
            cluster.remove_node(doomed, allow_graceful=False)
            print(f"Killed a node with {saved} of {total} pages saved.", flush=True)
        if job.returncode or saved >= total:
            sys.exit("the job failed, or had fetched everything before the node was killed")
    finally:
        cluster.shutdown()


def differences(expected: Path, found: Path, table: str) -> int:
    """Rows that are missing, doubled or other in any column."""
    one, other = (Counter(map(repr, read_table(folder / table).to_pylist())) for folder in (expected, found))
    return ((one - other) + (other - one)).total()


def check(archives: list[Path], scratch: Path) -> None:
    plain, local, two_nodes = scratch / "plain", scratch / "local", scratch / "two-nodes"
    crawl(archives, plain)
    crawl(archives, local, "local")
    crawl_and_lose_a_node(archives, two_nodes)
    faults = 0
    for out in (local, two_nodes):
        for table in ("documents", "impurities"):
            faults += (count := differences(plain, out, table))
            print(f"{out.name}: {read_table(out / table).num_rows} {table}, {count} rows differ from one machine's")
    sys.exit(bool(faults))


def overhead(archives: list[Path], scratch: Path, repeats: int) -> None:
    pairs = [
        (crawl(archives, scratch / f"plain{turn}"), crawl(archives, scratch / f"ray{turn}", "local"))
        for turn in range(repeats)
    ]
    plain_s, ray_s = map(median, zip(*pairs, strict=True))
    pages = read_table(scratch / "ray0" / "pages").num_rows
    print(f"{pages:,} pages: plain {plain_s:.1f} s, --ray local {ray_s:.1f} s, overhead {ray_s / plain_s - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=SETS)
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="the folder of the archives")
    parser.add_argument("--sets", nargs="+", help="other archives, by name")
    parser.add_argument("--repeats", type=int, default=1, help="pairs of runs to take the medians of (default: 1)")
    options = parser.parse_args()
    archives = [options.corpus / f"{name}.warc.gz" for name in options.sets or SETS[options.mode]]
    with tempfile.TemporaryDirectory() as scratch:
        if options.mode == "check":
            check(archives, Path(scratch))
        else:
            overhead(archives, Path(scratch), options.repeats)


if __name__ == "__main__":
    main()
