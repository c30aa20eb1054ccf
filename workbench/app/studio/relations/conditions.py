"""A formula over any predicates as the rows of a form, and back. One that rows cannot hold is edited as text."""

from contextlib import suppress
from dataclasses import dataclass

from workbench.logic.syntax import (
    TRUE,
    Atom,
    Compare,
    Connective,
    Formula,
    Name,
    Operator,
    Quantified,
    Quantifier,
    free_variables,
    is_a,
    join,
    negate,
    parts,
)

SAME = "is the same as"
JOINERS = {Operator.AND: "and", Operator.OR: "or", Operator.IFF: "exactly when"}


class _DoesNotFit(Exception):
    pass


@dataclass(frozen=True)
class Condition:
    """One row. `predicate` is a predicate's name, or `SAME`."""

    predicate: str
    terms: tuple[Name, ...]
    is_denied: bool = False

    def formula(self) -> Formula:
        if self.predicate == SAME:
            variable, other = sorted(self.terms, key=lambda term: term.quoted)
            return Compare(variable, "!=" if self.is_denied else "=", other)
        atom = Atom(Name.of(self.predicate), self.terms)
        return negate(atom) if self.is_denied else atom


@dataclass(frozen=True)
class Group:
    """Rows under one of `JOINERS`. With no rows it is true."""

    conditions: tuple[Condition, ...] = ()
    joiner: Operator = Operator.AND

    def formula(self, bound: list[Name] | None = None) -> Formula:
        """Given the variables that are `bound`, any others mean "for some"."""
        if not self.conditions:
            return TRUE
        formula = join(self.joiner, [condition.formula() for condition in self.conditions])
        own = tuple(variable for variable in free_variables(formula) if bound is not None and variable not in bound)
        return Quantified(Quantifier.EXISTS, own, formula) if own else formula


@dataclass(frozen=True)
class IfThen:
    premise: Group = Group()
    conclusion: Group = Group()
    both_ways: bool = False

    def body(self) -> Formula:
        if not self.premise.conditions:
            return self.conclusion.formula()
        premise = self.premise.formula()
        operator = Operator.IFF if self.both_ways else Operator.IMPLIES
        return Connective(operator, (premise, self.conclusion.formula(free_variables(premise))))

    def formula(self) -> Formula:
        """For all values of the variables."""
        variables = tuple(free_variables(self.body()))
        return Quantified(Quantifier.FORALL, variables, self.body()) if variables else self.body()


def _condition(formula: Formula) -> Condition:
    match formula:
        case Atom(Name(text=predicate), terms):
            return Condition(predicate, terms)
        case Connective(Operator.NOT, (Atom(Name(text=predicate), terms),)):
            return Condition(predicate, terms, is_denied=True)
        case Compare(Name() as left, "=" | "!=" as operator, Name() as right):
            return Condition(SAME, (left, right), is_denied=operator == "!=")
    raise _DoesNotFit


def _group(formula: Formula) -> Group:
    if formula == TRUE:
        return Group()
    if is_a(formula, Quantifier.EXISTS):
        (formula,) = parts(formula)
    if isinstance(formula, Connective) and formula.kind in JOINERS:
        return Group(tuple(map(_condition, formula.operands)), formula.kind)
    return Group((_condition(formula),))


def group_of(guard: Formula, bound: list[Name]) -> Group | None:
    """None unless rows give just this formula again."""
    with suppress(_DoesNotFit):
        if _group(guard).formula(bound) == guard:
            return _group(guard)
    return None


def if_then_of(formula: Formula) -> IfThen | None:
    """None unless rows give this formula again, but for the order of its variables."""
    if not (isinstance(formula, Quantified) and formula.kind is Quantifier.FORALL) or formula.domains:
        return None
    body = formula.body
    with suppress(_DoesNotFit):
        if is_a(body, Operator.IMPLIES) or is_a(body, Operator.IFF):
            premise, conclusion = parts(body)
            rows = IfThen(_group(premise), _group(conclusion), both_ways=is_a(body, Operator.IFF))
        else:
            rows = IfThen(conclusion=_group(body))
        if rows.body() == body and set(formula.variables) == set(free_variables(body)):
            return rows
    return None
