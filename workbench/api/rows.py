"""scikit-learn's `X` as documents: a list of texts, or a matrix with a row for each."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from workbench.corpus.documents import Documents
from workbench.corpus.text import Matrix, TextOptions
from workbench.files.joining import extended

_TEXT = "text"


def texts_in(rows: Any) -> tuple[str, ...] | None:
    """The texts, if `rows` is a sequence or a single column of them. A missing text counts as empty."""
    if isinstance(rows, list | tuple):
        column = pd.Series(rows, dtype=object)
    elif isinstance(rows, np.ndarray | pd.Series | pd.DataFrame) and rows.shape[1:] in ((), (1,)):
        column = pd.Series(np.asarray(rows, object).ravel(), dtype=object)
    else:
        return None
    if pd.api.types.infer_dtype(column, skipna=True) != "string":
        return None
    return tuple(column.where(column.notna(), ""))


def text_documents(texts: tuple[str, ...]) -> Documents:
    return Documents(ids=_numbered(len(texts)), columns={_TEXT: texts}, options=TextOptions((_TEXT,)))


def matrix_documents(matrix: Any, names: tuple[str, ...] | None) -> Documents:
    """A dense matrix holds measurements. A sparse one holds words or, if any value is negative, coordinates.

    `names` are those of a DataFrame's columns, which rules can then test, as in `x.age > 30`.
    """
    columns = {}
    if not sparse.issparse(matrix):
        kind = "numbers"
        columns = {name: tuple(map(str, matrix[:, at].tolist())) for at, name in enumerate(names or ())}
    elif matrix.min() < 0:
        kind = "coordinates"
    else:
        kind = "words"
    names = names or tuple(f"x{at}" for at in range(matrix.shape[1]))
    return Documents(
        ids=_numbered(matrix.shape[0]),
        columns=columns,
        options=TextOptions(merge_plurals=False),
        vectors=Matrix(_compressed(matrix), names),
        vector_kind=kind,
    )


def joined(known: Documents, new: Documents) -> Documents:
    """The known documents and then the new ones, which are read in the same way."""
    blank = ("",) * len(new)
    added = replace(new, columns={name: new.columns.get(name, blank) for name in known.columns})
    return replace(extended(known, added, known.relations), ids=_numbered(len(known) + len(new)))


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def _compressed(matrix: Any) -> sparse.csr_array:
    """A copy in the engine's form: single precision, and no stored zeros."""
    values = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    values.sum_duplicates()
    values.eliminate_zeros()
    return values
