"""Predicates of any arity: those that are given, and those that are learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.joins import look_up

YES = 1
NO = -1
UNKNOWN = 0


@dataclass(frozen=True, eq=False)
class Predicate:
    """`signature` names the domain of each argument. A tuple that is not among `tuples` (tuples, arity) is false."""

    name: str
    signature: tuple[str, ...]
    tuples: Array

    def __len__(self) -> int:
        return len(self.tuples)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.signature)})"

    def find(self, arguments: Sequence[Array]) -> Array:
        """The place in `tuples` of each of some tuples, given as an array for each argument, or `ABSENT`."""
        return look_up(arguments, list(self.tuples.T))


@dataclass(frozen=True, eq=False)
class GivenPredicate(Predicate):
    """Facts, with `truths` (tuples,) in [0, 1]. `held_out` marks those that only score, if the predicate is learned."""

    truths: Array
    held_out: Array

    @staticmethod
    def holding(name: str, signature: tuple[str, ...], tuples: Array) -> "GivenPredicate":
        """One that is true of just these tuples."""
        return GivenPredicate(name, signature, tuples, np.ones(len(tuples), np.float32), np.zeros(len(tuples), bool))

    @cached_property
    def crisp(self) -> bool:
        return bool(np.isin(self.truths, (0, 1)).all())

    @cached_property
    def affirmed(self) -> "GivenPredicate":
        """Without the facts that are plainly false, which say no more than their absence."""
        return self.take(self.truths > 0)

    def take(self, rows: Array) -> "GivenPredicate":
        return replace(self, tuples=self.tuples[rows], truths=self.truths[rows], held_out=self.held_out[rows])

    def renumbered(self, domain: str, numbers: Array) -> "GivenPredicate":
        """With thing i of a domain as `numbers[i]`, and without the facts on things whose number is negative."""
        tuples = self.tuples.copy()
        for place, name in enumerate(self.signature):
            if name == domain:
                tuples[:, place] = numbers[tuples[:, place]]
        return replace(self, tuples=tuples).take(np.flatnonzero((tuples >= 0).all(axis=1)))


@dataclass(frozen=True)
class Learning:
    """A learned relation's own kernel, and its own weights for loss and smoothness, as its declaration sets them."""

    kernel: str | None
    gamma: float
    loss_weight: float
    regularisation: float


@dataclass(frozen=True, eq=False)
class LearnedPredicate(Predicate):
    """Its `tuples` are the candidates, and `labels` (candidates,) say YES, NO or UNKNOWN of each.

    `held_out` marks the candidates whose labels only score. `variables` name the arguments in results.
    `learning` is None for a class, since the classes share the settings of their run. `true_facts_left_out` counts
    those that are no candidates.
    """

    labels: Array
    held_out: Array
    variables: tuple[str, ...]
    learning: Learning | None = None
    true_facts_left_out: int = 0

    @property
    def share_true(self) -> float:
        """Among the known labels; 0 if there are none."""
        return int((self.labels == YES).sum()) / max(int((self.labels != UNKNOWN).sum()), 1)

    @property
    def has_both_labels(self) -> bool:
        return bool((self.labels == YES).any() and (self.labels == NO).any())

    def hiding(self, hidden: Array) -> "LearnedPredicate":
        """With no trace of the labels that a mask marks."""
        labels = np.where(hidden, UNKNOWN, self.labels).astype(np.int8)
        return replace(self, labels=labels, held_out=np.zeros(len(self), bool))
