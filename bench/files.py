"""Accuracy and speed on PDF and Office files.

python bench/files.py accuracy SHARED   SHARED has files/, files.jsonl.gz and tools/score_values.py
python bench/files.py speed SHARED      whole runs of long PDFs made of its pages; needs a quiet machine
"""

import argparse
import gzip
import json
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pypdf
from timing.runs import crawl, execute, fresh_crawl, side_by_side

MEASURES = ("with", "without", "scans_flagged")
LENGTHS = (100, 1000)


def labels_of(shared: Path) -> list[dict]:
    with gzip.open(shared / "files.jsonl.gz", "rt", encoding="utf-8") as lines:
        return sorted(map(json.loads, lines), key=lambda label: label["file"])


def accuracy(shared: Path, folder: Path) -> None:
    labels = labels_of(shared)
    crawl([shared / "files"], folder)
    print("| Files | `with` | `without` | `scans_flagged` |\n|---|---|---|---|")
    for name, chosen in {"all": labels, "every third, which no rule was fitted to": labels[2::3]}.items():
        (folder / "labels.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, chosen)).encode()))
        scorer = [sys.executable, shared / "tools/score_values.py", "labels.jsonl.gz", "dataset/documents/*.parquet"]
        scores = json.loads(execute(scorer, folder)[1].splitlines()[-1])
        print(f"| {name} ({len(chosen)}) | {' | '.join(str(scores.get(each, '')) for each in MEASURES)} |")


def speed(shared: Path, folder: Path, repeats: int) -> None:
    paths = [shared / "files" / label["file"] for label in labels_of(shared) if not label["scanned"]]
    pages = [page for path in paths if path.suffix == ".pdf" for page in pypdf.PdfReader(path).pages]
    for length in LENGTHS:
        writer = pypdf.PdfWriter()
        for page in islice(cycle(pages), length):
            writer.add_page(page)
        writer.write(folder / f"{length}.pdf")
    runs = side_by_side({str(length): partial(fresh_crawl, folder / f"{length}.pdf") for length in LENGTHS}, repeats)
    print("| A whole run of one PDF | Seconds | Pages a second |\n|---|---|---|")
    for length, run in zip(LENGTHS, runs.values(), strict=True):
        assert run.texts, "the PDF gave no document"
        print(f"| {length:,} pages | {run.seconds:.1f} | {length / run.seconds:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=("accuracy", "speed"))
    parser.add_argument("shared", type=lambda name: Path(name).resolve())
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.table == "accuracy":
            accuracy(arguments.shared, Path(name))
        else:
            speed(arguments.shared, Path(name), arguments.repeats)


if __name__ == "__main__":
    main()
