"""The tuples that a quantifier ranges over, found by joining its guards. Never a full product unasked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE, SIMILAR, Documents
from workbench.corpus.domains import DOCUMENT, Domain
from workbench.corpus.joins import ABSENT, Join, row_keys
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import GivenPredicate, Predicate
from workbench.errors import LimitError
from workbench.features.space import space_of
from workbench.logic.diagram import diagram_of
from workbench.logic.syntax import (
    HAS_WORD,
    TRUE,
    Atom,
    Compare,
    Connective,
    Constant,
    Formula,
    GradedAtom,
    Name,
    Operator,
    Quantified,
    Quantifier,
    conjuncts,
    free_variables,
    is_a,
    leaves,
    name_of,
    negate,
    parts,
)
from workbench.rules.columns import ColumnTest
from workbench.rules.signatures import domains_of

MAX_TUPLES = 20_000_000

RelationAtom: TypeAlias = Atom | GradedAtom


class TooManyTuples(LimitError):
    """`unguarded` names a variable that no relation ties to the others, if there is one."""

    def __init__(self, count: int, limit: int, unguarded: str = "") -> None:
        super().__init__(f"this rule would ground {count:,} tuples, and the limit for it is {limit:,}")
        self.count = count
        self.unguarded = unguarded


@dataclass(frozen=True, eq=False)
class Tuples:
    """A table: for each variable, its thing in each row (rows,), and the name of its domain.

    `origin` (rows,) is the row of the outer table that each row extends.
    """

    bindings: dict[str, Array]
    domains: dict[str, str]
    origin: Array

    @staticmethod
    def unit() -> "Tuples":
        """The table of a closed formula: one row and no variables."""
        return Tuples({}, {}, np.zeros(1, np.intp))

    @staticmethod
    def whole(variable: str, domain: Domain) -> "Tuples":
        everything = np.arange(len(domain))
        return Tuples({variable: everything}, {variable: domain.name}, everything)

    def __len__(self) -> int:
        return len(self.origin)

    @property
    def documents(self) -> dict[str, Array]:
        """The bindings of the variables that are documents."""
        return {name: things for name, things in self.bindings.items() if self.domains[name] == DOCUMENT}

    def things(self, term: Name, domain: Domain) -> Array:
        """What a variable, or a constant of `domain`, stands for in each row."""
        return np.full(len(self), domain.index[term.text]) if term.quoted else self.bindings[term.text]

    def take(self, rows: Array) -> "Tuples":
        return Tuples({name: things[rows] for name, things in self.bindings.items()}, self.domains, self.origin[rows])

    def beside(self, other: "Tuples") -> "Tuples":
        """With the variables of a table of the same length."""
        return Tuples({**self.bindings, **other.bindings}, {**self.domains, **other.domains}, self.origin)

    def distinct(self, variables: list[str]) -> tuple["Tuples", Array]:
        """The distinct bindings of some variables, in ascending order, and each row's place among them."""
        keys = row_keys([self.bindings[name] for name in variables])
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
        bindings = {name: self.bindings[name][first] for name in variables}
        return Tuples(bindings, {name: self.domains[name] for name in variables}, np.arange(len(first))), place


def scope(formula: Formula) -> set[str]:
    """The names of a formula's free variables."""
    return {variable.text for variable in free_variables(formula)}


def ties_variables(formula: Formula) -> bool:
    """Whether a formula is an atom that relates two variables or more."""
    return isinstance(formula, Atom | GradedAtom) and len(scope(formula)) > 1


def relation_named(name: str, corpus: Corpus) -> Predicate:
    """The predicate, with only the tuples that can be true."""
    if name == SIMILAR and not corpus.states(name):
        pairs = np.column_stack(space_of(corpus).relation(SIMILAR).nonzero())
        return GivenPredicate.holding(SIMILAR, corpus.signatures[SIMILAR], pairs)
    predicate = corpus.predicate(name)
    return predicate.affirmed if isinstance(predicate, GivenPredicate) else predicate


def _relation_in(atom: RelationAtom, corpus: Corpus) -> Predicate:
    return relation_named(atom.predicate if isinstance(atom, GradedAtom) else name_of(atom.predicate).text, corpus)


def places(atom: RelationAtom, table: Tuples, corpus: Corpus) -> Array:
    """For each row, the place of the atom's tuple among those of its `relation_named`, or `ABSENT`."""
    relation = _relation_in(atom, corpus)
    domains = (corpus.domain_named[name] for name in relation.signature)
    return relation.find([table.things(term, domain) for term, domain in zip(atom.terms, domains, strict=True)])


def _identical(left: Name, right: Name, table: Tuples, corpus: Corpus) -> Array:
    domain = corpus.domain_named[table.domains[left.text]]
    return np.asarray(table.bindings[left.text] == table.things(right, domain))


def _compare(test: Compare, table: Tuples, corpus: Corpus) -> Array:
    if isinstance(test.left, Name) and isinstance(test.right, Name):
        identical = _identical(test.left, test.right, table, corpus)
        return identical if test.operator == "=" else ~identical
    domains = {variable: corpus.domain_named[name] for variable, name in table.domains.items()}
    return ColumnTest(test, domains).holds(table.bindings)


