"""Prints how well posts are found, how many articles get posts, and what finding records costs.

    python bench/records.py

Each page is judged by a model that never saw its site, so this trains the folds first, as bench/accuracy.py does.
With --shipped it takes a few minutes, and uses the shipped model, which may have seen the sites.
Either way, the rules for posts were written on the pages of `threads`.
"""

import argparse
import sys
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import msgspec
from held_out import SHARED, default_outcomes, score
from timing.after_snapshot import cpu_seconds

from blocks.layout import lay_out
from blocks.records.finder import read_records
from blocks.records.regions import Regions
from blocks.records.runs import find_records
from blocks.stages import Outcome
from blocksift.pipeline.page import read_parts
from blocksift.train import CACHE, cached_fit, read_examples, read_sets
from scoring.model.page_model import shipped_model
from scoring.training.validate import cross_validate

THREADS = "threads"
ARTICLES = ("fundus", "docs")
FIGURES = ("posts", "authors", "dates")


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def print_scores(shared: Path, outcomes: Mapping[str, Outcome]) -> None:
    figures, _ = score(
        shared,
        THREADS,
        {
            url: {"text": document.text, "posts": msgspec.to_builtins(document.posts)}
            for url, outcome in outcomes.items()
            if (document := outcome.document)
        },
    )
    print("| Set |", " | ".join(f"`{name}`" for name in FIGURES), "|\n" + "|---" * 4 + "|")
    print(f"| `{THREADS}` |", " | ".join(f"{figures[name]:.3f}" for name in FIGURES), "|")


def added_share(outcomes: Mapping[str, Outcome]) -> float:
    """The CPU time of finding records, posts and items, over that of everything else after the snapshot."""
    spent_s, captures = 0.0, []
    for outcome in outcomes.values():
        if (analysis := outcome.analysis) and len(analysis.parts) == 1:
            captures.append(outcome.capture)
            hosted, _ = next(read_parts(outcome.capture, analysis))
            layout = lay_out(hosted.snapshot)
            started_s = time.process_time()
            find_records(Regions(layout.tree, layout.nodes, layout.measures))
            read_records(layout, analysis.metadata, analysis.scores)
            spent_s += time.process_time() - started_s
    return spent_s / (cpu_seconds(captures) - spent_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds corpus/ and tools/")
    parser.add_argument("--shipped", action="store_true", help="use the shipped model, and train none")
    arguments = parser.parse_args()
    names = (THREADS, *ARTICLES)
    sets = read_sets(arguments.shared / "corpus", CACHE, notify, names if arguments.shipped else ())
    if arguments.shipped:
        models = [shipped_model()]
    else:
        models, _ = cross_validate(list(read_examples(sets)), partial(cached_fit, CACHE, ()), notify)
    outcomes = {labelled.name: default_outcomes(labelled, models) for labelled in sets if labelled.name in names}
    print_scores(arguments.shared, outcomes[THREADS])
    print("\n| Set | Pages | With posts | CPU time added |\n" + "|---" * 4 + "|")
    for name in names:
        count = sum(bool(o.document and o.document.posts) for o in outcomes[name].values())
        pages = len(outcomes[name])
        print(f"| `{name}` | {pages} | {count} ({count / pages:.1%}) | {added_share(outcomes[name]):.0%} |")


if __name__ == "__main__":
    main()
