"""Class expressions, built from few kinds: `or`, `only` and `value` are written with `not`, `and` and `some`."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec


class Kind(StrEnum):
    """The values are saved with an ontology's facts."""

    CLASS = "class"
    NOT = "not"
    AND = "and"
    SOME = "some"
    ONE_OF = "one-of"
    AT_MOST_ONE = "at-most-one"
    OPAQUE = "opaque"  # one that the built-in reasoner cannot look into


class Concept(NamedTuple):
    """`name` is the IRI of a class, an individual or a property; `^` before a property means its inverse."""

    kind: Kind
    name: str = ""
    parts: tuple["Concept", ...] = ()

    def walk(self) -> Iterator["Concept"]:
        """Its parts, innermost first, and then itself."""
        for part in self.parts:
            yield from part.walk()
        yield self


THING = Concept(Kind.AND)


def named(iri: str) -> Concept:
    return Concept(Kind.CLASS, iri)


def complement(concept: Concept) -> Concept:
    return concept.parts[0] if concept.kind == Kind.NOT else Concept(Kind.NOT, parts=(concept,))


def all_of(*concepts: Concept) -> Concept:
    parts = tuple(dict.fromkeys(concepts))
    return parts[0] if len(parts) == 1 else Concept(Kind.AND, parts=parts)


def any_of(*concepts: Concept) -> Concept:
    return complement(all_of(*map(complement, concepts)))


def some(role: str, filler: Concept) -> Concept:
    return Concept(Kind.SOME, role, (filler,))


def only(role: str, filler: Concept) -> Concept:
    return complement(some(role, complement(filler)))


def one_of(individual: str) -> Concept:
    return Concept(Kind.ONE_OF, individual)


def from_json(value: Any) -> Concept:
    return msgspec.convert(value, Concept)


def short_name(iri: str) -> str:
    return re.split("[#/:]", iri.rstrip("#/"))[-1] or iri
