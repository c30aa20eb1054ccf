"""The objective of Semantic Based Regularization, which is the paper's equation 1. It is

    Σ over learned predicates: (λτ · mean loss on the known labels  +  λr · ‖f‖²)  +  Σ over rules: weight · violation

The classes share one kernel and one λr, and have λτ = 1. Each learned relation is a `RelationTask` with its own.
`rules.penalty` turns a rule into its violation.
"""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.learning.kernels import Basis
from workbench.learning.lbfgs import TOLERANCE
from workbench.learning.losses import LOSSES, SQUASHES, THRESHOLD
from workbench.learning.relations import RelationTask
from workbench.learning.settings import Settings
from workbench.rules.constraint import Constraint
from workbench.rules.grounding import Interpretation
from workbench.rules.linear import LinearRules
from workbench.rules.penalty import Penalty

# Rules average over all N documents, so λr = 1 / N keeps its balance with them as labels are added. These are the
# bounds on that default, in units of 1 / (labelled documents).
REGULARISATION = (0.1, 0.3)
LARGE = 300_000  # documents × classes, from which the last digits of the optimum cost time and change no score
TOLERANCE_WHEN_LARGE = 1e-3
LABEL_TERM = "label loss"
SMOOTHNESS_TERM = "smoothness"

# Roughly the share of cells whose loss is curved at the optimum. It affects the number of steps, not the optimum.
_CURVED_SHARE = 0.04

# Once glibc has seen a large block freed, it reuses blocks up to that size instead of mapping each one afresh. Without
# this, page faults on temporary arrays take a third of each step.
np.empty(31 << 20, np.uint8)


class WeightedRule(NamedTuple):
    penalty: Penalty
    weight: float


@dataclass(frozen=True, eq=False)
class Evaluated:
    """The objective at one point, with its terms by name. `scores` is None if only the labelled documents were scored."""

    position: Array
    value: float
    gradient: Array
    terms: dict[str, float]
    scores: Array | None


def _term_names(rules: Sequence[WeightedRule]) -> list[str]:
    """The rules' names, marked where one is named like another term."""
    names = dict.fromkeys((LABEL_TERM, SMOOTHNESS_TERM))
    for penalty, _ in rules:
        name = penalty.name
        while name in names:
            name += " (rule)"
        names[name] = None
    return list(names)[2:]


