"""Questions that the resident worker answers about the model last reported. An answer is None while there is none."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.analysis import explanation
from workbench.analysis.checks import Reviewer
from workbench.analysis.explanation import Grounding, Source
from workbench.analysis.network import Network, violating_links
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import components
from workbench.jobs.live import reports
from workbench.jobs.live.session import Session
from workbench.jobs.live.study import Study
from workbench.rules.evidence import violations
from workbench.rules.penalty import Family

Answer = dict[str, Any] | None
_FEATURES_SHOWN = 6
_GROUNDINGS_SHOWN = 5
_NEIGHBOURS_SHOWN = 12
_PART_NAMES = {
    Source.MEANING: "its meaning",
    Source.LINKS: "linked documents",
    Source.LIKENESS: "likeness to other documents",
    Source.BIAS: "the class’s bias",
}


def _parts(study: Study, row: int, index: int) -> list[dict[str, Any]]:
    """The largest features by name, and then the rest of them as one part, so that the list still adds up."""
    assert study.baseline
    parts = explanation.score_parts(study.fitted, study.baseline, row, index)
    features = [part for part in parts if part.source is Source.FEATURE]
    rest = features[_FEATURES_SHOWN:]
    groups = [(part.name, True, [part]) for part in features[:_FEATURES_SHOWN]]
    if rest:
        groups.append((f"{len(rest)} other words" if len(rest) > 1 else rest[0].name, len(rest) == 1, rest))
    groups += [(name, False, [part for part in parts if part.source is source]) for source, name in _PART_NAMES.items()]
    return [
        {
            "name": name,
            "is_word": is_word,
            "score": sum(part.with_rules for part in members),
            "change": sum(part.change for part in members),
        }
        for name, is_word, members in groups
        if members
    ]


def _grounding_text(grounding: Grounding, corpus: Corpus, row: int) -> str:
    titles = corpus.documents.titles
    lines = [f"{name}: {'this document' if at == row else titles[at][:44]}" for name, at in grounding.documents.items()]
    if grounding.because:
        lines.append(f"since {grounding.because}:")
    lines.append(grounding.formula[:300])
    lines += [f"  {name} = {value:.3f}" for name, value in grounding.atoms.items()]
    lines.append(f"truth {grounding.truth:z.3f} under {grounding.norm}, gradient {grounding.gradient:+z.2g}")
    return "\n".join(lines)


def why(session: Session, row: int, path: str | None) -> Answer:
    """Why the document is or is not in the class with that path, by default in the one predicted."""
    study = session.study
    if study is None or study.baseline is None:
        return None
    fitted = study.fitted
    corpus = fitted.problem.corpus
    paths = corpus.taxonomy.paths
    index = paths.index(path) if path in paths else explanation.class_to_explain(fitted, row)
    ids = {item.rule: rule_id for rule_id, item in session.rules.items()}
    rules = []
    for place, named in enumerate(fitted.problem.rules):
        if named.rule in ids and (found := explanation.groundings(fitted, place, row, index)):
            shown = [_grounding_text(grounding, corpus, row) for grounding in found[:_GROUNDINGS_SHOWN]]
            rules.append({"id": ids[named.rule], "name": named.name, "count": len(found), "groundings": shown})
    nearest = []
    if corpus.representation.has_meaning:
        nearest = explanation.nearest_in_meaning(corpus, row, corpus.labelled)
    return {
        "path": paths[index],
        "score": float(fitted.model.outcome.scores[row, index]),
        "without_rules": float(study.baseline.model.outcome.scores[row, index]),
        "parts": _parts(study, row, index),
        "overriding": explanation.overriding_rules(fitted, row, index),
        "rules": rules,
        "nearest": nearest,
        "neighbours": explanation.neighbours(corpus, row)[:_NEIGHBOURS_SHOWN],
    }


def rule(session: Session, rule_id: str) -> Answer:
    """The documents that a rule matches and that it moves, and where the model breaks it."""
    item = session.rules.get(rule_id)
    if item is None or item.penalty is None or item.rule is None:
        return None
    answer: dict[str, Any] = {"matches": np.flatnonzero(item.penalty.matches).tolist()}
    if study := session.study:
        interpretation = study.fitted.interpretation()
        if item.penalty.corpus.labels.shape == interpretation.truth.shape and not item.penalty.learned_relations:
            worst = violations(item.penalty, interpretation, most=500).documents
            answer["breaks"] = list(dict.fromkeys(row for documents in worst for row in documents))
            if item.penalty.family is Family.LINKS:
                answer["broken_links"] = violating_links(item.penalty, interpretation).tolist()
        if moves := study.effects.get(item.rule):
            answer["change"] = study.change(item.name, moves)
    return answer


def draft(session: Session, text: str) -> Answer:
    """The review of a rule that is still being written, with the documents that it would match."""
    if session.visible is None:
        return None
    (review,) = Reviewer(session.visible.corpus.showing(session.visible.split.train)).review(text)
    penalty = review.grounded.penalty
    return {
        **reports.rule_review(review),
        "mistake": reports.mistake(review.grounded.error),
        "groundings": penalty.groundings if penalty else 0,
        "matches": np.flatnonzero(penalty.matches).tolist() if penalty else [],
    }


def network(session: Session, kind: str, k: int, features: str) -> Answer:
    """A graph with its layout, which stays as it is from edit to edit. None until the documents are read with those `features`."""
    visible = session.visible
    if visible is None or visible.corpus.representation.features != features:
        return None
    graph = Network(visible.corpus, kind, k)
    return {
        "positions": session.positions(graph).round(3).tolist(),
        "edges": {name: pairs.tolist() for name, pairs in graph.edges.items()},
        "components": components(graph.graph).tolist(),
    }


def truths(session: Session, path: str) -> Answer:
    """Every document's truth in one class."""
    if session.study is None or path not in session.study.fitted.problem.corpus.taxonomy.paths:
        return None
    index = session.study.fitted.problem.corpus.taxonomy.paths.index(path)
    return {"truths": session.study.fitted.interpretation().truth[:, index].astype(float).round(3).tolist()}


QUESTIONS: dict[str, Callable[..., Answer]] = {ask.__name__: ask for ask in (why, rule, draft, network, truths)}
