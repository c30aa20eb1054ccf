"""Which documents an edit or a rule moved, and whether the labels say that it helped.

A fit that starts from an earlier model moves a few documents even if nothing has changed. So it is compared with a
control, which takes the same steps from the same model on the unchanged problem.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import stats

from workbench.analysis.fitted import Fitted
from workbench.arrays import Array
from workbench.steps import Work
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.metrics import correct

_CLEAR = 0.025  # one-sided p-values of the sign test
_LIKELY = 0.15


class Verdict(StrEnum):
    HELPS = "helps"
    PROBABLY_HELPS = "probably helps"
    UNCLEAR = "too few labels to tell"
    PROBABLY_HURTS = "probably hurts"
    HURTS = "hurts"


@dataclass(frozen=True)
class Tally:
    """How many labelled documents a change put right, and how many it put wrong."""

    fixed: int = 0
    broken: int = 0

    @staticmethod
    def of(before: Array, after: Array, labels: Array) -> "Tally":
        """From two sets of predictions and the labels, each (documents, classes)."""
        was_right = correct(before, labels)
        is_right = correct(after, labels)
        return Tally(int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum()))

    @property
    def verdict(self) -> Verdict:
        """By the sign test: how often a fair coin would split these documents as unevenly."""
        by_chance = stats.binom.cdf(min(self.fixed, self.broken), self.fixed + self.broken, 0.5)
        if by_chance > _LIKELY:
            return Verdict.UNCLEAR
        if self.fixed > self.broken:
            return Verdict.HELPS if by_chance < _CLEAR else Verdict.PROBABLY_HELPS
        return Verdict.HURTS if by_chance < _CLEAR else Verdict.PROBABLY_HURTS


@dataclass(frozen=True, eq=False)
class Moves:
    """The documents in `rows` went from the classes `before` to those `after`: masks (rows, classes)."""

    rows: Array
    before: Array
    after: Array

    @staticmethod
    def between(before: Array, after: Array, control: Array | None = None) -> "Moves":
        """From predictions (documents, classes). A move that the `control` makes as well is not counted."""
        moved = (before != after).any(axis=1)
        if control is not None:
            moved &= (control != after).any(axis=1)
        return Moves(np.flatnonzero(moved), before[moved], after[moved])

    def tally(self, labels: Array, judged: Array) -> Tally:
        """On those of the documents that the mask `judged` marks. `labels` are (documents, classes)."""
        counted = judged[self.rows]
        return Tally.of(self.before[counted], self.after[counted], labels[self.rows[counted]])


def control_of(fitted: Fitted) -> Work[Fitted]:
    """Where the steps of a warm fit lead when nothing has changed. With learned relations, every fit is from cold."""
    if fitted.problem.corpus.learned:
        return fitted
    model = yield from fit(fitted.problem, fitted.candidate, start=fitted.model)
    return Fitted(fitted.problem, fitted.candidate, model)


def rule_effect(fitted: Fitted, control: Fitted, place: int) -> Work[Moves]:
    """The moves from the model without the rule at this place to the model with it.

    The rule is taken out, and not just given no weight, since it also bears on the class shares, on the trust in other
    rules and, if it is hard, on decoding.
    """
    rules = fitted.problem.rules
    problem = fitted.problem.with_rules(rules[:place] + rules[place + 1 :])
    candidate = default_candidate(problem, fitted.candidate.settings)
    model = yield from fit(problem, candidate, start=fitted.model)
    without = Fitted(problem, candidate, model).predicted
    steady = (control.predicted == fitted.predicted).all(axis=1)
    return Moves.between(np.where(steady[:, None], without, fitted.predicted), fitted.predicted)
