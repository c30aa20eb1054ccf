"""Learners on a graph alone: regression on graph (RG), the consistency method (CM), label propagation (LP), and √l-NN.

Labels are (nodes, classes) of +1, −1 and 0 for unknown. Scores come back on that scale, with 0 where no label reaches.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from workbench.arrays import Array, Sparse
from workbench.corpus.statistics import reached
from workbench.features.neighbours import normalised

MU = 0.1
EPSILON = 0.01


def laplacian(graph: Sparse) -> Sparse:
    return sparse.csr_array(sparse.diags_array(graph.sum(axis=1)) - graph, dtype=np.float64)


def _solve(matrix: Sparse, target: Array) -> Array:
    """Conjugate gradients with a diagonal preconditioner."""
    return np.asarray(cg(matrix, target.astype(np.float64), rtol=1e-9, M=sparse.diags_array(1 / matrix.diagonal()))[0])


def regression_on_graph(graph: Sparse, labels: Array, mu: float = MU, epsilon: float = EPSILON) -> Array:
    """(S + μL + με I) f = y, with S marking the labelled nodes."""
    smooth = mu * laplacian(graph)
    return np.column_stack([_solve(smooth + sparse.diags_array((y != 0) + mu * epsilon), y) for y in labels.T])


def consistency_method(graph: Sparse, labels: Array, mu: float = MU) -> Array:
    """(I + μ D^-½ L D^-½) f = y"""
    matrix = sparse.diags_array(1.0 + mu * (graph.sum(axis=1) > 0)) - mu * normalised(graph.astype(np.float64))
    return np.column_stack([_solve(matrix.tocsr(), y) for y in labels.T])


def label_propagation(graph: Sparse, labels: Array) -> Array:
    """The harmonic solution: labels stay as they are, and every other node is the weighted mean of its neighbours."""
    scores, smooth = labels.astype(np.float64), laplacian(graph)
    for y in scores.T:
        free = np.flatnonzero((y == 0) & reached(graph, y != 0))
        if len(free):
            y[free] = _solve(smooth[free][:, free], graph[free] @ y)
    return scores


def nearest_neighbours(similarity_to: Callable[[slice, Array], Array], labels: Array, power: float = 1) -> Array:
    """The vote of the √l most similar of a class's l labelled nodes, each weighted by its similarity to the `power`."""
    scores = np.zeros(labels.shape)
    patterns, pattern = np.unique(labels != 0, axis=1, return_inverse=True)
    for index, known in enumerate(patterns.T):
        rows, classes = np.flatnonzero(known), np.flatnonzero(pattern.ravel() == index)
        if not len(rows):
            continue
        k, step = round(len(rows) ** 0.5), max(1, 4_000_000 // len(rows))
        for block in (slice(start, start + step) for start in range(0, len(labels), step)):
            similarity = similarity_to(block, rows)
            nearest = np.argpartition(-similarity, k - 1, axis=1)[:, :k]
            closeness = np.maximum(np.take_along_axis(similarity, nearest, axis=1), 0)
            votes = (closeness > 0) * closeness**power
            votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-30)
            scores[block, classes] = np.einsum("nk,nkc->nc", votes, labels[np.ix_(rows, classes)][nearest])
    return scores
