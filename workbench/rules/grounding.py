"""A formula grounded on a corpus: a tree of array operations that gives a violation and its gradient.

It follows the paper's three steps of conversion:

    I.   predicate substitution     a leaf reads an atom's truth      `rules.atoms`
    II.  propositional conversion   a `Body` applies the norm         `logic.norms`
    III. quantifier conversion      a `Block` aggregates the rows     `logic.quantifiers`

Arrays have a row for each grounding, which is a tuple of things, and a column for each instance of the template.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.corpus.joins import row_keys
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import GivenPredicate, LearnedPredicate
from workbench.features.space import space_of
from workbench.features.topics import Topic
from workbench.logic.norms import Surface
from workbench.logic.quantifiers import Aggregate, Groups, Terms
from workbench.logic.rule import Options
from workbench.logic.syntax import (
    FALSE,
    TRUE,
    About,
    AboutClass,
    ClassAtom,
    Formula,
    GradedAtom,
    Operator,
    Quantified,
    Quantifier,
    Share,
    all_of,
    conjuncts,
    implies,
    is_a,
    leaves,
    parts,
    substitute,
)
from workbench.rules.about import about_classes
from workbench.rules.atoms import Backward, ClassLeaf, GivenLeaf, Interpretation, TupleLeaf, as_slice
from workbench.rules.signatures import domains_of
from workbench.rules.templates import Shape, counted_atom, is_given
from workbench.rules.tuples import MAX_TUPLES, Tuples, extend, holds, places, relation_named, scope

__all__ = ["Block", "Body", "Branch", "ClassLeaf", "GivenLeaf", "Grounder", "Interpretation"]

MAX_CELLS = 1_000_000_000  # groundings × instances × atoms, which bounds the time of a step

Leaf: TypeAlias = "ClassLeaf | TupleLeaf | GivenLeaf | Nested"


@dataclass(frozen=True, eq=False)
class Branch:
    """The rows in which the given predicates leave the same formula, and that formula's surface over its leaves.

    `surface` is None if they leave `true` or `false`.
    """

    rows: Array | slice
    formula: Formula
    surface: Surface | None
    leaves: list[Leaf]


class EvaluatedBranch(NamedTuple):
    """For each leaf of a branch: its truth, the slope of the branch's truth along it, and its way back."""

    branch: Branch
    values: list[Array]
    slopes: list[Array]
    backwards: list[Backward]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A body's truth (groundings, instances), with what each branch that has leaves contributed."""

    truth: Array
    branches: list[EvaluatedBranch]

    def backward(self, gradient: Array) -> None:
        """Passes a gradient along `truth` on to the leaves, by the chain rule."""
        for branch, _, slopes, backwards in self.branches:
            for slope, backward in zip(slopes, backwards, strict=True):
                backward(gradient[branch.rows] * slope)

    def margins(self, state: Interpretation) -> Array:
        """How far the raw scores are on the side that makes each row true. That tells apart rows that σ makes equal."""
        margins = np.zeros_like(self.truth)
        for branch, _, slopes, _ in self.branches:
            for leaf, slope in zip(branch.leaves, slopes, strict=True):
                if isinstance(leaf, ClassLeaf | TupleLeaf):
                    margins[branch.rows] += np.sign(slope) * leaf.scores(state)
        return margins


@dataclass(frozen=True, eq=False)
class Body:
    """Step II: a formula under a norm, on each row of a table. `shape` is (groundings, instances)."""

    shape: tuple[int, int]
    branches: list[Branch]

    def evaluate(self, state: Interpretation) -> Evaluation:
        truth = np.empty(self.shape, state.truth.dtype)
        evaluated = []
        for branch in self.branches:
            if branch.surface is None:
                truth[branch.rows] = branch.formula == TRUE
                continue
            values, backwards = zip(*(leaf.truth(state) for leaf in branch.leaves), strict=True)
            truth[branch.rows], slopes = branch.surface(values)
            evaluated.append(EvaluatedBranch(branch, list(values), slopes, list(backwards)))
        return Evaluation(truth, evaluated)


@dataclass(frozen=True, eq=False)
class Block:
    """Step III: adjacent like quantifiers. `formula` is what remains of their body on the tuples where its guards hold.

    There is one of `groups` for each binding of the outer variables. `n` (instances,) is the count of `exists[n]`.
    """

    quantifier: Quantified
    guards: list[Formula]
    formula: Formula
    table: Tuples
    body: Body
    groups: Groups
    aggregate: Aggregate
    p: float
    n: Array | None

    def combine(self, evaluation: Evaluation, state: Interpretation) -> tuple[Array, Array]:
        """The violation (groups, instances), and its slope along each grounding's violation (groundings, instances)."""
        terms = Terms(self.p, self.n, lambda: evaluation.margins(state))
        return self.aggregate(1 - evaluation.truth, self.groups, terms)

    def violation(self, state: Interpretation) -> tuple[Array, Backward]:
        evaluation = self.body.evaluate(state)
        value, slope = self.combine(evaluation, state)
        return value, lambda gradient: evaluation.backward(slope * self.groups.spread(-gradient))


