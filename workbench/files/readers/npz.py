"""Sparse graphs in `.npz`, as Cora-ML is published. Pickled entries are never loaded."""

import io
from typing import Any

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import CITE
from workbench.corpus.limits import MAX_DOCUMENTS
from workbench.corpus.text import Matrix
from workbench.errors import DataError, LimitError
from workbench.files.draft import Draft, Links, Records
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables.cells import cell_text
from workbench.files.tables.documents import LARGEST_VALUE

FORMAT = "npz"


def recognises(source: Source) -> bool:
    return bool(source.members) and all(name.endswith(".npy") for name in source.members)


def _matrix(arrays: dict[str, Array], name: str, file: str) -> Sparse | None:
    for prefix in (f"{name}_matrix.", f"{name}_"):
        if f"{prefix}indptr" in arrays:
            data, indices, indptr, shape = (arrays[prefix + part] for part in ("data", "indices", "indptr", "shape"))
            if max(shape) > 5 * MAX_DOCUMENTS:
                size = f"{name} is {shape[0]:,} by {shape[1]:,}, and a side may be {5 * MAX_DOCUMENTS:,}"
                raise LimitError(f"{size}: use a part of it", file)
            matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape), dtype=np.float32)
            matrix.check_format(full_check=True)
            return matrix
    return sparse.csr_array(arrays[f"{name}_matrix"], dtype=np.float32) if f"{name}_matrix" in arrays else None


def _names(arrays: dict[str, Array], key: str, count: int, prefix: str = "") -> list[str]:
    """The names under `key`, of which there must be `count` or more; or else numbers after a prefix."""
    if key not in arrays:
        return [f"{prefix}{index}" for index in range(count)]
    names = [cell_text(name).strip() for name in arrays[key].tolist()]
    if len(names) < count or not all(names):
        raise ValueError(f"{key} does not name all {count} of its items")
    return names


def _labels(arrays: dict[str, Any], file: str) -> list[list[str]] | None:
    """From a name or a number for each node, or from a matrix of nodes by classes."""
    marks = _matrix(arrays, "labels", file)
    if marks is None and "labels" not in arrays:
        return None
    if marks is not None:
        numbers = sparse.lil_array(marks).rows.tolist()
    elif arrays["labels"].ndim == 2 and arrays["labels"].shape[1] > 1:
        numbers = sparse.lil_array(arrays["labels"]).rows.tolist()
    elif arrays["labels"].dtype.kind in "US":
        return [[cell_text(label)] if label else [] for label in arrays["labels"].ravel().tolist()]
    else:
        numbers = [[int(label)] if label >= 0 else [] for label in arrays["labels"].ravel()]
    names = _names(arrays, "class_names", 0)
    return [[names[number] if names else str(number) for number in row] for row in numbers]


def _arrays(source: Source, draft: Draft) -> dict[str, Array]:
    arrays = {}
    pickled = []
    with np.load(io.BytesIO(source.data), allow_pickle=False) as archive:
        for key in archive.files:
            try:
                arrays[key] = archive[key]
            except ValueError:
                pickled.append(key)
    draft.report("pickled or damaged entries, not loaded", pickled, source.name)
    return arrays


def _node_count(links: Sparse | None, features: Sparse | None, labels: list[list[str]] | None, file: str) -> int:
    sizes = set()
    if links is not None:
        sizes.update(links.shape)
    if features is not None:
        sizes.add(features.shape[0])
    if len(sizes) != 1 or (labels and len(labels) not in sizes):
        raise DataError(
            "it needs adj_matrix or attr_matrix, and they and the labels must agree on the number of nodes", file
        )
    return int(sizes.pop())


def _vectors(features: Sparse, arrays: dict[str, Array], file: str) -> Matrix:
    if not (np.abs(features.data) < LARGEST_VALUE).all():
        raise DataError("attr_matrix holds a value that is not a finite number", file)
    width = features.shape[1]
    return Matrix(features, tuple(_names(arrays, "attr_names", width, "w")[:width]))


def read(source: Source, draft: Draft) -> None:
    draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    with source.parsing(FORMAT):
        arrays = _arrays(source, draft)
        links = _matrix(arrays, "adj", source.name)
        features = _matrix(arrays, "attr", source.name)
        labels = _labels(arrays, source.name)
        size = _node_count(links, features, labels, source.name)
        ids = _names(arrays, "node_names", size)[:size]
        vectors = None if features is None else _vectors(features, arrays, source.name)
    draft.records.append(Records(source.name, range(1, size + 1), ids, labels, vectors=vectors))
    if links is not None:
        citing, cited = links.nonzero()
        draft.links.append(Links(source.name, [ids[node] for node in citing], [ids[node] for node in cited], CITE))
