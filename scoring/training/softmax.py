"""Fits the weights by which `blocks.metadata.ranker` chooses among candidates."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from scipy.optimize import minimize
from scipy.sparse import csr_array

from blocks.layout import Floats
from blocks.metadata.ranker import Mention

FOLDS = 5
_LEAST_WEIGHT = 0.03


class LabelledChoice(NamedTuple):
    """The candidates on one page. It teaches only if some of them are right and some wrong."""

    source: str  # the name of the page's set
    site: str
    mentions: list[Mention]
    right: list[bool]


def fold_of(site: str) -> int:
    return xxhash.xxh3_64_intdigest(site.encode()) % FOLDS


def fit_folds(
    choices: Sequence[LabelledChoice], min_sites: int, penalty: Callable[[str], float]
) -> list[dict[str, float]]:
    """The weights without each fold's sites, and last those from all sites.

    A feature of fewer than `min_sites` would only memorise them. `penalty` holds a feature's weight down.
    """
    choices = [choice for choice in choices if any(choice.right) and not all(choice.right)]
    parts = ([choice for choice in choices if fold_of(choice.site) != fold] for fold in range(FOLDS + 1))
    return [_fit(part, min_sites, penalty) for part in parts]


def _fit(choices: list[LabelledChoice], min_sites: int, penalty: Callable[[str], float]) -> dict[str, float]:
    """A softmax over each page's mentions, fitted to give the right ones the most chance between them."""
    seen = {(choice.site, name) for choice in choices for mention in choice.mentions for name in mention.features}
    names = sorted(name for name, sites in Counter(name for _, name in seen).items() if sites >= min_sites)
    if not names:
        return {}
    columns = {name: column for column, name in enumerate(names)}
    rows = [sorted({columns[f] for f in each.features if f in columns}) for c in choices for each in c.mentions]
    indices = [column for row in rows for column in row]
    matrix = csr_array((np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))
    right = np.concatenate([choice.right for choice in choices])
    owners = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    pages_a_site = Counter(choice.site for choice in choices)
    pages_a_set = Counter(choice.source for choice in choices)
    shares = np.array([(pages_a_site[page.site] * pages_a_set[page.source]) ** -0.5 for page in choices])
    shares /= shares.mean()
    penalties = np.array(list(map(penalty, names)))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(matrix @ weights)
        every, good = np.bincount(owners, odds), np.bincount(owners, odds * right)
        gradient = matrix.T @ (shares[owners] * odds * (1 / every[owners] - right / good[owners]))
        return shares @ np.log(every / good) + penalties @ weights**2 / 2, gradient + penalties * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    return {
        name: weight
        for name, weight in zip(names, fitted.round(2).tolist(), strict=True)
        if abs(weight) >= _LEAST_WEIGHT
    }
