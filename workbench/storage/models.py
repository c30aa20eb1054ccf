"""A model's features and machine as the header entries and arrays of a bundle."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.text import EncoderId
from workbench.features.blocks import CoordinateBlock, IdentityBlock, KeywordBlock, NumberBlock, WordBlock
from workbench.features.embeddings import EmbeddingBlock
from workbench.features.matrix import FeatureMatrix
from workbench.learning.machines import ExpansionMachine, GraphMachine, KernelMachine, NeighbourMachine
from workbench.learning.model import Outcome
from workbench.learning.refinement import Refinement
from workbench.training.relations import HeldOutTuples

# The names under which parts are saved. They and the parts' field names belong to the format.
_KINDS: dict[str, type] = {
    "words": WordBlock,
    "keywords": KeywordBlock,
    "meaning": EmbeddingBlock,
    "encoder": EncoderId,
    "numbers": NumberBlock,
    "coordinates": CoordinateBlock,
    "identities": IdentityBlock,
    "feature matrix": FeatureMatrix,
    "linear machine": KernelMachine,
    "graph machine": GraphMachine,
    "expansion machine": ExpansionMachine,
    "neighbour machine": NeighbourMachine,
    "refinement": Refinement,
    "outcome": Outcome,
    "held-out tuples": HeldOutTuples,
}
_SPARSE = "sparse matrix"
SPARSE_ARRAYS = ("data", "indices", "indptr")
_KIND_OF = {part: kind for kind, part in _KINDS.items()}


class Parts:
    """Dataclasses of plain values, arrays and other parts, by name. The values go in `header`, and the arrays in `arrays`.

    A field of the part `name` is called `name.field`.
    """

    def __init__(self, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        self.header = header
        self.arrays = arrays

    def put(self, name: str, part: Any) -> None:
        if sparse.issparse(part):
            self._put_sparse(name, part)
            return
        self.header[name] = {"kind": _KIND_OF[type(part)]}
        for field in fields(part):
            value = getattr(part, field.name)
            if isinstance(value, np.ndarray):
                self.arrays[f"{name}.{field.name}"] = value
            elif type(value) in _KIND_OF or sparse.issparse(value):
                self.put(f"{name}.{field.name}", value)
            elif isinstance(value, dict):  # of arrays, by name
                self.header[name][field.name] = {key: f"{name}.{field.name}{at}" for at, key in enumerate(value)}
                self.arrays.update(zip(self.header[name][field.name].values(), value.values(), strict=True))
            else:
                self.header[name][field.name] = value

    def get(self, name: str) -> Any:
        if name in self.arrays:
            return self.arrays[name]
        values = tuples(self.header[name])
        kind = values.pop("kind")
        if kind == _SPARSE:
            return sparse_matrix([self.arrays[f"{name}.{array}"] for array in SPARSE_ARRAYS], values["shape"])
        for field in fields(_KINDS[kind]):
            if isinstance(values.get(field.name), dict):
                values[field.name] = {key: self.arrays[saved] for key, saved in values[field.name].items()}
            elif field.name not in values and field.default_factory is not dict:
                values[field.name] = self.get(f"{name}.{field.name}")
        return _KINDS[kind](**values)

    def _put_sparse(self, name: str, matrix: Sparse) -> None:
        self.header[name] = {"kind": _SPARSE, "shape": matrix.shape}
        for array in SPARSE_ARRAYS:
            self.arrays[f"{name}.{array}"] = getattr(matrix, array)


def sparse_matrix(arrays: list[Array], shape: tuple[int, int]) -> Sparse:
    """From its saved `SPARSE_ARRAYS`. Raises ValueError if they are damaged, where compiled code would crash."""
    matrix = sparse.csr_array(tuple(arrays), shape)
    matrix.check_format(full_check=True)
    return matrix


def tuples(values: dict[str, Any]) -> dict[str, Any]:
    """With JSON's lists as tuples again."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
