"""Fails if accuracy has fallen: a quick cross-validation on three sets, for CI.

    python bench/floor.py

So few pages train a weaker model than the shipped one, so these figures are a tripwire and not a result.
"""

import sys

import xxhash
from held_out import SHARED, default_outcomes, documents_of, score

from blocksift.train import CACHE, read_examples, read_sets
from scoring.model.page_model import shipped_model
from scoring.training.fit import fit
from scoring.training.validate import cross_validate

FLOORS = {
    "docs": {"f1": 0.982, "unbroken": 0.96},
    "fundus": {"f1": 0.96, "unbroken": 0.92},
    "styled": {"f1": 0.9, "unbroken": 0.77},
}
LABELS_DIGEST = "67ff9fc9fac36eb7"
FOLDS = 3


def main() -> None:
    labels = b"".join((SHARED / "corpus" / f"{name}.jsonl.gz").read_bytes() for name in FLOORS)
    if (digest := xxhash.xxh3_64_hexdigest(labels)) != LABELS_DIGEST:
        sys.exit(f"The labels have changed (digest {digest}): measure anew, then set the floors and the digest.")
    sets = read_sets(SHARED / "corpus", CACHE, print, only=FLOORS)
    models, _ = cross_validate(list(read_examples(sets)), fit, print, FOLDS)
    faults = []
    for labelled in sets:
        held_out, shipped = (
            score(SHARED, labelled.name, documents_of(default_outcomes(labelled, judges)))[0]
            for judges in (models, [shipped_model()])
        )
        for measure, floor in FLOORS[labelled.name].items():
            name = f"{measure} of {labelled.name}"
            print(f"{name}: {held_out[measure]:.3f} held out, {shipped[measure]:.3f} as shipped, floor {floor}")
            if held_out[measure] < floor:
                faults.append(f"The {name} has fallen.")
            elif shipped[measure] < floor:
                faults.append(f"The shipped model is under the floor for the {name}: retrain it for today's features.")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
