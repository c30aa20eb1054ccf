"""Kernels, each as a linear map from weights W to scores for which ‖f‖² = ‖W‖². So one trainer serves all four."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import Protocol

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import LINKED, Documents
from workbench.corpus.similarity import normalised, squared_distances

MAX_LANDMARKS = 2_000
KEPT_PER_HOP = 0.9
_CELLS_PER_THREAD = 200_000
_MAX_THREADS = 4
_PROBES = 16


class Shaped(Protocol):
    """The settings that kernels read."""

    @property
    def gamma(self) -> float: ...
    @property
    def degree(self) -> int: ...
    @property
    def hops(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Basis:
    """Explicit features, sparse or dense, with a row for each document."""

    features: Array | Sparse

    def scores(self, weights: Array) -> Array:
        return np.asarray(self.features @ weights)

    def pull(self, gradient: Array) -> Array:
        """The transpose of `scores`: from a gradient along the scores to one along the weights."""
        return np.asarray(self._transposed @ gradient)

    @cached_property
    def _transposed(self) -> Array | Sparse:
        return self.features.T if isinstance(self.features, np.ndarray) else self.features.T.tocsr()

    @cached_property
    def centre(self) -> Array:
        """The mean feature vector."""
        size = self.features.shape[0]
        return self.pull(np.full((size, 1), 1 / size, np.float32))[:, 0]

    @cached_property
    def variance(self) -> Array:
        """Each feature's variance, estimated from random probes, since smoothed features are never formed."""
        probes = np.random.default_rng(0).standard_normal((self.features.shape[0], _PROBES), np.float32)
        return np.asarray((self.pull(probes - probes.mean(axis=0)) ** 2).mean(axis=1) / len(probes))

    def rows(self, rows: Array) -> "Basis | None":
        """The same map for a few documents, if that is cheaper than scoring them all."""
        return Basis(self.features[rows])


@dataclass(frozen=True, eq=False)
class Smoothed(Basis):
    """Features smoothed over the links by H ← 0.9·Ŝ·H + 0.1·X. That is linear, so the scores are smoothed instead."""

    step: Sparse
    hops: int

    @cached_property
    def _ordered(self) -> tuple[Array, Array, list[tuple[slice, Sparse]]]:
        """An order that puts linked documents close in memory, its inverse, and a band of the step for each thread."""
        order = reverse_cuthill_mckee(self.step, symmetric_mode=True)
        step = self.step[order][:, order].sorted_indices()
        ends = np.searchsorted(step.indptr, np.linspace(0, step.nnz, min(os.cpu_count() or 1, _MAX_THREADS) + 1))
        return order, np.argsort(order), [(rows, step[rows]) for rows in starmap(slice, pairwise(ends))]

    def smooth(self, values: Array) -> Array:
        """A large problem is shared among threads, with the same result."""
        order, inverse, bands = self._ordered
        smoothed = values.take(order, axis=0)
        start, following = smoothed * (1 - KEPT_PER_HOP), np.empty_like(smoothed)

        def hop(band: tuple[slice, Sparse]) -> None:
            rows, step = band
            np.add(step @ smoothed, start[rows], out=following[rows])

        with ThreadPoolExecutor(len(bands)) as pool:
            spread = pool.map if values.size >= _CELLS_PER_THREAD * len(bands) else map
            for _ in range(self.hops):
                list(spread(hop, bands))
                smoothed, following = following, smoothed
        return smoothed.take(inverse, axis=0)

    def scores(self, weights: Array) -> Array:
        return self.smooth(super().scores(weights))

    def pull(self, gradient: Array) -> Array:
        return super().pull(self.smooth(gradient))

    def rows(self, rows: Array) -> None:
        return None


@dataclass(frozen=True, eq=False)
class Expansion(Basis):
    """A kernel expansion over landmarks, whitened by the Cholesky factor of their Gram matrix.

    Exact while every document is a landmark; above `MAX_LANDMARKS` it is Nyström's approximation.
    """

    embed: Callable[[Sparse], Array]

    @cached_property
    def variance(self) -> Array:
        """Zero, so that the optimiser treats all coordinates alike: they depend on the landmarks' arbitrary order."""
        return np.zeros(self.features.shape[1], np.float32)


def _expansion(kernel: Callable[[Sparse, Sparse], Array], documents: Documents) -> Expansion:
    points = documents.features.values.astype(np.float64)
    landmarks = points[np.sort(np.random.default_rng(0).permutation(len(documents))[:MAX_LANDMARKS])]
    gram = kernel(landmarks, landmarks)
    factor = linalg.cholesky(gram + 1e-6 * gram.diagonal().max() * np.eye(len(gram)), lower=True)

    def embed(new: Sparse) -> Array:
        blocks = (kernel(new[start : start + 4096], landmarks).T for start in range(0, new.shape[0], 4096))
        return np.vstack([linalg.solve_triangular(factor, block, lower=True).T.astype(np.float32) for block in blocks])

    return Expansion(embed(points), embed)


def linear(documents: Documents, settings: Shaped) -> Basis:
    """x · y"""
    return documents.remember("linear kernel", lambda: Basis(documents.features.values))


def graph(documents: Documents, settings: Shaped) -> Basis:
    """The linear kernel after smoothing, with Ŝ the symmetrically normalised adjacency with self-loops."""

    def build() -> Basis:
        looped = documents.relation(LINKED) + sparse.eye_array(len(documents), dtype=np.float32)
        return Smoothed(documents.features.values, normalised(looped) * np.float32(KEPT_PER_HOP), settings.hops)

    return documents.remember(("graph kernel", settings.hops), build)


def polynomial(documents: Documents, settings: Shaped) -> Basis:
    """((x · y + 1) / 2) ^ degree"""

    def kernel(a: Sparse, b: Sparse) -> Array:
        return np.asarray((((a @ b.T).toarray() + 1) / 2) ** settings.degree)

    return documents.remember(("polynomial kernel", settings.degree), partial(_expansion, kernel, documents))


def rbf(documents: Documents, settings: Shaped) -> Basis:
    """exp(−γ‖x − y‖²)"""

    def kernel(a: Sparse, b: Sparse) -> Array:
        return np.exp(-settings.gamma * squared_distances(a, b))

    return documents.remember(("rbf kernel", settings.gamma), partial(_expansion, kernel, documents))


KERNELS: dict[str, Callable[[Documents, Shaped], Basis]] = {
    "linear": linear,
    "graph": graph,
    "polynomial": polynomial,
    "rbf": rbf,
}
PRIMAL = ("linear", "graph")  # their weights belong to the documents' own features
