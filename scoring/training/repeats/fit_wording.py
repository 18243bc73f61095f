"""Fits the scores of a line's wording."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression

from blocks.layout import Floats
from scoring.impurity.wording import BUCKETS, FINE_BUCKETS, WEIGHT_STEP, Wording, ngrams, scale, sentences
from scoring.training.repeats.labelled_sites import LabelledSite, Truth
from scoring.training.repeats.written_sites import FACTS, IMPURE_HEADING, IMPURITIES, PROSE, WrittenLine

_MAX_LINES = {Truth.IMPURITY: 40, Truth.REPEATED: 40, Truth.UNIQUE: 50}  # of one site
_MAX_CHARACTERS = 400
_FREEDOM = 1.0
_PRIOR_LINES = 2


def fit_wording(sites: Sequence[LabelledSite], written: Sequence[WrittenLine]) -> Wording:
    real = [pair for site in sites for pair in _sample(site)]
    impure = [text for text, truth in real if truth == Truth.IMPURITY]
    impure += [line.text for line in written if line.kind in (*IMPURITIES, IMPURE_HEADING)]
    content = [text for text, truth in real if truth != Truth.IMPURITY]
    content += [line.text for line in written if line.kind not in (*IMPURITIES, IMPURE_HEADING)]
    facts = [line.text for line in written if line.kind in FACTS]
    others = [*impure, *(line.text for line in written if line.kind == PROSE)]
    known = np.zeros(FINE_BUCKETS, np.bool_)
    found = ngrams([*impure, *content])
    known[found.hashes[found.telling]] = True
    plea, fact = _weights(impure, content), _weights(_sentences(facts), _sentences(others))
    languages = np.unique([line.language.partition("-")[0] for line in written])
    return Wording(plea, fact, np.packbits(known, bitorder="little"), languages)


def _sample(site: LabelledSite) -> Iterator[tuple[str, Truth]]:
    """No site may outvote the rest by its size."""
    rng = random.Random(site.name)
    for truth, limit in _MAX_LINES.items():
        found = (page.nodes[at] for page in site.pages for at in np.compress(page.truths == truth, page.selected))
        texts = sorted(
            {node.text[:_MAX_CHARACTERS] for node in found if node.text and node.kind not in ("code", "table")}
        )
        yield from ((text, truth) for text in rng.sample(texts, min(len(texts), limit)))


def _sentences(texts: Sequence[str]) -> list[str]:
    return [sentence for text in texts for sentence in sentences(text)]


def _weights(positive: Sequence[str], negative: Sequence[str]) -> NDArray[np.int8]:
    """With no intercept, so that a text of unknown n-grams scores 0."""
    hashes, owners, _ = ngrams([*positive, *negative])
    labels = np.arange(len(positive) + len(negative)) < len(positive)
    matrix = csr_matrix((scale(np.bincount(owners))[owners], (owners, hashes % BUCKETS)), (len(labels), BUCKETS))
    emphasis = _emphasis(matrix, labels)
    regression = LogisticRegression(
        C=_FREEDOM,
        solver="liblinear",
        dual=True,
        fit_intercept=False,
        class_weight="balanced",
        tol=0.05,
        random_state=0,
    )
    weights = regression.fit(matrix @ diags(emphasis), labels).coef_[0] * emphasis
    return np.asarray(np.round(weights / WEIGHT_STEP).clip(-127, 127), np.int8)


def _emphasis(matrix: csr_matrix, labels: NDArray[np.bool_]) -> Floats:
    """An n-gram may take a greater weight if it is rare, and if it is much more common on one side."""
    ours, theirs = (matrix[side].getnnz(axis=0) for side in (labels, ~labels))
    share = ours.sum() / (ours.sum() + theirs.sum())
    log_ratio = np.log(ours / share + _PRIOR_LINES) - np.log(theirs / (1 - share) + _PRIOR_LINES)
    return np.asarray(np.sqrt(abs(log_ratio)) * np.log((len(labels) + 1) / (ours + theirs + 1)))
