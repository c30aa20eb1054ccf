"""One whole run: search, final fit, and scores with and without the rules."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.errors import WorkbenchError
from workbench.learning.kernels import PRIMAL
from workbench.learning.learner import Candidate, Fit
from workbench.learning.losses import THRESHOLD
from workbench.learning.settings import Settings
from workbench.rules.evidence import satisfaction
from workbench.rules.presets import rules_text
from workbench.steps import Work
from workbench.training.doubts import class_shares, doubts
from workbench.training.metrics import micro_f1, summary
from workbench.training.run import Outcome, Run
from workbench.training.search import Fold, Trial, search


def outcome(fold: Fold, fit: Fit, trial: Trial, rows: Array) -> Outcome:
    """A fit's scores and predictions for `rows`. A document with no evidence gets the classes' shares as its scores."""
    scores = (fit.scores + (THRESHOLD - trial.threshold)).astype(np.float32)
    predicted = fold.decoder(fit.scores, rows, trial.threshold)
    unsupported = ~fold.evidence
    scores[unsupported] = class_shares(fold.learner.corpus.labels)
    predicted[unsupported[rows]] = fold.decoder(scores, rows[unsupported[rows]])
    return Outcome(rows, scores[rows], predicted)


def _held_out(folds: list[Fold], trial: Trial, classes: int) -> Work[Outcome]:
    parts = [Outcome(np.zeros(0, int), np.zeros((0, classes), np.float32), np.zeros((0, classes), bool))]
    for fold in folds:
        fit = yield from fold.fit(trial.candidate, "Scoring held-out documents", 0.95)
        parts.append(outcome(fold, fit, trial, np.flatnonzero(fold.split.test)))
    return Outcome(
        *(np.concatenate([getattr(part, name) for part in parts]) for name in ("rows", "scores", "predicted"))
    )


def _ladder(corpus: Corpus, plain: Outcome, kernel: Outcome, full: Outcome) -> dict[str, float]:
    """Micro-F1 as each ingredient is added to the one before."""
    rungs = {
        "words": plain.scores > THRESHOLD,
        "decoding": plain.predicted,
        "kernel": kernel.predicted,
        "rules": full.predicted,
    }
    return {name: micro_f1(predicted, corpus.labels[full.rows]) for name, predicted in rungs.items()}


def _described(trial: Trial, names: list[str], asked: Settings) -> dict[str, Any]:
    chosen = {name: value for name, value in asdict(trial.candidate.settings).items() if value != getattr(asked, name)}
    weights = dict(zip(names, trial.candidate.weights, strict=False))
    return {"settings": chosen, "weights": weights, "threshold": trial.threshold, "validation_f1": trial.f1}


def train(corpus: Corpus, split: Split, rules: str, settings: Settings, watch: bool = True) -> Work[Run]:
    """`rules` is rule text or the name of a preset. With `watch`, the progress carries the validation F1.

    Linear algebra keeps to one thread: the products are small, and results then do not depend on the number of cores.
    """
    if not (split.train & corpus.labelled).any():
        raise WorkbenchError("no training document has a label, so there is nothing to learn from")
    with threadpool_limits(1):
        return (yield from _train(corpus, split, rules_text(rules, corpus.showing(split.train)), settings, watch))


def _train(corpus: Corpus, split: Split, rules: str, settings: Settings, watch: bool) -> Work[Run]:
    started = time.perf_counter()
    whole, tested, validated = (
        Fold(corpus, split, rules, settings, watch),
        split.test.any(),
        (split.validation & corpus.labelled).any(),
    )
    needs_folds = not tested or (settings.tune and not validated)
    usable = Split(np.where(corpus.labelled, split.roles, 0))
    folds = (
        [Fold(corpus, part, rules, settings, watch) for part in usable.folds(settings.seed, not tested)]
        if needs_folds
        else []
    )
    judges = [whole] if validated else [fold for fold in folds if len(fold.rows)]
    best, trials = (
        (yield from search(judges)) if settings.tune and judges else (Trial(whole.learner.candidates()[0]), [])
    )

    fit = yield from whole.fit(best.candidate, "Training", 0.9 if trials else 0.3)
    bare = plain = best
    if whole.learner.trains_on_rules:
        bare = Trial(replace(best.candidate, weights=(0.0,) * len(whole.penalties)))
        plain = Trial(Candidate(replace(best.candidate.settings, kernel="linear"), bare.candidate.weights))
    bare_fit = fit if bare is best else (yield from whole.fit(bare.candidate, "Training without rules", 0.95))
    held_out: dict[Trial, Outcome] = {}
    for trial in dict.fromkeys((best, bare, plain)):
        known = {bare: bare_fit, best: fit}.get(trial) if tested else None
        held_out[trial] = (
            outcome(whole, known, trial, np.flatnonzero(split.test))
            if known
            else (yield from _held_out([whole] if tested else folds, trial, len(corpus.taxonomy)))
        )

    answers, everyone, names = (
        corpus.labels[held_out[best].rows],
        np.arange(len(corpus)),
        [p.name for p in whole.penalties],
    )
    metrics: dict[str, Any] = {
        **summary(held_out[best].predicted, answers),
        "without_rules": summary(held_out[bare].predicted, answers),
        "micro_f1_after": _ladder(corpus, held_out[plain], held_out[bare], held_out[best])
        if (answers < 0).any() and bare is not best
        else {},
        "scored_on": "test documents" if tested else "held-out folds",
        "scored_documents": int(answers.any(axis=1).sum()),
        "chosen": _described(best, names, settings),
        "warnings": doubts(whole.learner.corpus, whole.evidence),
    }
    run = Run(
        corpus=corpus,
        split=split,
        rules=rules,
        settings=settings,
        chosen=best.candidate.settings,
        weights=dict(zip(names, best.candidate.weights or [0.0] * len(names), strict=True)),
        threshold=best.threshold,
        final=outcome(whole, fit, best, everyone),
        without_rules=outcome(whole, bare_fit, bare, everyone),
        held_out=held_out[best],
        held_out_without_rules=held_out[bare],
        feature_weights=fit.weights if best.candidate.settings.kernel in PRIMAL else None,
        metrics=metrics,
        trials=[_described(trial, names, settings) for trial in trials],
        curve=whole.curve(fit.stages),
        satisfaction=[],
        stop_reason=fit.stages[-1].stop_reason if fit.stages else "solved",
        seconds=0,
    )
    states = {"before": run.state(run.without_rules), "after": run.state(run.final)}
    reports = [
        {"rule": p.name, **{when: asdict(satisfaction(p, state)) for when, state in states.items()}}
        for p in whole.penalties
    ]
    return replace(run, satisfaction=reports, seconds=time.perf_counter() - started)
