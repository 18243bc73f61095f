"""Fits the network by gradient descent, a few whole pages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csc_array

from blocks.layout import Floats
from scoring.features.columns import EVIDENCE, Matrix, family_of
from scoring.features.neighbours import VIEWS, Neighbours
from scoring.model.network import NodeNetwork
from scoring.training.fit_trees import spread

_LEARNED = ("first", "first_bias", "rounds", "round_biases", "output", "output_bias")
# How often a page is shown without a whole family of features, so that the network does not depend on any one.
_ABSENCES = {"names": 0.16, "wording": 0.06, "topic": 0.06, "page": 0.06, "tags": 0.04, "order": 0.03}
_WARM_UP_STEPS = 30
_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    state: int = 48
    copies: int = 3  # of the state, which the views share out among them
    rounds: int = 2
    passes: int = 9
    min_steps: int = 600  # so that a small corpus is learned too
    pages_a_step: int = 8
    learning_rate: float = 3e-3
    decay: float = 0.2
    dropout: float = 0.25  # the share of the features that each step goes without
    median_draw: float = 0.75  # the chance that a pass takes a page of middling worth
    leniency: float = 0.4  # by the last step; see `gradients`


SETTINGS = Hyperparameters()


@dataclass(frozen=True, slots=True)
class PageLesson:
    rows: Matrix
    neighbours: Neighbours
    labels: Floats
    weights: Floats
    worth: float  # what there is to learn from the page for the time that it takes


class _Batch:
    """The regions of several pages, as sparse matrices of group x (row and view)."""

    def __init__(self, pages: Sequence[Neighbours]) -> None:
        offsets = np.cumsum([0, *(page.groups for page in pages)], dtype=np.int32)
        members = np.concatenate([page.members + at for page, at in zip(pages, offsets, strict=False)]).ravel()
        self._seen = np.concatenate([page.seen + at for page, at in zip(pages, offsets, strict=False)]).ravel()
        shares = np.concatenate([page.shares for page in pages]).ravel()
        columns, shape = np.arange(len(shares) + 1, dtype=np.int32), (offsets[-1], len(shares))
        self._means = csc_array((shares, members, columns), shape)
        self._viewers = csc_array((np.ones_like(shares), self._seen, columns), shape)

    def summarise(self, slices: Matrix) -> Matrix:
        return np.asarray((self._means @ slices).take(self._seen, 0))

    def slopes(self, of_summaries: Matrix) -> Matrix:
        """The slopes along what `summarise` took, from those along what it gave."""
        return np.asarray(self._means.T @ (self._viewers @ of_summaries))


def gradients(
    network: NodeNetwork, inputs: Matrix, lessons: Sequence[PageLesson], weights: Matrix, leniency: float
) -> dict[str, Matrix]:
    """Of the weighted cross-entropy on the lessons' rows, along each learned array.

    With a `leniency` above zero the greatest errors count less, since there the reference is often the one at fault.
    """
    batch, size = _Batch([lesson.neighbours for lesson in lessons]), len(network.output)
    done = network.run(inputs, batch.summarise, np.matmul)
    labels = np.concatenate([lesson.labels for lesson in lessons], dtype=np.float32)
    errors = 0.5 + 0.5 * np.tanh(done.margins / 2) - labels
    errors *= weights * (1.02 - np.abs(errors)) ** leniency
    slope = np.outer(errors, network.output)
    rounds, round_biases = np.empty_like(network.rounds), np.empty_like(network.round_biases)
    for at in reversed(range(len(rounds))):
        own = slope * (done.added[at] > 0)
        rounds[at], round_biases[at] = done.heard[at].T @ own, own.sum(axis=0)
        slope += own @ network.rounds[at, :size].T
        told = batch.slopes((own @ network.rounds[at, size:].T).reshape(len(own) * len(VIEWS), -1))
        for copy in np.hsplit(told.reshape(len(own), -1), network.copies):
            slope += copy
    slope *= done.first > 0
    return {
        "first": inputs.T @ slope,
        "first_bias": slope.sum(axis=0),
        "rounds": rounds,
        "round_biases": round_biases,
        "output": np.asarray(errors @ done.last, np.float32),
        "output_bias": errors.sum(keepdims=True),
    }


def untrained(rows: Matrix, names: Sequence[str], settings: Hyperparameters, rng: np.random.Generator) -> NodeNetwork:
    """`rows` are a sample, for the scale of each feature."""

    def drawn(*shape: int, fan_in: int) -> Matrix:
        return np.asarray(rng.normal(size=shape) / np.sqrt(fan_in), np.float32)

    size, heard = settings.state, settings.state * (1 + settings.copies)
    families = [*map(family_of, names), *(family for _, _, family in VIEWS)]
    return NodeNetwork(
        *spread(rows),
        first=drawn(len(names), size, fan_in=len(names)),
        first_bias=np.zeros(size, np.float32),
        rounds=drawn(settings.rounds, heard, size, fan_in=heard),
        round_biases=np.zeros((settings.rounds, size), np.float32),
        output=drawn(size, fan_in=size),
        output_bias=np.zeros(1, np.float32),
        families=np.array([[own == family for family in EVIDENCE] for own in families], np.float32),
    )


def fit_network(
    lessons: Sequence[PageLesson], names: Sequence[str], seed: int, settings: Hyperparameters = SETTINGS
) -> NodeNetwork:
    """By Adam with weight decay. A page that is drawn less often counts for more when it is."""
    rng = np.random.default_rng(seed)
    lessons = [lesson for lesson in lessons if lesson.weights.any()]
    network = untrained(np.concatenate([lesson.rows[::16] for lesson in lessons]), names, settings, rng)
    inputs = [network.inputs(lesson.rows) for lesson in lessons]
    # A feature that never varies would keep the random weights that it started with.
    network.first[~np.any([rows.any(axis=0) for rows in inputs], axis=0)] = 0

    families, family_ids = np.unique([family_of(name) for name in names], return_inverse=True)
    absences = np.array([_ABSENCES.get(family, 0) for family in families])

    worths = np.array([lesson.worth for lesson in lessons])
    draws = np.minimum(settings.median_draw * worths / np.median(worths), 1)
    passes = max(settings.passes, int(settings.min_steps * settings.pages_a_step / draws.sum()))
    order = np.concatenate([rng.permutation(np.flatnonzero(rng.random(len(draws)) < draws)) for _ in range(passes)])
    steps = np.array_split(order, len(order) // settings.pages_a_step)
    means, squares = ({name: np.zeros_like(getattr(network, name)) for name in _LEARNED} for _ in range(2))
    for step, pages in enumerate(steps, 1):
        weights = np.concatenate([lessons[at].weights / draws[at] for at in pages], dtype=np.float32)
        present = ((rng.random((len(names), 1)) > settings.dropout) / (1 - settings.dropout)).astype(np.float32)
        shown = (rng.random((len(pages), len(families))) >= absences)[:, family_ids].astype(np.float32)
        rows = np.concatenate([inputs[at] * own for at, own in zip(pages, shown, strict=True)])
        thinned, leniency = replace(network, first=network.first * present), settings.leniency * step / len(steps)
        found = gradients(thinned, rows, [lessons[at] for at in pages], weights, leniency)
        found["first"] *= present
        rate = settings.learning_rate * min(step / _WARM_UP_STEPS, 1.01 - step / len(steps))
        for name, gradient in found.items():
            means[name] += (1 - _MOMENTUM) * (gradient - means[name])
            squares[name] += (1 - _SQUARES_MOMENTUM) * (gradient**2 - squares[name])
            usual, values = np.sqrt(squares[name] / (1 - _SQUARES_MOMENTUM**step)) + 1e-6, getattr(network, name)
            values -= rate * (means[name] / usual + settings.decay * values)
    for name in _LEARNED:
        values = getattr(network, name)
        values[np.abs(values) < 1e-6] = 0  # or their products are denormal numbers, which slow a processor down
    return network
