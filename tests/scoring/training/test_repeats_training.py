"""Training the classifier of repeats, at a small size."""

from collections import Counter

import pytest

from blocks.stages import Metadata
from scoring.impurity.classifier import Classifier, shipped_classifier
from scoring.impurity.learning import learn
from scoring.training.repeats import fit_classifier as fitting
from scoring.training.repeats.labelled_sites import LineLabels, Truth, label_page
from scoring.training.repeats.written_sites import (
    FACTS,
    HEADING,
    IMPURE_HEADING,
    IMPURITIES,
    PROSE,
    written_lines,
    written_sites,
)
from tests.scoring.impurity.sites import node


def test_each_language_has_every_kind_of_line_and_is_in_the_shipped_classifier():
    lines = written_lines()
    languages = {line.language for line in lines}
    kinds = (*FACTS, *IMPURITIES, HEADING, IMPURE_HEADING, PROSE)
    assert {line[:2] for line in lines} == {(language, kind) for language in languages for kind in kinds}
    assert set(shipped_classifier().wording.languages) == {language.partition("-")[0] for language in languages}


def test_a_node_takes_the_label_of_its_text_however_the_lines_were_broken():
    lines = [("unique", "The tide turns at noon."), ("impurity", "Follow us"), ("impurity", "on the river.")]
    labels = LineLabels("u:a", lines, impurity_images=["qr"], content_images=["map"])
    written = ["Menu", "The tide  turns at noon.", "!/map.png", "Follow us on the river.", "!/qr.png", "!/other.png"]
    page = label_page(labels, Metadata(), list(map(node, written)), range(len(written)))
    unsure, unique, impure = Truth.UNSURE, Truth.UNIQUE, Truth.IMPURITY
    assert page.truths.tolist() == [unsure, unique, unique, impure, impure, unsure]


@pytest.mark.slow
def test_a_classifier_learns_from_some_lines_to_judge_others(monkeypatch):
    for name, value in {"_WRITTEN_SITES": 40, "_NETWORKS": 1, "_STEPS": 400}.items():
        monkeypatch.setattr(fitting, name, value)
    lines = [line for line in written_lines() if line.language == "en"]
    taught = [line for at, line in enumerate(lines) if at % 5]
    classifier = Classifier.from_bytes(fitting.fit_classifier(list(written_sites(taught, 5, 9)), taught).to_bytes())
    lost, total = Counter(), Counter()
    for site in written_sites(lines[::5], 60, 10):
        learned = learn([page.outlined(classifier.wording) for page in site.pages], "guarded", classifier.network)
        for page in site.pages:
            total.update(page.truths.tolist())
            gone = learned.removals.get(page.url, ())
            lost.update(page.truths[at] for at in gone if not page.nodes[at].linked)  # links go with their heading
    assert lost[Truth.IMPURITY] > 0.5 * total[Truth.IMPURITY]
    assert lost[Truth.REPEATED] < 0.12 * total[Truth.REPEATED]
    assert lost[Truth.UNIQUE] < 0.005 * total[Truth.UNIQUE]
