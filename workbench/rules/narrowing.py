"""A grounded formula for some of its template's instances. It shares its tables with the whole, so it costs little.

`instances` are places among the whole's. `columns` (classes,) say where each class is in the truths that will be read.
"""

from dataclasses import replace
from typing import TypeAlias, TypeVar

from workbench.arrays import Array
from workbench.rules.atoms import ClassLeaf, GivenLeaf, TupleLeaf, as_slice
from workbench.rules.grounding import Block, Body, Leaf, Nested
from workbench.rules.quadratic import Quadratic

Node: TypeAlias = Block | Body | Quadratic
N = TypeVar("N", bound=Node)


def _narrowed_leaf(leaf: Leaf, instances: Array, columns: Array) -> Leaf:
    match leaf:
        case ClassLeaf():
            return leaf.in_classes(columns[leaf.classes[instances]])
        case TupleLeaf():
            return replace(leaf, instances=len(instances))
        case GivenLeaf():
            return GivenLeaf(leaf.values[:, as_slice(instances)])
    return Nested(narrowed(leaf.block, instances, columns), leaf.group)


def narrowed(node: N, instances: Array, columns: Array) -> N:
    if isinstance(node, Quadratic):
        return replace(node, leaves=[leaf.in_classes(columns[leaf.classes[instances]]) for leaf in node.leaves])
    if isinstance(node, Block):
        counts = None if node.n is None else node.n[instances]
        return replace(node, body=narrowed(node.body, instances, columns), n=counts)
    assert isinstance(node, Body)
    branches = [
        replace(branch, leaves=[_narrowed_leaf(leaf, instances, columns) for leaf in branch.leaves])
        for branch in node.branches
    ]
    return replace(node, shape=(node.shape[0], len(instances)), branches=branches)


def cells_in_an_instance(node: Block | Body) -> int:
    """The truths of atoms that are read to evaluate one instance."""
    body = node.body if isinstance(node, Block) else node
    nested = [leaf.block for branch in body.branches for leaf in branch.leaves if isinstance(leaf, Nested)]
    atoms = max((len(branch.leaves) for branch in body.branches), default=1)
    return body.shape[0] * max(atoms, 1) + sum(map(cells_in_an_instance, nested))
