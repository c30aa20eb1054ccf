"""What a definition's norm does to real documents: where they lie on its surface, and who would move under another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.logic.landscape import Landscape, Section
from workbench.logic.syntax import Formula, Operator, atom, is_a, join, parts
from workbench.rules.definitions import Definition

_NEAR_THE_TOP = 0.2  # of the documents: moves below that hardly change what is read


def joined_parts(definition: Definition) -> tuple[Operator, list[Formula]]:
    """What the outermost connective joins."""
    conditions = definition.conditions
    if len(conditions) == 1 and is_a(conditions[0], Operator.OR):
        return Operator.OR, list(parts(conditions[0]))
    return Operator.AND, conditions


@dataclass(frozen=True, eq=False)
class Placing:
    """The documents on the surface of one part against all the others, which a t-norm joins in any order alike."""

    section: Section
    across: Array
    along: Array
    truth: Array

    @staticmethod
    def of(definition: Definition, inputs: Sequence[Array], place: int) -> "Placing":
        """`place` is that of the one part, among two or more `joined_parts`."""
        operator, others = joined_parts(definition)
        others = list(others)
        one = others.pop(place)
        landscape = Landscape(join(operator, [atom("a"), atom("b")]), definition.rule.options.make_norm())
        return Placing(
            section=Section(landscape, ("a", "b"), {}),
            across=definition.truth(inputs, one),
            along=definition.truth(inputs, join(operator, others)),
            truth=definition.truth(inputs),
        )


def places_by(truth: Array) -> Array:
    """Each document's place in the order, from 1. Those that tie share the middle one of their places."""
    from scipy.stats import rankdata

    return np.asarray(rankdata(-truth).round(), int)


def largest_tie(truth: Array) -> int:
    return int(np.unique(truth, return_counts=True)[1].max(initial=0))


class Movers(NamedTuple):
    rising: list[int]
    falling: list[int]


def movers(before: Array, after: Array, among: Array, most: int) -> Movers:
    """The rows of the mask `among` that gain and lose most places, of those that are near the top in one of the orders."""
    is_near_the_top = among & (np.minimum(before, after) <= _NEAR_THE_TOP * len(before))
    gains = np.where(is_near_the_top, before - after, 0)
    order = np.argsort(-gains, kind="stable").tolist()
    return Movers(
        [row for row in order[:most] if gains[row] > 0], [row for row in order[::-1][:most] if gains[row] < 0]
    )
