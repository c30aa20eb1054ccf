"""A matrix of features that is sparse in some columns and dense in the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """(documents, features). The sparse columns come first, and either part may have none."""

    sparse_part: Sparse
    dense_part: Array

    @staticmethod
    def of(*parts: Array | Sparse) -> "FeatureMatrix":
        """Matrices over the same documents side by side, of which the sparse ones must come first."""
        size = parts[0].shape[0]
        sparse_parts = [part for part in parts if sparse.issparse(part)] or [sparse.csr_array((size, 0))]
        dense_parts = [part for part in parts if not sparse.issparse(part)] or [np.zeros((size, 0), np.float32)]
        dense_part = dense_parts[0] if len(dense_parts) == 1 else np.hstack(dense_parts)
        return FeatureMatrix(sparse.hstack(sparse_parts, format="csr", dtype=np.float32), dense_part)

    def __len__(self) -> int:
        return len(self.dense_part)

    @property
    def width(self) -> int:
        return int(self.sparse_part.shape[1] + self.dense_part.shape[1])

    def __getitem__(self, rows: Array | Sequence[int] | slice) -> "FeatureMatrix":
        return FeatureMatrix(self.sparse_part[rows], self.dense_part[rows])

    def in_double_precision(self) -> "FeatureMatrix":
        return FeatureMatrix(self.sparse_part.astype(np.float64), self.dense_part.astype(np.float64))

    def joined(self) -> Array | Sparse:
        """As one matrix, for libraries that take no other: dense if there is no sparse column."""
        if not self.sparse_part.shape[1]:
            return self.dense_part
        return sparse.hstack([self.sparse_part, sparse.csr_array(self.dense_part)], format="csr")

    @cached_property
    def _sparse_transposed(self) -> Sparse:
        return self.sparse_part.T.tocsr()

    def times(self, weights: Array) -> Array:
        """X · W, from (features, classes) to (documents, classes)."""
        boundary = self.sparse_part.shape[1]
        if not boundary:
            return np.asarray(self.dense_part @ weights)
        product: Array = self.sparse_part @ weights[:boundary]
        if self.dense_part.shape[1]:
            product += self.dense_part @ weights[boundary:]
        return product

    def transposed_times(self, values: Array) -> Array:
        """Xᵀ · V, from (documents, classes) to (features, classes)."""
        if not self.dense_part.shape[1]:
            return np.asarray(self.sparse_part.T @ values)
        return np.vstack([self.sparse_part.T @ values, self.dense_part.T @ values])

    def inner_products(self, other: "FeatureMatrix") -> Array:
        """x · y for each row x here and y there: (these documents, the others)."""
        if not self.sparse_part.shape[1]:
            return np.asarray(self.dense_part @ other.dense_part.T)
        products: Array = (self.sparse_part @ other._sparse_transposed).toarray()
        if self.dense_part.shape[1]:
            products += self.dense_part @ other.dense_part.T
        return products

    @cached_property
    def squared_lengths(self) -> Array:
        """‖x‖² for each row: (documents,)."""
        return np.asarray((self.sparse_part * self.sparse_part).sum(axis=1) + (self.dense_part**2).sum(axis=1))

    def squared_distances(self, other: "FeatureMatrix") -> Array:
        """‖x − y‖² for each row x here and y there: (these documents, the others)."""
        distances = -2 * self.inner_products(other)
        distances += self.squared_lengths[:, None]
        distances += other.squared_lengths
        return np.asarray(np.maximum(distances, 0))
