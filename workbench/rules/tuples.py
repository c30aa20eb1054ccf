"""The tuples of documents that a quantifier ranges over, found by joining its guards. Never all pairs unasked."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE, HAS_WORD, SIMILAR, Documents
from workbench.errors import LimitError
from workbench.features.space import FeatureSpace
from workbench.logic.diagram import diagram_of
from workbench.logic.syntax import (
    Atom,
    Column,
    Compare,
    Connective,
    Constant,
    Formula,
    Name,
    leaves,
    variables_of,
    walk,
)
from workbench.rules.templates import name_of

MAX_TUPLES = 20_000_000
_OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


class TooManyTuples(LimitError):
    """`unguarded` names a variable that no relation ties to the others, if there is one."""

    def __init__(self, count: int, unguarded: str = "") -> None:
        super().__init__(f"this rule would ground {count:,} tuples, which is too many")
        self.unguarded = unguarded


@dataclass(frozen=True, eq=False)
class Tuples:
    """A document number for each variable in each row. `origin` is the row of the outer table that a row extends."""

    bindings: dict[str, Array]
    origin: Array

    @staticmethod
    def unit() -> "Tuples":
        """The table of a closed formula: one row and no variables."""
        return Tuples({}, np.zeros(1, np.intp))

    def __len__(self) -> int:
        return len(self.origin)

    def take(self, rows: Array, **more: Array) -> "Tuples":
        return Tuples({**{name: values[rows] for name, values in self.bindings.items()}, **more}, self.origin[rows])


def scope(formula: Formula) -> set[str]:
    return {variable.text for part in walk(formula) for variable in variables_of(part)}


def relation_of(formula: Formula) -> tuple[str, str, str] | None:
    """The name and the two variables of a relation atom."""
    if isinstance(formula, Atom) and len(variables_of(formula)) == 2:
        return name_of(formula.predicate).text, formula.terms[0].text, formula.terms[1].text
    return None


def _compare(test: Compare, table: Tuples, documents: Documents) -> Array:
    """A cell that is empty, or that is not a number where one is needed, fails every test."""
    columns = [side for side in (test.left, test.right) if isinstance(side, Column)]
    all_hold_numbers = not any(np.isnan(documents.numbers(column.name.text)).all() for column in columns)
    numeric = isinstance(test.right, float) or (isinstance(test.right, Column) and all_hold_numbers)
    present = np.ones(len(table), bool)
    sides: list[Any] = []
    for side in (test.left, test.right):
        if isinstance(side, Column):
            name = side.name.text
            cells = (
                documents.numbers(name)
                if numeric
                else np.array([c.strip().casefold() for c in documents.cells(name) or ()], object)
            )
            cells = cells[table.bindings[side.variable.text]]
            present &= ~np.isnan(cells) if numeric else cells != ""
            sides.append(cells)
        elif isinstance(side, Name):
            sides.append(side.text.casefold() if side.quoted else table.bindings[side.text])
        else:
            sides.append(side)
    return np.asarray(_OPERATORS[test.operator](*sides) & present)


def holds(given: Formula, table: Tuples, space: FeatureSpace) -> Array:
    """The truth of a crisp formula in each row."""
    if isinstance(given, Constant) or not len(table):
        return np.full(len(table), given == Constant(True))
    if isinstance(given, Connective):
        values = [holds(leaf, table, space).astype(np.float32) for leaf in leaves(given)]
        return diagram_of(given).probability(values or [np.zeros(len(table))])[0] > 0.5
    if isinstance(given, Compare):
        return _compare(given, table, space.documents)
    assert isinstance(given, Atom)
    name, first = name_of(given.predicate).text, table.bindings[given.terms[0].text]
    if name == HAS_WORD:
        return np.asarray(np.logical_or.reduce([space.words.holding(word.text) for word in given.terms[1:]])[first])
    return np.asarray(space.relation(name)[first, table.bindings[given.terms[1].text]] > 0)


def _product(table: Tuples, other: Tuples, limit: int, unguarded: str) -> Tuples:
    if len(table) * len(other) > limit:
        raise TooManyTuples(len(table) * len(other), unguarded)
    more = {name: np.tile(values, len(table)) for name, values in other.bindings.items()}
    return table.take(np.repeat(np.arange(len(table)), len(other)), **more)


def _follow(table: Tuples, guard: Formula, space: FeatureSpace, limit: int) -> Tuples:
    """Extends the table along a relation of which one end, or neither, is bound."""
    name, source, target = relation_of(guard) or ("", "", "")
    matrix = space.relation(name)
    if target in table.bindings:
        matrix, source, target = matrix.T.tocsr(), target, source
    if source not in table.bindings:
        rows, columns = matrix.nonzero()
        return _product(table, Tuples({source: rows, target: columns}, rows), limit, source if table.bindings else "")
    if (count := int(np.diff(matrix.indptr)[table.bindings[source]].sum(dtype=np.int64))) > limit:
        raise TooManyTuples(count)
    rows, columns = matrix[table.bindings[source]].nonzero()
    return table.take(rows, **{target: columns})


def extend(outer: Tuples, variables: list[str], guards: list[Formula], space: FeatureSpace, limit: int) -> Tuples:
    """Every way to add `variables` to a row of `outer` so that all the guards hold, in the order of `outer`.

    Each join is counted before it is made, and refused if it has more than `limit` rows.
    """
    table, guards = Tuples(outer.bindings, np.arange(len(outer))), list(guards)

    def filtered(rows: Tuples) -> Tuples:
        for guard in [guard for guard in guards if scope(guard) <= rows.bindings.keys()]:
            guards.remove(guard)
            rows = rows.take(np.flatnonzero(holds(guard, rows, space)))
        return rows

    table = filtered(table)
    while unbound := [name for name in variables if name not in table.bindings]:
        joins = [guard for guard in guards if relation_of(guard) and len(scope(guard)) == 2]
        if joins:
            guard = max(joins, key=lambda join: len(scope(join) & table.bindings.keys()))
            guards.remove(guard)
            table = _follow(table, guard, space, limit)
        else:
            everyone = np.arange(len(space.documents))
            table = _product(table, filtered(Tuples({unbound[0]: everyone}, everyone)), limit, unbound[0])
        table = filtered(table)
    return table


def natural_guard(documents: Documents) -> str:
    """The relation that most naturally ties two documents of this corpus together."""
    return CITE if len(documents.links) else SIMILAR
