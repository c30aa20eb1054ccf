"""Reduced ordered binary decision diagrams: a truth table in a size that suits wide formulas.

One diagram gives the truth-table norms, the share of true rows that orders the stages, and the decoder.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import LimitError
from workbench.logic.syntax import Connective, Constant, Formula, Operator, leaves

MAX_NODES = 200_000
NEVER = 0  # the node for false
ALWAYS = 1  # the node for true
_TERMINAL = 1 << 60  # the level of those two, below every variable


class Node(NamedTuple):
    """A test of one variable, and the nodes that follow if it is false (`low`) and if it is true (`high`)."""

    variable: int
    low: int
    high: int


@dataclass(frozen=True)
class Diagram:
    """Node i + 2 is `nodes[i]`, after `NEVER` and `ALWAYS`. Children come before parents."""

    nodes: tuple[Node, ...]
    root: int

    def probability(self, chances: Sequence[Array], of: bool = True) -> tuple[Array, list[Array]]:
        """The chance that the formula equals `of` when variable i is true with `chances[i]`, and its gradient.

        All the arrays have one shape. The gradient has an array for each variable.
        """
        zero = np.zeros_like(chances[0])
        value = [zero + (not of), zero + of]
        for variable, low, high in self.nodes:
            value.append(value[low] + chances[variable] * (value[high] - value[low]))
        reach = {self.root: zero + 1}  # the chance of passing through each node
        gradient = [zero] * len(chances)
        for index in range(len(self.nodes) + 1, ALWAYS, -1):
            variable, low, high = self.nodes[index - 2]
            here = reach.pop(index)
            gradient[variable] = gradient[variable] + here * (value[high] - value[low])
            to_high = here * chances[variable]
            for child, share in ((low, here - to_high), (high, to_high)):
                if child > ALWAYS:
                    reach[child] = reach[child] + share if child in reach else share
        return value[self.root], gradient

    def share_true(self) -> float:
        """The share of the truth table's rows that are true."""
        value = [0.0, 1.0]
        for _, low, high in self.nodes:
            value.append((value[low] + value[high]) / 2)
        return value[self.root]

    def best_row(self, gains: Array) -> Array:
        """For each column of `gains` (variables, cases), the true row with the largest total gain.

        Costs are measured from each variable's better value, so a skipped variable costs nothing.
        A tie makes the earlier variable true. The formula must be satisfiable.
        """
        cases = gains.shape[1]
        cost = [np.full(cases, np.inf), np.zeros(cases)]
        rises = []
        for variable, low, high in self.nodes:
            down = cost[low] + np.maximum(gains[variable], 0)
            up = cost[high] - np.minimum(gains[variable], 0)
            rises.append(up <= down)
            cost.append(np.minimum(up, down))
        row: Array = gains > 0
        at = np.full(cases, self.root)
        for index in range(len(self.nodes) + 1, ALWAYS, -1):
            variable, low, high = self.nodes[index - 2]
            here = np.flatnonzero(at == index)
            rise = rises[index - 2][here]
            row[variable, here] = rise
            at[here] = np.where(rise, high, low)
        return row


class Builder:
    """Builds diagrams that share nodes, over the variables that `order` numbers."""

    def __init__(self, order: Mapping[Formula, int]) -> None:
        self._order = order
        self._nodes = [Node(_TERMINAL, NEVER, NEVER), Node(_TERMINAL, ALWAYS, ALWAYS)]
        self._unique: dict[Node, int] = {}
        self._chosen: dict[tuple[int, int, int], int] = {}

    def add(self, formula: Formula) -> int:
        """The node that stands for `formula`."""
        if isinstance(formula, Constant):
            return ALWAYS if formula.value else NEVER
        if not isinstance(formula, Connective):
            return self._node(self._order[formula], NEVER, ALWAYS)
        operands = [self.add(operand) for operand in formula.operands]
        match formula.kind, operands:
            case Operator.NOT, [a]:
                return self._negation(a)
            case Operator.IMPLIES, [a, b]:
                return self._choose(a, b, ALWAYS)
            case Operator.IFF, [a, b]:
                return self._choose(a, b, self._negation(b))
            case Operator.XOR, [a, b]:
                return self._choose(a, self._negation(b), b)
            case Operator.AND, _:
                return self.all_of(operands)
        counts = formula.kind == Operator.AT_MOST_ONE
        none = ALWAYS
        at_most_one = ALWAYS
        for operand in self._deepest_first(operands):
            if counts:
                at_most_one = self._choose(operand, none, at_most_one)
            none = self._choose(operand, NEVER, none)
        return at_most_one if counts else self._negation(none)

    def all_of(self, operands: Sequence[int]) -> int:
        result = ALWAYS
        for operand in self._deepest_first(operands):
            result = self._choose(operand, result, NEVER)
        return result

    def diagram(self, root: int) -> Diagram:
        """The nodes that `root` reaches, renumbered."""
        reached = {NEVER, ALWAYS}
        pending = [root]
        while pending:
            node = pending.pop()
            if node not in reached:
                reached.add(node)
                pending += [self._nodes[node].low, self._nodes[node].high]
        number = {node: index for index, node in enumerate(sorted(reached))}
        kept = (self._nodes[node] for node in number if node > ALWAYS)
        return Diagram(tuple(Node(variable, number[low], number[high]) for variable, low, high in kept), number[root])

    def _negation(self, node: int) -> int:
        return self._choose(node, NEVER, ALWAYS)

    def _deepest_first(self, operands: Sequence[int]) -> list[int]:
        return sorted(operands, key=lambda node: -self._nodes[node].variable)

    def _node(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = Node(variable, low, high)
        if node not in self._unique:
            self._unique[node] = len(self._nodes)
            self._nodes.append(node)
        return self._unique[node]

    def _known(self, case: tuple[int, int, int]) -> int | None:
        test, then, otherwise = case
        if test == ALWAYS or then == otherwise:
            return then
        if test == NEVER:
            return otherwise
        return test if (then, otherwise) == (ALWAYS, NEVER) else self._chosen.get(case)

    def _choose(self, test: int, then: int, otherwise: int) -> int:
        """If-then-else, on a stack of its own: a diagram can be deeper than Python lets a function recurse."""
        goal = (test, then, otherwise)
        pending = [goal]
        while (result := self._known(goal)) is None:
            case = pending[-1]
            top = min(self._nodes[node].variable for node in case)
            halves = [self._restricted(case, top, value) for value in (False, True)]
            low, high = map(self._known, halves)
            if low is None or high is None:
                pending.append(halves[0 if low is None else 1])
                continue
            self._chosen[pending.pop()] = self._node(top, low, high)
            if len(self._chosen) > MAX_NODES:
                raise LimitError(
                    f"this needs a decision diagram of over {MAX_NODES:,} nodes: use fewer classes at once"
                )
        return result

    def _restricted(self, case: tuple[int, int, int], variable: int, value: bool) -> tuple[int, int, int]:
        """The three nodes of an if-then-else, once `variable` has this value."""
        side = 2 if value else 1  # the place of `high` or `low` in a node
        a, b, c = (self._nodes[node][side] if self._nodes[node].variable == variable else node for node in case)
        return a, b, c


@lru_cache(maxsize=1024)
def diagram_of(formula: Formula) -> Diagram:
    """The diagram of a formula, with its `leaves` as variables 0, 1, …"""
    builder = Builder({leaf: index for index, leaf in enumerate(leaves(formula))})
    return builder.diagram(builder.add(formula))
