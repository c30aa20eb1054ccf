"""The search for a kernel, rule weights and a baseline's threshold. It sees validation labels and never test labels."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.learning.losses import THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.settings import Settings
from workbench.steps import Work
from workbench.training.candidates import Reweighing, grid, reweighed, reweighing
from workbench.training.fitting import Fold
from workbench.training.metrics import counts, rates

REWEIGHING_FACTORS = (0.0, 1.0, 3.0)


@dataclass(frozen=True)
class Trial:
    """A candidate, and its micro-F1 on the validation labels if it was tried on them."""

    candidate: Candidate
    f1: float | None = None


def _thresholds(scores: list[Array], folds: list[Fold]) -> list[float]:
    """½, and the scores that would make from a third to three times the training labels' share of classes true."""
    labels = folds[0].problem.corpus.labels
    share_true = (labels > 0).sum() / max((labels != 0).sum(), 1)
    held_out = np.concatenate([values[fold.rows].ravel() for values, fold in zip(scores, folds, strict=True)])
    quantiles = np.clip(1 - share_true * np.geomspace(1 / 3, 3, 15), 0, 1)
    return [THRESHOLD, *np.unique(np.quantile(held_out, quantiles)).tolist()]


def _best(trials: list[Trial]) -> Trial:
    """The earliest of the best, so that a tie keeps what the user wrote."""
    return max(trials, key=lambda trial: trial.f1 or 0)


def _try(candidate: Candidate, folds: list[Fold], done: int, total: int) -> Work[Trial]:
    """The candidate's F1 over all the folds, at its best threshold if it is a baseline."""
    scores = []
    for number, fold in enumerate(folds):
        fraction = 0.9 * (done + number / len(folds)) / total
        fitted = yield from fold.fit(candidate, f"Trying setting {done + 1} of {total}", fraction)
        scores.append(fitted.scores)

    def at_threshold(threshold: float) -> Trial:
        tallies = [
            counts(fold.problem.decoder(values, fold.rows, threshold), fold.answers)
            for values, fold in zip(scores, folds, strict=True)
        ]
        return Trial(replace(candidate, threshold=threshold), float(rates(np.sum(tallies, axis=(0, 2))).f1))

    if method_named(candidate.settings.method).trains_on_rules:
        return at_threshold(THRESHOLD)
    return _best([at_threshold(threshold) for threshold in _thresholds(scores, folds)])


def search(folds: list[Fold], settings: Settings) -> Work[tuple[Trial, tuple[Trial, ...]]]:
    """The chosen trial, and all of them. Suspect rules sit out the grid, so that they cannot spoil it for the others."""
    problem = folds[0].problem
    plan = Reweighing([], [])
    if method_named(settings.method).trains_on_rules:
        labels = problem.corpus.labels.copy()
        labels[folds[0].rows] = folds[0].answers
        plan = reweighing(problem, labels)
    without_suspects = (
        reweighed(candidate, dict.fromkeys(plan.suspects, 0.0)) for candidate in grid(problem, settings)
    )
    candidates = list(dict.fromkeys(without_suspects))
    total = len(candidates) + len(plan.groups) * (len(REWEIGHING_FACTORS) - 1)

    trials: list[Trial] = []
    for candidate in candidates:
        trials.append((yield from _try(candidate, folds, len(trials), total)))
    for group in plan.groups:
        best = _best(trials).candidate
        for factor in REWEIGHING_FACTORS:
            candidate = reweighed(best, {at: factor * problem.rules[at].rule.options.weight for at in group})
            if all(candidate != trial.candidate for trial in trials):
                trials.append((yield from _try(candidate, folds, len(trials), max(total, len(trials) + 1))))
    return _best(trials), tuple(trials)
