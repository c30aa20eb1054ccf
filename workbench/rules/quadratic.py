"""The fast path for pair rules whose penalty is a quadratic in two atoms: one sparse product, no per-link gather.

The coefficients are read off the norm's own surface, so any norm and formula that is quadratic gets the fast path.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.logic.norms import Surface
from workbench.logic.quantifiers import mean, mean_square
from workbench.rules.atoms import Backward, ClassLeaf, Interpretation
from workbench.rules.grounding import Block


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

        def backward(gradient: Array) -> None:
            slope = product * (2 * gradient)
            if self.linear.any():
                slope += self.linear[:, None] * gradient
            for part, leaf_backward in zip(np.split(slope, len(backwards)), backwards, strict=True):
                leaf_backward(part)

        return value[None], backward


def as_quadratic(block: Block, size: int, dtype: type) -> Quadratic | None:
    """A closed block over `size` documents as a quadratic form, if it is one."""
    is_a_mean = block.aggregate in (mean, mean_square)
    if not is_a_mean or len(block.table.bindings) < 2 or len(block.body.branches) != 1:
        return None
    branch = block.body.branches[0]
    atoms = [leaf for leaf in branch.leaves if isinstance(leaf, ClassLeaf)]
    if branch.surface is None or not len(atoms) == len(branch.leaves) == 2:
        return None
    weights = _coefficients(branch.surface, 1 if block.aggregate is mean else 2)
    if weights is None:
        return None
    constant, of_a, of_b, of_aa, of_ab, of_bb = weights
    first, second = atoms
    stacked = [first] if np.array_equal(first.classes, second.classes) else atoms
    length = size * len(stacked)
    count = len(block.table)
    a = first.documents  # each grounding's two places in z
    b = second.documents + (length - size)
    entries = np.repeat([of_aa, of_ab / 2, of_ab / 2, of_bb], count)
    matrix = sparse.csr_array((entries, (np.hstack([a, a, b, b]), np.hstack([a, b, a, b]))), shape=(length, length))
    linear = of_a * np.bincount(a, minlength=length) + of_b * np.bincount(b, minlength=length)
    leaves = [ClassLeaf(np.arange(size), leaf.classes, size) for leaf in stacked]
    return Quadratic(leaves, float(constant), (linear / count).astype(dtype), (matrix / count).astype(dtype))
