"""Nearest-neighbour graphs: symmetrised by union, without self-loops, with ties broken by a seed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.features.matrix import FeatureMatrix

_BLOCK_CELLS = 8_000_000


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each node, its nearest `others` in order and their `similarities`: (nodes, most). Those of 0 fill a short row."""

    others: Array
    similarities: Array

    @staticmethod
    def among(nodes: int, most: int, rows: Array, others: Array, similarities: Array) -> "Nearest":
        """The best of some pairs, which are in order of row. The earlier of two equals wins."""
        ranked = np.lexsort((-similarities, rows))
        rank_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
        is_kept = rank_in_row < most
        nearest = Nearest(np.zeros((nodes, most), np.int32), np.zeros((nodes, most), np.float32))
        nearest.others[rows[is_kept], rank_in_row[is_kept]] = others[ranked[is_kept]]
        nearest.similarities[rows[is_kept], rank_in_row[is_kept]] = similarities[ranked[is_kept]]
        return nearest

    @staticmethod
    def stacked(parts: list["Nearest"]) -> "Nearest":
        return Nearest(np.vstack([part.others for part in parts]), np.vstack([part.similarities for part in parts]))

    def graph(self, k: int) -> Sparse:
        """Joins each node to its k most similar, weighted by similarity. A pair with none above 0 is never joined."""
        size = len(self.others)
        rows, ranks = np.nonzero(self.similarities[:, :k] > 0)
        graph = sparse.csr_array((self.similarities[rows, ranks], (rows, self.others[rows, ranks])), (size, size))
        return graph.maximum(graph.T).tocsr()


def exact_nearest(similarities: Callable[[slice], Array], size: int, most: int, seed: int = 0) -> Nearest:
    """By comparing all pairs. `similarities(rows)` gives a dense block of rows, so the whole matrix never has to exist."""
    most = min(most, size - 1)
    if most < 1:
        return Nearest(np.zeros((size, 0), np.int32), np.zeros((size, 0), np.float32))
    order = np.random.default_rng(seed).permutation(size)
    step = max(1, _BLOCK_CELLS // size)
    parts = []
    for start in range(0, size, step):
        block = np.array(similarities(slice(start, start + step)), np.float32)
        block[np.arange(len(block)), start + np.arange(len(block))] = 0
        block = block.take(order, axis=1)
        least_kept = np.partition(block, size - most, axis=1)[:, [size - most]]
        rows, columns = np.nonzero(block >= np.maximum(least_kept, np.finfo(np.float32).tiny))
        parts.append(Nearest.among(len(block), most, rows, order[columns], block[rows, columns]))
    return Nearest.stacked(parts)


def similarities(points: FeatureMatrix, others: FeatureMatrix, by_distance: bool) -> Array:
    """(points, others): 1 / (1 + squared distance), or else the cosine of rows that have unit length."""
    return 1 / (1 + points.squared_distances(others)) if by_distance else points.inner_products(others)


def normalised(adjacency: Sparse) -> Sparse:
    """D^-½ W D^-½, with empty rows left empty."""
    degree = adjacency.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degree > 0, degree, 1)))
    return sparse.csr_array(scale @ adjacency @ scale, dtype=adjacency.dtype)
