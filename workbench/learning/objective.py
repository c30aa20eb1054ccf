"""The SBR objective: mean loss on known labels + λr·‖f‖² + Σ weight · violation, summed over classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN
from workbench.learning.kernels import Basis
from workbench.learning.losses import LOSSES, SQUASHES, THRESHOLD
from workbench.learning.settings import Settings
from workbench.rules.grounding import State
from workbench.rules.penalty import Penalty

# Rules average over all N documents, so λr = 1 / N keeps its balance with them as labels are added. These are the
# bounds on that default, in units of 1 / (labelled documents).
REGULARISATION = (0.1, 0.3)
LABEL_TERM, SMOOTHNESS_TERM = "label loss", "smoothness"

# Roughly the share of cells whose loss is curved at the optimum. It affects the number of steps, not the optimum.
_CURVED_SHARE = 0.04

# Once glibc has seen a large block freed, it reuses blocks up to that size instead of mapping each one afresh. Without
# this, page faults on temporary arrays take a third of each step.
np.empty(31 << 20, np.uint8)


@dataclass(frozen=True, eq=False)
class Evaluated:
    """The objective at one point. `scores` is None when only the labelled documents were scored."""

    position: Array
    value: float
    gradient: Array
    terms: dict[str, float]
    scores: Array | None


class Objective:
    """A position is the weights (features, classes) followed by one row of biases, flattened.

    The biases are those of centred features. They are free, so the optimum is the same, and it takes fewer steps.
    """

    def __init__(
        self, basis: Basis, labels: Array, settings: Settings, rules: Sequence[tuple[Penalty, float]] = ()
    ) -> None:
        self.basis, self.rules = basis, rules
        self.loss, self.squash = LOSSES[settings.loss], SQUASHES[settings.squash]
        self.rows = np.flatnonzero((labels != UNKNOWN).any(axis=1))
        self.signs = labels[self.rows].astype(np.float32)
        self.shares = np.abs(self.signs) / np.maximum(np.abs(self.signs).sum(axis=0), 1)
        default = float(np.clip(len(self.rows) / len(labels), *REGULARISATION))
        self.strength = (settings.regularisation or default) / max(len(self.rows), 1)
        self.labelled_only = None if rules else basis.rows(self.rows)

    def start(self) -> Array:
        """No weights, and each class's bias at its share of the known labels."""
        position = np.zeros((len(self.basis.centre) + 1, self.signs.shape[1]), np.float32)
        position[-1] = ((self.signs > 0) * self.shares).sum(axis=0)
        return position.ravel()

    def ease(self) -> Array:
        """The inverse of the curvature along each coordinate, roughly, as a share of the regulariser's own."""
        curvature = self.strength + _CURVED_SHARE * np.append(self.basis.variance, 1)
        return np.repeat((self.strength / curvature).astype(np.float32), self.signs.shape[1])

    def machine(self, position: Array) -> tuple[Array, Array]:
        """The weights and biases at a position."""
        table = position.reshape(-1, self.signs.shape[1])
        return table[:-1], table[-1] - self.basis.centre @ table[:-1]

    def scores(self, position: Array) -> Array:
        weights, bias = self.machine(position)
        return np.asarray(self.basis.scores(weights) + bias)

    def __call__(self, position: Array) -> Evaluated:
        weights, bias = self.machine(position)
        basis, rows = (self.labelled_only, slice(None)) if self.labelled_only else (self.basis, self.rows)
        scores = basis.scores(weights)
        scores += bias
        losses, slopes = self.loss(self.signs * (scores[rows] - THRESHOLD))
        terms = {
            LABEL_TERM: float((losses * self.shares).sum(dtype=np.float64)),
            SMOOTHNESS_TERM: self.strength * float(np.vdot(weights, weights)),
        }
        value = sum(terms.values())
        if self.rules:
            truth, steepness = self.squash(scores)
            state = State(truth, scores)
            for penalty, weight in self.rules:
                name = penalty.name
                while name in terms:  # a rule may be named like one of the objective's own terms
                    name += " (rule)"
                terms[name] = weight * penalty.apply(state, weight)
                value += terms[name]
            pull = np.multiply(state.gradient, steepness, out=state.gradient)
        else:
            pull = np.zeros_like(scores)
        pull[rows] += slopes * self.signs * self.shares
        total = np.ones(len(pull), pull.dtype) @ pull
        gradient = np.empty((len(weights) + 1, weights.shape[1]), position.dtype)
        np.multiply(weights, 2 * self.strength, out=gradient[:-1])
        gradient[:-1] += basis.pull(pull)
        gradient[:-1] -= self.basis.centre[:, None] * total
        gradient[-1] = total
        return Evaluated(position, value, gradient.ravel(), terms, None if self.labelled_only else scores)
