"""Finding equal rows in two tables of whole numbers, without comparing every pair. A table is a list of columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.arrays import Array

ABSENT = -1
_LARGEST_KEY = 2**62


def row_keys(columns: Sequence[Array]) -> Array:
    """One number for each row, which compares as the rows do: (rows,)."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        size = int(column.max(initial=0)) + 1
        would_overflow = int(keys.max(initial=0)) >= _LARGEST_KEY // size
        if would_overflow:
            _, keys = np.unique(keys, return_inverse=True)
        keys = keys * size + column
    return keys


def distinct_rows(tuples: Array) -> Array:
    """The rows of a (rows, columns) array, each once, in ascending order."""
    _, first = np.unique(row_keys(list(tuples.T)), return_index=True)
    return np.asarray(tuples[first])


def _shared_keys(left: Sequence[Array], right: Sequence[Array]) -> list[Array]:
    keys = row_keys([np.concatenate(pair) for pair in zip(left, right, strict=True)])
    return np.split(keys, [len(left[0])])


def look_up(left: Sequence[Array], right: Sequence[Array]) -> Array:
    """For each left row, the right row that equals it, or `ABSENT`. The right rows must be distinct."""
    left_keys, right_keys = _shared_keys(left, right)
    return np.asarray(pd.Index(right_keys).get_indexer(left_keys))


@dataclass(frozen=True, eq=False)
class Join:
    """Row i on the left equals the right rows `order[starts[i] : starts[i] + counts[i]]`."""

    order: Array
    starts: Array
    counts: Array

    @staticmethod
    def of(left: Sequence[Array], right: Sequence[Array]) -> "Join":
        left_keys, right_keys = _shared_keys(left, right)
        order = np.argsort(right_keys, kind="stable")
        ascending = right_keys[order]
        starts = np.searchsorted(ascending, left_keys, "left")
        return Join(order, starts, np.searchsorted(ascending, left_keys, "right") - starts)

    @property
    def size(self) -> int:
        """The number of equal pairs, which is known before they are made."""
        return int(self.counts.sum(dtype=np.int64))

    def pairs(self) -> tuple[Array, Array]:
        """The left and the right row of each equal pair, ordered by left row and then by right row."""
        left = np.repeat(np.arange(len(self.counts)), self.counts)
        earlier_pairs = np.cumsum(self.counts) - self.counts
        return left, self.order[np.arange(len(left)) + (self.starts - earlier_pairs)[left]]
