"""Documents made by the product's own stages, each with a model that never saw the page's site."""

import gzip
import json
import runpy
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from blocks.impurities import PageHeader
from blocks.snapshot import pack, unpack
from blocks.stages import Choices, ImpurityMode, Outcome
from blocksift.pipeline.page import analyse, decide, outline_of
from blocksift.train import LabelledSet
from scoring.impurity.classifier import Classifier, shipped_classifier
from scoring.impurity.learning import learn
from scoring.model.page_model import Model
from scoring.training.examples import fold_of
from scoring.training.variants import stripped

SHARED = Path(__file__).resolve().parents[2] / "shared"


def default_outcomes(labelled: LabelledSet, models: list[Model]) -> dict[str, Outcome]:
    """With default settings, so each site's impurities are learned and removed. There is a model for each fold."""
    sites = defaultdict(list)
    model_of = {label.url: models[fold_of(label.site, len(models))] for label in labelled.labels}
    for url, model in model_of.items():
        outcome = decide(labelled.captures[url], analyse(labelled.captures[url], model), Choices())
        sites[outcome.site].append(outcome)
    return {url: each for pages in sites.values() for url, each in cleaned(pages, model_of=model_of).items()}


def cleaned(
    site: Iterable[Outcome],
    mode: ImpurityMode = "guarded",
    classifier: Classifier | None = None,
    model_of: Mapping[str, Model] | None = None,
) -> dict[str, Outcome]:
    """One site's pages by URL, without the impurities that they teach."""
    classifier, outcomes = classifier or shipped_classifier(), {outcome.capture.url: outcome for outcome in site}
    pages = [
        (PageHeader.of(url, outcome.analysis.metadata), outline)
        for url, outcome in outcomes.items()
        if (outline := outline_of(outcome, classifier.wording))
    ]
    for url, removals in learn(
        sorted(pages, key=lambda page: page[0].order()), mode, classifier.network
    ).removals.items():
        outcomes[url] = decide(
            outcomes[url].capture, outcomes[url].analysis, Choices(), removals, model_of and model_of[url]
        )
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
        url: {
            "text": document.text,
            "confidence": document.confidence,
            "page_type": document.page_type,
            "images": document.images,
        }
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
    return tools[
        "score_impurity" if "lines" in labels[0] else "score_text" if "text" in labels[0] else "score_snippets"
    ], labels


def score(
    shared: Path, name: str, documents: Mapping[str, dict], only: Container[str] | None = None
) -> tuple[dict, dict[str, float]]:
    """The set's figures, and each page's score. `only` has the URLs to score, if not all."""
    scorer, labels = _scorer(shared, name)
    figures, pages = scorer([label for label in labels if only is None or label["url"] in only], documents)
    return figures, {url: value for value, url in pages}
