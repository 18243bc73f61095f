"""Fails if accuracy has fallen: a quick cross-validation on three sets, for CI.

    python bench/floor.py

So few pages train a weaker model than the shipped one, so these figures are a tripwire and not a result.
"""

import sys

import xxhash
from held_out import SHARED, default_outcomes, scorer, texts_of

from blocksift.train import CACHE, read_examples, read_sets
from scoring.model.stages import shipped_model
from scoring.training.validate import FOLDS, cross_validate

FLOORS = {"fundus": 0.96, "manuals": 0.96, "styled": 0.90}
LABELS_DIGEST = "d5ecca859917c736"


def main() -> None:
    labels = b"".join((SHARED / "corpus" / f"{name}.jsonl.gz").read_bytes() for name in FLOORS)
    if (digest := xxhash.xxh3_64_hexdigest(labels)) != LABELS_DIGEST:
        sys.exit(f"The labels have changed (digest {digest}): measure anew, then set the floors and the digest.")
    sets, score = read_sets(SHARED / "corpus", CACHE, print, only=FLOORS), scorer(SHARED)
    models, _ = cross_validate(list(read_examples(sets)), True, print)
    for labelled in sets:
        held_out, shipped = (
            score(labelled, texts_of(default_outcomes(labelled, judges)))[0]["f1"]
            for judges in (models, [shipped_model()] * FOLDS)
        )
        print(f"{labelled.name}: {held_out:.3f} on held-out sites, floor {FLOORS[labelled.name]}")
        if held_out < FLOORS[labelled.name]:
            sys.exit("Accuracy has fallen.")
        if shipped < held_out:
            sys.exit("The shipped model does worse on pages that it was trained on: retrain it for today's features.")


if __name__ == "__main__":
    main()
