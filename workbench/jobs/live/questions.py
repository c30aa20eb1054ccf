"""Questions about the documents of the result that the resident worker last reported."""

from typing import ClassVar

import numpy as np
from msgspec import Struct

from workbench.analysis import explanation
from workbench.analysis.explanation import Grounding, Origin
from workbench.analysis.key_passages import excerpt, key_passages
from workbench.analysis.network import Graph, Network, violating_links
from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import components
from workbench.jobs.live import reporting
from workbench.jobs.live.pipeline import Pipeline, reviewer_of
from workbench.jobs.live.report import Change, RelationSummary, RuleReview
from workbench.jobs.live.requests import LiveRequest
from workbench.logic.printing import formula_text, rule_text
from workbench.rules.evidence import violations
from workbench.rules.penalty import Family
from workbench.training.ranking import Ranking, ranking_of
from workbench.training.result import Result

_FEATURES_SHOWN = 6
_GROUNDINGS_SHOWN = 5
_NEIGHBOURS_SHOWN = 12
_PART_NAMES = {
    Origin.EMBEDDING: "its meaning",
    Origin.LINKS: "linked documents",
    Origin.LIKENESS: "likeness to other documents",
    Origin.BIAS: "the class’s bias",
}


class ShownPart(Struct):
    """A part of a score, and its `change` from the model without rules. The lesser words have no `origin`."""

    name: str
    origin: Origin | None
    score: float
    change: float


class RuleGroundings(Struct):
    id: str
    name: str
    count: int
    groundings: list[str]


class KeyPassage(Struct):
    """Its place among the characters of the document's text, and some of its words."""

    start: int
    end: int
    excerpt: str


class Explanation(Struct):
    """Of a document's score in the class with this `path`. `nearest` and `neighbours` say how each row is related."""

    path: str
    score: float
    without_rules: float
    parts: list[ShownPart]
    passages: list[KeyPassage]
    overriding: list[str]
    rules: list[RuleGroundings]
    nearest: list[tuple[str, int]]
    neighbours: list[tuple[str, int]]


def _parts(result: Result, baseline: Result, row: int, index: int) -> list[ShownPart]:
    """The largest features by name, and then the rest of them as one part, so that the list still adds up."""
    parts = explanation.score_parts(result, baseline, row, index)
    features = [part for part in parts if part.origin is Origin.FEATURE]
    named = features if len(features) <= _FEATURES_SHOWN + 1 else features[:_FEATURES_SHOWN]
    shown = [ShownPart(part.name, part.origin, part.with_rules, part.change) for part in named]
    if rest := features[len(named) :]:
        score = sum(part.with_rules for part in rest)
        shown.append(ShownPart(f"{len(rest)} other words", None, score, sum(part.change for part in rest)))
    for origin, name in _PART_NAMES.items():
        shown += [ShownPart(name, origin, part.with_rules, part.change) for part in parts if part.origin is origin]
    return shown


def _passages(result: Result, row: int, index: int) -> list[KeyPassage]:
    spans = key_passages(result.model, row, index)
    return [KeyPassage(*span, excerpt(result.model, row, span)) for span in spans]


def _grounding_text(grounding: Grounding, corpus: Corpus, row: int) -> str:
    titles = corpus.documents.titles
    lines = [f"{name}: {'this document' if at == row else titles[at][:44]}" for name, at in grounding.documents.items()]
    if grounding.because:
        lines.append(f"since {grounding.because}:")
    lines.append(grounding.formula[:300])
    lines += [f"  {name} = {value:.3f}" for name, value in grounding.atoms.items()]
    lines.append(f"truth {grounding.truth:z.3f} under {grounding.norm}, gradient {grounding.gradient:+z.2g}")
    return "\n".join(lines)


class Explain(LiveRequest[Explanation], frozen=True):
    """Why the document is or is not in the class with this `path`, by default in the one predicted."""

    row: int
    path: str | None

    def answer(self, pipeline: Pipeline) -> Explanation | None:
        if pipeline.kept is None or pipeline.kept.baseline is None or not len(pipeline.kept.result.corpus.taxonomy):
            return None
        result = pipeline.kept.result
        baseline = pipeline.kept.baseline
        row = self.row
        view = result.problem.corpus
        paths = view.taxonomy.paths
        has_parts = self.path in paths and not result.model.definition_of(paths.index(self.path))
        index = paths.index(self.path) if has_parts else explanation.class_to_explain(result, row)
        ids = {name: rule_id for rule_id, name in pipeline.names.items()}
        rules = []
        for place, named in enumerate(result.problem.rules):
            if named.name in ids and (found := explanation.groundings(result, place, row, index)):
                shown = [_grounding_text(grounding, view, row) for grounding in found[:_GROUNDINGS_SHOWN]]
                rules.append(RuleGroundings(ids[named.name], named.name, len(found), shown))
        nearest = (
            explanation.nearest_by_embedding(view, row, view.labelled) if view.representation.has_embeddings else []
        )
        return Explanation(
            path=paths[index],
            score=float(result.final.scores[row, index]),
            without_rules=float(baseline.final.scores[row, index]),
            parts=_parts(result, baseline, row, index),
            passages=_passages(result, row, index),
            overriding=explanation.overriding_rules(result, row, index),
            rules=rules,
            nearest=[(f"{cosine:.2f}", other) for other, cosine in nearest],
            neighbours=explanation.neighbours(view, row)[:_NEIGHBOURS_SHOWN],
        )


