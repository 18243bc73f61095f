"""Long crawls of a generated site on loopback, through the real command. Linux only.

    python bench/soak.py kills     a crawl with faulty pages, killed and resumed, against an undisturbed one
    python bench/soak.py memory    the memory of the whole process tree over a long crawl

Each prints what it measured, and fails if a promise is broken.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path
from statistics import median

from endurance.command import POLL_S, Command, pss_bytes, tree
from endurance.faults import SOUND, plan
from endurance.pages import CHINESE, ENGLISH
from endurance.site import Site, serving

KILLS = 10
FAULTY_SHARE = 0.1
KILL_JITTER_S = 0.5
# Ctrl-C goes to the whole process group; `kill` goes to one process.
BLOWS = [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGKILL)]
COMPARED = {
    "pages": "url, status, final_url, http_status",
    "documents": "* EXCLUDE (date, changed_at, checked_at)",
    "nodes": "*",
    "impurities": "*",
}

SAMPLE_S = 1.0
MAX_PSS_BYTES = 2e9
MAX_GROWTH = 1.1
TENTHS = 10


def wrong_results(command: Command, site: Site) -> list[str]:
    """How a finished crawl departs from what the site was built to give."""
    rows = command.rows("pages", "url, status")
    statuses = dict(rows)
    print("  " + ", ".join(f"{count} {status}" for status, count in Counter(statuses.values()).most_common()))
    wrong = [
        f"{url} ({fault.name}) is {statuses.get(url)}, not {fault.status}"
        for url, fault in zip(site.urls, site.faults, strict=True)
        if statuses.get(url) != fault.status
    ]
    if len(rows) != len(site.urls):
        wrong.append(f"{len(rows)} rows for {len(site.urls)} URLs")
    if command.tracebacks():
        wrong.append("the command printed a traceback")
    texts = [text for (text,) in command.rows("documents", "text")]
    pleading = sum(ENGLISH.plea in text or CHINESE.plea in text for text in texts)
    learned = len(command.rows("impurities", "hash"))
    print(f"  {len(texts)} documents, {learned} impurities learned, {pleading} documents still have their footer")
    return wrong + command.leftovers([])


def run_to_end(command: Command) -> None:
    with command.started() as process:
        command.finish(process)


def kill_repeatedly(command: Command, site: Site, chance: random.Random) -> list[str]:
    """Kills the crawl soon after it first asks for each of some random numbers of pages. Returns what was left."""
    reachable = sum(fault.status != "robots" for fault in site.faults)
    wrong = []
    for moment, (send, blow) in zip(sorted(chance.sample(range(reachable), KILLS)), cycle(BLOWS)):
        with command.started() as process:
            while len(site.asked) <= moment and process.poll() is None:
                time.sleep(POLL_S)
            time.sleep(chance.uniform(0, KILL_JITTER_S))
            if process.poll() is not None:
                return [*wrong, f"the crawl ended by itself before the kill at page {moment}"]
            family = tree(process)
            send(process.pid, blow)
            process.wait()
        left = command.leftovers(family)
        print(f"  {blow.name} by {send.__name__} at page {len(site.asked)}: {len(family)} processes, {len(left)} left")
        wrong += [f"left after {blow.name}: {item}" for item in left]
    return wrong


def kills(folder: Path, pages: int, seed: int) -> list[str]:
    chance = random.Random(seed)
    with serving(plan(pages, round(pages * FAULTY_SHARE), chance)) as site:
        calm, killed = (Command(folder / name, site.urls) for name in ("calm", "killed"))
        print("undisturbed")
        run_to_end(calm)
        wrong = wrong_results(calm, site)
        needed, site.asked = site.asked, Counter()
        print("killed")
        wrong += kill_repeatedly(killed, site, chance)
        run_to_end(killed)
        wrong += wrong_results(killed, site)
    print(f"  {len(site.asked - needed)} pages were fetched more often than in the undisturbed run")
    for table, columns in COMPARED.items():
        expected, found = (Counter(map(repr, command.rows(table, columns))) for command in (calm, killed))
        differing = (expected - found) + (found - expected)
        print(f"  {table}: {found.total()} rows, {differing.total()} in only one of the runs")
        wrong += [f"{table} differ: {row[:200]}" for row in sorted(differing)[:10]]
    return wrong


def memory(folder: Path, pages: int, seed: int) -> list[str]:
    samples: dict[int, list[int]] = defaultdict(list)
    with serving([SOUND] * pages) as site:
        command = Command(folder, random.Random(seed).sample(site.urls, pages))
        with command.started() as process:
            while process.poll() is None:
                samples[len(site.asked) * TENTHS // pages].append(pss_bytes(tree(process)))
                time.sleep(SAMPLE_S)
            command.finish(process)
        wrong = wrong_results(command, site)
    for tenth, sizes in samples.items():
        stage = f"tenth {tenth + 1}" if tenth < TENTHS else "learning and export"
        print(f"  {stage:20} median {median(sizes) / 1e6:5.0f} MB, peak {max(sizes) / 1e6:5.0f} MB")
    peak = max(map(max, samples.values()))
    # The first tenth holds the start. Three tenths are about one browser's life, so both spans hold a whole one.
    early, late = (median(size for tenth in span for size in samples[tenth]) for span in ((1, 2, 3), (7, 8, 9)))
    print(f"  peak {peak / 1e6:.0f} MB; the median of tenths 8-10 is {late / early:.2f} times that of tenths 2-4")
    if peak > MAX_PSS_BYTES:
        wrong.append("the peak is over 2 GB")
    if late > early * MAX_GROWTH:
        wrong.append("memory grows")
    return wrong


def main() -> None:
    runs = {"kills": (kills, 2_000), "memory": (memory, 10_000)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--pages", type=int, help="default: 2,000 for kills, 10,000 for memory")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder in which to keep the crawls")
    arguments = parser.parse_args()
    run, pages = runs[arguments.run]
    # A background job inherits an ignored SIGINT, and would pass that on to the crawl.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        wrong = run((arguments.keep or Path(scratch)).resolve(), arguments.pages or pages, arguments.seed)
    sys.exit("\n".join(wrong) or None)


if __name__ == "__main__":
    main()
