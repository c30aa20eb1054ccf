"""A shape grounded on a corpus: a tree of array operations that gives a violation and its gradient.

Arrays have a row for each tuple of documents and a column for each instance of the template.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.model import Corpus
from workbench.features.space import space_of
from workbench.logic.norms import Surface
from workbench.logic.quantifiers import Aggregate, Groups, Terms
from workbench.logic.rule import Options
from workbench.logic.syntax import (
    TRUE,
    About,
    Connective,
    Formula,
    Name,
    Quantified,
    conjuncts,
    implies,
    join,
    leaves,
    substitute,
    variables_of,
    walk,
)
from workbench.rules.templates import Shape, is_given, slot_of
from workbench.rules.tuples import MAX_TUPLES, Tuples, extend, holds, scope

MAX_CELLS = 200_000_000  # tuples × instances × atoms

Backward: TypeAlias = Callable[[Array], None]


@dataclass(eq=False)
class Interpretation:
    """Each document's truth and raw score in each class, and the gradient along the truths gathered so far."""

    truth: Array
    scores: Array
    gradient: Array = field(init=False)

    def __post_init__(self) -> None:
        self.gradient = np.zeros_like(self.truth)


def as_slice(indices: Array) -> Array | slice:
    """A slice if the indices are consecutive, since slicing copies nothing."""
    if len(indices) and np.array_equal(indices, np.arange(indices[0], indices[0] + len(indices))):
        return slice(int(indices[0]), int(indices[0]) + len(indices))
    return indices


class ClassLeaf:
    """A class atom: reads truths by document and class, and adds gradients back to the same cells."""

    def __init__(self, documents: Array, classes: Array, size: int) -> None:
        self.documents, self.classes, self._size = documents, classes, size
        self._rows, self._columns = as_slice(documents), as_slice(classes)
        self._distinct, self._place = np.unique(classes, return_inverse=True)

    @cached_property
    def _scatter(self) -> tuple[Array | slice, Sparse]:
        touched, place = np.unique(self.documents, return_inverse=True)
        ones = np.ones(len(place), np.float32)
        return as_slice(touched), sparse.csr_array((ones, (place, np.arange(len(place)))), (len(touched), len(place)))

    def read(self, values: Array) -> Array:
        if isinstance(self._columns, slice):
            return values[self._rows, self._columns]
        if len(self.documents) > self._size:
            return values.take(self._columns, axis=1)[self._rows]
        return values[self._rows].take(self._columns, axis=1)

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        def backward(pull: Array) -> None:
            rows, columns = self._rows, self._columns
            if not isinstance(rows, slice):
                rows, scatter = self._scatter
                pull = scatter @ pull
            if not isinstance(columns, slice):
                if len(self._distinct) > 8:  # one dense product is faster than indexing many columns
                    pull, columns = pull @ np.eye(state.truth.shape[1], dtype=pull.dtype)[columns], slice(None)
                else:
                    pull, columns = pull @ np.eye(len(self._distinct), dtype=pull.dtype)[self._place], self._distinct
                    rows = rows if isinstance(rows, slice) else rows[:, None]
            state.gradient[rows, columns] += pull

        return self.read(state.truth), backward


@dataclass(frozen=True, eq=False)
class GivenLeaf:
    """A truth between 0 and 1 that training cannot change: (tuples, instances)."""

    values: Array

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        return self.values.astype(state.truth.dtype, copy=False), lambda gradient: None