@dataclass(frozen=True, eq=False)
class Nested:
    """A quantified subformula as one atom. `group` is the block's group for each row of the outer table."""

    block: Block
    group: Array

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        violation, block_backward = self.block.violation(state)

        def backward(gradient: Array) -> None:
            along_violation = np.zeros_like(violation)
            np.add.at(along_violation, self.group, -gradient)
            block_backward(along_violation)

        return 1 - violation[self.group], backward


def merged(outer: Quantified) -> Quantified:
    """Adjacent like quantifiers as one, so that they aggregate once."""
    inner = outer.body
    if not isinstance(inner, Quantified) or inner.kind != outer.kind:
        return outer
    either_counts = outer.count is not None or inner.count is not None
    if either_counts:
        return outer
    variables = outer.variables + inner.variables
    return merged(replace(outer, variables=variables, body=inner.body, domains=outer.domains + inner.domains))


def _given_and_rest(formula: Formula) -> tuple[list[Formula], Formula]:
    given = [part for part in conjuncts(formula) if is_given(part)]
    if not given:
        return [], formula
    return given, all_of([part for part in conjuncts(formula) if not is_given(part)])


def split_guards(kind: Quantifier, body: Formula) -> tuple[list[Formula], Formula]:
    """The crisp conjuncts of a `forall` premise or an `exists` body, and the body that is left where they hold."""
    if kind == Quantifier.EXISTS:
        return _given_and_rest(body)
    if not is_a(body, Operator.IMPLIES):
        return [], body
    premise, conclusion = parts(body)
    guards, premise = _given_and_rest(premise)
    inner_guards, conclusion = split_guards(kind, conclusion)
    return guards + inner_guards, conclusion if premise == TRUE else implies(premise, conclusion)


def needed_atoms(kind: Quantifier, formula: Formula) -> list[Formula]:
    """The graded atoms whose being false leaves a quantifier nothing to do, so that it needs only their listed tuples."""
    idle = TRUE if kind == Quantifier.FORALL else FALSE
    graded = (leaf for leaf in leaves(formula) if isinstance(leaf, GradedAtom))
    return [leaf for leaf in graded if substitute(formula, {leaf: False}) == idle]


def prior_counts(shares: Array, size: int) -> Array:
    """For each share, the number of `size` things that it implies, within 1 … size − 1."""
    return np.asarray(np.clip(np.round(size * shares), 1, max(size - 1, 1)), int)


def _identity(values: Sequence[Array]) -> tuple[Array, list[Array]]:
    return values[0], [np.ones_like(values[0])]


