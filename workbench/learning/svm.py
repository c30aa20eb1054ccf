"""Support vector machines on explicit features: plain, transductive and Laplacian. All use the squared hinge.

Labels are (documents, classes) of +1, −1 and 0 for unknown, and scores come back on that scale.
"""

import warnings
from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.learning.graph import laplacian
from workbench.learning.lbfgs import minimise

_ANNEALING = (1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0)
_SWITCHES = 4


def _separate(features: Array | Sparse, rows: Array, signs: Array, costs: Array) -> Array:
    """The scores of every document under an SVM fitted to some, each with its own cost."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if len(np.unique(signs)) < 2:
        return np.full(features.shape[0], float(signs[0]) if len(signs) else -1.0)
    if not isinstance(features, np.ndarray):  # liblinear takes 32-bit indices only
        features = sparse.csr_array(
            (features.data, features.indices.astype(np.int32), features.indptr.astype(np.int32)), features.shape
        )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine = LinearSVC(dual=False, intercept_scaling=10, tol=1e-5).fit(features[rows], signs, sample_weight=costs)
    return np.asarray(machine.decision_function(features))


def soft_margin(features: Array | Sparse, labels: Array, cost: float) -> Array:
    """½‖w‖² + cost · Σ loss, for each class."""
    known = [np.flatnonzero(y) for y in labels.T]
    return np.column_stack(
        [_separate(features, rows, y[rows], np.full(len(rows), cost)) for y, rows in zip(labels.T, known, strict=True)]
    )


def transductive(features: Array | Sparse, labels: Array, cost: float, unlabelled: float) -> Array:
    """Joachims's label switching, many pairs at a time.

    The unlabelled documents take guessed labels in the labelled documents' proportion. Their total cost rises by
    steps to `unlabelled` times that of the labelled ones, and at each step guesses are switched while that helps.
    """
    scores, everyone = soft_margin(features, labels, cost), np.arange(len(labels))
    for y, f in zip(labels.T, scores.T, strict=True):
        free = np.flatnonzero(y == 0)
        if not (len(free) and (y > 0).any() and (y < 0).any()):
            continue
        positives = round(len(free) * np.mean(y[y != 0] > 0))
        for heat in _ANNEALING:
            costs, guess = np.where(y == 0, heat * unlabelled * (len(y) - len(free)) / len(free), 1) * cost, y
            for _ in range(_SWITCHES):
                switched = np.where(y == 0, -1, y)
                switched[free[np.argsort(-f[free], kind="stable")[:positives]]] = 1
                if np.array_equal(switched, guess):
                    break
                guess = switched
                f[:] = _separate(features, everyone, guess, costs)
    return scores


@dataclass(frozen=True, eq=False)
class _Point:
    position: Array
    value: float
    gradient: Array


def laplacian_svm(features: Array | Sparse, labels: Array, graph: Sparse, cost: float, mu: float) -> Array:
    """Belkin, Niyogi and Sindhwani's objective in the primal: mean loss + ‖w‖² / (2·cost·l) + μ · mean of (fᵢ − fⱼ)² over edges."""
    counts = np.maximum((labels != 0).sum(axis=0), 1)
    smooth = laplacian(graph) * (2 * mu / max(float(graph.sum()), 1e-12))
    ridge, centre = 1 / (2 * cost * counts), np.asarray(features.mean(axis=0), np.float64)

    def scores(position: Array) -> Array:
        table = position.reshape(-1, labels.shape[1])
        return np.asarray(features @ table[:-1] - centre @ table[:-1] + 0.1 * table[-1])

    def evaluate(position: Array) -> _Point:
        weights, f = position.reshape(-1, labels.shape[1])[:-1], scores(position)
        short, rough = np.maximum(1 - labels * f, 0) * (labels != 0), smooth @ f
        pull = 2 * (rough - labels * short / counts)
        gradient = np.vstack(
            [features.T @ pull - np.outer(centre, pull.sum(axis=0)) + 2 * ridge * weights, 0.1 * pull.sum(axis=0)]
        )
        return _Point(
            position,
            float((short**2 / counts).sum() + (f * rough).sum() + (ridge * weights**2).sum()),
            gradient.ravel(),
        )

    start = np.zeros((features.shape[1] + 1) * labels.shape[1])
    return scores(deque(minimise(evaluate, start, 300), maxlen=1)[0].position)
