"""Prints the accuracy tables: blocksift's three methods beside its peers, by cross-validation over sites.

    pip install -e ".[bench]"
    python bench/accuracy.py

It takes about an hour the first time. Renderings, the folds' models and the peers' texts are kept in .cache/.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from statistics import mean

from held_out import SHARED, default_outcomes, documents_of, score, without_names
from peers import peer_texts

from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.stages import Choices, Outcome
from blocksift.pipeline.page import decide
from blocksift.train import CACHE, LabelledSet, cached_fit, read_examples, read_sets
from scoring.confidence import RIGHT_F1
from scoring.features.columns import LAYOUT
from scoring.features.page_type import PAGE_TYPES
from scoring.model.page_model import Model
from scoring.rules import stated_density_rule
from scoring.training.validate import cross_validate

# All that `blocksift.train` learns from, so the two share the folds' models.
SETS = (
    "kinds", "docs", "threads", "styled", "blogs", "manuals", "wcxb", "magic", "fundus", "daniel", "recipes",
    "docs-more", "threads-more", "recipes-more",
)  # fmt: skip
RULE_SETS = ("fundus", "blogs")
TYPED_SETS = ("kinds", "wcxb")
STRIPPED_SET = "kinds"
MODEL, STRIPPED = "`model`", "`model`, names and landmarks stripped"
CONFIDENCE_BANDS = ((0, 0.5), (0.5, 0.75), (0.75, 0.9), (0.9, 0.97), (0.97, 1.01))

Rows = dict[str, dict[str, dict]]  # figures by row and set
Rated = list[tuple[float, float]]  # each document's confidence and F1


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(corner: str, header: Iterable[str], rows: Mapping[str, Iterable[float | None]]) -> None:
    def cell(value: float | None) -> str:
        return "" if value is None else f"{value:.3f}" if value <= 1 else f"{value:,}"

    cells = [corner, *header]
    print("\n|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
    for name, values in rows.items():
        print(f"| {name} |", " | ".join(map(cell, values)), "|")


def decided_by(outcomes: Mapping[str, Outcome], choices: Choices) -> dict[str, dict]:
    return documents_of({url: decide(outcome.capture, outcome.analysis, choices) for url, outcome in outcomes.items()})


def by_stated_rule(labelled: LabelledSet) -> dict[str, dict]:
    documents = {}
    for url, capture in labelled.captures.items():
        layout = lay_out(unpack(capture.snapshots[0]))
        scores = stated_density_rule(layout)[layout.node_blocks()] if layout.nodes else []
        texts = (node.text for node, value in zip(layout.nodes, scores, strict=True) if value > 0.5)
        documents[url] = {"text": "\n".join(texts)}
    return documents


def held_out_models(sets: list[LabelledSet]) -> tuple[list[Model], list[Model]]:
    """A model for each fold, and the same without layout features."""
    examples = list(read_examples(sets))
    seeing, _ = cross_validate(examples, partial(cached_fit, CACHE, ()), notify)
    blind, _ = cross_validate(examples, partial(cached_fit, CACHE, LAYOUT), notify)
    return seeing, blind


def our_documents(labelled: LabelledSet, models: list[Model], blind: list[Model]) -> dict[str, dict[str, dict]]:
    """By row, then by URL."""
    outcomes = default_outcomes(labelled, models)
    found = {MODEL: documents_of(outcomes), "`model`, `--impurity off`": decided_by(outcomes, Choices("model", "off"))}
    found |= {f"`{rule}`": decided_by(outcomes, Choices(rule, "off")) for rule in ("visual", "density")}
    if labelled.name in RULE_SETS:
        found["`density` as stated"] = by_stated_rule(labelled)
    if labelled.name == STRIPPED_SET:
        found[STRIPPED] = documents_of(default_outcomes(without_names(labelled), models))
    return found | {"`model` without layout features": documents_of(default_outcomes(labelled, blind))}


def peer_documents(archive: Path) -> dict[str, dict[str, dict]]:
    texts = peer_texts(archive)
    return {peer: {url: {"text": own[peer]} for url, own in texts.items()} for peer in next(iter(texts.values()))}


def print_tables(ours: Rows, peers: Rows, rated: Rated) -> None:
    def column(sets: dict[str, dict], *measures: str) -> list[float | None]:
        """The first of these measures that each set has."""
        return [next((sets[name][m] for m in measures if m in sets.get(name, ())), None) for name in SETS]

    rows = ours | peers
    print_table("F1", SETS, {row: column(sets, "whole", "f1") for row, sets in rows.items()})
    print_table("`unbroken`", SETS, {row: column(sets, "unbroken") for row, sets in rows.items()})
    print_table(MODEL, SETS, {f"`{name}`": column(ours[MODEL], name) for name in ("typed", "sure_but_wrong")})
    by_type = {}
    for name in TYPED_SETS:
        by_type[f"`{name}`: {MODEL}"] = map(ours[MODEL][name]["by"].get, PAGE_TYPES)
        others = [sets[name]["by"] for sets in peers.values() if name in sets]
        by_type[f"`{name}`: best peer"] = [max(by.get(kind, 0) for by in others) or None for kind in PAGE_TYPES]
    print_table("F1", PAGE_TYPES, by_type)
    bands = {
        f"{low} to {min(high, 1)}": [pair for pair in rated if low <= pair[0] < high] for low, high in CONFIDENCE_BANDS
    }
    figures = {
        band: (
            len(pairs),
            mean(c for c, _ in pairs),
            mean(f1 >= RIGHT_F1 for _, f1 in pairs),
            mean(f1 for _, f1 in pairs),
        )
        for band, pairs in bands.items()
        if pairs
    }
    print_table("`confidence`", ("Documents", "Mean confidence", "Share right", "Mean F1"), figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds corpus/ and tools/")
    shared = parser.parse_args().shared
    sets = read_sets(shared / "corpus", CACHE, notify, only=SETS)
    models, blind = held_out_models(sets)
    ours: Rows = defaultdict(dict)
    peers: Rows = defaultdict(dict)
    rated: Rated = []
    for labelled in sets:
        for row, documents in our_documents(labelled, models, blind).items():
            ours[row][labelled.name], pages = score(shared, labelled.name, documents)
            if row == MODEL and "whole" not in ours[row][labelled.name]:
                rated += [(document["confidence"], pages[url]) for url, document in documents.items()]
        for row, documents in peer_documents(shared / "corpus" / f"{labelled.name}.warc.gz").items():
            peers[row][labelled.name] = score(shared, labelled.name, documents)[0]
        notify(f"{labelled.name}: {ours[MODEL][labelled.name]}")
    print_tables(ours, peers, rated)


if __name__ == "__main__":
    main()
