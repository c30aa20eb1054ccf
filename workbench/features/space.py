"""What is worked out from a corpus's documents once, and shared by all who ask: words, features and neighbours."""

from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import SIMILAR, Documents
from workbench.corpus.model import Corpus
from workbench.features.blocks import Features, fit_features
from workbench.features.matrix import FeatureMatrix
from workbench.features.neighbours import neighbour_graph, similarities
from workbench.features.words import Words

NEIGHBOURS = 10  # of the relation Similar


class FeatureSpace:
    """Documents as points. Each part is computed when it is first used."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.words = Words(documents)
        self._neighbour_graphs: dict[int, Sparse] = {}

    @cached_property
    def features(self) -> Features:
        return fit_features(self.documents, self.words)

    @cached_property
    def points(self) -> FeatureMatrix:
        """(documents, features)"""
        return self.features.transform(self.documents, self.words)

    def similarities(self, rows: slice, among: Array | None = None) -> Array:
        """From some documents to others, by default to all: (rows, among)."""
        others = self.points if among is None else self.points[among]
        return similarities(self.points[rows], others, by_distance=self.features.numeric)

    def neighbours(self, k: int) -> Sparse:
        """The weighted graph that joins each document to the k most similar."""
        if k not in self._neighbour_graphs:
            self._neighbour_graphs[k] = neighbour_graph(self.similarities, len(self.documents), k)
        return self._neighbour_graphs[k]

    def relation(self, name: str) -> Sparse:
        """The 0/1 matrix of one of the documents' `relation_names`."""
        if name == SIMILAR:
            return (self.neighbours(NEIGHBOURS) > 0).astype(np.float32)
        return self.documents.relation(name)


_SPACES: WeakKeyDictionary[Documents, FeatureSpace] = WeakKeyDictionary()


def space_of(corpus: Corpus) -> FeatureSpace:
    """The same space for every view of the same documents, for as long as they live."""
    if corpus.documents not in _SPACES:
        twin = replace(corpus.documents)  # a space that held the key itself would keep it alive for ever
        _SPACES[corpus.documents] = FeatureSpace(twin)
    return _SPACES[corpus.documents]
