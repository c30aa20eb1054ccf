"""How well a rule holds: on the known labels, and on a model's truth values."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.logic.rule import Options
from workbench.logic.syntax import GradedAtom, Operator, Quantifier, is_a, leaves, parts
from workbench.rules.atoms import Interpretation
from workbench.rules.grounding import Block, Grounder
from workbench.rules.penalty import Penalty

# With unknown as ½, these make Kleene's three-valued logic: 1 and 0 mean that the known labels settle the matter.
_KLEENE = Options(norm="minimum", forall="max", exists="nth")


@dataclass(frozen=True)
class Support:
    """Of the groundings that the labels settle and in which the rule says something, how many hold."""

    held: int = 0
    cases: int = 0

    @property
    def share(self) -> float | None:
        return self.held / self.cases if self.cases else None


@dataclass(frozen=True)
class Satisfaction:
    """`truth` averages over the groundings whose guards hold, and `where_it_applies` over those whose premise holds too.

    For `exists[n]`, `found` of the `wanted` groundings are true.
    """

    truth: float | None = None
    where_it_applies: float | None = None
    found: int = 0
    wanted: int = 0


def _is_conditional(block: Block) -> bool:
    return is_a(block.formula, Operator.IMPLIES)


def applies(grounder: Grounder, block: Block, state: Interpretation) -> Array:
    """The groundings in which a rule says something: its premise holds or, if it has none, some class in it does.

    A grounding that is broken with every class false also counts.
    """
    crisp = replace(grounder, options=_KLEENE)
    if _is_conditional(block):
        return crisp.body(parts(block.formula)[0], block.table).evaluate(state).truth > 0.5
    body = crisp.body(block.formula, block.table)
    relevant = body.evaluate(state.all_false()).truth < 0.5
    for branch in body.branches:
        if branch.leaves:
            holding = [leaf.truth(state)[0] > 0.5 for leaf in branch.leaves]
            relevant[branch.rows] |= np.any(holding, axis=0) | (len(holding) == 1)
    return relevant


def verdicts(grounder: Grounder, block: Block, labels: Array) -> tuple[Array, Array]:
    """For each grounding of a `forall` block: whether the labels bear it out, and whether they break it."""
    state = Interpretation.of_labels(labels, grounder.corpus)
    value = replace(grounder, options=_KLEENE).body(block.formula, block.table).evaluate(state).truth
    broken = value == 0
    if any(isinstance(leaf, GradedAtom) for leaf in leaves(block.formula)):
        for branch in block.body.branches:
            if not branch.leaves:  # its tuples are no candidates, and no label is to blame for that
                broken[branch.rows] = False
    holds = value == 1
    return (holds & applies(grounder, block, state) if holds.any() else holds), broken


def support(penalty: Penalty, labels: Array) -> Support:
    """Only `forall` parts count: a few labels cannot settle what exists among the rest."""
    held = 0
    broken = 0
    for grounder, block in penalty.blocks:
        if block.quantifier.kind == Quantifier.FORALL:
            good, bad = verdicts(grounder, block, labels)
            # "The two agree" is broken from one document's side at a time, but borne out from both.
            compares_two = len(block.table.bindings) == 2 and len(leaves(block.formula)) > 1
            sides = 2 if compares_two and not _is_conditional(block) else 1
            held += sides * int(good.sum())
            broken += int(bad.sum())
    return Support(held, held + broken)


class Violation(NamedTuple):
    """A grounding's truth in its worst class, and its documents."""

    truth: float
    documents: tuple[int, ...]


def violations(penalty: Penalty, state: Interpretation, below: float = 0.5, most: int | None = None) -> list[Violation]:
    """Up to `most` of the groundings of `forall` parts on classes that are less true than `below`, worst first."""
    found = []
    for grounder, block in penalty.blocks:
        if block.quantifier.kind != Quantifier.FORALL or not len(grounder.shape.classes):
            continue
        worst = block.body.evaluate(state).truth.min(axis=1)
        bound = block.table.documents
        columns = [bound[name.text] for name in block.quantifier.variables if name.text in bound]
        broken = np.argsort(worst, kind="stable")[: int((worst < below).sum())]
        found += [Violation(float(worst[row]), tuple(int(column[row]) for column in columns)) for row in broken[:most]]
    return sorted(found)[:most]


@dataclass
class _RunningMean:
    """Of arrays that are too large to keep together."""

    total: float = 0.0
    count: int = 0

    def add(self, values: Array) -> None:
        self.total += float(values.sum(dtype=np.float64))
        self.count += values.size

    @property
    def value(self) -> float | None:
        return self.total / self.count if self.count else None


def satisfaction(penalty: Penalty, state: Interpretation) -> Satisfaction:
    everywhere = _RunningMean()
    applying = _RunningMean()
    found = 0
    wanted = 0
    for part in penalty.parts:
        block = part.node
        if not isinstance(block, Block):
            everywhere.add(block.evaluate(state).truth)
            continue
        truth = block.body.evaluate(state).truth
        if block.n is not None:
            found += int(np.minimum((truth > 0.5).sum(axis=0), block.n).sum())
            wanted += int(block.n.sum())
        elif block.quantifier.kind == Quantifier.EXISTS:
            everywhere.add(1 - block.violation(state)[0])
        else:
            everywhere.add(truth)
            applying.add(truth[applies(part.grounder, block, state)])
    return Satisfaction(everywhere.value, applying.value, found, wanted)