@dataclass(frozen=True, eq=False)
class Branch:
    """The rows in which the given predicates leave the same formula, and that formula's surface over its leaves."""

    rows: Array | slice
    formula: Formula
    surface: Surface | None
    leaves: list["ClassLeaf | GivenLeaf | Nested"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A body's truth in every row, with each branch's atom values and slopes."""

    truth: Array
    branches: list[tuple[Branch, list[Array], list[Array], list[Backward]]]

    def backward(self, pull: Array) -> None:
        for branch, _, slopes, backwards in self.branches:
            for slope, backward in zip(slopes, backwards, strict=True):
                backward(pull[branch.rows] * slope)

    def lean(self, scores: Array) -> Array:
        """How far the raw scores lean towards true, which tells apart rows that the squash makes equal."""
        lean = np.zeros_like(self.truth)
        for branch, _, slopes, _ in self.branches:
            for leaf, slope in zip(branch.leaves, slopes, strict=True):
                if isinstance(leaf, ClassLeaf):
                    lean[branch.rows] += np.sign(slope) * leaf.read(scores)
        return lean


@dataclass(frozen=True, eq=False)
class Body:
    """A formula under a norm, on each row of a table."""

    shape: tuple[int, int]
    branches: list[Branch]

    def evaluate(self, state: Interpretation) -> Evaluation:
        truth, done = np.empty(self.shape, state.truth.dtype), []
        for branch in self.branches:
            if branch.surface is None:
                truth[branch.rows] = branch.formula == TRUE
                continue
            values, backwards = zip(*(leaf.truth(state) for leaf in branch.leaves), strict=True)
            truth[branch.rows], slopes = branch.surface(values)
            done.append((branch, list(values), slopes, list(backwards)))
        return Evaluation(truth, done)


@dataclass(frozen=True, eq=False)
class Block:
    """Adjacent like quantifiers. `formula` is what remains of their body on the tuples where its guards hold."""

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
        terms = Terms(self.p, self.n, lambda: evaluation.lean(state.scores))
        return self.aggregate(1 - evaluation.truth, self.groups, terms)

    def violation(self, state: Interpretation) -> tuple[Array, Backward]:
        evaluation = self.body.evaluate(state)
        value, slope = self.combine(evaluation, state)
        return value, lambda pull: evaluation.backward(slope * self.groups.spread(-pull))


@dataclass(frozen=True, eq=False)
class Nested:
    """A quantified subformula as one atom. `group` is the block's group for each row of the outer table."""

    block: Block
    group: Array

    def truth(self, state: Interpretation) -> tuple[Array, Backward]:
        violation, inner = self.block.violation(state)

        def backward(pull: Array) -> None:
            gathered = np.zeros_like(violation)
            np.add.at(gathered, self.group, -pull)
            inner(gathered)

        return 1 - violation[self.group], backward


def merged(quantifier: Quantified) -> Quantified:
    """Adjacent like quantifiers as one, so that they aggregate once."""
    inner = quantifier.body
    if isinstance(inner, Quantified) and inner.kind == quantifier.kind and inner.count is None is quantifier.count:
        return merged(Quantified(inner.kind, quantifier.variables + inner.variables, inner.body, at=quantifier.at))
    return quantifier


def split_guards(kind: str, body: Formula) -> tuple[list[Formula], Formula]:
    """The crisp conjuncts of a `forall` premise or an `exists` body, and the body that is left where they hold."""
    conditional = isinstance(body, Connective) and body.kind == "->"
    if kind == "forall" and not conditional:
        return [], body
    premise, conclusion = body.operands if kind == "forall" and isinstance(body, Connective) else (body, None)
    guards = [part for part in conjuncts(premise) if is_given(part)]
    rest = join("and", [part for part in conjuncts(premise) if not is_given(part)]) if guards else premise
    if conclusion is None:
        return guards, rest
    more, conclusion = split_guards(kind, conclusion)
    return guards + more, conclusion if rest == TRUE else implies(rest, conclusion)


def about_class(corpus: Corpus, index: int) -> Array:
    """How far each document is about a class. A leaf's rivals are all the leaves, and a parent's are its siblings."""
    taxonomy = corpus.taxonomy
    rivals = taxonomy.children[taxonomy.parents[index]] if taxonomy.children[index] else taxonomy.members("leaves")
    return space_of(corpus).about(tuple(map(taxonomy.topic, rivals)))[:, rivals.index(index)]


def prior_counts(shares: Array, size: int) -> Array:
    """For each class, the number of documents that its share implies, within 1 … size − 1."""
    return np.asarray(np.clip(np.round(size * shares), 1, max(size - 1, 1)), int)


@dataclass(frozen=True, eq=False)
class Grounder:
    """Grounds the parts of one shape. `prior` counts come from `shares` (classes,)."""

    corpus: Corpus
    shape: Shape
    options: Options
    shares: Array

    def block(self, quantifier: Quantified, outer: Tuples) -> Block:
        quantifier, size = merged(quantifier), len(self.corpus)
        guards, formula = split_guards(quantifier.kind, quantifier.body)
        limit = min(MAX_TUPLES, MAX_CELLS // (self.shape.classes.shape[1] * max(len(leaves(formula)), 1)))
        table = extend(outer, [name.text for name in quantifier.variables], guards, space_of(self.corpus), limit)
        lengths = np.bincount(table.origin, minlength=len(outer))
        groups = Groups(lengths, np.full(len(outer), size) if len(table.bindings) == 1 else lengths)
        if isinstance(
            quantifier.body, Quantified
        ):  # directly nested quantifiers have no connective for a norm to act on
            only = Branch(slice(None), formula, lambda x: (x[0], [np.ones_like(x[0])]), [self._leaf(formula, table)])
            body = Body((len(table), self.shape.classes.shape[1]), [only])
        else:
            body = self.body(formula, table)
        aggregate = self.options.aggregate(quantifier)
        return Block(quantifier, guards, formula, table, body, groups, aggregate, self.options.p, self._n(quantifier))

    def body(self, formula: Formula, table: Tuples) -> Body:
        branches = []
        for rows, rest in cases(formula, table, self.corpus):
            inputs = [self._leaf(leaf, table.take(rows)) for leaf in leaves(rest)]
            branches.append(
                Branch(as_slice(rows), rest, self.options.make_norm().bind(rest) if inputs else None, inputs)
            )
        return Body((len(table), self.shape.classes.shape[1]), branches)

    def _leaf(self, leaf: Formula, table: Tuples) -> ClassLeaf | GivenLeaf | Nested:
        if isinstance(leaf, About):
            return GivenLeaf(self._about(leaf.topic)[table.bindings[leaf.variable.text]])
        if not isinstance(leaf, Quantified):
            documents = table.bindings[variables_of(leaf)[0].text]
            return ClassLeaf(documents, self.shape.classes[slot_of(leaf)], len(self.corpus))
        free = sorted(scope(leaf) & table.bindings.keys())
        if not free:
            return Nested(self.block(leaf, Tuples.unit()), np.zeros(len(table), np.intp))
        distinct, group = np.unique(np.stack([table.bindings[name] for name in free]), axis=1, return_inverse=True)
        outer = Tuples(dict(zip(free, distinct, strict=True)), np.arange(distinct.shape[1]))
        return Nested(self.block(leaf, outer), group.ravel())

    def _about(self, topic: Name) -> Array:
        """How far each document is about a phrase, or about the class in a slot: (documents, instances)."""
        if topic.quoted:
            return np.repeat(space_of(self.corpus).about((topic.text,)), self.shape.classes.shape[1], axis=1)
        return np.column_stack([about_class(self.corpus, index) for index in self.shape.classes[int(topic.text)]])

    def _n(self, quantifier: Quantified) -> Array | None:
        if not isinstance(quantifier.count, str):
            return None if quantifier.count is None else np.full(self.shape.classes.shape[1], quantifier.count)
        slot = next(slot for part in walk(quantifier.body) if (slot := slot_of(part)) is not None)
        prior: Array = prior_counts(self.shares, len(self.corpus))[self.shape.classes[slot]]
        return prior if quantifier.count == "prior" else np.maximum(len(self.corpus) - prior, 1)


def cases(formula: Formula, table: Tuples, corpus: Corpus) -> list[tuple[Array, Formula]]:
    """The table's rows, grouped by the formula that is left once the given predicates are substituted."""
    given = [leaf for leaf in leaves(formula) if is_given(leaf)]
    if not given or not len(table):
        return [(np.arange(len(table)), substitute(formula, {}))] if len(table) else []
    values = np.column_stack([holds(leaf, table, space_of(corpus)) for leaf in given])
    patterns, pattern = np.unique(values, axis=0, return_inverse=True)
    left: dict[Formula, int] = {}
    outcome = [
        left.setdefault(substitute(formula, dict(zip(given, row, strict=True))), len(left)) for row in patterns.tolist()
    ]
    owner = np.array(outcome)[pattern.ravel()]
    return [(np.flatnonzero(owner == index), rest) for rest, index in left.items()]
