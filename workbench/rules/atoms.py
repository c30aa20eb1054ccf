"""Step I of the paper's conversion, predicate substitution: each atom becomes the truth σ(f) of its function.

An atom's values have a row for each grounding and a column for each instance of the rule's template. Reading them also
gives a `Backward`, which takes a gradient of the same shape and adds it to the cells that were read.
"""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TypeAlias

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.model import Corpus

Backward: TypeAlias = Callable[[Array], None]

_FEW_CLASSES = 8


@dataclass(eq=False)
class Interpretation:
    """The truth σ(f) and the raw score f of every learned atom, and the gradient along the truths gathered so far.

    The arrays are (documents, classes). Each learned relation has its own in `relations`, which are (candidates, 1).
    """

    truth: Array
    scores: Array
    relations: Mapping[str, "Interpretation"] = field(default_factory=dict)
    gradient: Array = field(init=False)

    def __post_init__(self) -> None:
        self.gradient = np.zeros_like(self.truth)

    @staticmethod
    def of_labels(labels: Array, corpus: Corpus) -> "Interpretation":
        """With false as 0, unknown as ½ and true as 1. `labels` are the classes', and `corpus` has the relations'."""

        def known(values: Array, relations: Mapping[str, Interpretation]) -> Interpretation:
            truth = (values.astype(np.float32) + 1) / 2
            return Interpretation(truth, truth, relations)

        return known(labels, {predicate.name: known(predicate.labels[:, None], {}) for predicate in corpus.learned})

    def all_false(self) -> "Interpretation":
        """The same atoms, each with truth 0."""
        nothing = np.zeros(self.truth.shape, self.truth.dtype)  # unlike zeros_like, it takes no memory until written
        return Interpretation(nothing, nothing, {name: own.all_false() for name, own in self.relations.items()})


def as_slice(indices: Array) -> Array | slice:
    """A slice if the indices are consecutive, since slicing copies nothing."""
    if len(indices) and np.array_equal(indices, np.arange(indices[0], indices[0] + len(indices))):
        return slice(int(indices[0]), int(indices[0]) + len(indices))
    return indices


def _by_document(documents: Array) -> tuple[Array | slice, Sparse]:
    """The distinct documents, and the matrix that sums each one's groundings."""
    distinct, place = np.unique(documents, return_inverse=True)
    ones = np.ones(len(place), np.float32)
    return as_slice(distinct), sparse.csr_array((ones, (place, np.arange(len(place)))), (len(distinct), len(place)))


class ClassLeaf:
    """A class atom, on `documents` (groundings,) and in `classes` (instances,), in a corpus of `size` documents."""

    def __init__(self, documents: Array, classes: Array, size: int) -> None:
        self.documents = documents
        self._size = size
        self._rows = as_slice(documents)
        self._by_document = cache(partial(_by_document, documents))
        self._set_classes(classes)

    def _set_classes(self, classes: Array) -> None:
        self.classes = classes
        self._columns = as_slice(classes)
        self._distinct_classes, self._class_places = np.unique(classes, return_inverse=True)

    def in_classes(self, classes: Array) -> "ClassLeaf":
        """On the same documents, with which it shares all that is worked out for them."""
        other = copy(self)
        other._set_classes(classes)
        return other

    def _read(self, values: Array) -> Array:
        if isinstance(self._columns, slice):
            return values[self._rows, self._columns]
        if len(self.documents) > self._size:
            return values.take(self._columns, axis=1)[self._rows]
        return values[self._rows].take(self._columns, axis=1)

    def _add(self, total: Array, gradient: Array) -> None:
        """Sums the groundings of one document and the instances of one class first, since `+=` counts a cell once."""
        rows = self._rows
        if not isinstance(rows, slice):
            rows, summing = self._by_document()
            gradient = summing @ gradient
        if isinstance(self._columns, slice):
            total[rows, self._columns] += gradient
        elif len(self._distinct_classes) > _FEW_CLASSES:  # one dense product is faster than indexing many columns
            total[rows] += gradient @ np.eye(total.shape[1], dtype=gradient.dtype)[self._columns]
        else:
            by_class = gradient @ np.eye(len(self._distinct_classes), dtype=gradient.dtype)[self._class_places]
            total[rows if isinstance(rows, slice) else rows[:, None], self._distinct_classes] += by_class

    def scores(self, state: Interpretation) -> Array:
        return self._read(state.scores)

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        return self._read(state.truth), lambda gradient: self._add(state.gradient, gradient)


@dataclass(frozen=True, eq=False)
class TupleLeaf:
    """An atom of a learned relation, on these of its `candidates` (groundings,). It is the same in all `instances`."""

    predicate: str
    candidates: Array
    instances: int

    def _read(self, values: Array) -> Array:
        return np.broadcast_to(values.take(self.candidates, axis=0), (len(self.candidates), self.instances))

    def scores(self, state: Interpretation) -> Array:
        return self._read(state.relations[self.predicate].scores)

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        own = state.relations[self.predicate]

        def backward(gradient: Array) -> None:
            by_grounding = gradient[:, 0] if self.instances == 1 else gradient.sum(axis=1)
            own.gradient[:, 0] += np.bincount(self.candidates, by_grounding, len(own.gradient))

        return self._read(own.truth), backward


@dataclass(frozen=True, eq=False)
class GivenLeaf:
    """A truth between 0 and 1 that training cannot change: (groundings, instances)."""

    values: Array

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        return self.values.astype(state.truth.dtype, copy=False), lambda gradient: None
