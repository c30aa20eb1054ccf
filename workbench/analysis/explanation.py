"""Why a model gave a document a class, or did not: the parts of its score, and the rules that speak of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.features.blocks import KeywordBlock
from workbench.features.embeddings import EmbeddingBlock
from workbench.features.space import space_of
from workbench.learning.kernels import SmoothedBasis
from workbench.learning.losses import THRESHOLD
from workbench.learning.machines import ExpansionMachine, GraphMachine, KernelMachine
from workbench.logic.english import clause
from workbench.logic.printing import formula_text
from workbench.logic.syntax import leaves
from workbench.rules.grounding import Block, ClassLeaf, Grounder, Interpretation
from workbench.rules.hard import demands_of
from workbench.rules.penalty import Penalty
from workbench.training.result import Result


class Origin(StrEnum):
    """Where a part of a score comes from."""

    FEATURE = auto()  # one of the document's own words or numbers
    EMBEDDING = auto()
    LINKS = auto()  # the features of other documents, which the graph kernel mixes in
    LIKENESS = auto()  # a kernel or a method whose weights do not belong to features
    BIAS = auto()  # what every document starts from


@dataclass(frozen=True)
class ScorePart:
    """A term of a score in the model with rules, and the same term in the model without. Features have a `name`."""

    origin: Origin
    name: str
    with_rules: float
    without_rules: float

    @property
    def change(self) -> float:
        return self.with_rules - self.without_rules


def _terms(result: Result, document: int, index: int) -> dict[tuple[Origin, str], float]:
    """The score f(x) = Σ feature · weight + bias, term by term."""
    model = result.model
    machine = model.machine
    score = float(model.outcome.scores[document, index])
    if not model.outcome.evidence[document]:
        return {(Origin.BIAS, ""): score}
    if not isinstance(machine, KernelMachine):
        return {(Origin.LIKENESS, ""): score}
    bias = float(machine.biases[index])
    if isinstance(machine, ExpansionMachine):
        return {(Origin.LIKENESS, ""): score - bias, (Origin.BIAS, ""): bias}

    terms = {(Origin.BIAS, ""): bias}
    own_part = 1.0  # of the features that the document is scored on
    if isinstance(machine, GraphMachine):
        basis = result.problem.basis(result.candidate.settings)
        assert isinstance(basis, SmoothedBasis)
        mixture = basis.smooth(np.eye(len(model.corpus), 1, -document, np.float32))[:, 0]
        terms[Origin.LINKS, ""] = float(np.delete(mixture * machine.own_scores[:, index], document).sum())
        own_part = mixture[document]
    point = model.features.transform(model.corpus.documents.take(np.array([document])))
    products = point.transposed_times(np.full((1, 1), own_part, np.float32))[:, 0] * machine.weights[:, index]
    start = 0
    for block in model.features.blocks:
        own = products[start : start + len(block.names)]
        start += len(block.names)
        if isinstance(block, EmbeddingBlock):
            terms[Origin.EMBEDDING, ""] = float(own.sum())
            continue
        for at in np.flatnonzero(own):
            name = block.names[at]
            is_also_a_word = isinstance(block, KeywordBlock) and name.isalpha()
            key = (Origin.FEATURE, name.casefold() if is_also_a_word else name)
            terms[key] = terms.get(key, 0.0) + float(own[at])
    return terms


def score_parts(result: Result, baseline: Result, document: int, index: int) -> list[ScorePart]:
    """The parts of a document's score in a class, largest first. They sum to the score in each of the two models.

    Rules act through the weights, so a word that no rule names changes too when the rules move other documents that
    have it.
    """
    with_rules = _terms(result, document, index)
    without_rules = _terms(baseline, document, index)
    parts = [
        ScorePart(*key, with_rules.get(key, 0.0), without_rules.get(key, 0.0)) for key in with_rules | without_rules
    ]
    return sorted(parts, key=lambda part: -max(abs(part.with_rules), abs(part.change)))


def nearest_by_embedding(corpus: Corpus, document: int, among: Array, most: int = 3) -> list[tuple[int, float]]:
    """The rows of the mask `among` that are closest to a document by embedding, each with its cosine."""
    directions = space_of(corpus).directions
    others = np.setdiff1d(np.flatnonzero(among), [document])
    cosines = directions[others] @ directions[document]
    return [(int(others[at]), float(cosines[at])) for at in np.argsort(-cosines)[:most]]


def class_to_explain(result: Result, document: int) -> int:
    """The best scored of the most specific predicted classes, or of all if it has none. A defined class has no parts."""
    specific = result.model.corpus.most_specific(result.final.with_evidence[[document]])[0]
    is_learned = [result.model.definition_of(index) is None for index in range(len(specific))]
    return int(np.lexsort((result.model.outcome.scores[document], specific, is_learned))[-1])


@dataclass(frozen=True)
class Grounding:
    """One instance of a rule. Under `norm`, `formula` at `atoms` gives `truth`.

    `gradient` is that of the rule's weighted penalty along this document's truth in this class. Where it is negative,
    the rule would have that truth rise.
    """

    norm: str
    formula: str
    because: str  # the guards that hold, in English
    documents: dict[str, int]
    atoms: dict[str, float]
    truth: float
    gradient: float


def groundings(result: Result, place: int, document: int, index: int) -> list[Grounding]:
    """Those of the rule at this place that involve the document and the class, steepest first."""
    penalty = result.problem.penalties[place]
    if not penalty.matches[document]:
        return []
    interpretation = result.interpretation()
    found = [
        grounding
        for grounder, block in penalty.blocks
        if index in grounder.shape.classes
        for grounding in _in_block(penalty, result.weight(place), grounder, block, interpretation, document, index)
    ]
    return sorted(found, key=lambda grounding: -abs(grounding.gradient))


def _in_block(
    penalty: Penalty,
    weight: float,
    grounder: Grounder,
    block: Block,
    interpretation: Interpretation,
    document: int,
    index: int,
) -> Iterator[Grounding]:
    shape = grounder.shape
    taxonomy = penalty.corpus.taxonomy
    bindings = block.table.documents
    involved = np.any([column == document for column in bindings.values()], axis=0)
    evaluation = block.body.evaluate(interpretation)
    _, along_violations = block.combine(evaluation, interpretation)
    for branch, values, slopes, _ in evaluation.branches:
        rows = np.arange(len(block.table))[branch.rows]
        for instance in np.flatnonzero((shape.classes == index).any(axis=0)).tolist():
            names = [formula_text(shape.named(leaf, instance, taxonomy)) for leaf in leaves(branch.formula)]
            in_this_class = [
                (leaf, slope)
                for leaf, slope in zip(branch.leaves, slopes, strict=True)
                if isinstance(leaf, ClassLeaf) and leaf.classes[instance] == index
            ]
            for at in np.flatnonzero(involved[rows]):
                row = rows[at]
                slope = sum(slope[at, instance] for leaf, slope in in_this_class if leaf.documents[at] == document)
                yield Grounding(
                    norm=penalty.rule.options.norm,
                    formula=formula_text(shape.named(branch.formula, instance, taxonomy)),
                    because=" and ".join(map(clause, block.guards)),
                    documents={variable: int(column[row]) for variable, column in bindings.items()},
                    atoms={name: float(value[at, instance]) for name, value in zip(names, values, strict=True)},
                    truth=float(evaluation.truth[row, instance]),
                    gradient=-float(weight * along_violations[row, instance] * slope),
                )


def overriding_rules(result: Result, document: int, index: int) -> list[str]:
    """The hard rules that the document's scores broke, if decoding overrode its score in this class."""
    outcome = result.model.outcome
    by_scores = outcome.scores[document] > THRESHOLD
    if by_scores[index] == outcome.predicted[document, index]:
        return []
    demands = demands_of(result.problem.corpus, result.problem.hard_rules)
    gains = np.where(by_scores, 1.0, -1.0)[:, None]
    nodes = demands.nodes[demands.group[document]].tolist()
    return [
        name
        for name, node in zip(demands.names, nodes, strict=True)
        if (demands.builder.diagram(node).best_row(gains)[:, 0] != by_scores).any()
    ]


def neighbours(corpus: Corpus, document: int, most: int = 5) -> list[tuple[str, int]]:
    """The documents that it cites and is cited by or, if the corpus has no links, the few that read most like it."""
    links = corpus.documents.links
    if len(links):
        cited = [("cites", int(row)) for row in links[links[:, 0] == document, 1]]
        return cited + [("is cited by", int(row)) for row in links[links[:, 1] == document, 0]]
    closeness = space_of(corpus).similarities(slice(document, document + 1))[0]
    closest = [int(row) for row in np.argsort(-closeness)[: most + 1] if row != document and closeness[row] > 0]
    return [("reads like", row) for row in closest[:most]]