def _witnesses(quantified: Quantified, table: Tuples, corpus: Corpus) -> Array:
    """For each row, how many tuples make the body of an `exists` true, or that of a `forall` false."""
    body = quantified.body
    if quantified.kind == Quantifier.EXISTS:
        conditions = conjuncts(body)
    elif is_a(body, Operator.IMPLIES):
        premise, conclusion = parts(body)
        conditions = [*conjuncts(premise), negate(conclusion)]
    else:
        conditions = [negate(body)]
    found = extend(table, domains_of(quantified), conditions, corpus, MAX_TUPLES)
    return np.bincount(found.origin, minlength=len(table))


def holds(given: Formula, table: Tuples, corpus: Corpus) -> Array:
    """The truth of a crisp formula in each row. For a graded atom, it is whether its tuple is listed."""
    if isinstance(given, Constant) or not len(table):
        return np.full(len(table), given == TRUE)
    match given:
        case Connective():
            values = [holds(leaf, table, corpus).astype(np.float32) for leaf in leaves(given)]
            truth, _ = diagram_of(given).probability(values or [np.zeros(len(table))])
            return truth > 0.5
        case Compare():
            return _compare(given, table, corpus)
        case Quantified(Quantifier.FORALL):
            return np.asarray(_witnesses(given, table, corpus) == 0)
        case Quantified():
            return np.asarray(_witnesses(given, table, corpus) >= int(given.count or 1))
        case Atom(Name(name), (document, *words)) if name == HAS_WORD:
            has_one = np.logical_or.reduce([space_of(corpus).words.holding(word.text) for word in words])
            return np.asarray(has_one[table.bindings[document.text]])
    assert isinstance(given, Atom | GradedAtom)
    return np.asarray(places(given, table, corpus) != ABSENT)


def _listed(atom: RelationAtom, corpus: Corpus) -> Tuples:
    """The bindings of an atom's variables for which its tuple is listed."""
    relation = _relation_in(atom, corpus)
    bindings: dict[str, Array] = {}
    domains = {}
    fits = np.ones(len(relation), bool)
    for term, domain, things in zip(atom.terms, relation.signature, relation.tuples.T, strict=True):
        if term.quoted:
            fits &= things == corpus.domain_named[domain].index[term.text]
        elif term.text in bindings:
            fits &= things == bindings[term.text]
        else:
            bindings[term.text] = things
            domains[term.text] = domain
    return Tuples(bindings, domains, np.arange(len(relation))).take(np.flatnonzero(fits))


def _joined(table: Tuples, other: Tuples, limit: int) -> Tuples:
    """Each row of `table` beside each row of `other` that agrees with it on the variables that they share."""
    shared = [name for name in other.bindings if name in table.bindings]
    if shared:
        join = Join.of([table.bindings[name] for name in shared], [other.bindings[name] for name in shared])
        if join.size > limit:
            raise TooManyTuples(join.size, limit)
        rows, other_rows = join.pairs()
    else:
        if len(table) * len(other) > limit:
            unguarded = next(iter(other.bindings)) if table.bindings else ""
            raise TooManyTuples(len(table) * len(other), limit, unguarded)
        rows = np.repeat(np.arange(len(table)), len(other))
        other_rows = np.tile(np.arange(len(other)), len(table))
    return table.take(rows).beside(other.take(other_rows))


def _filtered(table: Tuples, guards: list[Formula], corpus: Corpus) -> Tuples:
    """The rows that pass each guard whose variables the table binds. Those guards are taken off the list."""
    for guard in [guard for guard in guards if scope(guard) <= table.bindings.keys()]:
        guards.remove(guard)
        table = table.take(np.flatnonzero(holds(guard, table, corpus)))
    return table


def extend(outer: Tuples, variables: Mapping[str, str], guards: list[Formula], corpus: Corpus, limit: int) -> Tuples:
    """Every way to add `variables`, each in its domain, to a row of `outer` so that all the guards hold.

    The rows are in the order of `outer`. Each join is counted before it is made, and refused if it has over `limit` rows.
    """
    pending = list(guards)
    table = _filtered(Tuples(outer.bindings, outer.domains, np.arange(len(outer))), pending, corpus)
    while unbound := [name for name in variables if name not in table.bindings]:
        relations = [guard for guard in pending if isinstance(guard, Atom | GradedAtom) and ties_variables(guard)]
        if relations:
            best_tied = max(relations, key=lambda guard: len(scope(guard) & table.bindings.keys()))
            pending.remove(best_tied)
            more = _listed(best_tied, corpus)
        else:
            more = Tuples.whole(unbound[0], corpus.domain_named[variables[unbound[0]]])
        table = _joined(table, _filtered(more, pending, corpus), limit)
        table = _filtered(table, pending, corpus)
    return table


def natural_guard(documents: Documents) -> str:
    """The relation that most naturally ties two documents of this corpus together."""
    return CITE if len(documents.links) else SIMILAR
