"""The network and the regions that it sums up, with weights that are random or fitted here."""

from dataclasses import replace

import numpy as np
import pytest

from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.stages import Metadata
from scoring.features.columns import EVIDENCE
from scoring.features.neighbours import VIEWS, find_neighbours
from scoring.features.page_features import read_features
from scoring.model.network import small_products
from scoring.training.fit_network import Hyperparameters, PageLesson, fit_network, gradients, untrained

NAMES = ("links.noise", "font.size")
SMALL = Hyperparameters(state=12, copies=2, dropout=0, min_steps=400, learning_rate=0.02)
BOXES = np.array([0, 0, 0, 1, 1, 1])


@pytest.fixture(scope="module")
def features(capture_html):
    html = "<div><p>One<p>Two<p>Three</div><section><p>Four<p>Five<p>Six</section>"
    return read_features(lay_out(unpack(capture_html(html).snapshots[0])), Metadata())


@pytest.fixture(scope="module")
def neighbours(features):
    return find_neighbours(features, np.ones(6), np.ones(6, dtype=bool))


def seen_by(neighbours, row, grouping, step):
    view = [each[:2] for each in VIEWS].index((grouping, step))
    return np.flatnonzero(neighbours.members[:, view] == neighbours.seen[row, view]).tolist()


def test_a_node_sees_its_container_its_page_and_the_nodes_beside_it(neighbours):
    assert seen_by(neighbours, 4, "parent", 0) == [3, 4, 5]
    assert seen_by(neighbours, 4, "page", 0) == [0, 1, 2, 3, 4, 5]
    assert [seen_by(neighbours, row, "node", -1) for row in (0, 3)] == [[], [2]]
    assert [seen_by(neighbours, row, "node", 1) for row in (3, 5)] == [[4], []]
    assert np.bincount(neighbours.members.ravel(), neighbours.shares.ravel())[1:] == pytest.approx(1)


def test_nodes_that_are_left_out_are_skipped(features):
    neighbours = find_neighbours(features, np.ones(6), np.array([1, 0, 0, 1, 1, 0], dtype=bool))
    assert seen_by(neighbours, 0, "node", 1) == [1] and seen_by(neighbours, 1, "parent", 0) == [1, 2]


@pytest.mark.parametrize("rows", [1, 8, 100])
def test_small_products_are_the_product(rows):
    left, right = (np.random.default_rng(0).normal(size=shape) for shape in ((rows, 512), (512, 64)))
    assert small_products(left, right) == pytest.approx(left @ right)


def test_the_gradients_are_the_slopes_of_the_loss_that_extraction_would_see(neighbours):
    rng = np.random.default_rng(0)
    pages = rng.normal(size=(2, 6, 2)).astype(np.float32)
    network = untrained(pages[0], NAMES, SMALL, rng)
    network = replace(network, first_bias=network.first_bias + 0.1)
    lessons = [PageLesson(rows, neighbours, BOXES, np.ones(6), 1) for rows in pages]

    def loss(network):
        margins = np.array([network.judge(rows, neighbours).margins for rows in pages], dtype=np.float64)
        return (np.logaddexp(0, margins) - BOXES * margins).sum()

    for name, gradient in gradients(network, np.vstack(pages), lessons, np.ones(12, np.float32), 0).items():
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        lower, higher = (loss(replace(network, **{name: getattr(network, name) + sign * step})) for sign in (-1, 1))
        assert (higher - lower) / 2e-3 == pytest.approx(np.linalg.norm(gradient), rel=0.03), name


def fitted(neighbours, label):
    pages = np.random.default_rng(0).choice([-1, 1], size=(200, 6, 2)).astype(np.float32)
    lessons = [PageLesson(rows, neighbours, label(rows[:, 1]), np.ones(6), 1) for rows in pages]
    return fit_network(lessons, NAMES, 0, SMALL)


def test_a_node_is_judged_by_the_rest_of_its_region(neighbours):
    network = fitted(neighbours, lambda sizes: np.bincount(BOXES, sizes)[BOXES] > 0)
    rows = np.column_stack([np.ones(6), [1, -1, 1, -1, 1, -1]]).astype(np.float32)
    assert (network.judge(network.inputs(rows), neighbours).margins > 0).tolist() == [True] * 3 + [False] * 3


def test_the_evidence_is_the_family_that_decided(neighbours):
    network = fitted(neighbours, lambda sizes: sizes > 0)
    inputs = network.inputs(np.column_stack([np.ones(6), [1, -1] * 3]).astype(np.float32))
    evidence = network.evidence(inputs, network.judge(inputs, neighbours))
    assert evidence[2].argmax() == evidence[3].argmin() == list(EVIDENCE).index("font")
