"""Trained machines: what a method leaves behind, and how that scores documents that it has never seen.

A machine's fields are plain values, arrays and feature matrices, so that it can be saved as it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED, Documents
from workbench.corpus.model import Corpus
from workbench.features.blocks import Features
from workbench.features.matrix import FeatureMatrix
from workbench.features.neighbours import similarities
from workbench.features.smoothing import Smoother
from workbench.features.space import NEIGHBOURS, space_of

_BLOCK_CELLS = 8_000_000


@dataclass(frozen=True, eq=False)
class NewDocuments:
    """Documents to score. `joined` holds those of the `known` corpus and then the new ones, with the links of both."""

    known: Corpus
    joined: Documents
    features: Features

    @property
    def rows(self) -> Array:
        """Their places in `joined`."""
        return np.arange(len(self.known), len(self.joined))

    @cached_property
    def documents(self) -> Documents:
        return self.joined.take(self.rows)

    @cached_property
    def points(self) -> FeatureMatrix:
        return self.features.transform(self.documents)


class Machine(ABC):
    @abstractmethod
    def score(self, new: NewDocuments) -> Array:
        """(new documents, classes), on the scale of 0/1 targets."""


@dataclass(frozen=True, eq=False)
class KernelMachine(Machine):
    """f(x) = φ(x) · weights + biases, where φ is the kernel's basis. Here, that is the features themselves."""

    weights: Array  # (basis functions, classes)
    biases: Array  # (classes,)
    relation_weights: dict[str, Array] = field(default_factory=dict, kw_only=True)  # (basis functions, 1), by name

    def score(self, new: NewDocuments) -> Array:
        return np.asarray(new.points.times(self.weights) + self.biases)


@dataclass(frozen=True, eq=False)
class GraphMachine(KernelMachine):
    """Smooths over the links. `own_scores` are what the known documents' own features give: (documents, classes)."""

    own_scores: Array
    hops: int

    def score(self, new: NewDocuments) -> Array:
        own_scores = np.vstack([self.own_scores, new.points.times(self.weights)])
        smoothed = Smoother(new.joined.relation(LINKED), self.hops)(own_scores)
        return np.asarray(smoothed[new.rows] + self.biases)


def polynomial(points: FeatureMatrix, others: FeatureMatrix, degree: float) -> Array:
    """((x · y + 1) / 2) ^ degree"""
    return np.asarray(((points.inner_products(others) + 1) / 2) ** degree)


def rbf(points: FeatureMatrix, others: FeatureMatrix, gamma: float) -> Array:
    """exp(−γ‖x − y‖²)"""
    return np.exp(-gamma * points.squared_distances(others))


KERNEL_FUNCTIONS: dict[str, Callable[[FeatureMatrix, FeatureMatrix, float], Array]] = {
    "polynomial": polynomial,
    "rbf": rbf,
}


def in_blocks(compute: Callable[[slice], Array], rows: int, width: int) -> Array:
    """`compute` on all rows, a few at a time, so that a temporary (rows, width) array stays small."""
    step = max(1, _BLOCK_CELLS // width)
    return np.vstack([compute(slice(start, start + step)) for start in range(0, rows, step)])


@dataclass(frozen=True, eq=False)
class ExpansionMachine(KernelMachine):
    """f(x) = Σᵢ coefficientsᵢ · k(x, landmarkᵢ) + biases."""

    kernel: str
    parameter: float
    landmarks: FeatureMatrix
    coefficients: Array  # (landmarks, classes)

    def score(self, new: NewDocuments) -> Array:
        kernel = KERNEL_FUNCTIONS[self.kernel]
        landmarks = self.landmarks.in_double_precision()
        points = new.points.in_double_precision()

        def scores(rows: slice) -> Array:
            return np.asarray(kernel(points[rows], landmarks, self.parameter) @ self.coefficients + self.biases)

        return in_blocks(scores, len(points), len(landmarks))


@dataclass(frozen=True, eq=False)
class NeighbourMachine(Machine):
    """For methods that give scores and no function: the mean score of the known documents nearest, and of those linked."""

    known_scores: Array

    def score(self, new: NewDocuments) -> Array:
        known = new.features.transform(new.known.documents, space_of(new.known).words)
        links = new.joined.relation(LINKED)[new.rows][:, : len(known)]
        k = min(NEIGHBOURS, len(known))

        def scores(rows: slice) -> Array:
            closeness = np.maximum(similarities(new.points[rows], known, new.features.numeric), 0)
            closeness[closeness < np.partition(closeness, -k, axis=1)[:, [-k]]] = 0
            closeness = closeness + links[rows].toarray() + 1e-12  # with no neighbour, all count alike
            return np.asarray(closeness @ self.known_scores / closeness.sum(axis=1, keepdims=True))

        return in_blocks(scores, len(new.points), len(known))
