"""Kernels, each as a basis: a linear map from weights W to scores for which ‖f‖² = ‖W‖². So one trainer serves all."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import FeatureSpace
from workbench.learning.machines import KERNEL_FUNCTIONS, ExpansionMachine, GraphMachine, KernelMachine, in_blocks
from workbench.learning.settings import Settings

MAX_LANDMARKS = 2_000
_PROBES = 16


class Basis:
    """The linear kernel x · y, whose basis functions are the features themselves."""

    def __init__(self, points: FeatureMatrix) -> None:
        self.points = points

    def scores(self, weights: Array) -> Array:
        """From weights (basis functions, classes) to scores (documents, classes)."""
        return self.points.times(weights)

    def transposed(self, gradient: Array) -> Array:
        """The transpose of `scores`: from a gradient along the scores to one along the weights."""
        return self.points.transposed_times(gradient)

    @cached_property
    def mean(self) -> Array:
        """Each basis function's mean over the documents."""
        size = len(self.points)
        return self.transposed(np.full((size, 1), 1 / max(size, 1), np.float32))[:, 0]

    @cached_property
    def variance(self) -> Array:
        """Each basis function's variance, estimated from random probes, since smoothed features are never formed."""
        if not len(self.points):
            return np.zeros(self.points.width, np.float32)
        probes = np.random.default_rng(0).standard_normal((len(self.points), _PROBES), np.float32)
        return np.asarray((self.transposed(probes - probes.mean(axis=0)) ** 2).mean(axis=1) / len(probes))

    def restricted(self, rows: Array) -> "Basis | None":
        """The same map for a few documents, if that is cheaper than scoring them all."""
        return Basis(self.points[rows])

    def machine(self, weights: Array, biases: Array) -> KernelMachine:
        """The function that these weights stand for, in a form that can score new documents."""
        return KernelMachine(weights, biases)


class SmoothedBasis(Basis):
    """The linear kernel on features that are smoothed over the links. That is linear, so the scores are smoothed instead."""

    def __init__(self, space: FeatureSpace, hops: int) -> None:
        super().__init__(space.points)
        self.hops = hops
        self.smooth = space.smoother(LINKED, hops)

    def scores(self, weights: Array) -> Array:
        return self.smooth(super().scores(weights))

    def transposed(self, gradient: Array) -> Array:
        return super().transposed(self.smooth(gradient))

    def restricted(self, rows: Array) -> None:
        return None

    def machine(self, weights: Array, biases: Array) -> GraphMachine:
        return GraphMachine(weights, biases, self.points.times(weights), self.hops)


def landmark_rows(documents: int) -> Array:
    """All the documents, or a fixed draw of `MAX_LANDMARKS`. Runs of format 1 are opened on the same draw."""
    return np.sort(np.random.default_rng(0).permutation(documents)[:MAX_LANDMARKS])


def whitening_factor(gram: Array) -> Array:
    """The lower Cholesky factor of a Gram matrix, with a little jitter for documents that are alike."""
    jitter = 1e-6 * gram.diagonal().max() * np.eye(len(gram))
    return np.asarray(linalg.cholesky(gram + jitter, lower=True))


class ExpansionBasis(Basis):
    """A kernel expansion over landmarks, whitened by the Cholesky factor of their Gram matrix.

    Exact while every document is a landmark; above `MAX_LANDMARKS` it is Nyström's approximation.
    """

    def __init__(self, points: FeatureMatrix, kernel: str, parameter: float) -> None:
        self._kernel = kernel
        self._parameter = parameter
        self._landmark_points = points[landmark_rows(len(points))]
        self._landmarks = self._landmark_points.in_double_precision()
        self._factor = whitening_factor(self._to_landmarks(self._landmarks))
        super().__init__(FeatureMatrix.of(self.embed(points)))

    def _to_landmarks(self, points: FeatureMatrix) -> Array:
        return KERNEL_FUNCTIONS[self._kernel](points.in_double_precision(), self._landmarks, self._parameter)

    def embed(self, points: FeatureMatrix) -> Array:
        """The basis functions' values at any points: (points, landmarks)."""

        def whitened(rows: slice) -> Array:
            values = linalg.solve_triangular(self._factor, self._to_landmarks(points[rows]).T, lower=True)
            return np.asarray(values.T, np.float32)

        return in_blocks(whitened, len(points), len(self._landmarks))

    @cached_property
    def variance(self) -> Array:
        """Zero, so that the optimiser treats all coordinates alike: they depend on the landmarks' arbitrary order."""
        return np.zeros(self.points.width, np.float32)

    def machine(self, weights: Array, biases: Array) -> ExpansionMachine:
        coefficients = linalg.solve_triangular(self._factor, weights, lower=True, trans="T")
        return ExpansionMachine(weights, biases, self._kernel, self._parameter, self._landmark_points, coefficients)


KERNELS: dict[str, Callable[[FeatureSpace, Settings], Basis]] = {
    "linear": lambda space, settings: Basis(space.points),
    "graph": lambda space, settings: SmoothedBasis(space, settings.hops),
    "polynomial": lambda space, settings: ExpansionBasis(space.points, "polynomial", settings.degree),
    "rbf": lambda space, settings: ExpansionBasis(space.points, "rbf", settings.gamma),
}
