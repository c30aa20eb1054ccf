"""The syntax tree of formulas. Nodes are immutable, and compare equal wherever in a text they stood."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TypeAlias

Position: TypeAlias = tuple[int, int]  # line and column within one rule


class Operator(StrEnum):
    NOT = "not"
    AND = "and"
    OR = "or"
    XOR = "xor"
    IMPLIES = "->"
    IFF = "<->"
    AT_MOST_ONE = "at_most_one"  # never written: a `Count` expands to it


class Quantifier(StrEnum):
    FORALL = "forall"
    EXISTS = "exists"


class Share(StrEnum):
    """A count of `exists[n]` that follows from a predicate's share of true cases."""

    PRIOR = "prior"
    REST = "rest"


class Counter(StrEnum):
    AT_LEAST_ONE = "at_least_one"
    AT_MOST_ONE = "at_most_one"
    EXACTLY_ONE = "exactly_one"
    ANY_NUMBER = "any_number"  # always true: it only states that there is no limit


class SetKind(StrEnum):
    CLASSES = "classes"
    ROOTS = "roots"
    LEAVES = "leaves"
    SUBCLASSES = "subclasses"
    PARENTS = "parents"
    CHILDREN = "children"  # of the set's one member
    LIST = "list"  # of its members


ABOUT = "About"
PARTLY_ABOUT = "PartlyAbout"
HAS_WORD = "HasWord"
MATCHES = "Matches"  # how `HasWord` is written with a regular expression
COUNTERS = tuple(Counter)
CLASS_SETS = (SetKind.CLASSES, SetKind.ROOTS, SetKind.LEAVES, SetKind.SUBCLASSES, SetKind.PARENTS)
KEYWORDS = ("not", "and", "or", "xor", "forall", "exists", "for", "in", "with", "true", "false", "parent", *COUNTERS)
PLAIN_NAME = rf"(?!(?:{'|'.join(KEYWORDS)})\b)[^\W\d]\w*"


@dataclass(frozen=True)
class Name:
    """A predicate, a variable, a word or a constant. A quoted name is never a variable."""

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
    kind: SetKind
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
    """A test such as `x != y`, `x = "europe"` or `x.year > 1995`."""

    left: Name | Column
    operator: str
    right: Name | Column | float


@dataclass(frozen=True)
class Count:
    """How many classes of a set one document is in."""

    kind: Counter
    classes: ClassSet
    variable: Name


@dataclass(frozen=True)
class About:
    """How far a document is about a topic, by its meaning: a given truth in [0, 1].

    The topic is a class, or else a quoted phrase that is not the name of a class. Classes compete for a document,
    unless it need only be `partly` about the topic.
    """

    variable: Name
    topic: Name
    partly: bool = False

    @property
    def predicate(self) -> str:
        return PARTLY_ABOUT if self.partly else ABOUT


@dataclass(frozen=True)
class Constant:
    value: bool


@dataclass(frozen=True)
class Connective:
    """`not` has one operand, `xor`, `->` and `<->` have two, and the others have any number."""

    kind: Operator
    operands: tuple[Formula, ...]


@dataclass(frozen=True)
class Quantified:
    """`count` is the n of `exists[n]`. `domains` pairs some of the variables with the domains that they range over."""

    kind: Quantifier
    variables: tuple[Name, ...]
    body: Formula
    count: int | Share | None = None
    at: Position = field(default=(1, 1), compare=False)
    domains: tuple[tuple[Name, Name], ...] = ()


# The next three are never written. They replace atoms when a rule's names are resolved against a corpus.


@dataclass(frozen=True)
class ClassAtom:
    """A class applied to a document. The class is whichever fills the slot in an instance of the rule's template."""

    slot: int
    term: Name


@dataclass(frozen=True)
class AboutClass:
    """`About`, with the class in a slot as its topic."""

    slot: int
    variable: Name
    partly: bool = False


@dataclass(frozen=True)
class GradedAtom:
    """A relation whose listed tuples have truths in [0, 1], learned or given. Any other tuple is false."""

    predicate: str
    terms: tuple[Name, ...]
    learned: bool


