"""Nearest-neighbour graphs: symmetrised by union, without self-loops, with ties broken by a seed."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.features.matrix import FeatureMatrix

_BLOCK_CELLS = 8_000_000


def neighbour_graph(similarities: Callable[[slice], Array], size: int, k: int, seed: int = 0) -> Sparse:
    """Joins each node to its k most similar, weighted by similarity. A pair with none above 0 is never joined.

    `similarities(rows)` gives a dense block of rows, so the whole matrix never has to exist.
    """
    k = min(k, size - 1)
    if k < 1:
        return sparse.csr_array((size, size), dtype=np.float32)
    order = np.random.default_rng(seed).permutation(size)
    step = max(1, _BLOCK_CELLS // size)
    blocks = []
    for start in range(0, size, step):
        block = np.array(similarities(slice(start, start + step)), np.float32)
        block[np.arange(len(block)), start + np.arange(len(block))] = 0
        block = block[:, order]
        kth_largest = np.partition(block, size - k, axis=1)[:, [size - k]]
        rows, columns = np.nonzero(block >= np.maximum(kth_largest, np.finfo(np.float32).tiny))
        ranked = np.lexsort((-block[rows, columns], rows))
        rank_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = ranked[rank_in_row < k]
        weights = block[rows[kept], columns[kept]]
        blocks.append(sparse.csr_array((weights, (rows[kept], order[columns[kept]])), shape=block.shape))
    graph = sparse.vstack(blocks, format="csr")
    return graph.maximum(graph.T).tocsr()


def similarities(points: FeatureMatrix, others: FeatureMatrix, by_distance: bool) -> Array:
    """(points, others): 1 / (1 + squared distance), or else the cosine of rows that have unit length."""
    return 1 / (1 + points.squared_distances(others)) if by_distance else points.inner_products(others)


def normalised(adjacency: Sparse) -> Sparse:
    """D^-½ W D^-½, with empty rows left empty."""
    degree = adjacency.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degree > 0, degree, 1)))
    return sparse.csr_array(scale @ adjacency @ scale, dtype=adjacency.dtype)
