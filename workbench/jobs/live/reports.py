"""A study's findings in the form in which they travel."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.analysis.checks import ALL_FALSE, Review
from workbench.analysis.fitted import Fitted
from workbench.analysis.suggestions import suggest_rules
from workbench.analysis.word_ideas import close_words, shared_words
from workbench.corpus.model import NO
from workbench.errors import RuleError
from workbench.jobs.live.facts import Disputes, Idea, Mistake, Predictions, RuleReview, RuleStanding, Score, packed
from workbench.jobs.live.study import Study, with_evidence
from workbench.learning.model import Outcome
from workbench.logic.printing import rule_text
from workbench.rules.keywords import keyword_of, keyword_rule, words_in
from workbench.rules.patterns import class_name
from workbench.rules.ruleset import Grounded
from workbench.steps import Progress, Work
from workbench.training.estimates import Calibration, disputed, f1_interval, margins
from workbench.training.metrics import micro_f1

_SURFACE_ATOMS = 6


def predictions(study: Study) -> Predictions:
    corpus = study.visible.corpus
    sureness = margins(study.fitted.model.outcome, corpus.taxonomy)
    return {
        "classes": packed(corpus, study.fitted.predicted),
        "evidence": study.fitted.model.outcome.evidence.tolist(),
        "margins": sureness.astype(float).round(4).tolist(),
        "settled": study.settled,
    }


def mistake(error: RuleError | None) -> Mistake | None:
    return {"message": error.message, "line": error.line, "column": error.column} if error else None


def standings(rules: Mapping[str, Grounded], fitted: Fitted | None) -> dict[str, RuleStanding]:
    trust = {}
    if fitted:
        trust = {
            named.rule: float(share) for named, share in zip(fitted.problem.rules, fitted.problem.trust, strict=True)
        }
    return {
        rule_id: {
            "mistake": mistake(item.error),
            "matches": int(item.penalty.matches.sum()) if item.penalty else 0,
            "groundings": item.penalty.groundings if item.penalty else 0,
            "trust": trust.get(item.rule, 1.0) if item.rule else 1.0,
        }
        for rule_id, item in rules.items()
    }


def rule_review(review: Review) -> RuleReview:
    penalty = review.grounded.penalty
    return {
        "held": review.support.held,
        "cases": review.support.cases,
        "findings": [(finding.level, finding.message) for finding in review.findings],
        "needs_balance": ALL_FALSE in review.findings,
        "formula": penalty.first_formula(_SURFACE_ATOMS) if penalty else "",
    }


def score(study: Study) -> Score | None:
    """None if the labels cannot score a model."""
    held_out = study.held_out
    corpus = study.visible.corpus
    if held_out is None or not (corpus.labels[held_out.rows] == NO).any():
        return None
    labels = corpus.labels[held_out.rows]
    calibration = Calibration.fit(held_out, labels, corpus.taxonomy)
    return {
        "f1": micro_f1(held_out.predicted, labels),
        "interval": f1_interval(held_out.predicted, labels, cross_validated=not study.has_judges),
        "cross_validated": not study.has_judges,
        "rows": held_out.rows.tolist(),
        "predicted": packed(corpus, with_evidence(held_out)),
        "calibration": (calibration.slope, calibration.intercept) if calibration else None,
        "trail": [],
    }


def disputes(study: Study) -> Disputes:
    corpus = study.visible.corpus
    judged = study.fitted.model.outcome.take(np.flatnonzero(study.visible.judged))
    held_out = Outcome.joined([judged, study.out_of_fold]) if study.out_of_fold else judged
    firm = disputed(held_out, corpus.labels[held_out.rows], corpus.taxonomy)
    return {"rows": firm.rows.tolist(), "predicted": packed(corpus, firm.predicted)}


def ideas(study: Study, rules: Sequence[Grounded]) -> Work[list[Idea]]:
    """Rules that the labels bear out, then words that sure predictions share, then words close in meaning."""
    view = study.fitted.problem.corpus
    taxonomy = view.taxonomy
    found: list[Idea] = []
    for suggestion in suggest_rules(view, [item.penalty for item in rules if item.penalty]):
        keyword = keyword_of(suggestion.rule)
        evidence = f"holds in {suggestion.support} of {suggestion.cases} training cases, where chance gives {suggestion.chance:.0%}"
        word = keyword.words[0] if keyword else ""
        path = taxonomy.paths[taxonomy.find(keyword.class_name)] if keyword else ""
        found.append({"rule": rule_text(suggestion.rule), "reason": evidence, "word": word, "path": path})
    yield Progress("Looking for ideas")

    keywords: list[list[str]] = [[] for _ in taxonomy.paths]
    taken = {idea["word"] for idea in found}
    for item in rules:
        if item.rule and item.penalty:
            taken.update(word.casefold() for word in words_in(item.rule))
            if keyword := keyword_of(item.rule):
                keywords[taxonomy.find(keyword.class_name)] += keyword.words
    words = shared_words(study.fitted, taken)
    if view.representation.has_meaning:
        words += yield from close_words(view, keywords, taken | {idea.word for idea in words})
    prefixes = tuple(word.removesuffix("*") for word in taken if word.endswith("*"))
    for idea in words:
        if not idea.word.startswith(prefixes):
            rule = rule_text(keyword_rule(idea.word, class_name(view, idea.index)))
            found.append({"rule": rule, "reason": idea.reason, "word": idea.word, "path": taxonomy.paths[idea.index]})
    return found
