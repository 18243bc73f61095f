"""Prints the accuracy tables: blocksift's three methods beside its peers, by cross-validation over sites.

    pip install -e ".[bench]"
    python bench/accuracy.py

It takes about half an hour the first time. Renderings, the folds' models and the peers' texts are kept in .cache/.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from held_out import SHARED, default_outcomes, documents_of, score, without_names
from peers import peer_texts

from blocks.data import Choices, Outcome
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocksift.pipeline.page import decide
from blocksift.train import CACHE, LabelledSet, cached_fit, read_examples, read_sets
from scoring.confidence import RIGHT_F1
from scoring.features.columns import LAYOUT
from scoring.features.page_type import PAGE_TYPES
from scoring.model.stages import Model
from scoring.rules import stated_density_rule
from scoring.training.validate import cross_validate

SETS = ("kinds", "docs", "threads", "styled", "blogs", "manuals", "wcxb", "magic", "fundus", "daniel", "recipes")
RULE_SETS = ("fundus", "blogs")
TYPED_SETS = ("kinds", "wcxb")
STRIPPED_SET = "kinds"
TRAINED_ON = {"chromerag": "wcxb"}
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


def held_out_models(shared: Path, blind_to: tuple[str, ...]) -> tuple[list[LabelledSet], list[Model]]:
    sets = read_sets(shared / "corpus", CACHE, notify, only=SETS)
    return sets, cross_validate(list(read_examples(sets)), partial(cached_fit, CACHE, blind_to), notify)[0]


def measure_methods(shared: Path) -> tuple[Rows, Rated]:
    sets, models = held_out_models(shared, ())
    rows: Rows = defaultdict(dict)
    rated = []
    for labelled in sets:
        outcomes = default_outcomes(labelled, models)
        found = {
            MODEL: documents_of(outcomes),
            "`model`, `--impurity off`": decided_by(outcomes, Choices("model", "off")),
        }
        found |= {f"`{rule}`": decided_by(outcomes, Choices(rule, "off")) for rule in ("visual", "density")}
        if labelled.name in RULE_SETS:
            found["`density` as stated"] = by_stated_rule(labelled)
        if labelled.name == STRIPPED_SET:
            found[STRIPPED] = documents_of(default_outcomes(without_names(labelled), models))
        for row, documents in found.items():
            rows[row][labelled.name], pages = score(shared, labelled.name, documents)
            if row == MODEL and "whole" not in rows[row][labelled.name]:
                rated += [(document["confidence"], pages[url]) for url, document in documents.items()]
    return rows, rated


def measure_without_layout(shared: Path) -> Rows:
    sets, models = held_out_models(shared, LAYOUT)
    figures = {s.name: score(shared, s.name, documents_of(default_outcomes(s, models)))[0] for s in sets}
    return {"`model` without layout features": figures}


def measure_peers(shared: Path) -> Rows:
    rows: Rows = defaultdict(dict)
    for name in SETS:
        texts = peer_texts(shared / "corpus" / f"{name}.warc.gz")
        for peer in next(iter(texts.values())):
            if TRAINED_ON.get(peer) != name:
                rows[peer][name] = score(shared, name, {url: {"text": own[peer]} for url, own in texts.items()})[0]
    return rows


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
    read_sets(shared / "corpus", CACHE, notify, only=SETS)  # renders once, for all of the processes below
    with ProcessPoolExecutor(2) as pool:
        tasks = [pool.submit(task, shared) for task in (measure_methods, measure_without_layout, measure_peers)]
        (ours, rated), without_layout, peers = (task.result() for task in tasks)
    print_tables(ours | without_layout, peers, rated)


if __name__ == "__main__":
    main()