class RuleDocuments(Struct):
    """The documents that a rule matches, those and the links in which the model breaks it, and those that it moves."""

    matches: list[int] = []
    breaks: list[int] = []
    broken_links: list[tuple[int, int]] = []
    change: Change | None = None


class InspectRule(LiveRequest[RuleDocuments], frozen=True):
    rule_id: str

    def answer(self, pipeline: Pipeline) -> RuleDocuments | None:
        name = pipeline.names.get(self.rule_id)
        if pipeline.setup is None or name is None:
            return None
        problem = pipeline.setup.problem
        place = next((place for place, named in enumerate(problem.rules) if named.name == name), None)
        if place is not None:
            penalty = problem.penalties[place]
            found = RuleDocuments(problem.matches(place).tolist())
        elif (review := pipeline.reviews.get(self.rule_id)) and review.penalty:  # it is switched off
            penalty = review.penalty
            found = RuleDocuments(np.flatnonzero(penalty.matches).tolist())
        else:
            return None
        if kept := pipeline.kept:
            interpretation = kept.result.interpretation()
            if penalty.corpus.labels.shape == interpretation.truth.shape and not penalty.learned_relations:
                worst = violations(penalty, interpretation, most=500)
                found.breaks = list(dict.fromkeys(row for violation in worst for row in violation.documents))
                if penalty.family is Family.LINKS:
                    found.broken_links = violating_links(penalty, interpretation).tolist()
            if name in kept.effects:
                found.change = reporting.change(name, *kept.effects[name], is_preview=False, added_rules=[])
        return found


class DraftReview(Struct):
    """With the documents that the rule would match or, for a declaration, the relation that it would learn."""

    review: RuleReview
    matches: list[int]
    relation: RelationSummary | None


class ReviewDraft(LiveRequest[DraftReview], frozen=True):
    """Of a rule or declaration that is still being written, in place of the entry with the id `replacing`."""

    text: str
    replacing: str | None

    def answer(self, pipeline: Pipeline) -> DraftReview | None:
        setup = pipeline.setup
        if setup is None:
            return None
        replaced = pipeline.names.get(self.replacing or "")
        declarations = [rule_text(named.rule) for named in setup.rule_set.declarations if named.name != replaced]
        review = reviewer_of(setup).review("\n".join([*declarations, self.text]))[-1]
        matches = np.flatnonzero(review.penalty.matches).tolist() if review.penalty else []
        relation = None if review.learned is None else reporting.relation_summary(review.learned)
        return DraftReview(reporting.rule_review(review), matches, relation)


class Layout(Struct):
    """`positions` (documents, 2), pairs (edges, 2) by the name of their set, and each document's component."""

    positions: Array
    edges: dict[str, Array]
    components: Array


class LayOut(LiveRequest[Layout], frozen=True):
    """There is no answer until the documents have been read with these `features`."""

    outlasts_edits: ClassVar[bool] = True
    kind: Graph
    k: int
    features: str

    def answer(self, pipeline: Pipeline) -> Layout | None:
        if pipeline.setup is None or pipeline.setup.settings.features != self.features:
            return None
        network = Network(pipeline.setup.corpus, self.kind, self.k)
        return Layout(pipeline.positions(network).round(3), network.edges, components(network.graph))


class ClassTruths(LiveRequest[list[float]], frozen=True):
    """Every document's truth in one class."""

    path: str

    def answer(self, pipeline: Pipeline) -> list[float] | None:
        if pipeline.kept is None or self.path not in (paths := pipeline.kept.result.corpus.taxonomy.paths):
            return None
        return list(pipeline.kept.result.interpretation().truth[:, paths.index(self.path)].astype(float).round(3))


class RankedClass(Struct):
    """`body` is the text of the definition whose atoms the ranking's inputs are, or empty. `key` is that of its state."""

    ranking: Ranking
    body: str
    key: str


class RankClass(LiveRequest[RankedClass], frozen=True):
    is_asked_again: ClassVar[bool] = True
    path: str

    def answer(self, pipeline: Pipeline) -> RankedClass | None:
        if pipeline.kept is None or self.path not in (paths := pipeline.kept.result.corpus.taxonomy.paths):
            return None
        model = pipeline.kept.result.model
        index = paths.index(self.path)
        definition = model.definition_of(index)
        body = formula_text(definition.sides.body) if definition else ""
        return RankedClass(ranking_of(model, index), body, pipeline.kept_key)
