"""A grounded rule, reduced to what a step of training needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.rules.atoms import Interpretation
from workbench.rules.grounding import Body
from workbench.rules.linear import Linear, as_linear
from workbench.rules.narrowing import Node, narrowed


class Summand(NamedTuple):
    """A node, and the classes (slots, instances) that it reads."""

    node: Node
    classes: Array


@dataclass(frozen=True, eq=False)
class Constraint:
    """The violation is the sum of the `summands`. `linear` is the same as a linear function, if it is one."""

    summands: list[Summand]
    linear: Linear | None

    def apply(self, state: Interpretation, weight: float) -> float:
        """Returns the violation, and adds `weight` times its gradient to the interpretation's."""
        total = 0.0
        for node, _ in self.summands:
            if isinstance(node, Body):
                evaluation = node.evaluate(state)
                violation = 1 - evaluation.truth
                evaluation.backward(np.full_like(violation, -weight))
            else:
                violation, backward = node.violation(state)
                backward(np.full_like(violation, weight))
            total += float(violation.sum(dtype=np.float64))
        return total

    def within(self, group: Array) -> "Constraint":
        """The instances that speak of a group of classes, for truths that have those columns alone.

        `group` holds class numbers in order, and each instance must have all its classes there or none.
        """
        kept = []
        for node, classes in self.summands:
            instances = np.flatnonzero(np.isin(classes[0], group))
            if len(instances):
                columns = np.searchsorted(group, np.arange(classes.max() + 1))
                kept.append(Summand(narrowed(node, instances, columns), columns[classes[:, instances]]))
        return Constraint(kept, as_linear([node for node, _ in kept], len(group)))
