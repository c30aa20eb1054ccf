"""The fast path for pair rules whose penalty is a quadratic in two atoms: one sparse product, no per-link gather.

The coefficients are read off the norm's own surface, so any norm and formula that is quadratic gets the fast path.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.logic.norms import Surface
from workbench.logic.quantifiers import mean, mean_square
from workbench.rules.grounding import Backward, Block, ClassLeaf, Interpretation


def _coefficients(surface: Surface, power: int) -> Array | None:
    """The weights of 1, a, b, a², ab and b² in violation^power, if those terms reproduce it exactly."""
    grid = np.linspace(0, 1, 9)
    scattered = np.random.default_rng(0).random((2, 200))
    a, b = np.hstack([np.reshape(np.meshgrid(grid, grid), (2, -1)), scattered])
    target = (1 - surface([a, b])[0]) ** power
    terms = np.column_stack([np.ones_like(a), a, b, a * a, a * b, b * b])
    weights = np.linalg.lstsq(terms, target, rcond=None)[0].round(12)
    return weights if np.abs(terms @ weights - target).max() < 1e-10 else None


@dataclass(frozen=True, eq=False)
class Quadratic:
    """constant + linear · z + z · matrix · z, where z stacks the truths that `leaves` read."""

    leaves: list[ClassLeaf]
    constant: float
    linear: Array
    matrix: Sparse

    def violation(self, state: Interpretation) -> tuple[Array, Backward]:
        values, backwards = zip(*(leaf.truth(state) for leaf in self.leaves), strict=True)
        z = np.vstack(values) if len(values) > 1 else values[0]
        product = self.matrix @ z
        value = self.constant + self.linear @ z + np.einsum("ij,ij->j", z, product)

        def backward(pull: Array) -> None:
            slope = product * (2 * pull)
            if self.linear.any():
                slope += self.linear[:, None] * pull
            for part, inner in zip(np.split(slope, len(backwards)), backwards, strict=True):
                inner(part)

        return value[None], backward


def as_quadratic(block: Block, size: int, dtype: type) -> Quadratic | None:
    """A closed block over `size` documents as a quadratic form, if it is one."""
    if block.aggregate not in (mean, mean_square) or len(block.table.bindings) < 2 or len(block.body.branches) != 1:
        return None
    branch = block.body.branches[0]
    atoms = [leaf for leaf in branch.leaves if isinstance(leaf, ClassLeaf)]
    if branch.surface is None or not len(atoms) == len(branch.leaves) == 2:
        return None
    weights = _coefficients(branch.surface, 1 if block.aggregate is mean else 2)
    if weights is None:
        return None
    first, second = atoms
    stacked = [first] if np.array_equal(first.classes, second.classes) else atoms
    length, count = size * len(stacked), len(block.table)
    x, y = first.documents, second.documents + (length - size)
    entries = np.repeat([weights[3], weights[4] / 2, weights[4] / 2, weights[5]], count)
    matrix = sparse.csr_array((entries, (np.hstack([x, x, y, y]), np.hstack([x, y, x, y]))), shape=(length, length))
    linear = weights[1] * np.bincount(x, minlength=length) + weights[2] * np.bincount(y, minlength=length)
    leaves = [ClassLeaf(np.arange(size), leaf.classes, size) for leaf in stacked]
    return Quadratic(leaves, float(weights[0]), (linear / count).astype(dtype), (matrix / count).astype(dtype))
