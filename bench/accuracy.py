"""Prints the accuracy tables: blocksift's three methods beside its peers, by cross-validation over sites.

    pip install -e ".[bench]"
    python bench/accuracy.py

It takes about twenty minutes the first time. Renderings and the peers' texts are kept in .cache/.
"""

import argparse
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

from held_out import SHARED, default_outcomes, scorer, texts_of
from peers import peer_texts

from blocks.data import Choices, Outcome
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocksift.pipeline.page import decide
from blocksift.train import CACHE, LabelledSet, read_examples, read_sets
from scoring.model.stages import PAGE_TYPES
from scoring.rules import stated_density_rule
from scoring.training.validate import cross_validate

TARGETS = {
    "wcxb": 0.89, "daniel": 0.93, "magic": 0.85, "fundus": 0.965, "manuals": 0.96, "blogs": 0.984, "styled": 0.925,
}  # fmt: skip
RULE_SETS = ("fundus", "blogs")
TYPED_SET = "wcxb"


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(header: Iterable[str], rows: Mapping[str, Iterable[float | None]]) -> None:
    cells = ["", *header]
    print("\n|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
    for name, values in rows.items():
        print(f"| {name} |", " | ".join("" if value is None else f"{value:.3f}" for value in values), "|")


def decided_by(outcomes: Mapping[str, Outcome], choices: Choices) -> dict[str, str]:
    return texts_of({url: decide(outcome.capture, outcome.analysis, choices) for url, outcome in outcomes.items()})


def by_stated_rule(labelled: LabelledSet) -> dict[str, str]:
    texts = {}
    for url, capture in labelled.captures.items():
        layout = lay_out(unpack(capture.snapshots[0]))
        scores = stated_density_rule(layout)[layout.node_blocks()] if layout.nodes else []
        texts[url] = "\n".join(node.text for node, score in zip(layout.nodes, scores, strict=True) if score > 0.5)
    return texts


def measure(shared: Path, with_layout: bool) -> tuple[dict[str, dict[str, dict]], list[str]]:
    """Figures by row and set, and some remarks."""
    sets, score = read_sets(shared / "corpus", CACHE, notify), scorer(shared)
    models, _ = cross_validate(list(read_examples(sets)), with_layout, notify)
    rows: dict[str, dict[str, dict]] = {}
    rated, remarks = [], []
    for labelled in sets:
        outcomes = default_outcomes(labelled, models)
        texts = {"`model`" if with_layout else "`model` without layout features": texts_of(outcomes)}
        if with_layout:
            texts["`model`, `--impurity off`"] = decided_by(outcomes, Choices("model", "off"))
            texts |= {f"`{rule}`": decided_by(outcomes, Choices(rule, "off")) for rule in ("visual", "density")}
            if labelled.name in RULE_SETS:
                texts["`density` as stated"] = by_stated_rule(labelled)
            documents = {url: outcome.document for url, outcome in outcomes.items() if outcome.document}
            scores = score(labelled, texts["`model`"])[1]
            rated += [(document.confidence, scores[url]) for url, document in documents.items()]
            if labelled.name == TYPED_SET:
                right = [
                    documents[page.url].page_type == page.type for page in labelled.labels if page.url in documents
                ]
                remarks.append(f"`page_type` is right for {mean(right):.0%} of the documents of {TYPED_SET}.")
        else:
            for url, found in peer_texts(shared / "corpus" / f"{labelled.name}.warc.gz").items():
                for peer, text in found.items():
                    texts.setdefault(peer, {})[url] = text
        for row, found in texts.items():
            rows.setdefault(row, {})[labelled.name] = score(labelled, found)[0]
    if rated:
        poor = [value < 0.5 for _, value in sorted(rated, key=lambda pair: pair[0])]
        caught = sum(poor[: len(poor) // 10])
        remarks.append(f"The least confident tenth holds {caught} of the {sum(poor)} documents that score under 0.5.")
    return rows, remarks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds corpus/ and tools/")
    shared = parser.parse_args().shared
    read_sets(shared / "corpus", CACHE, notify)  # renders once, for both of the processes below
    with ProcessPoolExecutor(2) as pool:
        (ours, remarks), (others, _) = pool.map(measure, [shared] * 2, [True, False])
    rows = ours | others
    means = {row: [sets.get(name, {}).get("f1") for name in TARGETS] for row, sets in rows.items()}
    print_table(TARGETS, {"Target": TARGETS.values()} | means)
    by_type = {row: sets[TYPED_SET]["by"] for row, sets in rows.items() if row == "`model`" or "`" not in row}
    print_table(PAGE_TYPES, {row: map(figures.get, PAGE_TYPES) for row, figures in by_type.items()})
    missed = [f"{name} {got['f1']:.4f}" for name, got in rows["`model`"].items() if got["f1"] < TARGETS[name]]
    print("", *remarks, f"Targets missed: {', '.join(missed) or 'none'}.", sep="\n")


if __name__ == "__main__":
    main()
