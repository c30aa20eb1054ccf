"""The syntax tree of formulas. Nodes are immutable, and compare equal wherever in a text they stood."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

Position: TypeAlias = tuple[int, int]  # line and column within one rule

ABOUT = "About"
COUNTERS = ("at_least_one", "at_most_one", "exactly_one")
CLASS_SETS = ("classes", "roots", "leaves", "subclasses", "parents")
KEYWORDS = ("not", "and", "or", "xor", "forall", "exists", "for", "in", "with", "true", "false", "parent", *COUNTERS)
PLAIN_NAME = rf"(?!(?:{'|'.join(KEYWORDS)})\b)[^\W\d]\w*"


@dataclass(frozen=True)
class Name:
    """A predicate, a variable or a word. A quoted name is never a variable."""

    text: str
    quoted: bool = False
    at: Position = field(default=(1, 1), compare=False)

    @staticmethod
    def of(text: str) -> Name:
        """`text` as a name, quoted only if the language needs it."""
        return Name(text, quoted=re.fullmatch(PLAIN_NAME, text) is None)


@dataclass(frozen=True)
class Parent:
    child: Reference


Reference: TypeAlias = Name | Parent


@dataclass(frozen=True)
class ClassSet:
    """One of `CLASS_SETS`, the `children` of its one member, or a `list` of its members."""

    kind: str
    members: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class Atom:
    """A predicate applied to any number of terms; with none it is a proposition such as `a`."""

    predicate: Reference
    terms: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Column:
    variable: Name
    name: Name


@dataclass(frozen=True)
class Compare:
    """A test such as `x != y` or `x.year > 1995`."""

    left: Name | Column
    operator: str
    right: Name | Column | float


@dataclass(frozen=True)
class Count:
    """One of `COUNTERS` over a class set, for one document."""

    kind: str
    classes: ClassSet
    variable: Name


@dataclass(frozen=True)
class About:
    """How far a document is about a topic, by its meaning: a given truth in [0, 1].

    The topic is a class, or else a quoted phrase that is not the name of a class.
    """

    variable: Name
    topic: Name


@dataclass(frozen=True)
class Constant:
    value: bool


@dataclass(frozen=True)
class Connective:
    """`not` (one operand); `xor`, `->`, `<->` (two); `and`, `or` and the expanded `at_most_one` (any number)."""

    kind: str
    operands: tuple[Formula, ...]


@dataclass(frozen=True)
class Quantified:
    """`forall` or `exists`; `count` is the n of `exists[n]`: a number, `prior` or `rest`."""

    kind: str
    variables: tuple[Name, ...]
    body: Formula
    count: int | str | None = None
    at: Position = field(default=(1, 1), compare=False)


Formula: TypeAlias = Atom | About | Compare | Count | Constant | Connective | Quantified

TRUE, FALSE = Constant(True), Constant(False)


def atom(predicate: Reference | str, *variables: str) -> Atom:
    return Atom(Name(predicate) if isinstance(predicate, str) else predicate, tuple(map(Name, variables)))


def negate(formula: Formula) -> Formula:
    return Constant(not formula.value) if isinstance(formula, Constant) else Connective("not", (formula,))


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return Connective("->", (premise, conclusion))


def join(kind: str, operands: Sequence[Formula]) -> Formula:
    """The `and` or `or` of any number of operands."""
    if len(operands) > 1:
        return Connective(kind, tuple(operands))
    return operands[0] if operands else Constant(kind == "and")


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, Connective) and formula.kind == "and":
        return [part for operand in formula.operands for part in conjuncts(operand)]
    return [formula]


def parts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Connective):
        return formula.operands
    return (formula.body,) if isinstance(formula, Quantified) else ()


def walk(formula: Formula) -> Iterator[Formula]:
    """Every subformula, outermost first and left to right."""
    yield formula
    for part in parts(formula):
        yield from walk(part)


def leaves(formula: Formula) -> list[Formula]:
    """What the connectives join, each once, in order. A quantified subformula is one leaf."""
    if isinstance(formula, Connective):
        return list(dict.fromkeys(leaf for operand in formula.operands for leaf in leaves(operand)))
    return [] if isinstance(formula, Constant) else [formula]


def rewrite(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """`formula` with `change` applied to each atom, test and count, at any depth."""
    if isinstance(formula, Connective):
        return Connective(formula.kind, tuple(rewrite(operand, change) for operand in formula.operands))
    if isinstance(formula, Quantified):
        return replace(formula, body=rewrite(formula.body, change))
    return formula if isinstance(formula, Constant) else change(formula)


def variables_of(leaf: Formula) -> list[Name]:
    """The document variables that an atom, test or count mentions."""
    terms: tuple[Name | Column | float, ...] = ()
    match leaf:
        case Atom():
            terms = leaf.terms
        case Count() | About():
            terms = (leaf.variable,)
        case Compare():
            terms = (leaf.left, leaf.right)
    names = (term.variable if isinstance(term, Column) else term for term in terms)
    return [name for name in names if isinstance(name, Name) and not name.quoted]


def substitute(formula: Formula, values: dict[Formula, bool]) -> Formula:
    """`formula` with some leaves decided, simplified only by laws that hold under every norm."""
    if not isinstance(formula, Connective):
        return Constant(values[formula]) if formula in values else formula
    kind, operands = formula.kind, [substitute(operand, values) for operand in formula.operands]
    if not any(isinstance(operand, Constant) for operand in operands):
        return Connective(kind, tuple(operands))
    rest = [operand for operand in operands if not isinstance(operand, Constant)]
    match kind:
        case "not":
            return negate(operands[0])
        case "and" | "or":
            decisive = Constant(kind == "or")
            return decisive if decisive in operands else join(kind, rest)
        case "->":
            if operands[0] == FALSE or operands[1] == TRUE:
                return TRUE
            # `a -> false` stays as written: under a residuum it differs from `not a`.
            return operands[1] if operands[0] == TRUE else implies(*operands)
        case "<->" | "xor":
            fixed, other = operands if isinstance(operands[0], Constant) else operands[::-1]
            same = other if fixed == TRUE else substitute(implies(other, FALSE), {})
            return same if kind == "<->" else negate(same)
    return Connective(kind, tuple(operands))
