"""Nearest neighbours among many documents: an index proposes candidates, and their true similarities rank them."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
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


def _largest_in_rows(matrix: Sparse, count: int) -> Sparse:
    """Changes the matrix, so that each row keeps only its `count` largest entries by size."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        entries = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        entries[np.argpartition(-np.abs(entries), count)[count:]] = 0
    matrix.eliminate_zeros()
    return matrix


def _by_words(values: Sparse, count: int) -> Proposer:
    """Compares a document only with the champions of its words: for each, the √N documents in which it weighs most."""
    champions = _largest_in_rows(values.T.tocsr(), math.isqrt(values.shape[0]))

    def best_for(documents: Sparse) -> Sparse:
        products = documents @ champions
        np.maximum(products.data, 0, out=products.data)
        return _largest_in_rows(products, count)

    def propose(rows: slice) -> Sparse:
        block = values[rows]
        step = math.ceil(block.shape[0] / cores())
        parts = (block[start : start + step] for start in range(0, block.shape[0], step))
        with ThreadPoolExecutor(cores()) as threads:
            return sparse.vstack(list(threads.map(best_for, parts)), format="csr")

    return propose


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


def can_approximate(points: FeatureMatrix) -> bool:
    """Dense features need usearch, which the workbench installs without where that has no release."""
    return not points.dense_part.shape[1] or find_spec("usearch") is not None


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
