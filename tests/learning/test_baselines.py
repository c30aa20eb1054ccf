import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsRegressor, kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from workbench.features.matrix import FeatureMatrix
from workbench.features.neighbours import exact_nearest, similarities
from workbench.learning import graph, svm

rng = np.random.default_rng(0)
POINTS = rng.normal(size=(40, 3))
SIMILARITY = np.exp(-((POINTS[:, None] - POINTS) ** 2).sum(axis=2) / 4)
W = SIMILARITY - np.eye(40)
L = np.diag(W.sum(axis=1)) - W
Y = np.where(POINTS[:, 0] + rng.normal(0, 0.4, 40) > 0, 1, -1) * (np.arange(40) < 16)
GRAPH, LABELS = sparse.csr_array(W), Y[:, None]


def squared_hinge_optimum(labels, costs, quadratic):
    """Minimises wᵀ·quadratic·w + Σ costs · max(0, 1 − y f)² exactly, by solving on the active set until it settles."""
    design, active = np.column_stack([POINTS, np.ones(40)]), labels != 0
    for _ in range(100):
        weighted = design.T * (costs * active)
        scores = design @ np.linalg.solve(quadratic + weighted @ design, weighted @ labels)
        if np.array_equal(active, active := (labels * scores < 1) & (labels != 0)):
            return scores
    raise AssertionError("the active set did not settle")


def test_rg_and_cm_solve_their_systems():
    assert graph.regression_on_graph(GRAPH, LABELS, 0.3)[:, 0] == pytest.approx(
        np.linalg.solve(np.diag(np.abs(Y) + 0.003) + 0.3 * L, Y)
    )
    scale = np.diag(W.sum(axis=1) ** -0.5)
    assert graph.consistency_method(GRAPH, LABELS, 2)[:, 0] == pytest.approx(
        np.linalg.solve(np.eye(40) + 2 * scale @ L @ scale, Y)
    )


def test_lp_and_cm_agree_with_scikit_learn():
    classes = np.where(Y == 0, -1, Y > 0)
    theirs = LabelPropagation(gamma=0.25, tol=1e-9).fit(POINTS, classes).label_distributions_
    assert graph.label_propagation(GRAPH, LABELS)[:, 0] == pytest.approx(theirs[:, 1] - theirs[:, 0], abs=1e-5)
    spread = LabelSpreading(gamma=0.25, alpha=2 / 3, tol=1e-9, max_iter=500).fit(POINTS, classes).transduction_
    assert np.array_equal(graph.consistency_method(GRAPH, LABELS, 2)[:, 0] > 0, spread == 1)


@pytest.mark.parametrize("method", [graph.regression_on_graph, graph.consistency_method, graph.label_propagation])
def test_a_component_with_no_label_abstains(method):
    apart = sparse.block_diag([GRAPH, GRAPH, sparse.csr_array((1, 1))], format="csr")
    scores = method(apart, np.pad(LABELS, ((0, 41), (0, 0))))
    assert scores[:40].all() and not scores[40:].any()


def test_root_l_neighbours_agree_with_scikit_learn():
    theirs = (
        KNeighborsRegressor(4, weights=lambda distance: np.exp(-(distance**2) / 4))
        .fit(POINTS[:16], Y[:16])
        .predict(POINTS)
    )
    assert graph.nearest_neighbours(lambda block, rows: SIMILARITY[block][:, rows], LABELS)[:, 0] == pytest.approx(
        theirs
    )


def test_the_svm_and_the_laplacian_svm_reach_their_optima():
    assert svm.soft_margin(POINTS, LABELS, 2).scores(POINTS)[:, 0] == pytest.approx(
        squared_hinge_optimum(Y, 2, np.diag([0.5, 0.5, 0.5, 0.005])), abs=1e-3
    )
    quadratic = np.zeros((4, 4))
    quadratic[:3, :3] = np.eye(3) / (2 * 2 * 16) + 0.3 * POINTS.T @ L @ POINTS / (W.sum() / 2)
    assert svm.laplacian_svm(POINTS, LABELS, GRAPH, 2, 0.3).scores(POINTS)[:, 0] == pytest.approx(
        squared_hinge_optimum(Y, 1 / 16, quadratic), abs=1e-2
    )


def test_the_transductive_svm_ends_where_no_switch_helps():
    scores = svm.transductive(POINTS, LABELS, 2, 1).scores(POINTS)[:, 0]
    guess = np.where(Y == 0, np.where(scores >= np.sort(scores[16:])[-round(24 * (Y > 0).sum() / 16)], 1, -1), Y)
    assert scores == pytest.approx(
        squared_hinge_optimum(guess, np.where(Y == 0, 2 * 16 / 24, 2), np.diag([0.5, 0.5, 0.5, 0.005])), abs=1e-3
    )


def test_the_neighbour_graph_agrees_with_scikit_learn_and_seeds_its_ties():
    theirs = kneighbors_graph(POINTS, 4).toarray() > 0
    points = FeatureMatrix.of(POINTS)
    ours = exact_nearest(lambda rows: similarities(points[rows], points, by_distance=True), 40, 4).graph(4)
    assert np.array_equal(ours.toarray() > 0, theirs | theirs.T)
    one, again, other = (
        exact_nearest(lambda rows: np.ones((9, 9))[rows], 9, 2, seed).graph(2).toarray() for seed in (0, 0, 1)
    )
    assert np.array_equal(one, again) and not np.array_equal(one, other) and not one.diagonal().any()
