"""Fails if accuracy has fallen: a quick cross-validation on three sets and that of impurities, for CI.

    python bench/floor.py

So few pages train a weaker model than the shipped one, so these figures are a tripwire and not a result.
"""

import sys
from collections.abc import Iterator

import xxhash
from held_out import SHARED, default_outcomes, documents_of, score
from impurity import Trial

from blocksift.train import CACHE, read_examples, read_sets
from scoring.impurity.classifier import shipped_classifier
from scoring.model.page_model import shipped_model
from scoring.training.fit import fit
from scoring.training.validate import cross_validate

FLOORS = {
    "docs": {"f1": 0.982, "unbroken": 0.96},
    "fundus": {"f1": 0.96, "unbroken": 0.92},
    "styled": {"f1": 0.9, "unbroken": 0.77},
}
IMPURITY_FLOORS = {
    "repeats": {"impurity_removed": 0.72, "repeated_content_kept": 0.98, "content_kept": 0.994},
    "wechat": {"impurity_removed": 0.68, "repeated_content_kept": 0.94, "content_kept": 0.999},
}
LABELS_DIGEST = "7ba3dd88d43870d0"
FOLDS = 3


def main() -> None:
    labels = b"".join((SHARED / "corpus" / f"{name}.jsonl.gz").read_bytes() for name in FLOORS | IMPURITY_FLOORS)
    if (digest := xxhash.xxh3_64_hexdigest(labels)) != LABELS_DIGEST:
        sys.exit(f"The labels have changed (digest {digest}): measure anew, then set the floors and the digest.")
    sets = read_sets(SHARED / "corpus", CACHE, print, only=FLOORS)
    models, _ = cross_validate(list(read_examples(sets)), fit, print, FOLDS)
    faults = []
    for labelled in sets:
        figures = (
            score(SHARED, labelled.name, documents_of(default_outcomes(labelled, judges)))[0]
            for judges in (models, [shipped_model()])
        )
        faults += faults_of(labelled.name, FLOORS[labelled.name], *figures)
    trial = Trial()
    for name, floors in IMPURITY_FLOORS.items():
        faults += faults_of(name, floors, trial.figures(name), trial.figures(name, classifier=shipped_classifier()))
    if faults:
        sys.exit("\n".join(faults))


def faults_of(labelled: str, floors: dict[str, float], held_out: dict, shipped: dict) -> Iterator[str]:
    for measure, floor in floors.items():
        name = f"{measure} of {labelled}"
        print(f"{name}: {held_out[measure]:.4f} held out, {shipped[measure]:.4f} as shipped, floor {floor}")
        if held_out[measure] < floor:
            yield f"The {name} has fallen."
        elif shipped[measure] < floor:
            yield f"The shipped model is under the floor for the {name}: retrain it for today's features."


if __name__ == "__main__":
    main()