class Objective:
    """A function of one flat position: the weights (basis functions, classes), a row of biases, and then each
    relation's weights.

    The biases in a position are those of centred basis functions. They are free, so the optimum is the same, and it
    takes fewer steps. `labels` are (documents, classes) of +1, −1 and 0 for unknown, or between for one that counts for less.
    """

    def __init__(
        self,
        basis: Basis,
        labels: Array,
        settings: Settings,
        rules: Sequence[WeightedRule] = (),
        relations: Sequence[RelationTask] = (),
    ) -> None:
        self.basis = basis
        self.rules = rules
        self.relations = relations
        self.tolerance = TOLERANCE_WHEN_LARGE if labels.size >= LARGE else TOLERANCE
        self.first_step = 1.0
        self.loss = LOSSES[settings.loss]
        self.squash = SQUASHES[settings.squash]
        self.rows = np.flatnonzero(labels.any(axis=1))
        self.signs = np.sign(labels[self.rows]).astype(np.float32)
        counted = np.abs(labels[self.rows]).astype(np.float32)
        self.shares = counted / np.maximum(counted.sum(axis=0), 1)  # of each label in its class's mean loss
        labelled = float(counted.max(axis=1, initial=0).sum())
        labelled_share = len(self.rows) / max(len(labels), 1)
        regularisation = settings.regularisation or float(np.clip(labelled_share, *REGULARISATION))
        self.lambda_r = regularisation / max(labelled, 1)
        self._labelled_only = None if rules else basis.restricted(self.rows)
        self._terms = _term_names(rules)
        self._last: Evaluated | None = None
        self._lay_out([penalty for penalty, _ in rules])

    def _lay_out(self, constraints: Sequence[Penalty | Constraint]) -> None:
        """For the classes of `signs`, with one of `constraints` for each rule."""
        classes = self.signs.shape[1]
        self.table_shape = (len(self.basis.mean) + 1, classes)
        sizes = [math.prod(self.table_shape), *(task.size for task in self.relations)]
        self._ends = np.cumsum(sizes)  # of each one's part of a position
        self._constraints = [(own, rule.weight) for own, rule in zip(constraints, self.rules, strict=True)]
        linear = {place: own.linear for place, own in enumerate(constraints) if own.linear}
        weights = [self.rules[place].weight for place in linear]
        truths_shape = (len(self.basis.points), classes)
        self._linear_places = list(linear)
        self._linear_rules = LinearRules(list(linear.values()), weights, truths_shape) if linear else None

    def within(self, group: Array) -> "Objective":
        """The terms of some classes that no rule ties to the others, as a function of their columns of the position."""
        part = copy(self)
        part.signs = self.signs.take(group, axis=1)
        part.shares = self.shares.take(group, axis=1)
        part._lay_out([penalty.constraint().within(group) for penalty, _ in self.rules])
        return part

    def start(self) -> Array:
        """The position with no weights, and each class's bias at its share of the known labels."""
        weights = np.zeros((len(self.basis.mean), self.signs.shape[1]), np.float32)
        return self.position(weights, ((self.signs > 0) * self.shares).sum(axis=0))

    def position(self, weights: Array, biases: Array, relation_weights: Mapping[str, Array] | None = None) -> Array:
        """The inverse of `parameters` and `relation_weights`. A relation that is not given has the weights 0."""
        table = np.vstack([weights, biases + self.basis.mean @ weights], dtype=np.float32)
        position = np.pad(table.ravel(), (0, self._ends[-1] - table.size))
        for task, own in self.relation_weights(position):
            own[:] = (relation_weights or {}).get(task.name, 0)
        return position

    def parameters(self, position: Array) -> tuple[Array, Array]:
        """The classes' weights (basis functions, classes) and biases (classes,) at a position."""
        table = position[: self._ends[0]].reshape(self.table_shape)
        weights = table[:-1]
        return weights, table[-1] - self.basis.mean @ weights

    def relation_weights(self, position: Array) -> list[tuple[RelationTask, Array]]:
        """Each relation, with its weights (basis functions, 1)."""
        starts = self._ends[:-1]
        return [
            (task, position[start : start + task.size, None])
            for task, start in zip(self.relations, starts, strict=True)
        ]

    def relation_scores(self, position: Array) -> dict[str, Array]:
        """(candidates, 1) for each relation."""
        return {task.name: task.scores(weights) for task, weights in self.relation_weights(position)}

    def scores(self, position: Array) -> Array:
        """(documents, classes)"""
        if self._last and self._last.position is position and self._last.scores is not None:
            return self._last.scores
        weights, biases = self.parameters(position)
        return np.asarray(self.basis.scores(weights) + biases)

    def preconditioner(self) -> Array:
        """The inverse of the curvature along each coordinate, roughly, as a share of the regulariser's own."""
        curvature = self.lambda_r + _CURVED_SHARE * np.concatenate([self.basis.variance, [1.0]])
        curvatures = [
            np.repeat(curvature, self.signs.shape[1]),
            *(task.curvature(self.rules) for task in self.relations),
        ]
        return np.asarray(self.lambda_r / np.concatenate(curvatures), np.float32)

    def __call__(self, position: Array) -> Evaluated:
        weights, biases = self.parameters(position)
        basis = self._labelled_only or self.basis
        labelled = slice(None) if self._labelled_only or len(self.rows) == len(basis.points) else self.rows
        scores = basis.scores(weights)
        scores += biases

        losses, loss_slopes = self.loss(self.signs * (scores[labelled] - THRESHOLD))
        terms = {
            LABEL_TERM: float((losses * self.shares).sum(dtype=np.float64)),
            SMOOTHNESS_TERM: self.lambda_r * float(np.vdot(weights, weights)),
        }
        relation_scores = self.relation_scores(position)
        along_scores, along_relations = self._add_rules(scores, relation_scores, terms)
        along_scores[labelled] += loss_slopes * self.signs * self.shares

        gradient = self._gradient(basis, weights, along_scores)
        for task, own_weights in self.relation_weights(position):
            loss, along_labelled = task.label_loss(self.loss, relation_scores[task.name])
            terms[LABEL_TERM] += loss
            terms[SMOOTHNESS_TERM] += task.smoothness(own_weights)
            along_relations[task.name][task.rows] += along_labelled
            gradient = np.append(gradient, task.gradient(own_weights, along_relations[task.name]))
        self._last = Evaluated(position, sum(terms.values()), gradient, terms, None if self._labelled_only else scores)
        return self._last

    def _add_rules(
        self, scores: Array, relation_scores: dict[str, Array], terms: dict[str, float]
    ) -> tuple[Array, dict[str, Array]]:
        """Adds each rule's weighted violation to `terms`, and returns their gradients along both kinds of scores."""
        if not self.rules:
            return np.zeros_like(scores), {name: np.zeros_like(own) for name, own in relation_scores.items()}
        relations = {}
        relation_slopes = {}
        for name, own in relation_scores.items():
            own_truth, relation_slopes[name] = self.squash(own)
            relations[name] = Interpretation(own_truth, own)
        truth, squash_slopes = self.squash(scores)
        state = Interpretation(truth, scores, relations)
        values = np.array(
            [0 if own.linear else weight * own.apply(state, weight) for own, weight in self._constraints], float
        )
        if self._linear_rules:
            values[self._linear_places] = self._linear_rules.violations(truth)
            state.gradient += self._linear_rules.gradient
        terms.update(zip(self._terms, values.tolist(), strict=True))
        along_relations = {name: own.gradient * relation_slopes[name] for name, own in relations.items()}
        return np.multiply(state.gradient, squash_slopes, out=state.gradient), along_relations

    def _gradient(self, basis: Basis, weights: Array, along_scores: Array) -> Array:
        """The gradient along the position: the regulariser's, and by the chain rule that along the scores."""
        along_biases = np.ones(len(along_scores), along_scores.dtype) @ along_scores
        gradient = np.empty((len(weights) + 1, weights.shape[1]), weights.dtype)
        np.multiply(weights, 2 * self.lambda_r, out=gradient[:-1])
        gradient[:-1] += basis.transposed(along_scores)
        gradient[:-1] -= self.basis.mean[:, None] * along_biases
        gradient[-1] = along_biases
        return gradient.ravel()
