"""Reduced ordered binary decision diagrams: a truth table in a size that suits wide formulas.

One diagram gives the truth-table norms, the share of true rows that orders the stages, and the decoder.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.arrays import Array
from workbench.errors import LimitError
from workbench.logic.syntax import Connective, Constant, Formula, leaves

MAX_NODES = 200_000
_TERMINAL = 1 << 60  # the level of nodes 0 (false) and 1 (true), below every variable


@dataclass(frozen=True)
class Diagram:
    """Node i + 2 is `nodes[i]`: (variable, node if false, node if true). Children come before parents."""

    nodes: tuple[tuple[int, int, int], ...]
    root: int

    def probability(self, chances: Sequence[Array], of: bool = True) -> tuple[Array, list[Array]]:
        """The chance that the formula equals `of` when variable i is true with `chances[i]`, and its gradient."""
        zero = np.zeros_like(chances[0])
        value = [zero + (not of), zero + of]
        for variable, low, high in self.nodes:
            value.append(value[low] + chances[variable] * (value[high] - value[low]))
        reach = {self.root: zero + 1}
        gradient = [zero] * len(chances)
        for index in range(len(self.nodes) + 1, 1, -1):
            variable, low, high = self.nodes[index - 2]
            here = reach.pop(index)
            gradient[variable] = gradient[variable] + here * (value[high] - value[low])
            up = here * chances[variable]
            for child, share in ((low, here - up), (high, up)):
                if child > 1:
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
        for index in range(len(self.nodes) + 1, 1, -1):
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
        self._nodes = [(_TERMINAL, 0, 0), (_TERMINAL, 1, 1)]
        self._unique: dict[tuple[int, int, int], int] = {}
        self._chosen: dict[tuple[int, int, int], int] = {}

    def add(self, formula: Formula) -> int:
        """The node that stands for `formula`."""
        if isinstance(formula, Constant):
            return int(formula.value)
        if not isinstance(formula, Connective):
            return self._node(self._order[formula], 0, 1)
        operands = [self.add(operand) for operand in formula.operands]
        match formula.kind, operands:
            case "not", [a]:
                return self._choose(a, 0, 1)
            case "->", [a, b]:
                return self._choose(a, b, 1)
            case "<->", [a, b]:
                return self._choose(a, b, self._choose(b, 0, 1))
            case "xor", [a, b]:
                return self._choose(a, self._choose(b, 0, 1), b)
            case "and", _:
                return self.all_of(operands)
        none, at_most_one = 1, 1
        for operand in self._deepest_first(operands):
            if formula.kind == "at_most_one":
                at_most_one = self._choose(operand, none, at_most_one)
            none = self._choose(operand, 0, none)
        return at_most_one if formula.kind == "at_most_one" else self._choose(none, 0, 1)

    def all_of(self, operands: Sequence[int]) -> int:
        result = 1
        for operand in self._deepest_first(operands):
            result = self._choose(operand, result, 0)
        return result

    def diagram(self, root: int) -> Diagram:
        """The nodes that `root` reaches, renumbered."""
        reached, pending = {0, 1}, [root]
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                pending.extend(self._nodes[node][1:])
        number = {node: index for index, node in enumerate(sorted(reached))}
        kept = (self._nodes[node] for node in number if node > 1)
        return Diagram(tuple((variable, number[low], number[high]) for variable, low, high in kept), number[root])

    def _deepest_first(self, operands: Sequence[int]) -> list[int]:
        return sorted(operands, key=lambda node: -self._nodes[node][0])

    def _node(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        key = (variable, low, high)
        if key not in self._unique:
            self._unique[key] = len(self._nodes)
            self._nodes.append(key)
        return self._unique[key]

    def _known(self, case: tuple[int, int, int]) -> int | None:
        test, then, otherwise = case
        if test == 1 or then == otherwise:
            return then
        if test == 0:
            return otherwise
        return test if (then, otherwise) == (1, 0) else self._chosen.get(case)

    def _choose(self, test: int, then: int, otherwise: int) -> int:
        """If-then-else, on a stack of its own: a diagram can be deeper than Python lets a function recurse."""
        goal = (test, then, otherwise)
        pending = [goal]
        while (result := self._known(goal)) is None:
            case = pending[-1]
            top = min(self._nodes[node][0] for node in case)
            halves = [self._restricted(case, top, side) for side in (1, 2)]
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

    def _restricted(self, case: tuple[int, int, int], variable: int, side: int) -> tuple[int, int, int]:
        a, b, c = (self._nodes[node][side] if self._nodes[node][0] == variable else node for node in case)
        return a, b, c


@lru_cache(maxsize=1024)
def diagram_of(formula: Formula) -> Diagram:
    """The diagram of a formula, with its `leaves` as variables 0, 1, …"""
    builder = Builder({leaf: index for index, leaf in enumerate(leaves(formula))})
    return builder.diagram(builder.add(formula))
