"""Documents made by the product's own stages, each with a model that never saw the page's site."""

import gzip
import json
import runpy
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from blocks.snapshot import pack, unpack
from blocks.stages import Choices, Outcome
from blocksift.pipeline.page import analyse, decide, site_page
from blocksift.train import LabelledSet
from scoring.impurity.learning import learn
from scoring.model.page_model import Model
from scoring.training.examples import fold_of
from scoring.training.variants import stripped

SHARED = Path(__file__).resolve().parents[2] / "shared"


def default_outcomes(labelled: LabelledSet, models: list[Model]) -> dict[str, Outcome]:
    """With default settings, so each site's impurities are learned and removed. There is a model for each fold."""
    choices = Choices()
    model_of = {label.url: models[fold_of(label.site, len(models))] for label in labelled.labels}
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


def without_names(labelled: LabelledSet) -> LabelledSet:
    """The same pages with hashed class names, no ids, and a `div` for each landmark."""

    def strip(packed: bytes) -> bytes:
        return pack(msgspec.json.encode(stripped(unpack(packed))).decode())

    captures = {
        url: msgspec.structs.replace(capture, snapshots=tuple(map(strip, capture.snapshots)))
        for url, capture in labelled.captures.items()
    }
    return replace(labelled, captures=captures)


def documents_of(outcomes: Mapping[str, Outcome]) -> dict[str, dict]:
    return {
        url: {"text": document.text, "confidence": document.confidence, "page_type": document.page_type}
        for url, outcome in outcomes.items()
        if (document := outcome.document)
    }


@lru_cache(maxsize=1)
def _scorer(shared: Path, name: str) -> tuple[Callable, list[dict]]:
    """The corpus's own scorer for a set, and its labels. It remembers how it cut the texts, since most come again."""
    tools = runpy.run_path(str(shared / "tools" / "score.py"))
    tools["f1"].__globals__["grams"] = cache(tools["grams"])
    lines = gzip.decompress((shared / "corpus" / f"{name}.jsonl.gz").read_bytes()).splitlines()
    labels = [json.loads(line) for line in lines]
    return tools["score_text" if "text" in labels[0] else "score_snippets"], labels


def score(shared: Path, name: str, documents: Mapping[str, dict]) -> tuple[dict, dict[str, float]]:
    """The set's figures, and each page's score."""
    scorer, labels = _scorer(shared, name)
    figures, pages = scorer(labels, documents)
    return figures, {url: value for value, url in pages}
