"""Documents made by the product's own stages, each with a model that never saw the page's site."""

import runpy
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from blocks.data import Choices, Outcome
from blocksift.pipeline.page import analyse, decide, site_page
from blocksift.train import LabelledSet
from scoring.impurity.learning import learn
from scoring.model.stages import Model
from scoring.training.examples import fold_of
from scoring.training.validate import FOLDS

SHARED = Path(__file__).resolve().parents[2] / "shared"


def default_outcomes(labelled: LabelledSet, models: list[Model]) -> dict[str, Outcome]:
    """With default settings, so each site's impurities are learned and removed."""
    choices = Choices()
    model_of = {label.url: models[fold_of(label.site, FOLDS)] for label in labelled.labels}
    outcomes, sites = {}, defaultdict(list)
    for url, model in model_of.items():
        capture = labelled.captures[url]
        outcome = outcomes[url] = decide(capture, analyse(capture, model), choices)
        if outcome.document:
            sites[outcome.site].append(site_page(outcome))
    for pages in sites.values():
        pages.sort(key=lambda page: (page.published is None, page.published or "", page.url))
        for url, removals in learn(pages, choices.impurity).removals.items():
            outcomes[url] = decide(outcomes[url].capture, outcomes[url].analysis, choices, removals, model_of[url])
    return outcomes


def texts_of(outcomes: Mapping[str, Outcome]) -> dict[str, str]:
    return {url: outcome.document.text for url, outcome in outcomes.items() if outcome.document}


def scorer(shared: Path) -> Callable[[LabelledSet, Mapping[str, str]], tuple[dict, dict[str, float]]]:
    """The corpus's own scorer: it gives the set's figures, and each page's F1."""
    score_text = runpy.run_path(str(shared / "tools" / "score.py"))["score_text"]

    def score(labelled: LabelledSet, texts: Mapping[str, str]) -> tuple[dict, dict[str, float]]:
        found = {url: {"text": text} for url, text in texts.items()}
        figures, pages = score_text(msgspec.to_builtins(labelled.labels), found)
        return figures, {url: value for value, url in pages}

    return score
