"""One whole run: the search, the final fit, and scores with and without the rules."""

import time
from dataclasses import replace

import numpy as np

from workbench.corpus.model import Corpus
from workbench.corpus.splits import UNUSED, Split
from workbench.errors import WorkbenchError
from workbench.learning.lbfgs import StopReason
from workbench.learning.losses import THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.model import Model, Outcome, outcome_of
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.evidence import satisfaction
from workbench.rules.presets import rules_text
from workbench.rules.ruleset import RuleSet
from workbench.steps import Work
from workbench.training.candidates import default_candidate
from workbench.training.doubts import doubts
from workbench.training.fitting import Fold, one_thread
from workbench.training.metrics import micro_f1
from workbench.training.run import Ablation, RuleReport, Run
from workbench.training.search import Trial, search


def train(corpus: Corpus, split: Split, rules: str | RuleSet, settings: Settings, watch: bool = True) -> Work[Run]:
    """`rules` may be rule text or the name of a preset. With `watch`, the progress carries the curves."""
    view = corpus.showing(split.train)
    if not view.labelled.any():
        raise WorkbenchError("no training document has a label, so there is nothing to learn from")
    with one_thread():
        started = time.perf_counter()
        rule_set = rules if isinstance(rules, RuleSet) else RuleSet.read(rules_text(rules, view))
        whole = Fold(Problem(view, rule_set.rules), corpus, split, watch)
        run = yield from _train(corpus, whole, rule_set, settings, watch)
        return replace(run, rule_reports=_rule_reports(run, whole.problem), seconds=time.perf_counter() - started)


def _train(corpus: Corpus, whole: Fold, rule_set: RuleSet, settings: Settings, watch: bool) -> Work[Run]:
    problem = whole.problem
    judges, scorers = _held_out_folds(corpus, whole, settings, watch)
    if settings.tune and judges:
        best, trials = yield from search(judges, settings)
    else:
        best = Trial(default_candidate(problem, settings))
        trials = ()
    chosen = best.candidate

    fitted = yield from whole.fit(chosen, "Training", 0.9 if trials else 0.3)
    model = Model.of(problem, chosen, fitted)
    if whole in scorers:
        held_out = model.outcome.take(np.flatnonzero(whole.split.test))
    else:
        held_out = yield from _held_out(scorers, chosen, model)

    without_rules = model.outcome
    held_out_without_rules = held_out
    ablation = None
    if method_named(settings.method).trains_on_rules:
        baseline = chosen.without_rules()
        baseline_fit = yield from whole.fit(baseline, "Training without rules", 0.95)
        without_rules = outcome_of(problem, baseline_fit, baseline.threshold, np.arange(len(corpus)))
        held_out_without_rules = yield from _held_out(scorers, baseline, model)
        words_alone = yield from _held_out(scorers, baseline.with_kernel("linear"), model)
        ablation = _ablation(corpus, words_alone, held_out_without_rules, held_out)

    return Run(
        corpus=corpus,
        split=whole.split,
        rule_set=rule_set,
        settings=settings,
        best=best,
        trials=trials,
        model=model,
        without_rules=without_rules,
        held_out=held_out,
        held_out_without_rules=held_out_without_rules,
        ablation=ablation,
        curve=whole.curve(fitted.stages),
        stop_reason=(fitted.stages and fitted.stages[-1].stop_reason) or StopReason.SOLVED,
        rule_reports=(),
        warnings=doubts(model),
        seconds=0,
    )


def _held_out_folds(corpus: Corpus, whole: Fold, settings: Settings, watch: bool) -> tuple[list[Fold], list[Fold]]:
    """The folds whose validation labels choose settings, and those whose test labels score the choice.

    The split's own serve where it has them. Otherwise the training labels are held out in turn.
    """
    has_test = whole.split.test.any()
    has_validation = len(whole.rows) > 0
    folds = []
    if not has_test or (settings.tune and not has_validation):
        labelled = Split(np.where(corpus.labelled, whole.split.roles, UNUSED))
        for part in labelled.folds(settings.seed, scoring=not has_test):
            folds.append(Fold(whole.problem.with_labels(corpus.showing(part.train).labels), corpus, part, watch))
    judges = [whole] if has_validation else [fold for fold in folds if len(fold.rows)]
    return judges, [whole] if has_test else folds


def _held_out(scorers: list[Fold], candidate: Candidate, model: Model) -> Work[Outcome]:
    """What the candidate says of each fold's test documents, when it is fitted to that fold's training labels."""
    parts = [model.outcome.take(np.zeros(0, int))]
    for fold in scorers:
        fitted = yield from fold.fit(candidate, "Scoring held-out documents", 0.95)
        parts.append(outcome_of(fold.problem, fitted, candidate.threshold, np.flatnonzero(fold.split.test)))
    return Outcome.joined(parts)


def _ablation(corpus: Corpus, words_alone: Outcome, with_kernel: Outcome, with_rules: Outcome) -> Ablation | None:
    answers = corpus.labels[with_rules.rows]
    if not (answers < 0).any():
        return None
    return Ablation(
        words=micro_f1(words_alone.scores > THRESHOLD, answers),
        decoding=micro_f1(words_alone.predicted, answers),
        kernel=micro_f1(with_kernel.predicted, answers),
        rules=micro_f1(with_rules.predicted, answers),
    )


def _rule_reports(run: Run, problem: Problem) -> tuple[RuleReport, ...]:
    before = run.state(run.without_rules)
    after = run.state(run.final)
    return tuple(
        RuleReport(penalty.name, satisfaction(penalty, before), satisfaction(penalty, after))
        for penalty in problem.penalties
    )
