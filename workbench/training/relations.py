"""Scores and tables for learned relations. Labels are held out by tuple."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import NO, UNKNOWN, YES, LearnedPredicate
from workbench.corpus.splits import hidden_tuples, tuple_order
from workbench.hardware import one_thread
from workbench.learning.losses import SQUASHES, THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.model import Outcome
from workbench.learning.problem import Problem
from workbench.rules.declarations import unstated_rivals
from workbench.steps import Progress, Work, relay
from workbench.training.setup import Setup, reposed

TUPLE_FOLDS = 3
MAX_GROUNDINGS_FOR_FOLDS = 250_000  # the folds take three times as long as the run itself


@dataclass(frozen=True, eq=False)
class HeldOutTuples:
    """The candidates in `rows`, whether each is true, and their truths in models that did not see their labels."""

    rows: Array
    answers: Array
    truth: Array
    truth_without_rules: Array
    cross_validated: bool


def precision_recall(answers: Array, truth: Array) -> tuple[Array, Array]:
    """Precision and recall at each distinct truth taken as the threshold, from the highest down."""
    _, level = np.unique(-truth, return_inverse=True)
    hits = np.cumsum(np.bincount(level, answers))
    return hits / np.cumsum(np.bincount(level)), hits / max(answers.sum(), 1)


def figures(answers: Array, truth: Array) -> dict[str, float | None]:
    if answers.all() or not answers.any():
        return {"average_precision": None, "f1": None}
    precision, recall = precision_recall(answers, truth)
    predicted = truth > THRESHOLD
    return {
        "average_precision": float(precision @ np.diff(recall, prepend=0)),
        "f1": float(2 * (predicted & answers).sum() / (predicted.sum() + answers.sum())),
    }


def relation_metrics(trained: LearnedPredicate, held_out: HeldOutTuples) -> dict[str, Any]:
    """One entry under `relations` in `metrics.json`. `trained` holds the training labels."""
    return {
        "candidates": len(trained),
        "labels_used": int((trained.labels != UNKNOWN).sum()),
        **figures(held_out.answers, held_out.truth),
        "without_rules": figures(held_out.answers, held_out.truth_without_rules),
        "scored_on": "held-out folds" if held_out.cross_validated else "test tuples",
        "scored_tuples": len(held_out.rows),
        "true_facts_left_out": trained.true_facts_left_out,
    }


def relation_table(predicate: LearnedPredicate, corpus: Corpus, truth: Array) -> pd.DataFrame:
    """A row for each candidate: a column for each declared variable, `score` and `predicted`."""
    arguments = zip(predicate.variables, predicate.signature, predicate.tuples.T, strict=True)
    ids = {variable: corpus.domain_named[domain].ids_of(things) for variable, domain, things in arguments}
    return pd.DataFrame({**ids, "score": truth.astype(float).round(6), "predicted": truth > THRESHOLD})


def _scorable(predicate: LearnedPredicate, hidden: Array) -> Array:
    """The candidates that can score a model from which a mask hid the labels."""
    labelled = hidden & (predicate.labels != UNKNOWN)
    return np.flatnonzero(labelled | unstated_rivals(predicate.tuples, predicate.labels, labelled))


def _has_enough_for_folds(predicate: LearnedPredicate) -> bool:
    return all((predicate.labels == label).sum() >= TUPLE_FOLDS for label in (YES, NO))


def _scores(problem: Problem, candidate: Candidate) -> Work[Mapping[str, Array]]:
    fitting = method_named(candidate.settings.method).fit(problem, candidate)
    with one_thread():
        fitted = yield from relay(fitting, lambda step: Progress("Scoring held-out tuples", 0.97))
    return fitted.relations


def held_out_tuples(
    setup: Setup, candidate: Candidate, final: Outcome, without_rules: Outcome
) -> Work[dict[str, HeldOutTuples]]:
    """For each learned relation.

    One that has labels held out is scored on those. Any other is cross-validated on its own, if it has enough
    labels of both kinds and the rules are not too large.
    """
    corpus = setup.corpus
    problem = setup.problem
    settings = candidate.settings
    hidden = hidden_tuples(corpus, settings.labelled_tuples, settings.seed)
    with_rules = {name: scores.copy() for name, scores in final.relations.items()}
    alone = {name: scores.copy() for name, scores in without_rules.relations.items()}
    groundings = sum(penalty.groundings for penalty in problem.penalties if penalty.learned_relations)
    is_small = groundings <= MAX_GROUNDINGS_FOR_FOLDS
    folds = {
        predicate.name: tuple_order(predicate, settings.seed) % TUPLE_FOLDS
        for predicate in corpus.learned
        if is_small and not hidden[predicate.name].any() and _has_enough_for_folds(predicate)
    }
    for fold in range(TUPLE_FOLDS if folds else 0):
        in_fold = {name: numbers == fold for name, numbers in folds.items()}
        view = replace(corpus, labels=problem.corpus.labels).hiding({**hidden, **in_fold})
        part = yield from reposed(problem, view, problem.rules)
        for gathered, own in ((with_rules, candidate), (alone, candidate.without_rules())):
            scores = yield from _scores(part, own)
            for name, rows in in_fold.items():
                gathered[name][rows] = scores[name][rows]

    squash = SQUASHES[settings.squash]
    found = {}
    for predicate in corpus.learned:
        name = predicate.name
        rows = _scorable(predicate, np.ones(len(predicate), bool) if name in folds else hidden[name])
        truth, _ = squash(with_rules[name][rows, 0])
        truth_without_rules, _ = squash(alone[name][rows, 0])
        found[name] = HeldOutTuples(rows, predicate.labels[rows] == YES, truth, truth_without_rules, name in folds)
    return found
