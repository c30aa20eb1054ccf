"""The baselines, which learn from labels alone. Corpora and ontologies share them.

Each one's search has about as many candidates as SBR's, and its threshold is tuned besides.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar, Protocol

import numpy as np

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import LINKED
from workbench.errors import SettingError
from workbench.learning import graph, svm
from workbench.learning.machines import Machine, NeighbourMachine
from workbench.learning.method import Candidate, Fit, Fitting, Method
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings

_GRAPHS = ("both", "mostly-links", "links", "similarity")
_SIMILARITY_BESIDE_LINKS = {"both": 1.0, "mostly-links": 0.25}


class Geometry(Protocol):
    """All that a baseline may know of the things to classify."""

    @property
    def points(self) -> Array | Sparse:
        """(things, features)"""

    @property
    def graph(self) -> Sparse:
        """Symmetric weights: (things, things)."""

    def similarities(self, rows: slice, among: Array) -> Array:
        """(rows, among)"""


@dataclass(frozen=True, eq=False)
class _CorpusGeometry:
    problem: Problem
    settings: Settings

    @property
    def points(self) -> Array | Sparse:
        return self.problem.basis(self.settings).points.joined()

    @property
    def graph(self) -> Sparse:
        space = self.problem.space
        if self.settings.graph == "links":
            return space.relation(LINKED)
        similar = space.neighbours(self.settings.neighbours)
        if self.settings.graph in _SIMILARITY_BESIDE_LINKS:
            return _SIMILARITY_BESIDE_LINKS[self.settings.graph] * similar + space.relation(LINKED)
        return similar

    def similarities(self, rows: slice, among: Array) -> Array:
        return self.problem.space.similarities(rows, among)


class Baseline(Method):
    grid: ClassVar[dict[str, tuple[Any, ...]]]
    """The values to search for each setting that the user has left open. The first is the default."""

    @abstractmethod
    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        """From labels (things, classes) of +1, −1 and 0 for unknown, to scores on that scale. A score of 0 abstains.

        `cost` is an SVM's C, and `mu` weighs the graph or the unlabelled things.
        """

    def completions(self, problem: Problem, settings: Settings) -> list[Settings]:
        grid = {name: values for name, values in self.grid.items() if getattr(settings, name) is None}
        if "graph" in grid and not len(problem.corpus.documents.links):
            grid["graph"] = ("similarity",)
        return [replace(settings, **dict(zip(grid, values, strict=True))) for values in product(*grid.values())]

    def fit(self, problem: Problem, candidate: Candidate, start: Machine | None = None) -> Fitting:
        yield None
        settings = candidate.settings
        cost = 1 / (2 * (settings.regularisation or 0.1))  # the C that matches SBR's regularisation
        return self._solve(_CorpusGeometry(problem, settings), cost, settings.mu or 1)

    def _solve(self, geometry: _CorpusGeometry, cost: float, mu: float) -> Fit:
        """Where the method abstains, the classes' shares break the tie, so a decoder that must choose picks the commonest."""
        problem = geometry.problem
        signed = self.signed_scores(geometry, problem.corpus.labels, cost, mu)
        tie_breakers = (problem.shares - 1) * 1e-3
        scores = ((np.where(signed == 0, tie_breakers, signed) + 1) / 2).astype(np.float32)
        return Fit(scores, NeighbourMachine(scores), abstained=np.asarray(~signed.any(axis=1)))


class MarginBaseline(Baseline):
    """A baseline that finds a hyperplane for each class, and so has a function to score new documents with."""

    @abstractmethod
    def hyperplanes(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> svm.Hyperplanes: ...

    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        return self.hyperplanes(geometry, labels, cost, mu).scores(geometry.points)

    def _solve(self, geometry: _CorpusGeometry, cost: float, mu: float) -> Fit:
        if geometry.settings.kernel == "graph":
            raise SettingError(f"{self.title} takes the linear, polynomial or rbf kernel, not graph")
        signed = self.hyperplanes(geometry, geometry.problem.corpus.labels, cost, mu)
        weights = signed.weights / 2  # from the scale of ±1 targets to that of 0 and 1
        biases = (signed.biases + 1) / 2
        basis = geometry.problem.basis(geometry.settings)
        return Fit((basis.scores(weights) + biases).astype(np.float32), basis.machine(weights, biases))


class SVM(MarginBaseline):
    title = "SVM"
    about = "A support vector machine on the labelled documents alone."
    grid: ClassVar = {"regularisation": (0.1, 0.001, 0.003, 0.01, 0.03, 0.05, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 10.0)}

    def hyperplanes(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> svm.Hyperplanes:
        return svm.soft_margin(geometry.points, labels, cost)


class TransductiveSVM(MarginBaseline):
    title = "Transductive SVM"
    about = "An SVM that also keeps its boundary away from the unlabelled documents."
    effort = 7_000
    grid: ClassVar = {"regularisation": (0.1, 0.02, 0.3, 1.0), "mu": (1.0, 0.1, 3.0)}

    def hyperplanes(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> svm.Hyperplanes:
        return svm.transductive(geometry.points, labels, cost, mu)


class LaplacianSVM(MarginBaseline):
    title = "Laplacian SVM"
    about = "An SVM whose scores must also vary little along a graph."
    effort = 1_200
    grid: ClassVar = {"graph": _GRAPHS, "mu": (1.0, 0.2, 5.0), "regularisation": (0.1, 0.01)}

    def hyperplanes(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> svm.Hyperplanes:
        return svm.laplacian_svm(geometry.points, labels, geometry.graph, cost, mu)


class RegressionOnGraph(Baseline):
    title = "RG"
    about = "Regression on graph: fits the labels and varies little along a graph."
    grid: ClassVar = {"graph": _GRAPHS, "mu": (graph.MU, 0.01, 0.3, 1.0, 10.0)}

    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        return graph.regression_on_graph(geometry.graph, labels, mu)


class ConsistencyMethod(Baseline):
    title = "CM"
    about = "The consistency method: spreads the labels over a graph, normalised by degree."
    grid: ClassVar = {"graph": _GRAPHS, "mu": (1.0, 0.1, 3.0, 10.0, 30.0)}

    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        return graph.consistency_method(geometry.graph, labels, mu)


class LabelPropagation(Baseline):
    title = "LP"
    about = "Label propagation: each unlabelled document is the average of its neighbours."
    grid: ClassVar = {"graph": _GRAPHS}

    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        return graph.label_propagation(geometry.graph, labels)


class NearestNeighbours(Baseline):
    title = "√l-NN"
    about = "A vote of the √l most similar of the l labelled documents."
    grid: ClassVar = {"mu": (1.0, 1e-6, 0.5, 2.0, 3.0, 4.0)}

    def signed_scores(self, geometry: Geometry, labels: Array, cost: float, mu: float) -> Array:
        return graph.nearest_neighbours(geometry.similarities, labels, power=mu)


BASELINES: dict[str, Baseline] = {
    "svm": SVM(),
    "tsvm": TransductiveSVM(),
    "lapsvm": LaplacianSVM(),
    "rg": RegressionOnGraph(),
    "cm": ConsistencyMethod(),
    "lp": LabelPropagation(),
    "knn": NearestNeighbours(),
}
