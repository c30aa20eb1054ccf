"""Why a model holds one tuple of a learned relation to be true, or does not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.corpus.model import Corpus
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Atom, Compare, Formula, Name, Quantifier, all_of, implies, rewrite
from workbench.rules.atoms import TupleLeaf
from workbench.rules.grounding import Block, Grounder, Nested
from workbench.rules.questions import written_id
from workbench.training.result import Result

MOST_GROUNDINGS = 5  # of each rule


@dataclass(frozen=True)
class Reason:
    """What one rule says of a tuple.

    `push` is how fast the rule's weighted violation would still fall as the tuple's truth rose. `groundings` are the
    ones that the tuple stands in and that push hardest, each as a formula on ids with its truth. `count` counts them all.
    """

    rule: str
    push: float
    count: int
    groundings: list[tuple[str, float]]


def _on_ids(formula: Formula, block: Block, row: int, corpus: Corpus) -> Formula:
    """With the things of one grounding in place of the variables."""
    table = block.table

    def thing(term: Name) -> Name:
        if term.quoted or term.text not in table.bindings:
            return term
        return written_id(corpus.domain_named[table.domains[term.text]].ids[table.bindings[term.text][row]])

    def on_things(leaf: Formula) -> Formula:
        if isinstance(leaf, Compare) and isinstance(leaf.left, Name) and isinstance(leaf.right, Name):
            return replace(leaf, left=thing(leaf.left), right=thing(leaf.right))
        return replace(leaf, terms=tuple(map(thing, leaf.terms))) if isinstance(leaf, Atom) else leaf

    return rewrite(formula, on_things)


def _is_identity_test(formula: Formula) -> bool:
    return isinstance(formula, Compare) and isinstance(formula.left, Name)


def _written(grounder: Grounder, block: Block, row: int, instance: int) -> str:
    """A grounding that can be asked as a question. A guard such as x != y is left out, as the ids show that it holds."""
    formula = block.formula
    guards = [guard for guard in block.guards if not _is_identity_test(guard)]
    if guards and block.quantifier.kind == Quantifier.FORALL:
        formula = implies(all_of(guards), formula)
    elif guards:
        formula = all_of([*guards, formula])
    corpus = grounder.corpus
    return formula_text(_on_ids(grounder.shape.named(formula, instance, corpus.taxonomy), block, row, corpus))


def _involving(block: Block, relation: str, candidate: int) -> Iterator[int]:
    for branch in block.body.branches:
        for leaf in branch.leaves:
            if isinstance(leaf, TupleLeaf) and leaf.predicate == relation:
                yield from np.arange(len(block.table))[branch.rows][leaf.candidates == candidate].tolist()


def _with_nested(block: Block) -> Iterator[Block]:
    yield block
    for branch in block.body.branches:
        for leaf in branch.leaves:
            if isinstance(leaf, Nested):
                yield from _with_nested(leaf.block)


def _reason(result: Result, place: int, relation: str, candidate: int) -> Reason:
    penalty = result.problem.penalties[place]
    state = result.interpretation()
    penalty.apply(state, result.weight(place))
    push = -float(state.relations[relation].gradient[candidate, 0])
    count = 0
    groundings = []
    blocks = [(grounder, block) for grounder, outer in penalty.blocks for block in _with_nested(outer)]
    for grounder, block in blocks:
        rows = np.unique(np.fromiter(_involving(block, relation, candidate), int))
        count += len(rows)
        if len(rows):
            truth = block.body.evaluate(state).truth[rows]
            for at in np.argsort(truth.min(axis=1), kind="stable")[:MOST_GROUNDINGS]:
                groundings.append(
                    (_written(grounder, block, rows[at], int(truth[at].argmin())), float(truth[at].min()))
                )
    return Reason(penalty.name, push, count, groundings[:MOST_GROUNDINGS])


def reasons(result: Result, relation: str, candidate: int) -> list[Reason]:
    """The rules that speak of a candidate, hardest push first."""
    speaking = [
        place for place, penalty in enumerate(result.problem.penalties) if relation in penalty.learned_relations
    ]
    found = [_reason(result, place, relation, candidate) for place in speaking]
    return sorted((reason for reason in found if reason.count or reason.push), key=lambda reason: -abs(reason.push))
