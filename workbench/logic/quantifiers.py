"""Step III of the paper's conversion, that of the quantifiers: ways to turn the violations of many groundings into one.

Every choice maps violations of shape (groundings, classes) to a value of shape (groups, classes) and the slope
of its group's value along each grounding. There is one group for each binding of the outer variables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array

SOFTMIN_TEMPERATURE = 0.1


@dataclass(frozen=True)
class Groups:
    """Consecutive runs of groundings. `sizes` is what a mean divides by, which can exceed a run's length."""

    lengths: Array
    sizes: Array

    @staticmethod
    def single(length: int) -> "Groups":
        return Groups(np.array([length]), np.array([length]))

    @cached_property
    def starts(self) -> Array:
        starts: Array = np.cumsum(self.lengths) - self.lengths
        return starts

    def divisor(self, like: Array) -> Array:
        """The sizes, but never 0, in the type of `like`: (groups, 1)."""
        divisor: Array = np.maximum(self.sizes, 1).astype(like.dtype)[:, None]
        return divisor

    def reduce(self, operation: np.ufunc, values: Array, empty: float) -> Array:
        """From (groundings, classes) to (groups, classes). A group without groundings gets `empty`."""
        if len(self.lengths) == 1 and len(values):
            whole: Array = operation.reduce(values, axis=0, keepdims=True)
            return whole
        result = np.full((len(self.lengths), values.shape[1]), empty, values.dtype)
        if len(values):
            result[self.lengths > 0] = operation.reduceat(values, self.starts[self.lengths > 0], axis=0)
        return result

    def spread(self, values: Array) -> Array:
        """Each group's row, once for each of its groundings (left to broadcasting when there is one group)."""
        return values if len(self.lengths) == 1 else np.repeat(values, self.lengths, axis=0)


@dataclass(frozen=True)
class Terms:
    """What some choices need besides violations: `p`, each class's `n`, and a tie-breaker.

    `margins` gives (groundings, classes), and is larger where a grounding's raw scores are further on the true side.
    """

    p: float = 2.0
    n: Array | None = None
    margins: Callable[[], Array] | None = None


Aggregate: TypeAlias = Callable[[Array, Groups, Terms], tuple[Array, Array]]


