"""Nearest neighbours among many documents: an index proposes candidates, and their true similarities rank them."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.features.matrix import FeatureMatrix
from workbench.features.neighbours import Nearest
from workbench.hardware import cores
from workbench.steps import Progress, Work

_CANDIDATES_PER_NEIGHBOUR = 1.5
_BREADTH = 40  # of the search that places a document in the HNSW graph
_BLOCK = 500  # documents whose neighbours are found together

Proposer: TypeAlias = Callable[[slice], Sparse]
"""From some documents to their candidates, as the non-zero cells of (those documents, all documents)."""


def _by_words(values: Sparse, count: int) -> Proposer:
    """Compares a document only with the champions of its words: for each, the √N documents in which it weighs most."""
    from sparse_dot_topn import sp_matmul_topn

    holders = values.T.tocsr()
    champions = math.isqrt(values.shape[0])
    for word in np.flatnonzero(np.diff(holders.indptr) > champions):
        weights = holders.data[holders.indptr[word] : holders.indptr[word + 1]]
        weights[np.argpartition(-np.abs(weights), champions)[champions:]] = 0
    holders.eliminate_zeros()
    index = sparse.csr_matrix(holders)
    return lambda rows: sparse.csr_array(
        sp_matmul_topn(sparse.csr_matrix(values[rows]), index, count, n_threads=cores())
    )


def _by_vectors(vectors: Array, count: int, by_distance: bool) -> Work[Proposer]:
    """An HNSW graph. One thread builds it, so that it is the same every time."""
    from usearch.index import BatchMatches, Index

    size = len(vectors)
    index = Index(ndim=vectors.shape[1], metric="l2sq" if by_distance else "ip", dtype="f32", expansion_add=_BREADTH)
    for start in range(0, size, _BLOCK):
        yield Progress(f"Indexing documents: {start:,} of {size:,}", start / size)
        index.add(np.arange(start, min(start + _BLOCK, size)), vectors[start : start + _BLOCK], threads=1)

    def propose(rows: slice) -> Sparse:
        matches = index.search(vectors[rows], count, threads=cores())
        found = [own.keys for own in matches] if isinstance(matches, BatchMatches) else [matches.keys]
        cells = (np.repeat(np.arange(len(found)), list(map(len, found))), np.concatenate(found).astype(np.int64))
        return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(found), size))

    return propose


def _pair_similarities(points: FeatureMatrix, first: Array, second: Array, by_distance: bool) -> Array:
    """As `neighbours.similarities`, for these pairs alone: (pairs,)."""
    products = (points.sparse_part[first] * points.sparse_part[second]).sum(axis=1)
    products += np.einsum("ij,ij->i", points.dense_part[first], points.dense_part[second])
    if not by_distance:
        return np.asarray(products)
    squared_distances = points.squared_lengths[first] + points.squared_lengths[second] - 2 * products
    return np.asarray(1 / (1 + np.maximum(squared_distances, 0)))


def approximate_nearest(points: FeatureMatrix, most: int, by_distance: bool) -> Work[Nearest]:
    """The sparse and the dense features each propose their own candidates."""
    size = len(points)
    count = round(_CANDIDATES_PER_NEIGHBOUR * most) + 1  # a document is among its own
    proposers = []
    if points.sparse_part.shape[1]:
        proposers.append(_by_words(points.sparse_part, count))
    if points.dense_part.shape[1]:
        proposers.append((yield from _by_vectors(points.dense_part, count, by_distance)))

    def ranked(start: int, candidates: Sparse) -> Nearest:
        rows, others = candidates.nonzero()
        similarities = _pair_similarities(points, start + rows, others, by_distance)
        similarities[start + rows == others] = 0
        return Nearest.among(candidates.shape[0], most, rows, others, np.maximum(similarities, 0))

    ranking = []
    with ThreadPoolExecutor(cores()) as threads:
        for start in range(0, size, _BLOCK):
            yield Progress(f"Finding similar documents: {start:,} of {size:,}", start / size)
            candidates = sum(abs(propose(slice(start, start + _BLOCK))) for propose in proposers)
            ranking.append(threads.submit(ranked, start, candidates))
    return Nearest.stacked([part.result() for part in ranking])
