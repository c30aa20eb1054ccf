"""A formula as the rows of an IF/THEN form, and back. A formula that the form cannot hold is edited as text."""

import re
import uuid
from dataclasses import dataclass, field
from decimal import Decimal

from workbench.logic.syntax import (
    TRUE,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Count,
    Formula,
    Name,
    Quantified,
    Reference,
    implies,
    join,
    negate,
)
from workbench.rules.templates import name_of
from workbench.rules.tuples import scope

VARIABLES = ("x", "y", "z")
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


@dataclass(frozen=True)
class Verb:
    """`kind` is class, word, relation, same, count or column. `name` is the relation, the counter or the column."""

    kind: str
    name: str = ""
    negated: bool = False
    operator: str = ""


@dataclass(eq=False)
class Condition:
    subject: str
    verb: Verb
    target: Reference | ClassSet | float
    id: str = field(default_factory=_row_id)

    def formula(self) -> Formula:
        subject, verb, target = Name(self.subject), self.verb, self.target
        if isinstance(target, ClassSet):
            positive: Formula = Count(verb.name, target, subject)
        elif isinstance(target, float) or verb.kind == "column":
            positive = Compare(
                Column(subject, Name.of(verb.name)),
                verb.operator,
                target if isinstance(target, float) else name_of(target),
            )
        elif verb.kind == "same":
            positive = Compare(subject, verb.operator, name_of(target))
        else:
            positive = (
                Atom(target, (subject,))
                if verb.kind == "class"
                else Atom(Name.of(verb.name), (subject, name_of(target)))
            )
        return negate(positive) if verb.negated else positive


@dataclass(eq=False)
class Group:
    """`joiner` is `and`, `or`, `nor` (none of them) or, for exactly two items, `<->`."""

    joiner: str = "and"
    items: list["Condition | Group"] = field(default_factory=list)
    id: str = field(default_factory=_row_id)

    def remove(self, item: "Condition | Group") -> None:
        self.items = [other for other in self.items if other is not item]

    def formula(self) -> Formula:
        formulas = [formula for item in self.items if (formula := item.formula()) != TRUE]
        if not formulas:
            return TRUE
        if self.joiner == "<->" and len(formulas) == 2:
            return Connective("<->", tuple(formulas))
        return (
            negate(join("or", formulas))
            if self.joiner == "nor"
            else join("or" if self.joiner == "or" else "and", formulas)
        )


@dataclass(eq=False)
class Form:
    """`counts` holds the variables that mean "at least n documents" rather than "every document"."""

    premise: Group = field(default_factory=Group)
    conclusion: Group = field(default_factory=Group)
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return sorted(scope(self.premise.formula()) | scope(self.conclusion.formula()))

    def formula(self) -> Formula:
        """An "at least" variable that occurs on one side only is quantified on that side."""
        sides, outer = [self.premise.formula(), self.conclusion.formula()], []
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
        return Quantified("forall", every, formula) if every else formula

    def _some(self, name: str, body: Formula) -> Formula:
        return Quantified("exists", (Name(name),), body, self.counts[name] if self.counts[name] > 1 else None)


def _condition(formula: Formula, negated: bool = False) -> Condition | None:
    match formula:
        case Connective("not", (inner,)) if not negated and isinstance(inner, Atom):
            return _condition(inner, True)
        case Atom(predicate, (subject,)):
            return Condition(subject.text, Verb("class", negated=negated), predicate)
        case Atom(Name(name), (subject, target)):
            return Condition(subject.text, Verb("word" if target.quoted else "relation", name, negated), target)
        case Count(kind, classes, subject):
            return Condition(subject.text, Verb("count", kind), classes)
        case Compare(Name(subject), operator, Name() as other):
            return Condition(subject, Verb("same", operator=operator), other)
        case Compare(Column(variable, column), operator, Name() | float() as value):
            return Condition(variable.text, Verb("column", column.text, operator=operator), value)
    return None


def _group(formula: Formula, depth: int) -> Group | None:
    if condition := _condition(formula):
        return Group("and", [condition])
    match formula:
        case Connective("not", (Connective("or", operands),)):
            joiner = "nor"
        case Connective(joiner, operands) if joiner in ("and", "or", "<->"):
            pass
        case _:
            return None
    items = [_condition(operand) or (_group(operand, depth - 1) if depth else None) for operand in operands]
    return None if None in items else Group(joiner, [item for item in items if item])


def form_of(formula: Formula) -> Form | None:
    """The form that gives exactly this formula, if there is one."""
    counts: dict[str, int] = {}

    def opened(part: Formula) -> Formula:
        while isinstance(part, Quantified):
            if part.kind == "exists":
                counts.update({name.text: part.count if isinstance(part.count, int) else 1 for name in part.variables})
            part = part.body
        return part

    body = opened(formula)
    sides = body.operands if isinstance(body, Connective) and body.kind == "->" else (TRUE, body)
    premise, conclusion = (Group() if side == TRUE else _group(opened(side), 1) for side in sides)
    form = Form(premise, conclusion, counts) if premise and conclusion else None
    return form if form and form.formula() == formula and set(form.variables) <= set(VARIABLES) else None