Formula: TypeAlias = (
    Atom | About | Compare | Count | Constant | Connective | Quantified | ClassAtom | AboutClass | GradedAtom
)

TRUE = Constant(True)
FALSE = Constant(False)


def atom(predicate: Reference | str, *variables: str) -> Atom:
    reference = Name(predicate) if isinstance(predicate, str) else predicate
    return Atom(reference, tuple(map(Name, variables)))


def negate(formula: Formula) -> Formula:
    if isinstance(formula, Constant):
        return Constant(not formula.value)
    return Connective(Operator.NOT, (formula,))


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return Connective(Operator.IMPLIES, (premise, conclusion))


def join(kind: Operator, operands: Sequence[Formula]) -> Formula:
    """The `and` or `or` of any number of operands."""
    if len(operands) > 1:
        return Connective(kind, tuple(operands))
    return operands[0] if operands else Constant(kind == Operator.AND)


def all_of(operands: Sequence[Formula]) -> Formula:
    return join(Operator.AND, operands)


def any_of(operands: Sequence[Formula]) -> Formula:
    return join(Operator.OR, operands)


def is_a(formula: Formula, kind: Operator | Quantifier) -> bool:
    """Whether the formula's outermost connective or quantifier is of this kind."""
    return isinstance(formula, Connective | Quantified) and formula.kind == kind


def parts(formula: Formula) -> tuple[Formula, ...]:
    """A connective's operands, or a quantifier's body."""
    if isinstance(formula, Connective):
        return formula.operands
    return (formula.body,) if isinstance(formula, Quantified) else ()


def conjuncts(formula: Formula) -> list[Formula]:
    if is_a(formula, Operator.AND):
        return [part for operand in parts(formula) for part in conjuncts(operand)]
    return [formula]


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


def name_of(reference: Reference) -> Name:
    """The name inside any number of `parent(…)`."""
    return name_of(reference.child) if isinstance(reference, Parent) else reference


def variables_of(leaf: Formula) -> list[Name]:
    """The variables that an atom, test or count mentions."""
    terms: tuple[Name | Column | float, ...] = ()
    match leaf:
        case Atom() | GradedAtom():
            terms = leaf.terms
        case ClassAtom():
            terms = (leaf.term,)
        case Count() | About() | AboutClass():
            terms = (leaf.variable,)
        case Compare():
            terms = (leaf.left, leaf.right)
    names = (term.variable if isinstance(term, Column) else term for term in terms)
    return [name for name in names if isinstance(name, Name) and not name.quoted]


def free_variables(formula: Formula) -> list[Name]:
    """The variables that no quantifier within the formula binds, each once, in order."""
    inside = [name for part in parts(formula) for name in free_variables(part)]
    bound = formula.variables if isinstance(formula, Quantified) else ()
    return [name for name in dict.fromkeys([*variables_of(formula), *inside]) if name not in bound]


def substitute(formula: Formula, values: Mapping[Formula, bool]) -> Formula:
    """`formula` with some leaves decided, simplified only by laws that hold under every norm."""
    if not isinstance(formula, Connective):
        return Constant(values[formula]) if formula in values else formula
    kind = formula.kind
    operands = [substitute(operand, values) for operand in formula.operands]
    undecided = [operand for operand in operands if not isinstance(operand, Constant)]
    if len(undecided) == len(operands):
        return Connective(kind, tuple(operands))
    match kind:
        case Operator.NOT:
            return negate(operands[0])
        case Operator.AND | Operator.OR:
            decisive = Constant(kind == Operator.OR)
            return decisive if decisive in operands else join(kind, undecided)
        case Operator.IMPLIES:
            premise, conclusion = operands
            if premise == FALSE or conclusion == TRUE:
                return TRUE
            # `a -> false` stays as written: under a residuum it differs from `not a`.
            return conclusion if premise == TRUE else implies(premise, conclusion)
        case Operator.IFF | Operator.XOR:
            decided, other = operands if isinstance(operands[0], Constant) else operands[::-1]
            same = other if decided == TRUE else substitute(implies(other, FALSE), {})
            return same if kind == Operator.IFF else negate(same)
    return Connective(kind, tuple(operands))
