"""Fits the classifier of repeats to real sites, to small cuts of them, and to sites of written lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from blocks.layout import Floats
from scoring.features.columns import Matrix
from scoring.impurity.classifier import Classifier, Perceptron
from scoring.impurity.copies import page_turns
from scoring.impurity.repeat_signs import Flags, Signs
from scoring.impurity.sightings import sight
from scoring.impurity.site_table import gather
from scoring.impurity.wording import Wording
from scoring.training.examples import fold_of
from scoring.training.repeats.fit_wording import fit_wording
from scoring.training.repeats.labelled_sites import LabelledPage, LabelledSite, Truth
from scoring.training.repeats.written_sites import WrittenLine, written_sites

_FOLDS = 5
_WRITTEN_SITES = 400  # of each fold
_WRITTEN_WEIGHT = 1.0
_CUTS = {5: 40, 2: 8}  # the pages of a small site -> how many of a site's pages are cut into such
_CUT_WEIGHT = 0.35
_SITE_WEIGHT = 40  # beyond this, a site counts by the square root
_NETWORKS, _UNITS, _STEPS, _BATCH = 4, 32, 2000, 256
_DECAY = 0.1
_MIN_SPREAD = 0.2  # so that a rare sign is not blown up


class _Rows(NamedTuple):
    names: list[str]
    signs: Matrix
    impure: Flags
    weights: Floats


def fit_classifier(sites: Sequence[LabelledSite], written: Sequence[WrittenLine]) -> Classifier:
    """The network learns how far to trust wording from scores that were fitted without the site or the line."""
    rows: list[_Rows] = []
    for fold in range(_FOLDS):
        real = [[site for site in sites if (fold_of(site.name, _FOLDS, "wording") == fold) == out] for out in (0, 1)]
        lines = [[line for line in written if (fold_of(line.text, _FOLDS, "wording") == fold) == out] for out in (0, 1)]
        wording = fit_wording(real[0], lines[0])
        for site in real[1]:
            rows += _site_rows(site.pages, wording, 1, _CUTS)
        for site in written_sites(lines[1], _WRITTEN_SITES, fold):
            rows += _site_rows(site.pages, wording, _WRITTEN_WEIGHT, {})
    columns = (np.concatenate([each[at] for each in rows]) for at in (1, 2, 3))
    return Classifier(fit_wording(sites, written), _fit_network(_Rows(rows[0].names, *columns)))


def _site_rows(pages: Sequence[LabelledPage], wording: Wording, weight: float, cuts: dict[int, int]) -> Iterator[_Rows]:
    pages = [page for page in pages if page.selected]
    outlines = [page.outlined(wording) for page in pages]
    parts = [slice(at, at + size) for size, limit in cuts.items() for at in range(0, min(limit, len(pages) - 1), size)]
    for part in [slice(None), *parts] if pages else ():
        table = gather(outlines[part])
        lines, groups = sight(table, page_turns(table))
        signs = Signs(lines)
        truths, ids = np.concatenate([page.truths for page in pages[part]])[signs.rows], groups.ids[signs.rows]
        lengths = lines.lengths[signs.rows]
        # A repeat counts by the square root of its sightings, and a long line more than a short one.
        weights = np.where(lengths, np.clip(np.sqrt(lengths / 50), 0.6, 2), 1) / np.sqrt(np.bincount(ids)[ids])
        weights *= (truths != Truth.UNSURE) * (weight if part == slice(None) else _CUT_WEIGHT)
        columns = signs.columns()
        matrix = np.array(list(columns.values()), np.float32).T
        yield _Rows(
            list(columns), matrix, truths == Truth.IMPURITY, weights / max(weights.sum() / _SITE_WEIGHT, 1) ** 0.5
        )


def _fit_network(rows: _Rows) -> Perceptron:
    """The mean of several networks, which is one network with all of their units."""
    mean, spread = rows.signs.mean(axis=0), rows.signs.std(axis=0) + np.float32(_MIN_SPREAD)
    inputs, networks = (rows.signs - mean) / spread, []
    for seed in range(_NETWORKS):
        drawn = np.random.default_rng(seed).choice(len(inputs), _STEPS * _BATCH, p=rows.weights / rows.weights.sum())
        network = MLPClassifier(_UNITS, alpha=_DECAY, batch_size=_BATCH, learning_rate_init=0.004, random_state=seed)
        networks.append(network.partial_fit(inputs[drawn], rows.impure[drawn], classes=[False, True]))
    return Perceptron(
        np.array(rows.names),
        mean,
        spread,
        hidden=np.hstack([network.coefs_[0] for network in networks]),
        hidden_bias=np.hstack([network.intercepts_[0] for network in networks]),
        output=np.hstack([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS,
        bias=np.mean([network.intercepts_[1] for network in networks], axis=0),
    )
