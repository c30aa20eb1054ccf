"""A result's figures, in the form in which the resident worker reports them."""

import time
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from workbench.analysis.checks import ALL_FALSE, Review
from workbench.analysis.suggestions import suggest_rules
from workbench.analysis.word_ideas import close_words, shared_words
from workbench.arrays import Array
from workbench.corpus.predicates import UNKNOWN, LearnedPredicate
from workbench.errors import WorkbenchError
from workbench.features.words import Words
from workbench.jobs.live import report
from workbench.learning.model import Outcome
from workbench.logic.english import sentence
from workbench.logic.printing import rule_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Entry
from workbench.rules.keywords import keyword_of, keyword_rule, words_in
from workbench.rules.patterns import class_name
from workbench.rules.penalty import Penalty
from workbench.steps import Progress, Work
from workbench.storage.rule_edits import parsed
from workbench.training.changes import Changes, Judgement
from workbench.training.estimates import Calibration, f1_interval, margins, ranks
from workbench.training.metrics import evaluate
from workbench.training.relations import HeldOutTuples, figures
from workbench.training.result import Result
from workbench.training.setup import Setup

_SURFACE_ATOMS = 6
_SECONDS_TO_COUNT = 0.05


def labelling(result: Result, outcome: Outcome) -> report.Labelling:
    return report.Labelling.of(result.corpus.taxonomy.paths, outcome.with_evidence)


def held_out(result: Result, outcome: Outcome) -> report.HeldOutPredictions:
    return report.HeldOutPredictions(outcome.rows, labelling(result, outcome))


def _confidence(result: Result, calibration: Calibration | None, outcome: Outcome) -> Array:
    """Without a calibration, it is the share of the result's documents that have a smaller margin."""
    if calibration:
        return np.asarray(calibration.confidence(result.vouched_margins(outcome)) * outcome.evidence)

    def with_evidence_first(own: Outcome) -> Array:
        return np.where(own.evidence, margins(own, result.corpus.taxonomy), -np.inf)

    return ranks(with_evidence_first(outcome), among=with_evidence_first(result.final))


def predictions(result: Result, calibration: Calibration | None, is_preview: bool) -> report.Predictions:
    final = result.final
    confidence = _confidence(result, calibration, final)
    return report.Predictions(labelling(result, final), final.evidence, confidence, calibration is not None, is_preview)


def change(
    about: str, changes: Changes, judgement: Judgement | None, is_preview: bool, added_rules: list[str]
) -> report.Change:
    tuples = {name: len(changed) for name, changed in changes.tuples.items()}
    summary = report.ChangeSummary(about, is_preview, judgement, tuples, added_rules)
    return report.Change(summary, changes.rows, changes.before, changes.after)


def keyword_matches(words: Words, entries: Mapping[str, Entry]) -> dict[str, int]:
    """How many documents each keyword among the entries matches, by their ids, as far as a moment allows."""
    deadline = time.monotonic() + _SECONDS_TO_COUNT
    found = {}
    for rule_id, entry in entries.items():
        if (rule := parsed(entry)) and (keyword := keyword_of(rule)) and time.monotonic() < deadline:
            with suppress(WorkbenchError):  # a faulty pattern, which its status will name
                found[rule_id] = int(np.any([words.holding(word) for word in keyword.words], axis=0).sum())
    return found


def statuses(setup: Setup) -> dict[str, report.RuleStatus]:
    """Those of the rules that are on, by their names."""
    problem = setup.problem
    found = {name: report.RuleStatus(report.Mistake.of(error)) for name, error in setup.mistakes.items()}
    for place, penalty in enumerate(problem.penalties):
        trust = float(problem.supervision.trust[place])
        fading = float(problem.supervision.fading[place])
        found[penalty.name] = report.RuleStatus(None, len(problem.matches(place)), penalty.groundings, trust, fading)
    return found


def remainder(result: Result) -> str | None:
    problem = result.problem
    index = problem.supervision.remainder(problem.written_weights)
    return None if index is None else result.corpus.taxonomy.paths[index]


def rule_review(review: Review) -> report.RuleReview:
    penalty = review.penalty
    error = review.error
    status = report.RuleStatus(report.Mistake.of(error) if error else None)
    formula = ""
    if penalty:
        status = report.RuleStatus(None, int(penalty.matches.sum()), penalty.groundings)
        formula = penalty.first_formula(_SURFACE_ATOMS)
    support = review.support
    return report.RuleReview(
        status, support.held, support.cases, review.findings, ALL_FALSE in review.findings, formula
    )


def relation_summary(trained: LearnedPredicate) -> report.RelationSummary:
    return report.RelationSummary(trained.name, trained.signature, len(trained), int((trained.labels != UNKNOWN).sum()))


def relation_scores(tuples: Mapping[str, HeldOutTuples]) -> dict[str, report.RelationScore]:
    """For each relation that its held-out tuples can score."""
    found = {}
    for name, own in tuples.items():
        with_rules = figures(own.answers, own.truth)["average_precision"]
        without_rules = figures(own.answers, own.truth_without_rules)["average_precision"]
        if with_rules is not None and without_rules is not None:
            found[name] = report.RelationScore(with_rules, without_rules, len(own.rows), own.cross_validated)
    return found


def score(
    result: Result, judges: Array, calibration: Calibration | None, earlier_f1: list[float]
) -> report.Score | None:
    """None if the labels cannot score a model."""
    judged = result.judged_on(judges)
    labels = result.corpus.labels[judged.rows]
    scores = evaluate(judged.predicted, labels)
    if scores is None:
        return None
    cross_validated = not judges[judged.rows].all()
    interval = f1_interval(judged.predicted, labels, cross_validated)
    confidence = _confidence(result, calibration, judged)
    trail = [*earlier_f1, scores.micro_f1]
    return report.Score(scores.micro_f1, interval, cross_validated, held_out(result, judged), confidence, trail)


def ideas(result: Result, rules: list[Penalty]) -> Work[list[report.Idea]]:
    """Rules that the labels bear out, then words that sure predictions share, then words with close embeddings."""
    view = result.problem.supervision.corpus
    taxonomy = view.taxonomy

    def idea(rule: Rule, reason: str) -> report.Idea:
        keyword = keyword_of(rule)
        word = keyword.words[0] if keyword else ""
        path = taxonomy.paths[taxonomy.find(keyword.class_name)] if keyword else ""
        return report.Idea(rule_text(rule), sentence(rule), reason, word, path)

    found = [
        idea(own.rule, f"holds in {own.support} of {own.cases} training cases, where chance gives {own.chance:.0%}")
        for own in suggest_rules(view, rules)
    ]
    yield Progress("Looking for ideas")

    keywords: list[list[str]] = [[] for _ in taxonomy.paths]
    taken = {own.word for own in found}
    for penalty in rules:
        taken.update(word.casefold() for word in words_in(penalty.rule))
        if (keyword := keyword_of(penalty.rule)) and taxonomy.has(keyword.class_name):
            keywords[taxonomy.find(keyword.class_name)] += keyword.words
    words = yield from shared_words(result, taken)
    if view.representation.has_embeddings:
        words += yield from close_words(view, keywords, taken | {own.word for own in words})
    prefixes = tuple(word.removesuffix("*") for word in taken if word.endswith("*"))
    new = [own for own in words if not own.word.startswith(prefixes)]
    return found + [idea(keyword_rule(own.word, class_name(view, own.index)), own.reason) for own in new]
