"""A formula as the rows of an IF/THEN form, and back. A formula that the form cannot hold is edited as text."""

import re
import uuid
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import TypeAlias

from workbench.logic.syntax import (
    TRUE,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Count,
    Counter,
    Formula,
    Name,
    Operator,
    Quantified,
    Quantifier,
    Reference,
    all_of,
    any_of,
    implies,
    is_a,
    name_of,
    negate,
    parts,
)
from workbench.rules.tuples import scope

VARIABLES = ("x", "y", "z", "u", "v", "w", "s", "t")
_NUMBER = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)")


def read_value(text: str) -> Name | float:
    """What is typed after a column's comparison. Digits that no number would keep, such as 007, stay text."""
    text = text.strip()
    is_number = _NUMBER.fullmatch(text) and Decimal(text) == Decimal(repr(float(text)))
    return float(text) if is_number else Name(text, quoted=True)


def value_text(value: Name | float) -> str:
    return value.text if isinstance(value, Name) else f"{Decimal(repr(value)):f}".removesuffix(".0")


def _row_id() -> str:
    """Stays with a row of the form while others come and go."""
    return uuid.uuid4().hex[:12]


class VerbKind(StrEnum):
    CLASS = "class"
    WORD = "word"
    RELATION = "relation"
    SAME = "same"
    COUNT = "count"
    COLUMN = "column"
    FACT = "fact"  # a stated or learned predicate of any arity


class Joiner(StrEnum):
    ALL = "and"
    ANY = "or"
    NONE = "nor"
    BOTH_OR_NEITHER = "<->"  # for exactly two items


Target: TypeAlias = Reference | ClassSet | float | tuple[Name, ...]


@dataclass(frozen=True)
class Verb:
    """`name` is the relation, the counter or the column, and `operator` the comparison."""

    kind: VerbKind
    name: str = ""
    negated: bool = False
    operator: str = ""


@dataclass(eq=False)
class Condition:
    """One row. The `target` of a fact holds all its arguments, so its `subject` is not used."""

    subject: str
    verb: Verb
    target: Target
    id: str = field(default_factory=_row_id)

    def formula(self) -> Formula:
        return negate(self._affirmed()) if self.verb.negated else self._affirmed()

    def _affirmed(self) -> Formula:
        subject = Name(self.subject)
        verb = self.verb
        target = self.target
        if isinstance(target, tuple):
            return Atom(Name.of(verb.name), target)
        if isinstance(target, ClassSet):
            return Count(Counter(verb.name), target, subject)
        if isinstance(target, float) or verb.kind == VerbKind.COLUMN:
            value = target if isinstance(target, float) else name_of(target)
            return Compare(Column(subject, Name.of(verb.name)), verb.operator, value)
        if verb.kind == VerbKind.SAME:
            return Compare(subject, verb.operator, name_of(target))
        if verb.kind == VerbKind.CLASS:
            return Atom(target, (subject,))
        return Atom(Name.of(verb.name), (subject, name_of(target)))


@dataclass(eq=False)
class Group:
    joiner: Joiner = Joiner.ALL
    items: list["Condition | Group"] = field(default_factory=list)
    id: str = field(default_factory=_row_id)

    def remove(self, item: "Condition | Group") -> None:
        self.items = [other for other in self.items if other is not item]

    def formula(self) -> Formula:
        formulas = [formula for item in self.items if (formula := item.formula()) != TRUE]
        if not formulas:
            return TRUE
        match self.joiner:
            case Joiner.BOTH_OR_NEITHER if len(formulas) == 2:
                return Connective(Operator.IFF, tuple(formulas))
            case Joiner.NONE:
                return negate(any_of(formulas))
            case Joiner.ANY:
                return any_of(formulas)
        return all_of(formulas)


