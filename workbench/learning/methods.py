"""The baselines behind the learner interface, and the registry of all methods.

Each baseline's search has about as many candidates as SBR's, and its threshold is tuned besides.
"""

from abc import abstractmethod
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

import numpy as np

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import LINKED
from workbench.corpus.similarity import squared_distances
from workbench.errors import SettingError, unknown
from workbench.learning import graph, svm
from workbench.learning.kernels import KERNELS
from workbench.learning.learner import Candidate, Fit, Fitting, Learner
from workbench.learning.sbr import SBR
from workbench.learning.settings import Settings


class Baseline(Learner):
    grid: ClassVar[dict[str, tuple[Any, ...]]]
    """The values to search for each setting that the user has left open. The first is the default."""

    @abstractmethod
    def signed_scores(self, settings: Settings) -> Array: ...

    def candidates(self) -> list[Candidate]:
        grid = {name: values for name, values in self.grid.items() if getattr(self.settings, name) is None}
        if "graph" in grid and not len(self.corpus.documents.links):
            grid["graph"] = ("similarity",)
        return [
            Candidate(replace(self.settings, **dict(zip(grid, values, strict=True))))
            for values in product(*grid.values())
        ]

    def fit(self, candidate: Candidate) -> Fitting:
        """Where a method abstains, the classes' shares break the tie, so a decoder that must choose picks the commonest."""
        yield None
        signed, labels = self.signed_scores(candidate.settings), self.corpus.labels
        lean = ((labels > 0).sum(axis=0) / np.maximum((labels != 0).sum(axis=0), 1) - 1) * 1e-3
        return Fit(((np.where(signed == 0, lean, signed) + 1) / 2).astype(np.float32))

    def features(self, settings: Settings) -> Array | Sparse:
        if settings.kernel == "graph":
            raise SettingError(f"{self.title} takes the linear, polynomial or rbf kernel, not graph")
        return KERNELS[settings.kernel or "linear"](self.corpus.documents, settings).features

    def graph(self, settings: Settings) -> Sparse:
        documents = self.corpus.documents
        if settings.graph == "links":
            return documents.relation(LINKED)
        similar = documents.similarity(settings.neighbours)
        return similar + documents.relation(LINKED) if settings.graph == "both" else similar


def _cost(settings: Settings) -> float:
    """The SVM's C that matches SBR's regularisation."""
    return 1 / (2 * (settings.regularisation or 0.1))


_GRAPHS = ("both", "links", "similarity")


class SVM(Baseline):
    title, about = "SVM", "A support vector machine on the labelled documents alone."
    grid: ClassVar = {"regularisation": (0.1, 0.001, 0.003, 0.01, 0.03, 0.05, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 10.0)}

    def signed_scores(self, settings: Settings) -> Array:
        return svm.soft_margin(self.features(settings), self.corpus.labels, _cost(settings))


class TransductiveSVM(Baseline):
    title, about = "Transductive SVM", "An SVM that also keeps its boundary away from the unlabelled documents."
    effort = 7_000
    grid: ClassVar = {"regularisation": (0.1, 0.02, 0.3, 1.0), "mu": (1.0, 0.1, 3.0)}

    def signed_scores(self, settings: Settings) -> Array:
        return svm.transductive(self.features(settings), self.corpus.labels, _cost(settings), settings.mu or 1)


class LaplacianSVM(Baseline):
    title, about = "Laplacian SVM", "An SVM whose scores must also vary little along a graph."
    effort = 1_200
    grid: ClassVar = {"graph": _GRAPHS, "mu": (1.0, 0.2, 5.0), "regularisation": (0.1, 0.01)}

    def signed_scores(self, settings: Settings) -> Array:
        return svm.laplacian_svm(
            self.features(settings), self.corpus.labels, self.graph(settings), _cost(settings), settings.mu or 1
        )


class RegressionOnGraph(Baseline):
    title, about = "RG", "Regression on graph: fits the labels and varies little along a graph."
    grid: ClassVar = {"graph": _GRAPHS, "mu": (graph.MU, 0.01, 0.3, 1.0, 10.0)}

    def signed_scores(self, settings: Settings) -> Array:
        return graph.regression_on_graph(self.graph(settings), self.corpus.labels, settings.mu or graph.MU)


class ConsistencyMethod(Baseline):
    title, about = "CM", "The consistency method: spreads the labels over a graph, normalised by degree."
    grid: ClassVar = {"graph": _GRAPHS, "mu": (1.0, 0.1, 3.0, 10.0, 30.0)}

    def signed_scores(self, settings: Settings) -> Array:
        return graph.consistency_method(self.graph(settings), self.corpus.labels, settings.mu or graph.MU)


class LabelPropagation(Baseline):
    title, about = "LP", "Label propagation: each unlabelled document is the average of its neighbours."
    grid: ClassVar = {"graph": _GRAPHS}

    def signed_scores(self, settings: Settings) -> Array:
        return graph.label_propagation(self.graph(settings), self.corpus.labels)


class NearestNeighbours(Baseline):
    title, about = "√l-NN", "A vote of the √l most similar of the l labelled documents."
    grid: ClassVar = {"mu": (1.0, 1e-6, 0.5, 2.0, 3.0, 4.0)}

    def signed_scores(self, settings: Settings) -> Array:
        documents = self.corpus.documents
        points = documents.features.values

        def similarity(block: slice, rows: Array) -> Array:
            if documents.numeric:
                return np.asarray(1 / (1 + squared_distances(points[block], points[rows])))
            return np.asarray((points[block] @ points[rows].T).toarray())

        return graph.nearest_neighbours(similarity, self.corpus.labels, settings.mu or 1)


METHODS: dict[str, type[Learner]] = {
    "sbr": SBR,
    "svm": SVM,
    "tsvm": TransductiveSVM,
    "lapsvm": LaplacianSVM,
    "rg": RegressionOnGraph,
    "cm": ConsistencyMethod,
    "lp": LabelPropagation,
    "knn": NearestNeighbours,
}


def method_named(name: str) -> type[Learner]:
    if name not in METHODS:
        raise SettingError(unknown("method", name, METHODS))
    return METHODS[name]