def mean(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The average violation: every grounding gets the same gradient."""
    size = groups.divisor(violations)
    return groups.reduce(np.add, violations, 0) / size, np.broadcast_to(groups.spread(1 / size), violations.shape)


def mean_square(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The average squared violation: the gradient grows with the violation."""
    size = groups.divisor(violations)
    return groups.reduce(np.add, violations**2, 0) / size, violations * groups.spread(2 / size)


def p_mean(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The p-th root of the average p-th power: from the mean (p = 1) towards the worst case."""
    size = groups.divisor(violations)
    worst = groups.reduce(np.maximum, violations, 0)
    scaled = np.maximum(violations, 0) / groups.spread(np.where(worst > 0, worst, 1))  # keeps powers from underflowing
    root = (groups.reduce(np.add, scaled**terms.p, 0) / size) ** (1 / terms.p)
    slope = (scaled / groups.spread(np.where(root > 0, root, 1))) ** (terms.p - 1) / groups.spread(size)
    return worst * root, slope


def _extreme(operation: np.ufunc, violations: Array, groups: Groups, empty: float) -> tuple[Array, Array]:
    value = groups.reduce(operation, violations, empty)
    tied = (violations == groups.spread(value)).astype(violations.dtype)
    return value, tied / groups.spread(np.maximum(groups.reduce(np.add, tied, 1), 1))


def maximum(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The worst violation: only that grounding gets a gradient."""
    return _extreme(np.maximum, violations, groups, 0)


def minimum(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The smallest violation: only the best candidate gets a gradient."""
    return _extreme(np.minimum, violations, groups, 1)


def softmin(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """An average weighted by exp(−violation / 0.1): the near-best candidates share the gradient."""
    weights = np.exp(-violations / SOFTMIN_TEMPERATURE)
    weights /= groups.spread(groups.reduce(np.add, weights, 1))
    value = groups.reduce(np.add, weights * violations, 1)
    return value, weights * (1 - (violations - groups.spread(value)) / SOFTMIN_TEMPERATURE)


def _margins(violations: Array, terms: Terms) -> Array:
    return terms.margins() if terms.margins else np.zeros_like(violations)


def _first_of_all(violations: Array, n: Array, terms: Terms) -> Array:
    """`_first` for a single group. That is the balance rule's case, where a partial sort is enough."""
    columns = np.ascontiguousarray(violations.T)
    chosen = np.zeros(columns.shape, bool)
    margins = None
    for index, (column, count) in enumerate(zip(columns, np.minimum(n, len(violations)), strict=True)):
        if count == 0:
            continue
        bound = np.sort(column)[count - 1]
        np.less_equal(column, bound, out=chosen[index])
        too_many = np.count_nonzero(chosen[index]) - count
        if too_many:
            tied = np.flatnonzero(column == bound)
            if margins is None:
                margins = _margins(violations, terms)
            least_true = np.argpartition(margins[tied, index], too_many - 1)[:too_many]
            chosen[index, tied[least_true]] = False
    return chosen.T


def _first(violations: Array, groups: Groups, n: Array, terms: Terms) -> Array:
    """A mask of each group's n smallest violations. Ties go to the grounding with the larger margin."""
    if len(groups.lengths) == 1 and len(violations):
        return _first_of_all(violations, n, terms)
    group = np.repeat(np.arange(len(groups.lengths)), groups.lengths)
    keys = (-_margins(violations, terms), violations, np.broadcast_to(group[:, None], violations.shape))
    rank_in_group = np.arange(len(group)) - groups.starts[group]
    chosen = np.empty(violations.shape, bool)
    np.put_along_axis(chosen, np.lexsort(keys, axis=0), rank_in_group[:, None] < n, axis=0)
    return chosen


def nth(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The n-th smallest violation: only the candidate on the borderline gets a gradient."""
    assert terms.n is not None
    chosen = _first(violations, groups, terms.n, terms) & ~_first(violations, groups, terms.n - 1, terms)
    value = groups.reduce(np.add, violations * chosen, 1)
    return np.where(groups.lengths[:, None] < terms.n, 1, value), chosen.astype(violations.dtype)


def smallest(violations: Array, groups: Groups, terms: Terms) -> tuple[Array, Array]:
    """The sum of the n smallest violations over the domain's size: the n best candidates share the gradient."""
    assert terms.n is not None
    size = np.maximum(groups.sizes[:, None], terms.n).astype(violations.dtype)
    missing = np.maximum(terms.n - groups.lengths[:, None], 0).astype(violations.dtype)
    slope = np.ascontiguousarray(_first(violations, groups, terms.n, terms)) / groups.spread(size)
    value = groups.reduce(np.add, violations * slope, 0) + missing / size
    return np.where(groups.lengths[:, None] == 0, 1, value), slope


FORALL: dict[str, Aggregate] = {"mean": mean, "mean-square": mean_square, "p-mean": p_mean, "max": maximum}
EXISTS: dict[str, Aggregate] = {"min": minimum, "softmin": softmin}
EXISTS_N: dict[str, Aggregate] = {"smallest": smallest, "nth": nth}


def every_choice(violations: list[float], n: int, p: float) -> dict[str, tuple[float, Array]]:
    """Each choice's value on a list of violations, and its slope along each."""
    column = np.array(violations)[:, None]
    groups = Groups.single(len(violations))
    terms = Terms(p, np.array([n]))
    kinds = {"forall": FORALL, "exists": EXISTS, f"exists[{n}]": EXISTS_N}
    results = {
        f"{kind}: {name}": choice(column, groups, terms) for kind, own in kinds.items() for name, choice in own.items()
    }
    return {name: (float(value[0, 0]), slope[:, 0]) for name, (value, slope) in results.items()}
