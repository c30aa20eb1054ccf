"""The fast path for rules whose violation is linear in the truths, as a keyword's is: hundreds become one product.

The coefficients are read off the norm's own surface, so any norm and formula that is linear gets the fast path.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.logic.quantifiers import mean
from workbench.rules.grounding import Block, ClassLeaf
from workbench.rules.narrowing import Node

_PROBES = np.linspace(0, 1, 12)


@dataclass(frozen=True, eq=False)
class Linear:
    """constant + Σ slopes · truths at `cells`, which are places in the flattened (documents, classes)."""

    constant: float
    cells: Array
    slopes: Array


def as_linear(nodes: Sequence[Node], classes: int) -> Linear | None:
    """The sum of a rule's parts, if each is a mean over single documents of something linear in one class atom."""
    constant = 0.0
    cells = [np.zeros(0, int)]
    slopes = [np.zeros(0)]
    for block in nodes:
        if not isinstance(block, Block) or block.aggregate is not mean or len(block.table.bindings) != 1:
            return None
        size = max(int(block.groups.sizes[0]), 1)
        for branch in block.body.branches:
            if branch.surface is None or len(branch.leaves) != 1 or not isinstance(branch.leaves[0], ClassLeaf):
                return None
            violations = 1 - branch.surface([_PROBES])[0]
            slope = violations[-1] - violations[0]
            if np.abs(violations[0] + slope * _PROBES - violations).max() > 1e-10:
                return None
            leaf = branch.leaves[0]
            cells.append((leaf.documents[:, None].astype(int) * classes + leaf.classes).ravel())
            slopes.append(np.full(len(cells[-1]), slope / size))
            constant += float(violations[0]) * len(cells[-1]) / size
    return Linear(constant, np.concatenate(cells), np.concatenate(slopes))


class LinearRules:
    """Several linear rules with their weights, on truths of one `shape`. Their `gradient` is the same everywhere."""

    def __init__(self, rules: Sequence[Linear], weights: Sequence[float], shape: tuple[int, ...]) -> None:
        self._constants = np.array([weight * rule.constant for rule, weight in zip(rules, weights, strict=True)])
        entries = (
            np.concatenate([weight * rule.slopes for rule, weight in zip(rules, weights, strict=True)]),
            np.concatenate([rule.cells for rule in rules]),
            np.cumsum([0, *(len(rule.cells) for rule in rules)]),
        )
        self._slopes = sparse.csr_array(entries, shape=(len(rules), int(np.prod(shape))))
        self.gradient = self._slopes.sum(axis=0).reshape(shape).astype(np.float32)

    def violations(self, truth: Array) -> Array:
        """Each rule's, times its weight."""
        return np.asarray(self._constants + self._slopes @ truth.ravel())
