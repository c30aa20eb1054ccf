"""Every small world in a vocabulary, and the truth of a formula in each. This is how a translation is checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.logic.syntax import (
    TRUE,
    Atom,
    Compare,
    Connective,
    Constant,
    Formula,
    Operator,
    Quantified,
    Quantifier,
    name_of,
    variables_of,
)
from workbench.teaching.vocabulary import Vocabulary

NAMES = ("Ann", "Bob", "Cy", "Di")
MAX_FACTS = 16  # that can be true or false in one world
_MAX_FACTS_TO_SIFT = 20  # where an assumption leaves no more worlds than `MAX_FACTS` would give


class Fact(NamedTuple):
    """A predicate, applied to things by their numbers."""

    predicate: str
    things: tuple[int, ...]


@dataclass(frozen=True)
class World:
    """`size` things, and whether each fact about them is true."""

    vocabulary: Vocabulary
    size: int
    facts: Mapping[Fact, bool]

    def phrase(self, fact: Fact) -> str:
        names = [NAMES[thing] for thing in fact.things]
        return self.vocabulary.words[fact.predicate].phrase(names, self.facts[fact])

    @property
    def worth_saying(self) -> list[Fact]:
        """A relation is denied only between two things that are alone. Otherwise it holds just where it is said to."""

        def is_worth_denying(fact: Fact) -> bool:
            return len(fact.things) < 2 or len(set(fact.things)) == self.size == 2

        return [fact for fact, true in self.facts.items() if true or is_worth_denying(fact)]

    def described(self) -> str:
        """As a clause."""
        said = [self.phrase(fact) for fact in self.worth_saying]
        facts = _listed(said)
        if not any(fact.things for fact in self.facts):
            return facts
        return f"there {'is' if self.size == 1 else 'are'} only {_listed(NAMES[: self.size])}, and that {facts}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


@dataclass(frozen=True)
class Worlds:
    """All the worlds of `size` things in which `given` holds."""

    vocabulary: Vocabulary
    size: int
    given: Formula = TRUE

    @cached_property
    def facts(self) -> list[Fact]:
        words = self.vocabulary.words.values()
        return [Fact(word.name, things) for word in words for things in product(range(self.size), repeat=word.arity)]

    @cached_property
    def table(self) -> Array:
        """(facts, worlds) of true and false, in the order of a truth table."""
        if self.given != TRUE:
            every = Worlds(self.vocabulary, self.size)
            return every.table[:, every.truth(self.given)]
        return np.indices((2,) * len(self.facts), np.uint8).reshape(len(self.facts), -1).view(bool)

    def simplest(self, among: Array) -> World:
        """The world with the fewest true facts in a mask, which must mark one. Of equals, it is about the first names."""
        numbers = np.flatnonzero(among)[::-1]
        chosen = numbers[self.table[:, numbers].sum(axis=0).argmin()]
        return World(self.vocabulary, self.size, dict(zip(self.facts, self.table[:, chosen].tolist(), strict=True)))

    def truth(self, formula: Formula, bound: Mapping[str, int] | None = None) -> Array:
        """A mask of the worlds in which a formula of the vocabulary holds. `bound` gives its free variables' things."""
        bound = bound or {}
        things = tuple(bound[variable.text] for variable in variables_of(formula))
        match formula:
            case Atom(predicate):
                return np.asarray(self.table[self.facts.index(Fact(name_of(predicate).text, things))])
            case Connective(kind, operands):
                return _connected(kind, np.array([self.truth(operand, bound) for operand in operands]))
            case Quantified(kind, variables, body, count):
                names = [variable.text for variable in variables]
                choices = product(range(self.size), repeat=len(names))
                cases = np.array([self.truth(body, {**bound, **dict(zip(names, c, strict=True))}) for c in choices])
                needed = len(cases) if kind == Quantifier.FORALL else int(count or 1)
                return np.asarray(cases.sum(axis=0) >= needed)
            case Compare(_, operator):
                return np.full(self.table.shape[1], (things[0] == things[1]) == (operator == "="))
        assert isinstance(formula, Constant)
        return np.full(self.table.shape[1], formula.value)


def _connected(kind: Operator, operands: Array) -> Array:
    match kind:
        case Operator.NOT:
            truth = ~operands[0]
        case Operator.AND:
            truth = operands.all(axis=0)
        case Operator.OR:
            truth = operands.any(axis=0)
        case Operator.IMPLIES:
            truth = ~operands[0] | operands[1]
        case Operator.IFF:
            truth = operands[0] == operands[1]
        case _:
            truth = operands[0] != operands[1]
    return np.asarray(truth)


def small_worlds(vocabulary: Vocabulary, given: Formula = TRUE) -> Iterator[Worlds]:
    """Those of up to four things, with the size that makes the plainest examples first.

    A size with too many worlds is left out, unless few enough remain in which `given` holds.
    """
    arity = max(word.arity for word in vocabulary.words.values())
    for size in {0: [1], 1: [1, 2, 3, 4]}.get(arity, [2, 1, 3, 4]):
        every = Worlds(vocabulary, size)
        assumed = Worlds(vocabulary, size, given)
        may_be_sifted = given != TRUE and len(every.facts) <= _MAX_FACTS_TO_SIFT
        if len(every.facts) <= MAX_FACTS:
            yield every
        elif may_be_sifted and assumed.table.shape[1] <= 2**MAX_FACTS:
            yield assumed
