"""A rule as a term of the training objective: the constraint φ of the paper's equation 1."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.logic.diagram import diagram_of
from workbench.logic.landscape import Landscape
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import FALSE, Formula, GradedAtom, Quantified, Quantifier, conjuncts, walk
from workbench.rules.atoms import Interpretation, TupleLeaf
from workbench.rules.constraint import Constraint, Summand
from workbench.rules.grounding import Block, Body, Grounder
from workbench.rules.linear import Linear, as_linear
from workbench.rules.narrowing import cells_in_an_instance, narrowed
from workbench.rules.quadratic import as_quadratic
from workbench.rules.templates import Shape, about_one_document, expand, is_relational
from workbench.rules.tuples import Tuples, ties_variables

_FORMULAS_CHECKED = 20
_PIECE_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Part:
    """One conjunct of one shape: a block when it begins with a quantifier, and otherwise a body of one row."""

    grounder: Grounder
    formula: Formula
    node: Block | Body

    def pieces(self) -> list["Part"]:
        """The same part in a few instances at a time, so that evaluating one needs little memory."""
        shape = self.grounder.shape
        step = max(1, _PIECE_CELLS // max(cells_in_an_instance(self.node), 1))
        if step >= shape.instances:
            return [self]
        columns = np.arange(len(self.grounder.corpus.taxonomy))
        pieces = []
        for instances in np.split(np.arange(shape.instances), range(step, shape.instances, step)):
            grounder = replace(self.grounder, shape=replace(shape, classes=shape.classes[:, instances]))
            pieces.append(Part(grounder, self.formula, narrowed(self.node, instances, columns)))
        return pieces


class Family(StrEnum):
    """The kinds of rule that the search scales together."""

    BALANCE = "balance"  # it counts documents
    LINKS = "links"  # a relation guards it
    OTHER = "other"


class Penalty:
    """A rule grounded on a corpus. Its violation is the sum over its parts.

    `shares` (classes,) give the counts of `exists[prior]`, and are by default those of the corpus's labels, which must
    then be training labels only. `shapes` are the rule's, if it has been expanded on a corpus with the same classes.
    """

    def __init__(
        self, rule: Rule, corpus: Corpus, name: str = "", shares: Array | None = None, shapes: list[Shape] | None = None
    ) -> None:
        self.rule = rule
        self.corpus = corpus
        self.name = name or rule.name
        self.shares = corpus.class_shares() if shares is None else shares
        self.shapes = expand(rule, corpus) if shapes is None else shapes
        self._whole_parts = []
        unit = Tuples.unit()
        for shape in self.shapes:
            grounder = Grounder(corpus, shape, rule.options, self.shares)
            for part in conjuncts(shape.formula):
                node = grounder.block(part, unit) if isinstance(part, Quantified) else grounder.body(part, unit)
                self._whole_parts.append(Part(grounder, part, node))
        self.parts = [piece for part in self._whole_parts for piece in part.pieces()]
        self._constraints: dict[type, Constraint] = {}

    @cached_property
    def is_relational(self) -> bool:
        """Whether it speaks of another domain, a fact, a learned relation or one named thing."""
        return any(is_relational(shape.formula, self.corpus) for shape in self.shapes)

    @cached_property
    def learned_relations(self) -> set[str]:
        """The names of those that it speaks of."""
        every_part = (part for shape in self.shapes for part in walk(shape.formula))
        return {part.predicate for part in every_part if isinstance(part, GradedAtom) and part.learned}

    def shares_of_groundings(self, relation: str) -> Array:
        """For each candidate of a learned relation, the share of the outermost groundings that it stands in."""
        shares = np.zeros(len(self.corpus.predicate(relation)))
        for body in self.bodies:
            for leaf in (leaf for branch in body.branches for leaf in branch.leaves):
                if isinstance(leaf, TupleLeaf) and leaf.predicate == relation:
                    shares += np.bincount(leaf.candidates, minlength=len(shares)) / body.shape[0]
        return shares

    @property
    def about_one_document(self) -> bool:
        """Whether it makes a crisp demand of each document by itself, which is what decoding can enforce."""
        return about_one_document(self.rule.formula) and not self.is_relational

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

    @property
    def tuples(self) -> int:
        """The rows of its outermost tables, which all classes of the template share."""
        return sum(len(part.node.table) for part in self._whole_parts if isinstance(part.node, Block))

    @property
    def formulas(self) -> list[Formula]:
        """What the norm acts on: each formula that is left once the given predicates are decided, if it has an atom."""
        branches = (branch for body in self.bodies for branch in body.branches)
        return list(dict.fromkeys(branch.formula for branch in branches if branch.leaves))

    @property
    def always_broken(self) -> int:
        """The groundings of `forall` parts that are false whatever the learned predicates say."""
        bodies = [block.body for _, block in self.blocks if block.quantifier.kind == Quantifier.FORALL]
        broken = [(body, branch) for body in bodies for branch in body.branches if branch.formula == FALSE]
        return sum(len(np.arange(body.shape[0])[branch.rows]) * body.shape[1] for body, branch in broken)

    def traps(self) -> list[str]:
        """What would keep training from doing what the rule says under its norm, in words."""
        norm = self.rule.options.make_norm()
        formulas = self.formulas[:_FORMULAS_CHECKED]
        return list(dict.fromkeys(trap for formula in formulas for trap in Landscape(formula, norm).traps()))

    @cached_property
    def matches(self) -> Array:
        """A mask of the documents that stand in some tuple whose guards hold: (documents,)."""
        matched = np.zeros(len(self.corpus), bool)
        for _, block in self.blocks:
            for documents in block.table.documents.values():
                matched[documents] = True
        return matched

    @cached_property
    def share_true(self) -> float:
        """The smallest share of true rows in any part's truth table: the lower, the earlier its stage."""
        shares = (diagram_of(branch.formula).share_true() for body in self.bodies for branch in body.branches)
        return min(shares, default=1.0)

    @property
    def family(self) -> Family:
        if any(block.n is not None for _, block in self.blocks):
            return Family.BALANCE
        follows_links = any(ties_variables(guard) for _, block in self.blocks for guard in block.guards)
        return Family.LINKS if follows_links else Family.OTHER

    def first_formula(self, most_atoms: int) -> str:
        """The first formula that a norm acts on, in the first instance's class names; empty if there is none that small."""
        for grounder, block in self.blocks:
            for branch in block.body.branches:
                if 0 < len(branch.leaves) <= most_atoms:
                    return formula_text(grounder.shape.named(branch.formula, 0, self.corpus.taxonomy))
                if branch.leaves:
                    return ""
        return ""

    @cached_property
    def linear(self) -> Linear | None:
        """The violation as a linear function of the truths, if it is one."""
        return as_linear([part.node for part in self.parts], len(self.corpus.taxonomy))

    def constraint(self, dtype: type = np.float32) -> Constraint:
        """The rule as training evaluates it: each part as a quadratic form where it is one, or else in its pieces."""
        if dtype not in self._constraints:
            summands = []
            for part in self._whole_parts:
                quadratic = as_quadratic(part.node, len(self.corpus), dtype) if isinstance(part.node, Block) else None
                if quadratic:
                    summands.append(Summand(quadratic, part.grounder.shape.classes))
                else:
                    summands += [Summand(piece.node, piece.grounder.shape.classes) for piece in part.pieces()]
            self._constraints[dtype] = Constraint(summands, self.linear)
        return self._constraints[dtype]

    def apply(self, state: Interpretation, weight: float) -> float:
        """Returns the violation, and adds `weight` times its gradient to the interpretation's."""
        return self.constraint(state.truth.dtype.type).apply(state, weight)


def counts_by_shares(rule: Rule) -> bool:
    """Whether a rule has an `exists[prior]` or an `exists[rest]`, so that its grounding depends on the class shares."""
    return any(isinstance(part, Quantified) and isinstance(part.count, str) for part in walk(rule.formula))
