"""A model together with what it was fitted to, which is what explanations and comparisons need."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.learning.method import Candidate
from workbench.learning.model import Model
from workbench.learning.problem import Problem
from workbench.rules.grounding import Interpretation
from workbench.training.run import Run


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    candidate: Candidate
    model: Model

    @staticmethod
    def of(run: Run) -> "Fitted":
        return Fitted(run.problem, run.best.candidate, run.model)

    @property
    def predicted(self) -> Array:
        """A mask (documents, classes), in which a document with no evidence has no class."""
        outcome = self.model.outcome
        return np.asarray(outcome.predicted & outcome.evidence[:, None])

    def weight(self, place: int) -> float:
        """That with which the rule at this place trained."""
        return float(self.candidate.weights[place] * self.problem.trust[place]) if self.candidate.weights else 0.0

    def interpretation(self) -> Interpretation:
        """The model's scores as the rules see them."""
        return self.model.outcome.interpretation(self.candidate.settings.squash)