@dataclass(eq=False)
class Form:
    """`counts` holds the variables that mean "at least n" rather than "every", and `order` is that in which they were written.

    The form of a declaration's condition has the declared variables as `free`, and does not quantify them.
    """

    premise: Group = field(default_factory=Group)
    conclusion: Group = field(default_factory=Group)
    counts: dict[str, int] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    free: tuple[str, ...] = ()

    @property
    def variables(self) -> list[str]:
        used = (scope(self.premise.formula()) | scope(self.conclusion.formula())) - set(self.free)
        return [name for name in self.order if name in used] + sorted(used - set(self.order))

    def formula(self) -> Formula:
        """An "at least" variable that occurs on one side only is quantified on that side."""
        sides = [self.premise.formula(), self.conclusion.formula()]
        outer = []
        for name in reversed(self.variables):
            uses = [at for at, side in enumerate(sides) if name in scope(side)]
            if name in self.counts and len(uses) == 1:
                sides[uses[0]] = self._some(name, sides[uses[0]])
            else:
                outer.append(name)
        formula = sides[1] if sides[0] == TRUE else implies(*sides)
        for name in (name for name in outer if name in self.counts):
            formula = self._some(name, formula)
        every = tuple(Name(name) for name in reversed(outer) if name not in self.counts)
        return Quantified(Quantifier.FORALL, every, formula) if every else formula

    def _some(self, name: str, body: Formula) -> Formula:
        count = self.counts[name] if self.counts[name] > 1 else None
        if count is None and isinstance(body, Quantified) and body.kind is Quantifier.EXISTS and body.count is None:
            return Quantified(Quantifier.EXISTS, (Name(name), *body.variables), body.body)
        return Quantified(Quantifier.EXISTS, (Name(name),), body, count)


def _condition(formula: Formula, facts: Collection[str], negated: bool = False) -> Condition | None:
    match formula:
        case Connective(Operator.NOT, (inner,)) if not negated and isinstance(inner, Atom):
            return _condition(inner, facts, True)
        case Atom(Name(name), terms) if name in facts:
            return Condition("x", Verb(VerbKind.FACT, name, negated), terms)
        case Atom(predicate, (subject,)):
            return Condition(subject.text, Verb(VerbKind.CLASS, negated=negated), predicate)
        case Atom(Name(name), (subject, target)):
            verb_kind = VerbKind.WORD if target.quoted else VerbKind.RELATION
            return Condition(subject.text, Verb(verb_kind, name, negated), target)
        case Count(kind, classes, subject):
            return Condition(subject.text, Verb(VerbKind.COUNT, kind), classes)
        case Compare(Name(subject), operator, Name() as other):
            return Condition(subject, Verb(VerbKind.SAME, operator=operator), other)
        case Compare(Column(variable, column), operator, Name() | float() as value):
            return Condition(variable.text, Verb(VerbKind.COLUMN, column.text, operator=operator), value)
    return None


def _group(formula: Formula, facts: Collection[str], depth: int) -> Group | None:
    condition = _condition(formula, facts)
    if condition:
        return Group(Joiner.ALL, [condition])
    match formula:
        case Connective(Operator.NOT, (Connective(Operator.OR, operands),)):
            joiner = Joiner.NONE
        case Connective(Operator.AND | Operator.OR | Operator.IFF as operator, operands):
            joiner = Joiner(operator)
        case _:
            return None
    items = [
        _condition(operand, facts) or (_group(operand, facts, depth - 1) if depth else None) for operand in operands
    ]
    return None if None in items else Group(joiner, [item for item in items if item])


def form_of(formula: Formula, facts: Collection[str] = (), free: tuple[str, ...] = ()) -> Form | None:
    """The form that gives exactly this formula, if there is one. `facts` name the stated and the learned predicates."""
    counts: dict[str, int] = {}
    order: list[str] = []

    def opened(part: Formula) -> Formula:
        while isinstance(part, Quantified):
            order.extend(name.text for name in part.variables)
            if part.kind == Quantifier.EXISTS:
                counts.update({name.text: part.count if isinstance(part.count, int) else 1 for name in part.variables})
            part = part.body
        return part

    body = opened(formula)
    sides = parts(body) if is_a(body, Operator.IMPLIES) else (TRUE, body)
    premise, conclusion = (Group() if side == TRUE else _group(opened(side), facts, 1) for side in sides)
    if premise is None or conclusion is None:
        return None
    form = Form(premise, conclusion, counts, tuple(dict.fromkeys(order)), free)
    return form if form.formula() == formula and not (free and premise.items) else None
