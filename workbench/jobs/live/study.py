"""Everything that is worked out for one set of classes, labels, rules and settings."""

from dataclasses import dataclass, field

import numpy as np

from workbench.analysis.changes import Moves, Tally
from workbench.analysis.fitted import Fitted
from workbench.analysis.visible import VisibleLabels
from workbench.arrays import Array
from workbench.jobs.live.facts import Change, Idea, Judgement, packed
from workbench.learning.model import Outcome
from workbench.logic.rule import Rule
from workbench.steps import Work
from workbench.training.candidates import default_candidate
from workbench.training.fitting import cross_validation, fit

MIN_JUDGES = 10  # held-out labels; with fewer, cross-validation says more
MIN_FOR_CROSS_VALIDATION = 10


@dataclass(eq=False)
class Study:
    """`fitted` is a preview until it is `settled`. The later fields fill in behind it, and outlast an undo."""

    visible: VisibleLabels
    fitted: Fitted
    settled: bool
    control: Fitted | None = None
    baseline: Fitted | None = None
    out_of_fold: Outcome | None = None
    ideas: list[Idea] | None = None
    effects: dict[Rule, Moves] = field(default_factory=dict)

    @property
    def has_judges(self) -> bool:
        return bool(self.visible.judged.sum() >= MIN_JUDGES)

    @property
    def held_out(self) -> Outcome | None:
        """What is said of labelled documents by a model that has not seen their labels."""
        if self.has_judges:
            return self.fitted.model.outcome.take(np.flatnonzero(self.visible.judged))
        return self.out_of_fold

    def cross_validate(self) -> Work[None]:
        """Fits without each part of the training labels in turn, if there are enough."""
        problem = self.fitted.problem
        view = problem.corpus
        if self.out_of_fold or view.labelled.sum() < MIN_FOR_CROSS_VALIDATION:
            return
        parts = []
        for fold in cross_validation(problem, self.fitted.candidate.settings.seed):
            candidate = default_candidate(fold.problem, self.fitted.candidate.settings)
            model = yield from fit(fold.problem, candidate)
            parts.append(model.outcome.take(fold.rows))
        self.out_of_fold = Outcome.joined(parts)

    def judgement(self, moves: Moves) -> Judgement | None:
        visible = self.visible
        return judgement_of(moves.tally(visible.corpus.labels, visible.judged)) if visible.judged.any() else None

    def change(self, about: str, moves: Moves) -> Change:
        corpus = self.visible.corpus
        return {
            "about": about,
            "rows": moves.rows.tolist(),
            "before": packed(corpus, moves.before),
            "after": packed(corpus, moves.after),
            "judgement": self.judgement(moves),
        }


def judgement_of(tally: Tally) -> Judgement:
    return {"fixed": tally.fixed, "broken": tally.broken, "verdict": tally.verdict}


def with_evidence(outcome: Outcome) -> Array:
    """The predictions (rows, classes), in which a document with no evidence has no class."""
    return np.asarray(outcome.predicted & outcome.evidence[:, None])
