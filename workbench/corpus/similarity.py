"""Nearest-neighbour graphs: symmetrised by union, without self-loops, with ties broken by a seed."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse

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
        bound = np.maximum(np.sort(block, axis=1)[:, [size - k]], np.finfo(np.float32).tiny)
        rows, columns = np.nonzero(block >= bound)
        ranked = np.lexsort((-block[rows, columns], rows))
        kept = ranked[np.arange(len(rows)) - np.searchsorted(rows, rows) < k]
        rows, columns = rows[kept], columns[kept]
        blocks.append(sparse.csr_array((block[rows, columns], (rows, order[columns])), shape=block.shape))
    graph = sparse.vstack(blocks, format="csr")
    return graph.maximum(graph.T).tocsr()


def squared_distances(a: Sparse, b: Sparse) -> Array:
    from sklearn.metrics.pairwise import euclidean_distances

    distances: Array = euclidean_distances(a, b, squared=True)
    return distances


def feature_graph(features: Sparse, k: int, cosine: bool) -> Sparse:
    """By cosine for rows of words, which have unit length; otherwise by 1 / (1 + squared distance)."""
    size = features.shape[0]
    if cosine:
        transposed = features.T.tocsr()
        return neighbour_graph(lambda rows: (features[rows] @ transposed).toarray(), size, k)
    points = features.toarray() if features.nnz > 0.2 * np.prod(features.shape) else features
    return neighbour_graph(lambda rows: 1 / (1 + squared_distances(points[rows], points)), size, k)


def normalised(adjacency: Sparse) -> Sparse:
    """D^-½ W D^-½, with empty rows left empty."""
    degree = adjacency.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degree > 0, degree, 1)))
    return sparse.csr_array(scale @ adjacency @ scale, dtype=adjacency.dtype)
