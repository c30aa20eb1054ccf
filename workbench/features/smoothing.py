"""Smoothing over links: H ← 0.9·Ŝ·H + 0.1·X, with Ŝ the symmetrically normalised adjacency with self-loops."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from workbench.arrays import Array, Sparse
from workbench.features.neighbours import normalised
from workbench.hardware import cores

KEPT_PER_HOP = 0.9
_CELLS_PER_THREAD = 200_000
_MAX_THREADS = 4


class Smoother:
    """A symmetric linear map on (documents, columns), which leaves a document without links as it is."""

    def __init__(self, links: Sparse, hops: int) -> None:
        looped = links + sparse.eye_array(links.shape[0], dtype=np.float32)
        step = normalised(looped) * np.float32(KEPT_PER_HOP)
        self._hops = hops
        self._order = reverse_cuthill_mckee(step, symmetric_mode=True)  # puts linked documents close in memory
        self._inverse_order = np.argsort(self._order)
        step = step[self._order][:, self._order].sorted_indices()
        self._whole = [(slice(None), step)]
        threads = min(cores(), _MAX_THREADS)
        band_ends = np.searchsorted(step.indptr, np.linspace(0, step.nnz, threads + 1))
        self._bands = [(slice(start, end), step[start:end]) for start, end in pairwise(band_ends)]

    def __call__(self, values: Array) -> Array:
        """A large problem is shared among threads, with the same result."""
        smoothed = values.take(self._order, axis=0)
        own_part = smoothed * (1 - KEPT_PER_HOP)
        following = np.empty_like(smoothed)

        def hop(band: tuple[slice, Sparse]) -> None:
            rows, step = band
            np.add(step @ smoothed, own_part[rows], out=following[rows])

        worth_threads = values.size >= _CELLS_PER_THREAD * len(self._bands)
        with ThreadPoolExecutor(len(self._bands)) as pool:
            for _ in range(self._hops):
                list(pool.map(hop, self._bands) if worth_threads else map(hop, self._whole))
                smoothed, following = following, smoothed
        return np.asarray(smoothed.take(self._inverse_order, axis=0))
