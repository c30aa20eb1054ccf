"""One whole run: the search, the final fit, and scores with and without the rules."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.learning.lbfgs import StopReason
from workbench.learning.losses import THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.model import Model, Outcome, outcome_of
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.evidence import Satisfaction, satisfaction
from workbench.rules.presets import rule_set_of
from workbench.rules.ruleset import RuleSet
from workbench.steps import Work
from workbench.training.candidates import default_candidate, plan_search
from workbench.training.doubts import check_learnable, doubts
from workbench.training.fitting import Fold, cross_validation, one_thread, training_view
from workbench.training.memory import check_corpus_fits, check_problem_fits
from workbench.training.metrics import micro_f1
from workbench.training.preparing import find_similar, prepared, tied_to_encoder
from workbench.training.relations import held_out_tuples
from workbench.training.run import Ablation, RuleReport, Run
from workbench.training.search import Choice, Trial, search

MIN_FOR_SEARCH = 50  # training labels, where the search has to hold some of them out

_MOST_SCORES_SIDE_BY_SIDE = 10_000_000  # documents × classes. Judging the rules is a run's peak of memory


def train(
    corpus: Corpus, split: Split, rules: str | RuleSet | Sequence[str | RuleSet], settings: Settings, watch: bool = True
) -> Work[Run]:
    """`rules` is the name of a preset, rule text, a rule set, or several of them. With `watch`, progress carries curves."""
    started = time.perf_counter()
    check_corpus_fits(corpus)
    rule_set = rule_set_of(rules, replace(corpus.showing(split.train), representation=settings.representation))
    settings = tied_to_encoder(settings, rule_set.rules)
    corpus = yield from prepared(corpus, settings)
    corpus = rule_set.declared(corpus)
    yield from find_similar(corpus, rule_set.rules)
    with one_thread():
        problem = Problem(training_view(corpus, split, settings), rule_set.rules)
        check_learnable(problem, settings)
        check_problem_fits(problem, settings)
        run = yield from _train(corpus, Fold(problem, corpus, split, watch), rule_set, settings, watch)
        return replace(
            run,
            rule_reports=_rule_reports(run, problem),
            warnings=tuple(doubts(problem, run.model, settings)),
            seconds=time.perf_counter() - started,
        )


@dataclass(frozen=True, eq=False)
class _Scorer:
    """A fold, the documents that it scores, and the candidate that was chosen without their labels."""

    fold: Fold
    rows: Array
    candidate: Candidate


def _train(corpus: Corpus, whole: Fold, rule_set: RuleSet, settings: Settings, watch: bool) -> Work[Run]:
    problem = whole.problem
    has_test = whole.split.test.any()
    has_validation = len(whole.rows) > 0
    searches_in_folds = settings.tune and not has_validation and problem.corpus.labelled.sum() >= MIN_FOR_SEARCH
    folds = cross_validation(problem, settings.seed, watch) if searches_in_folds or not has_test else []
    choice = yield from _choose(whole, folds if searches_in_folds else [], settings)
    chosen = choice.best.candidate

    fitted = yield from whole.fit(chosen, "Training", 0.9 if choice.trials else 0.3)
    model = Model.of(problem, chosen, fitted)
    if has_test:
        scorers = [_Scorer(whole, np.flatnonzero(whole.split.test), chosen)]
        held_out = model.outcome.take(scorers[0].rows)
    else:
        candidates = choice.without_fold if searches_in_folds else [chosen] * len(folds)
        scorers = [_Scorer(fold, fold.rows, candidate) for fold, candidate in zip(folds, candidates, strict=True)]
        held_out = yield from _held_out(scorers, model)

    without_rules = model.outcome
    held_out_without_rules = held_out
    ablation = None
    if method_named(settings.method).trains_on_rules:
        baseline_fit = yield from whole.fit(chosen.without_rules(), "Training without rules", 0.95)
        without_rules = outcome_of(problem, baseline_fit, chosen.threshold, np.arange(len(corpus)))
        ruleless = [replace(scorer, candidate=scorer.candidate.without_rules()) for scorer in scorers]
        linear = [replace(scorer, candidate=scorer.candidate.with_kernel("linear")) for scorer in ruleless]
        held_out_without_rules = yield from _held_out(ruleless, model)
        words_alone = yield from _held_out(linear, model)
        ablation = _ablation(corpus, words_alone, held_out_without_rules, held_out)

    tuples = yield from held_out_tuples(corpus, problem, chosen, model.outcome, without_rules)

    return Run(
        corpus=corpus,
        split=whole.split,
        rule_set=rule_set,
        settings=settings,
        best=choice.best,
        trials=choice.trials,
        model=model,
        without_rules=without_rules,
        held_out=held_out,
        held_out_without_rules=held_out_without_rules,
        ablation=ablation,
        curve=whole.curve(fitted.stages),
        stop_reason=(fitted.stages and fitted.stages[-1].stop_reason) or StopReason.SOLVED,
        rule_reports=(),
        warnings=(),
        seconds=0,
        held_out_tuples=tuples,
    )


def _choose(whole: Fold, folds: list[Fold], settings: Settings) -> Work[Choice]:
    """On the split's validation labels, or else in the folds. With neither, the search's first candidate stands."""
    if not settings.tune:
        return Choice(Trial(default_candidate(whole.problem, settings)))
    labels = whole.problem.corpus.labels.copy()
    labels[whole.rows] = whole.answers
    plan = plan_search(whole.problem, settings, labels)
    judges = [whole] if len(whole.rows) else folds
    if not judges:
        return Choice(Trial(plan.grid[0]))
    return (yield from search(judges, plan))


def _held_out(scorers: list[_Scorer], model: Model) -> Work[Outcome]:
    """What each scorer's candidate says of its documents, when it is fitted to that fold's training labels."""
    parts = [model.outcome.take(np.zeros(0, int))]
    for scorer in scorers:
        fitted = yield from scorer.fold.fit(scorer.candidate, "Scoring held-out documents", 0.95)
        parts.append(outcome_of(scorer.fold.problem, fitted, scorer.candidate.threshold, scorer.rows))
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
    def satisfactions(outcome: Outcome) -> list[Satisfaction]:
        state = run.state(outcome)
        return [satisfaction(penalty, state) for penalty in problem.penalties]

    has_room_for_both = run.corpus.labels.size <= _MOST_SCORES_SIDE_BY_SIDE
    with ThreadPoolExecutor(2 if has_room_for_both else 1) as threads:
        before, after = threads.map(satisfactions, (run.without_rules, run.final))
    return tuple(
        RuleReport(
            name=penalty.name,
            before=before[place],
            after=after[place],
            trust=float(problem.trust[place]),
            matches=problem.matches(place),
        )
        for place, penalty in enumerate(problem.penalties)
    )
