"""Sparse graphs in `.npz`, as Cora-ML is published. Pickled entries are never loaded."""

import io
from typing import Any

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.text import Matrix
from workbench.errors import DataError, LimitError
from workbench.files.assembly import MAX_DOCUMENTS
from workbench.files.draft import Draft, Links, Records
from workbench.files.readers.cells import cell_text
from workbench.files.sources import Source

FORMAT = "npz"


def recognises(source: Source) -> bool:
    return bool(source.members) and all(name.endswith(".npy") for name in source.members)


def _matrix(arrays: dict[str, Array], name: str, file: str) -> Sparse | None:
    for prefix in (f"{name}_matrix.", f"{name}_"):
        if f"{prefix}indptr" in arrays:
            data, indices, indptr, shape = (arrays[prefix + part] for part in ("data", "indices", "indptr", "shape"))
            if max(shape) > 5 * MAX_DOCUMENTS:
                raise LimitError(f"{name} is {shape[0]:,} by {shape[1]:,}, which is too large", file)
            matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape), dtype=np.float32)
            matrix.check_format(full_check=True)
            return matrix
    return sparse.csr_array(arrays[f"{name}_matrix"], dtype=np.float32) if f"{name}_matrix" in arrays else None


def _names(arrays: dict[str, Array], key: str, count: int, prefix: str = "") -> list[str]:
    names = (
        [cell_text(name).strip() for name in arrays[key].tolist()]
        if key in arrays
        else [f"{prefix}{i}" for i in range(count)]
    )
    if len(names) < count or not all(names):
        raise ValueError(f"{key} does not name all {count} of its items")
    return names


def _labels(arrays: dict[str, Any], file: str) -> list[list[str]] | None:
    marks = _matrix(arrays, "labels", file)
    if marks is None and "labels" not in arrays:
        return None
    if marks is None and arrays["labels"].dtype.kind == "U":
        return [[cell_text(label)] if label else [] for label in arrays["labels"].tolist()]
    if marks is None and arrays["labels"].ndim == 1:
        numbers = [[int(label)] if label >= 0 else [] for label in arrays["labels"]]
    else:
        numbers = sparse.lil_array(arrays["labels"] if marks is None else marks).rows.tolist()
    names = _names(arrays, "class_names", 0)
    return [[names[number] if names else str(number) for number in row] for row in numbers]


def _read(source: Source, draft: Draft) -> None:
    arrays, pickled = {}, []
    with np.load(io.BytesIO(source.data), allow_pickle=False) as archive:
        for key in archive.files:
            try:
                arrays[key] = archive[key]
            except ValueError:
                pickled.append(key)
    draft.report("pickled or damaged entries, not loaded", pickled, source.name)
    links, features, labels = (
        _matrix(arrays, "adj", source.name),
        _matrix(arrays, "attr", source.name),
        _labels(arrays, source.name),
    )
    sizes = {*(links.shape if links is not None else ()), *(features.shape[:1] if features is not None else ())}
    if len(sizes | ({len(labels)} if labels else set())) != 1 or not sizes:
        raise DataError(
            "it needs adj_matrix or attr_matrix, and they and the labels must agree on the number of nodes", source.name
        )
    if features is not None and not (np.abs(features.data) < 1e30).all():
        raise DataError("attr_matrix holds a value that is not a finite number", source.name)
    size = sizes.pop()
    ids = _names(arrays, "node_names", size)[:size]
    vectors = (
        None
        if features is None
        else Matrix(features, tuple(_names(arrays, "attr_names", features.shape[1], "w")[: features.shape[1]]))
    )
    draft.records.append(Records(source.name, range(1, size + 1), ids, labels, vectors=vectors))
    if links is not None:
        citing, cited = ([ids[node] for node in ends] for ends in links.nonzero())
        draft.links.append(Links(source.name, citing, cited, citations=True))
    draft.preview(source.name, FORMAT, "documents")


def read(sources: list[Source], draft: Draft) -> None:
    for source in sources:
        with source.parsing(FORMAT):
            _read(source, draft)