@dataclass(frozen=True, eq=False)
class Grounder:
    """Grounds the parts of one shape. The classes' `prior` counts come from `shares` (classes,)."""

    corpus: Corpus
    shape: Shape
    options: Options
    shares: Array

    def block(self, quantifier: Quantified, outer: Tuples) -> Block:
        """A quantified formula, for each row of the table of its outer variables."""
        quantifier = merged(quantifier)
        guards, formula = split_guards(quantifier.kind, quantifier.body)
        table = self._table(quantifier, guards, formula, outer)
        return Block(
            quantifier=quantifier,
            guards=guards,
            formula=formula,
            table=table,
            body=self.bare(formula, table) if isinstance(quantifier.body, Quantified) else self.body(formula, table),
            groups=self._groups(table, outer),
            aggregate=self.options.aggregate(quantifier),
            p=self.options.p,
            n=self._n(quantifier),
        )

    def _table(self, quantifier: Quantified, guards: list[Formula], formula: Formula, outer: Tuples) -> Tuples:
        needed = needed_atoms(quantifier.kind, formula)
        counted = counted_atom(quantifier)
        if isinstance(counted, GradedAtom) and counted not in needed:
            needed.append(counted)  # its share is a share of its candidates
        cells_in_a_row = self.shape.instances * max(len(leaves(formula)), 1)
        limit = min(MAX_TUPLES, MAX_CELLS // cells_in_a_row)
        return extend(outer, domains_of(quantifier), guards + needed, self.corpus, limit)

    def _groups(self, table: Tuples, outer: Tuples) -> Groups:
        """A mean over one variable divides by the size of its domain, and any other by the number of its groundings."""
        lengths = np.bincount(table.origin, minlength=len(outer))
        if len(table.domains) > 1:
            return Groups(lengths, lengths)
        (domain,) = table.domains.values()
        return Groups(lengths, np.full(len(outer), len(self.corpus.domain_named[domain])))

    def body(self, formula: Formula, table: Tuples) -> Body:
        """A formula under the rule's norm, on each row of a table that binds its free variables."""
        branches = []
        for rows, rest in cases(formula, table, self.corpus):
            own_table = table.take(rows)
            inputs = [self._leaf(leaf, own_table) for leaf in leaves(rest)]
            surface = self.options.make_norm().bind(rest) if inputs else None
            branches.append(Branch(as_slice(rows), rest, surface, inputs))
        return Body((len(table), self.shape.instances), branches)

    def bare(self, inner: Formula, table: Tuples) -> Body:
        """A quantified formula that stands alone has no connective for a norm to act on."""
        only = Branch(slice(None), inner, _identity, [self._leaf(inner, table)])
        return Body((len(table), self.shape.instances), [only])

    def _leaf(self, leaf: Formula, table: Tuples) -> Leaf:
        match leaf:
            case ClassAtom(slot, term):
                documents = table.things(term, self.corpus.documents)
                return ClassLeaf(documents, self.shape.classes[slot], len(self.corpus))
            case GradedAtom():
                return self._graded(leaf, table)
            case About(variable, phrase, partly):
                about = space_of(self.corpus).about((Topic(phrase.text, phrase.text),), partly)
                return GivenLeaf(np.repeat(about, self.shape.instances, axis=1)[table.bindings[variable.text]])
            case AboutClass(slot, variable, partly):
                about = about_classes(self.corpus, self.shape.classes[slot].tolist(), partly)
                return GivenLeaf(about[table.bindings[variable.text]])
        assert isinstance(leaf, Quantified)
        return self._nested(leaf, table)

    def _graded(self, atom: GradedAtom, table: Tuples) -> TupleLeaf | GivenLeaf:
        """On a table in which each of the atom's tuples is listed."""
        relation = relation_named(atom.predicate, self.corpus)
        listed = places(atom, table, self.corpus)
        if isinstance(relation, GivenPredicate):
            return GivenLeaf(np.repeat(relation.truths[listed, None], self.shape.instances, axis=1))
        return TupleLeaf(atom.predicate, listed, self.shape.instances)

    def _nested(self, quantifier: Quantified, table: Tuples) -> Nested:
        """Grounded once for each distinct binding of its free variables."""
        free = sorted(scope(quantifier))
        if not free:
            return Nested(self.block(quantifier, Tuples.unit()), np.zeros(len(table), np.intp))
        outer, group = table.distinct(free)
        return Nested(self.block(quantifier, outer), group)

    def _n(self, quantifier: Quantified) -> Array | None:
        if quantifier.count is None:
            return None
        counted = counted_atom(quantifier)
        if isinstance(counted, ClassAtom):
            size = len(self.corpus)
            shares = self.shares[self.shape.classes[counted.slot]]
        elif isinstance(counted, GradedAtom):
            relation = self.corpus.predicate(counted.predicate)
            assert isinstance(relation, LearnedPredicate)
            size = len(relation)
            shares = np.full(self.shape.instances, relation.share_true)
        else:
            return np.full(self.shape.instances, quantifier.count)
        prior = prior_counts(shares, size)
        return prior if quantifier.count == Share.PRIOR else np.maximum(size - prior, 1)


def cases(formula: Formula, table: Tuples, corpus: Corpus) -> list[tuple[Array, Formula]]:
    """The table's rows, grouped by the formula that is left once all that is crisp has been decided.

    That is the given predicates, and each graded atom whose tuple is not listed, which is false.
    """
    if not len(table):
        return []
    decidable = [leaf for leaf in leaves(formula) if is_given(leaf) or isinstance(leaf, GradedAtom)]
    if not decidable:
        return [(np.arange(len(table)), substitute(formula, {}))]
    values = [holds(leaf, table, corpus) for leaf in decidable]
    _, examples, pattern = np.unique(row_keys(values), return_index=True, return_inverse=True)
    numbers: dict[Formula, int] = {}
    number_of_pattern = []
    for row in examples:
        decided = {
            leaf: bool(column[row])
            for leaf, column in zip(decidable, values, strict=True)
            if not (isinstance(leaf, GradedAtom) and column[row])
        }
        number_of_pattern.append(numbers.setdefault(substitute(formula, decided), len(numbers)))
    number_of_row = np.array(number_of_pattern)[pattern]
    return [(np.flatnonzero(number_of_row == number), rest) for rest, number in numbers.items()]
