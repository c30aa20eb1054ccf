"""The search for a kernel, rule weights and a baseline's threshold. It sees validation labels and never test labels."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.learning.defined import fit_defined
from workbench.learning.losses import THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.steps import Work
from workbench.training.candidates import SearchPlan, reweighed
from workbench.training.estimates import f1_influences
from workbench.training.fitting import ENOUGH_TO_JUDGE, Fold
from workbench.training.metrics import counts_by_document, rates

REWEIGHING_FACTORS = (0.0, 1.0, 3.0)
CAUTION = 1.0  # the standard errors by which a gain over the first candidate is discounted
HOPELESS = 0.05  # in micro-F1 behind the best, from where other rule weights do not catch up


@dataclass(frozen=True)
class Trial:
    """A candidate, and its micro-F1 on the validation labels if it was tried on them."""

    candidate: Candidate
    f1: float | None = None


@dataclass(frozen=True)
class Choice:
    """The `best` of the `trials`, and for each fold what the other folds would have chosen without it."""

    best: Trial
    trials: tuple[Trial, ...] = ()
    without_fold: tuple[Candidate, ...] = ()


@dataclass(frozen=True, eq=False)
class _Result:
    """A candidate's `counts_by_document` on the validation documents of all the folds, one fold after another."""

    candidate: Candidate
    tallies: Array

    def f1(self, among: Array | slice = slice(None)) -> float:
        return float(rates(self.tallies[:, among].sum(axis=1)).f1)

    @property
    def trial(self) -> Trial:
        return Trial(self.candidate, self.f1())


def _best(results: list[_Result], among: Array | slice = slice(None)) -> _Result:
    """The earliest of the best on some of the documents.

    With few labels, a method that trains on rules leaves its first candidate only for a gain that the paired evidence
    supports. With many it takes any gain, as does a baseline, whose first candidate is arbitrary.
    """
    first = results[0]
    labels_are_few = first.tallies.shape[1] < ENOUGH_TO_JUDGE
    trains_on_rules = method_named(first.candidate.settings.method).trains_on_rules
    caution = CAUTION if labels_are_few and trains_on_rules else 0
    first_influences = f1_influences(first.tallies[:, among])

    def assured_f1(result: _Result) -> float:
        standard_error = np.linalg.norm(f1_influences(result.tallies[:, among]) - first_influences)
        return result.f1(among) - caution * float(standard_error)

    return max(results, key=assured_f1)


def _chosen_without_each_fold(results: list[_Result], sizes: list[int]) -> tuple[Candidate, ...]:
    """So that the labels that score a fold have no say in the settings that it is scored with.

    A single fold has no others to choose by. It has so many labels that the choice hardly flatters its score.
    """
    if len(sizes) == 1:
        return (_best(results).candidate,)
    fold_of = np.repeat(np.arange(len(sizes)), sizes)
    return tuple(_best(results, fold_of != number).candidate for number in range(len(sizes)))


def _is_hopeless(candidate: Candidate, trials: list[Trial]) -> bool:
    """Whether its settings have been tried with other rule weights, and came out far behind."""
    own = [trial.f1 or 0 for trial in trials if trial.candidate.settings == candidate.settings]
    return bool(own) and max(own) < max(trial.f1 or 0 for trial in trials) - HOPELESS


def _thresholds(scores: list[Array], folds: list[Fold]) -> list[float]:
    """½, and the scores that would make from a third to three times the training labels' share of classes true."""
    labels = folds[0].problem.corpus.labels
    share_true = (labels > 0).sum() / max((labels != 0).sum(), 1)
    held_out = np.concatenate([values[fold.rows].ravel() for values, fold in zip(scores, folds, strict=True)])
    quantiles = np.clip(1 - share_true * np.geomspace(1 / 3, 3, 15), 0, 1)
    return [THRESHOLD, *np.unique(np.quantile(held_out, quantiles)).tolist()]


def _try(candidate: Candidate, folds: list[Fold], done: int, total: int) -> Work[list[_Result]]:
    """The candidate's result or, if it is a baseline, its result at each threshold."""
    scores = []
    for number, fold in enumerate(folds):
        fraction = 0.9 * (done + number / len(folds)) / total
        fitted = yield from fold.fit(candidate, f"Trying setting {done + 1} of {total}", fraction)
        with_defined, _ = fit_defined(fold.problem, candidate.weights, fitted.scores)
        scores.append(with_defined)

    def at_threshold(threshold: float) -> _Result:
        tallies = [
            counts_by_document(fold.problem.decoder(values, fold.rows, threshold), fold.answers)
            for values, fold in zip(scores, folds, strict=True)
        ]
        return _Result(replace(candidate, threshold=threshold), np.hstack(tallies))

    if method_named(candidate.settings.method).trains_on_rules:
        return [at_threshold(THRESHOLD)]
    return [at_threshold(threshold) for threshold in _thresholds(scores, folds)]


def search(folds: list[Fold], plan: SearchPlan) -> Work[Choice]:
    """Tries the plan's grid, and then other weights for each of its groups of rules."""
    written = folds[0].problem.written_weights
    total = len(plan.grid) + len(plan.groups) * (len(REWEIGHING_FACTORS) - 1)
    results: list[_Result] = []
    trials: list[Trial] = []

    def attempt(candidate: Candidate) -> Work[None]:
        if all(candidate != trial.candidate for trial in trials):
            own = yield from _try(candidate, folds, len(trials), max(total, len(trials) + 1))
            results.extend(own)
            trials.append(_best(own).trial)

    is_judged_firmly = sum(len(fold.rows) for fold in folds) >= ENOUGH_TO_JUDGE
    for candidate in plan.grid:
        if not (is_judged_firmly and _is_hopeless(candidate, trials)):
            yield from attempt(candidate)
    for group in plan.groups:
        best = _best(results).candidate
        for factor in REWEIGHING_FACTORS:
            yield from attempt(reweighed(best, {at: factor * float(written[at]) for at in group}))

    without_fold = _chosen_without_each_fold(results, [len(fold.rows) for fold in folds])
    return Choice(_best(results).trial, tuple(trials), without_fold)
