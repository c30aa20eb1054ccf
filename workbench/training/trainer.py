"""One whole run: the search, the final fit, and scores with and without the rules."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.hardware import one_thread
from workbench.learning.lbfgs import StopReason
from workbench.learning.losses import THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.model import Model, Outcome
from workbench.learning.settings import Settings
from workbench.rules.evidence import Satisfaction, satisfaction
from workbench.rules.presets import rule_set_of
from workbench.rules.ruleset import RuleSet
from workbench.steps import Work, saying
from workbench.training.candidates import default_candidate, plan_search
from workbench.training.changes import changes_between
from workbench.training.fitting import Fold, cross_validation
from workbench.training.memory import check_corpus_fits, check_problem_fits
from workbench.training.metrics import micro_f1
from workbench.training.relations import held_out_tuples
from workbench.training.result import Result, cross_validated, without_rule, without_rules
from workbench.training.run import Ablation, RuleReport, Run
from workbench.training.search import Choice, Trial, search
from workbench.training.setup import Setup, set_up
from workbench.training.warnings import check_learnable, leak_note, warnings_about

MIN_FOR_SEARCH = 50  # training labels, where the search has to hold some of them out
MOST_SCORES_FOR_EFFECTS = 250_000  # rules × the scores of a model, since each rule's effect takes a fit of its own
_MOST_SCORES_SIDE_BY_SIDE = 10_000_000  # documents × classes. Judging the rules is a run's peak of memory


def train(
    corpus: Corpus,
    split: Split,
    rules: str | RuleSet | Sequence[str | RuleSet],
    settings: Settings,
    in_full: bool = True,
    known_effects: Mapping[str, int] | None = None,
) -> Work[Run]:
    """`rules` is the name of a preset, rule text, a rule set, or several of them.

    A run that is not `in_full` skips what neither its model nor its score needs: the curves of F1 and each rule's effect.
    `known_effects` are the counts for `RuleReport.changed` that need not be worked out again, by the rules' names.
    """
    started = time.perf_counter()
    check_corpus_fits(corpus)  # before a preset looks at it
    given = split
    split = given.without_leaks(corpus.documents.originals)
    view = replace(corpus.showing(split.judging), representation=settings.representation)
    rule_set = rule_set_of(rules, view, settings.task)
    del view  # a copy of the labels, which would otherwise be held for the whole run
    setup = yield from set_up(corpus, split, rule_set, settings)
    check_learnable(setup.problem, setup.settings)
    check_problem_fits(setup.problem, setup.settings)
    with one_thread():
        run = yield from _train(setup, in_full, known_effects or {})
    warnings = (
        *run.warnings,
        *leak_note([corpus.documents.ids[row] for row in np.flatnonzero(split.roles != given.roles)]),
    )
    return replace(run, setup=replace(setup, posed=None), warnings=warnings, seconds=time.perf_counter() - started)


def _train(setup: Setup, in_full: bool, known_effects: Mapping[str, int]) -> Work[Run]:
    problem = setup.problem
    settings = setup.settings
    whole = Fold(problem, setup.corpus, setup.split, watch=in_full)
    has_test = setup.split.has_test_set
    searches_in_folds = (
        settings.tune and not len(whole.rows) and problem.supervision.corpus.labelled.sum() >= MIN_FOR_SEARCH
    )
    needs_folds = searches_in_folds or not has_test
    folds = (
        (yield from saying("Making the folds", cross_validation(problem, settings.seed, in_full)))
        if needs_folds
        else []
    )

    choice = yield from _choose(whole, folds if searches_in_folds else [], settings)
    chosen = choice.best.candidate
    fit = yield from whole.fit(chosen, "Training", 0.9 if choice.trials else 0.3)
    trained = Result.of(setup, chosen, Model.of(problem, chosen, fit))
    in_folds = list(zip(folds, choice.without_fold if searches_in_folds else [chosen] * len(folds), strict=True))
    result = (yield from cross_validated(trained, in_folds)) if folds else trained

    def scored_with(change: Callable[[Candidate], Candidate]) -> Work[Outcome]:
        """The test set or else the folds, as a variant of the chosen candidate predicts them."""
        if has_test:
            return (yield from whole.predict(change(chosen), np.flatnonzero(setup.split.test)))
        return (yield from cross_validated(trained, [(fold, change(own)) for fold, own in in_folds])).out_of_fold

    scored = result.final.take(np.flatnonzero(setup.split.test)) if has_test else result.out_of_fold
    baseline = result
    scored_without_rules = scored
    ablation = None
    if method_named(settings.method).trains_on_rules:
        baseline = yield from saying("Training without rules", without_rules(result), 0.95)
        scored_without_rules = yield from scored_with(Candidate.without_rules)
        words_alone = yield from scored_with(lambda candidate: candidate.without_rules().with_kernel("linear"))
        ablation = _ablation(setup.corpus, words_alone, scored_without_rules, scored)

    return Run(
        setup=setup,
        candidate=chosen,
        model=result.model,
        held_out=result.held_out,
        is_cross_validated=result.is_cross_validated,
        validation_f1=choice.best.f1,
        trials=choice.trials,
        without_rules=baseline.final,
        scored=scored,
        scored_without_rules=scored_without_rules,
        held_out_tuples=(yield from held_out_tuples(setup, chosen, result.final, baseline.final)),
        ablation=ablation,
        curve=whole.curve(fit.stages),
        stop_reason=(fit.stages and fit.stages[-1].stop_reason) or StopReason.SOLVED,
        rule_reports=(yield from _rule_reports(result, baseline, in_full, known_effects)),
        warnings=tuple(warnings_about(problem, result.model, settings)),
        seconds=0,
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


def _rule_reports(
    result: Result, baseline: Result, with_effects: bool, known_effects: Mapping[str, int]
) -> Work[tuple[RuleReport, ...]]:
    problem = result.problem

    def satisfactions(judged: Result) -> list[Satisfaction]:
        interpretation = judged.interpretation()
        return [satisfaction(penalty, interpretation) for penalty in problem.penalties]

    has_room_for_both = result.corpus.labels.size <= _MOST_SCORES_SIDE_BY_SIDE
    with ThreadPoolExecutor(2 if has_room_for_both else 1) as threads:
        before, after = threads.map(satisfactions, (baseline, result))

    scores = result.corpus.labels.size + sum(map(len, result.corpus.learned))
    with_effects = with_effects and len(problem.rules) * scores <= MOST_SCORES_FOR_EFFECTS
    reports = []
    for place, named in enumerate(problem.rules):
        changed = known_effects.get(named.name)
        if changed is None and with_effects:
            without = yield from saying("Weighing each rule", without_rule(result, place), 0.98)
            changed = changes_between(without, result).count
        trust = float(problem.supervision.trust[place])
        fading = float(problem.supervision.fading[place])
        matches = len(problem.matches(place))
        reports.append(RuleReport(named.name, before[place], after[place], trust, matches, changed, fading))
    return tuple(reports)
