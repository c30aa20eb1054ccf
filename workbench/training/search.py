"""The search for a kernel, rule weights and a baseline's threshold. It sees validation labels and never test labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.learning.decoding import Decoder
from workbench.learning.learner import Candidate, Fit, Stage, Step
from workbench.learning.losses import THRESHOLD
from workbench.learning.methods import method_named
from workbench.learning.sbr import SBR
from workbench.learning.settings import Settings
from workbench.rules.evidence import support
from workbench.rules.ruleset import active_penalties
from workbench.steps import Progress, Work, relay
from workbench.training.doubts import has_evidence
from workbench.training.metrics import counts, micro_f1, rates

DIAL_FACTORS = (0.0, 1.0, 3.0)
MAX_DIALS = 5
_WATCH_EVERY = 5


class Fold:
    """A learner on one split's training labels, and that split's validation labels to judge it by."""

    def __init__(self, corpus: Corpus, split: Split, rules: str, settings: Settings, watch: bool) -> None:
        view = corpus.showing(split.train)
        self.split = split
        self.penalties = active_penalties(rules, view)
        self.decoder = Decoder(view, self.penalties)
        self.evidence = has_evidence(view, self.penalties)
        self.learner = method_named(settings.method)(view, self.penalties, settings)
        self.rows = np.flatnonzero(split.validation & corpus.labelled)
        self.answers = corpus.labels[self.rows]
        self._watch = watch and len(self.rows) > 0
        self._f1: dict[tuple[Stage, int], float] = {}

    def curve(self, stages: tuple[Stage, ...]) -> list[dict[str, Any]]:
        """Each step's stage and terms, with the validation F1 at the steps where it was taken."""
        return [
            {"stage": s.number, "terms": terms, "f1": self._f1.get((s, at))}
            for s in stages
            for at, terms in enumerate(s.terms)
        ]

    def fit(self, candidate: Candidate, message: str, fraction: float) -> Work[Fit]:
        def progress(step: Step | None) -> Progress:
            if step is None or not self._watch:
                return Progress(message, fraction, {"curve": self.curve(step.stages)} if step else {})
            if (at := len(step.stages[-1].terms) - 1) % _WATCH_EVERY == 0:
                self._f1[step.stages[-1], at] = micro_f1(self.decoder(step.scores(), self.rows), self.answers)
            return Progress(message, fraction, {"curve": self.curve(step.stages)})

        fit = yield from relay(self.learner.fit(candidate), progress)
        if self._watch and fit.stages:
            self._f1[fit.stages[-1], len(fit.stages[-1].terms) - 1] = micro_f1(
                self.decoder(fit.scores, self.rows), self.answers
            )
        return fit


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    threshold: float = THRESHOLD
    f1: float | None = None


def _thresholds(scores: list[Array], folds: list[Fold]) -> list[float]:
    """½, and the scores that would make from a third to three times the training labels' share of classes true."""
    labels = folds[0].learner.corpus.labels
    share = (labels > 0).sum() / max((labels != 0).sum(), 1)
    held_out = np.concatenate([values[fold.rows].ravel() for values, fold in zip(scores, folds, strict=True)])
    return [
        THRESHOLD,
        *np.unique(np.quantile(held_out, np.clip(1 - share * np.geomspace(1 / 3, 3, 15), 0, 1))).tolist(),
    ]


def _try(candidate: Candidate, folds: list[Fold], done: int, total: int) -> Work[Trial]:
    scores = []
    for number, fold in enumerate(folds):
        fraction = 0.9 * (done + number / len(folds)) / total
        scores.append((yield from fold.fit(candidate, f"Trying setting {done + 1} of {total}", fraction)).scores)
    trials = []
    for threshold in [THRESHOLD] if folds[0].learner.trains_on_rules else _thresholds(scores, folds):
        tallies = [
            counts(fold.decoder(s, fold.rows, threshold), fold.answers) for s, fold in zip(scores, folds, strict=True)
        ]
        trials.append(Trial(candidate, threshold, float(rates(np.sum(tallies, axis=(0, 2)))[2])))
    return _best(trials)


def _best(trials: list[Trial]) -> Trial:
    """The earliest of the best, so that a tie keeps what the user wrote."""
    return max(trials, key=lambda trial: trial.f1 or 0)


def _dials(fold: Fold) -> tuple[list[list[int]], list[int]]:
    """Groups of rules to reweigh one at a time after the grid, and the suspects: rules that the labels mostly break.

    The grid scales link rules together and balance rules together. Any other rule gets a dial of its own while they
    are few; otherwise the least supported do, and the rest share one.
    """
    if not isinstance(fold.learner, SBR):
        return [], []
    families, labels = fold.learner.families(), fold.learner.corpus.labels.copy()
    labels[fold.rows] = fold.answers
    loose = [
        at
        for at, family in enumerate(families)
        if family == "other" or (family == "links" and families.count(family) > 1)
    ]
    evidence = {at: support(fold.penalties[at], labels) for at in loose}
    borne_out = {at: (found.held + 1) / (found.cases + 1) for at, found in evidence.items()}
    loose.sort(key=borne_out.__getitem__)
    suspects = [at for at in loose if borne_out[at] < 0.4 and families[at] == "other"]
    if len(loose) <= MAX_DIALS:
        return [[at] for at in loose], suspects
    groups = [[at] for at in loose[: MAX_DIALS - 1] if borne_out[at] < 0.6]
    rest = loose[len(groups) :]
    groups += [[at for at in rest if at in suspects], [at for at in rest if at not in suspects]]
    return [group for group in groups if group], suspects


def _reweighed(candidate: Candidate, weights: dict[int, float]) -> Candidate:
    return replace(candidate, weights=tuple(weights.get(at, weight) for at, weight in enumerate(candidate.weights)))


def search(folds: list[Fold]) -> Work[tuple[Trial, list[Trial]]]:
    """The chosen trial, and all of them. Suspect rules sit out the grid, so that they cannot spoil it for the others."""
    dials, suspects = _dials(folds[0])
    grid = list(dict.fromkeys(_reweighed(c, dict.fromkeys(suspects, 0.0)) for c in folds[0].learner.candidates()))
    total = len(grid) + len(dials) * (len(DIAL_FACTORS) - 1)
    trials: list[Trial] = []
    for candidate in grid:
        trials.append((yield from _try(candidate, folds, len(trials), total)))
    for dial in dials:
        base = _best(trials).candidate
        for factor in DIAL_FACTORS:
            candidate = _reweighed(base, {at: factor * folds[0].penalties[at].rule.options.weight for at in dial})
            if all(candidate != trial.candidate for trial in trials):
                trials.append((yield from _try(candidate, folds, len(trials), max(total, len(trials) + 1))))
    return _best(trials), trials
