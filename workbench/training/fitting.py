"""Fitting one candidate to one problem, with progress and the curves that a page draws live."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split, draw_split
from workbench.hardware import one_thread
from workbench.learning.defined import fit_defined
from workbench.learning.method import Candidate, Fit
from workbench.learning.methods import method_named
from workbench.learning.model import Model, Outcome, outcome_of
from workbench.learning.objective import LARGE
from workbench.learning.problem import Problem
from workbench.learning.stages import Stage, Step
from workbench.steps import Progress, Work, relay
from workbench.training.metrics import micro_f1
from workbench.training.setup import reposed

_WATCH_EVERY = 5  # steps
_WATCHED_CLOSELY = 60  # steps of a stage, after which it is watched five times less often
_QUICK_TO_DECODE = 1_000_000  # validation documents × classes; more are watched less often from the start
ENOUGH_TO_JUDGE = 1_000  # held-out labels, which give F1 to about ±0.03


def fit(problem: Problem, candidate: Candidate, start: Model | None = None) -> Work[Model]:
    """A model of the problem.

    `start` is an earlier model on the same documents and classes, with the same kernel. Training from there is several
    times quicker, but its result depends on that history: use it for previews.
    """
    method = method_named(candidate.settings.method)
    fitting = method.fit(problem, candidate, start.as_a_start(problem.keywords(candidate.weights)) if start else None)
    with one_thread():
        fitted = yield from relay(fitting, lambda step: Progress("Training"))
        return Model.of(problem, candidate, fitted)


@dataclass(frozen=True)
class CurvePoint:
    """One optimiser step: its stage, the objective's terms by name, and the validation F1 if it was taken there."""

    stage: int
    terms: dict[str, float]
    f1: float | None


class Fold:
    """A problem on one split's training labels, with that split's validation labels to judge it by.

    With `watch`, each fit's progress carries its curve so far, under the key `curve`.
    """

    def __init__(self, problem: Problem, corpus: Corpus, split: Split, watch: bool) -> None:
        self.problem = problem
        self.rows = np.flatnonzero(split.validation & corpus.labelled)
        self.answers = corpus.labels[self.rows]
        self._watch = watch
        self._f1_at: dict[tuple[Stage, int], float] = {}

    def curve(self, stages: tuple[Stage, ...]) -> tuple[CurvePoint, ...]:
        return tuple(
            CurvePoint(stage.number, terms, self._f1_at.get((stage, step)))
            for stage in stages
            for step, terms in enumerate(stage.terms)
        )

    def fit(self, candidate: Candidate, message: str, fraction: float) -> Work[Fit]:
        def progress(step: Step | None) -> Progress:
            if step is None or not self._watch:
                return Progress(message, fraction)
            steps = len(step.stages[-1].terms)
            is_watched_closely = steps <= _WATCHED_CLOSELY + 1 and self.answers.size <= _QUICK_TO_DECODE
            every = _WATCH_EVERY if is_watched_closely else 5 * _WATCH_EVERY
            if len(self.rows) and steps % every == 1:
                self._take_f1(candidate, step.stages[-1], step.scores())
            return Progress(message, fraction, {"curve": [vars(point) for point in self.curve(step.stages)]})

        with one_thread():
            fitted = yield from relay(method_named(candidate.settings.method).fit(self.problem, candidate), progress)
        if self._watch and len(self.rows) and fitted.stages:
            self._take_f1(candidate, fitted.stages[-1], fitted.scores)
        return fitted

    def predict(self, candidate: Candidate, rows: Array) -> Work[Outcome]:
        """What the candidate says of these documents, when it is fitted to this fold's training labels."""
        fitted = yield from self.fit(candidate, "Scoring held-out documents", 0.92)
        return outcome_of(self.problem, candidate, fitted, rows)

    def _take_f1(self, candidate: Candidate, stage: Stage, scores: Array) -> None:
        scores, _ = fit_defined(self.problem, candidate.weights, scores)
        self._f1_at[stage, len(stage.terms) - 1] = micro_f1(self.problem.decoder(scores, self.rows), self.answers)


def cross_validation(problem: Problem, seed: int, watch: bool = False) -> Work[list[Fold]]:
    """Folds that hold out each part of a problem's labels in turn. A large problem has one, if that is enough to judge by.

    The labels that were read likeliest first would give no fair score, so they are never held out.
    """
    corpus = problem.corpus
    parts = draw_split(corpus.showing(~problem.read), None, seed).folds(seed, corpus.documents.originals)
    if corpus.labels.size >= LARGE and parts and parts[0].validation.sum() >= ENOUGH_TO_JUDGE:
        parts = parts[:1]
    folds = []
    for part in parts:
        in_part = yield from reposed(problem, corpus.showing(~part.validation), problem.rules)
        folds.append(Fold(in_part, corpus, part, watch))
    return folds
