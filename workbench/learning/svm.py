"""Support vector machines on explicit features: plain, transductive and Laplacian. All use the squared hinge.

Features are (documents, features). Labels are (documents, classes) of +1, −1 and 0 for unknown.
"""

import warnings
from collections import deque
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.learning.graph import laplacian
from workbench.learning.lbfgs import minimise

_ANNEALING = (1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0)
_SWITCHES = 4
_BIAS_SCALE = 0.1  # evens the curvature along the Laplacian SVM's biases with that along its weights


class Hyperplanes(NamedTuple):
    weights: Array  # (features, classes)
    biases: Array  # (classes,)

    def scores(self, features: Array | Sparse) -> Array:
        """(documents, classes), on the labels' scale."""
        return np.asarray(features @ self.weights + self.biases)


def _separate(features: Array | Sparse, signs: Array, costs: Array) -> tuple[Array, float]:
    """The weights and the bias of an SVM for one class, in which each document has its own cost."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if len(np.unique(signs)) < 2:
        return np.zeros(features.shape[1]), float(signs[0]) if len(signs) else -1.0
    if not isinstance(features, np.ndarray):  # liblinear takes 32-bit indices only
        cells = (features.data, features.indices.astype(np.int32), features.indptr.astype(np.int32))
        features = sparse.csr_array(cells, features.shape)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine = LinearSVC(dual=False, intercept_scaling=10, tol=1e-5).fit(features, signs, sample_weight=costs)
    return machine.coef_[0], float(machine.intercept_[0])


def soft_margin(features: Array | Sparse, labels: Array, cost: float) -> Hyperplanes:
    """Minimises ½‖w‖² + cost · Σ loss, for each class."""
    weights = np.zeros((features.shape[1], labels.shape[1]))
    biases = np.zeros(labels.shape[1])
    for index, signs in enumerate(labels.T):
        known = np.flatnonzero(signs)
        weights[:, index], biases[index] = _separate(features[known], signs[known], np.full(len(known), cost))
    return Hyperplanes(weights, biases)


def transductive(features: Array | Sparse, labels: Array, cost: float, unlabelled_weight: float) -> Hyperplanes:
    """Joachims's label switching, many pairs at a time.

    The unlabelled documents take guessed labels in the labelled documents' proportion. Their total cost rises by
    steps to `unlabelled_weight` times that of the labelled ones, and at each step guesses are switched while that helps.
    """
    weights, biases = soft_margin(features, labels, cost)
    for index, signs in enumerate(labels.T):
        free = np.flatnonzero(signs == 0)
        has_both_sides = (signs > 0).any() and (signs < 0).any()
        if not (len(free) and has_both_sides):
            continue
        positives = round(len(free) * np.mean(signs[signs != 0] > 0))
        for heat in _ANNEALING:
            unlabelled_cost = heat * unlabelled_weight * (len(signs) - len(free)) / len(free)
            costs = np.where(signs == 0, unlabelled_cost, 1) * cost
            guess = signs
            for _ in range(_SWITCHES):
                scores = features @ weights[:, index]
                switched = np.where(signs == 0, -1, signs)
                switched[free[np.argsort(-scores[free], kind="stable")[:positives]]] = 1
                if np.array_equal(switched, guess):
                    break
                guess = switched
                weights[:, index], biases[index] = _separate(features, guess, costs)
    return Hyperplanes(weights, biases)


class _Point(NamedTuple):
    position: Array
    value: float
    gradient: Array


def laplacian_svm(features: Array | Sparse, labels: Array, graph: Sparse, cost: float, mu: float) -> Hyperplanes:
    """Belkin, Niyogi and Sindhwani's objective in the primal: mean loss + ‖w‖² / (2·cost·l) + μ · mean of (fᵢ − fⱼ)² over edges."""
    known = np.maximum((labels != 0).sum(axis=0), 1)
    smoothness = laplacian(graph) * (2 * mu / max(float(graph.sum()), 1e-12))
    ridge = 1 / (2 * cost * known)
    centre = np.asarray(features.mean(axis=0), np.float64)

    def hyperplanes(position: Array) -> Hyperplanes:
        table = position.reshape(-1, labels.shape[1])
        return Hyperplanes(table[:-1], _BIAS_SCALE * table[-1] - centre @ table[:-1])

    def evaluate(position: Array) -> _Point:
        planes = hyperplanes(position)
        scores = planes.scores(features)
        shortfall = np.maximum(1 - labels * scores, 0) * (labels != 0)
        roughness = smoothness @ scores
        value = (shortfall**2 / known).sum() + (scores * roughness).sum() + (ridge * planes.weights**2).sum()
        along_scores = 2 * (roughness - labels * shortfall / known)
        along_biases = along_scores.sum(axis=0)
        along_weights = features.T @ along_scores - np.outer(centre, along_biases) + 2 * ridge * planes.weights
        return _Point(position, float(value), np.vstack([along_weights, _BIAS_SCALE * along_biases]).ravel())

    start = np.zeros((features.shape[1] + 1) * labels.shape[1])
    (last,) = deque(minimise(evaluate, start, 300), maxlen=1)
    return hyperplanes(last.position)
