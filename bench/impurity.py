"""Prints what impurity learning removes and keeps on the `wechat` set, and what it costs on the other sets.

    python bench/impurity.py
    python bench/impurity.py --sets wechat manuals

Each archive is crawled once by the `blocksift` command, which touches no network for it, and then decided again
from its store in each mode. The exit status is 1 if a figure is under its floor.
"""

import argparse
import gzip
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from timing.runs import BLOCKSIFT, execute

SETS = ["wechat", "blogs", "docs", "manuals", "threads", "kinds", "daniel", "fundus", "magic", "styled", "wcxb"]
FLOORS = {
    "impurity_removed": 0.95,
    "content_kept": 0.999,
    "repeated_content_kept": 0.99,
    "from_body": 0.99,
    "impure_images_removed": 0.92,
    "content_images_kept": 0.99,
}
MAX_F1_LOSS = 0.003

Figures = dict[str, float]


def crawl(shared: Path, name: str, mode: str, folder: Path) -> None:
    execute([BLOCKSIFT, "crawl", shared / "corpus" / f"{name}.warc.gz", "--impurity", mode], folder)


def score(shared: Path, labels: Path, folder: Path) -> Figures:
    _, output = execute([sys.executable, shared / "tools" / "score.py", labels, "dataset/documents/*.parquet"], folder)
    figures: Figures = json.loads(output.splitlines()[-1])
    return figures


def accounts(labels: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Writes each account's labels to a file of their own."""
    lines: dict[str, list[bytes]] = {}
    for line in gzip.decompress(labels.read_bytes()).splitlines():
        lines.setdefault(json.loads(line)["account"], []).append(line)
    for number, account in enumerate(sorted(lines)):
        path = folder / f"{number}.jsonl.gz"
        path.write_bytes(gzip.compress(b"\n".join(lines[account])))
        yield account, path


def without_orphan_numbers(labels: Path, folder: Path) -> Path:
    """The labels call some bare numbers, such as "[13]", content although their reference is an impurity."""
    pages = [json.loads(line) for line in gzip.decompress(labels.read_bytes()).splitlines()]
    for page in pages:
        for line, (kind_below, _) in pairwise(page["lines"]):
            if kind_below == "impurity" and re.fullmatch(r"\[\d+\]", line[1]):
                line[0] = "unsure"
    path = folder / "paired.jsonl.gz"
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, pages)).encode()))
    return path


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_figures(name: str, figures: Figures) -> None:
    print_row(name, *(f"{figures[key]:.3f}" if key in figures else "-" for key in FLOORS))


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def wechat_table(shared: Path) -> bool:
    """Returns whether every figure reaches its floor."""
    labels = shared / "corpus" / "wechat.jsonl.gz"
    print_header("`wechat`", *(key.replace("_", " ").capitalize() for key in FLOORS))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for mode in ("off", "literal", "guarded"):
            crawl(shared, "wechat", mode, folder)
            print_figures(f"`{mode}`", score(shared, labels, folder))
        paired = without_orphan_numbers(labels, folder)
        print_figures("`guarded`, numbers of impure references unscored", figures := score(shared, paired, folder))
        for account, path in accounts(paired, folder):
            print_figures(f"`guarded`, {account}", score(shared, path, folder))
    return all(figures[key] >= floor for key, floor in FLOORS.items())


def loss_table(shared: Path, names: Iterable[str]) -> bool:
    """Returns whether every set's loss is within the limit."""
    print_header("Set", "F1, `off`", "F1, `guarded`", "Change")
    changes = []
    for name in names:
        f1 = []
        with tempfile.TemporaryDirectory() as folder:
            for mode in ("off", "guarded"):
                crawl(shared, name, mode, Path(folder))
                f1.append(score(shared, shared / "corpus" / f"{name}.jsonl.gz", Path(folder))["f1"])
        changes.append(round(f1[1] - f1[0], 4))
        print_row(f"`{name}`", f"{f1[0]:.4f}", f"{f1[1]:.4f}", f"{changes[-1]:+.4f}")
    return min(changes) >= -MAX_F1_LOSS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    default_shared = Path(__file__).resolve().parents[2] / "shared"
    parser.add_argument("--shared", type=Path, default=default_shared, help="holds corpus/ and tools/")
    options = parser.parse_args()
    shared, others = options.shared.resolve(), [name for name in options.sets if name != "wechat"]
    verdicts = [wechat_table(shared)] if "wechat" in options.sets else []
    verdicts += [loss_table(shared, others)] if others else []
    if not all(verdicts):
        sys.exit("A figure is under its floor.")


if __name__ == "__main__":
    main()
