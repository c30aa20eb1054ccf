"""A rule as a term of the training objective."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.corpus.model import Corpus
from workbench.logic.diagram import diagram_of
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import Formula, Quantified, conjuncts
from workbench.rules.grounding import Block, Body, Grounder, State
from workbench.rules.quadratic import Quadratic, as_quadratic
from workbench.rules.templates import expand
from workbench.rules.tuples import Tuples, relation_of


@dataclass(frozen=True, eq=False)
class Part:
    """One conjunct of one shape: a block when it begins with a quantifier, and otherwise a body of one row."""

    grounder: Grounder
    formula: Formula
    node: Block | Body


class Penalty:
    """A rule grounded on a corpus that holds training labels only. Its violation is the sum over its parts."""

    def __init__(self, rule: Rule, corpus: Corpus, name: str = "") -> None:
        self.rule, self.corpus, self.name = rule, corpus, name or rule.name
        self.shapes = expand(rule, corpus)
        self.parts = []
        for shape in self.shapes:
            grounder, unit = Grounder(corpus, shape, rule.options), Tuples.unit()
            for part in conjuncts(shape.formula):
                node = grounder.block(part, unit) if isinstance(part, Quantified) else grounder.body(part, unit)
                self.parts.append(Part(grounder, part, node))
        self._fastest: dict[type, list[Block | Body | Quadratic]] = {}

    @property
    def blocks(self) -> list[tuple[Grounder, Block]]:
        return [(part.grounder, part.node) for part in self.parts if isinstance(part.node, Block)]

    @property
    def bodies(self) -> list[Body]:
        return [part.node.body if isinstance(part.node, Block) else part.node for part in self.parts]

    @property
    def groundings(self) -> int:
        """Tuples whose guards hold, over all classes of the template."""
        return sum(body.shape[0] * body.shape[1] for body in self.bodies)

    @cached_property
    def share_true(self) -> float:
        """The smallest share of true rows in any part's truth table: the lower, the earlier its stage."""
        shares = (diagram_of(branch.formula).share_true() for body in self.bodies for branch in body.branches)
        return min(shares, default=1.0)

    @property
    def family(self) -> str:
        """`balance` if it counts documents, `links` if a relation guards it, and otherwise `other`."""
        if any(block.n is not None for _, block in self.blocks):
            return "balance"
        return "links" if any(relation_of(guard) for _, block in self.blocks for guard in block.guards) else "other"

    def first_formula(self, most_atoms: int) -> str:
        """The first formula that a norm acts on, in the first instance's class names; empty if there is none that small."""
        for grounder, block in self.blocks:
            for branch in block.body.branches:
                if 0 < len(branch.leaves) <= most_atoms:
                    return formula_text(grounder.shape.named(branch.formula, 0, self.corpus.taxonomy))
                if branch.leaves:
                    return ""
        return ""

    def apply(self, state: State, weight: float) -> float:
        """Returns the violation, and adds `weight` times its gradient to the state's."""
        kind = state.truth.dtype.type
        if kind not in self._fastest:
            nodes = (part.node for part in self.parts)
            self._fastest[kind] = [
                (isinstance(n, Block) and as_quadratic(n, len(self.corpus), kind)) or n for n in nodes
            ]
        total = 0.0
        for node in self._fastest[kind]:
            if isinstance(node, Body):
                evaluation = node.evaluate(state)
                violation = 1 - evaluation.truth
                evaluation.backward(np.full_like(violation, -weight))
            else:
                violation, backward = node.violation(state)
                backward(np.full_like(violation, weight))
            total += float(violation.sum(dtype=np.float64))
        return total


def stages_of(penalties: list[Penalty]) -> list[int]:
    """Each rule's stage: the one that it names, or else the rank from 1 of its share of true rows."""
    shares = sorted({penalty.share_true for penalty in penalties if penalty.rule.options.stage is None})
    return [penalty.rule.options.stage or shares.index(penalty.share_true) + 1 for penalty in penalties]
