"""Features of the things in any domain, and of tuples of them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.domains import Domain
from workbench.corpus.joins import Join
from workbench.corpus.model import Corpus
from workbench.corpus.text import TextOptions
from workbench.features.blocks import fit_features
from workbench.features.space import space_of
from workbench.features.words import Words

MAX_ATTRIBUTE_VALUES = 20  # a relation to so few distinct things is an attribute, such as a phase or a rank
MAX_PRODUCT_CELLS = 20_000_000


def _unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix)


def _from_columns(domain: Domain, corpus: Corpus) -> Sparse:
    """The documents' own features. In another domain, a column of numbers is a measurement and any other is text."""
    if isinstance(domain, Documents):
        space = space_of(corpus)
        return sparse.csr_array((len(domain), 0) if space.features.only_identities else space.points.joined())
    filled = {name: np.array(cells) != "" for name, cells in domain.columns.items()}
    numbers = tuple(name for name in domain.columns if not np.isnan(domain.numbers(name)[filled[name]]).any())
    texts = tuple(name for name in domain.columns if name not in numbers)
    described = Documents(domain.ids, domain.columns, options=TextOptions(texts, numbers))
    words = Words(described)
    features = fit_features(described, words)
    return sparse.csr_array((len(domain), 0) if features.only_identities else features.transform(described).joined())


def _from_facts(domain: Domain, corpus: Corpus) -> Iterator[Sparse]:
    """Which places of which given predicates each thing stands in, and its value of each attribute."""
    for fact in (fact.affirmed for fact in corpus.facts):
        for place in (place for place, name in enumerate(fact.signature) if name == domain.name):
            things = fact.tuples[:, place]
            takes_part = np.zeros(len(domain), np.float32)
            np.maximum.at(takes_part, things, fact.truths)
            yield sparse.csr_array(takes_part[:, None])
            if len(fact.signature) == 2:
                values, value = np.unique(fact.tuples[:, 1 - place], return_inverse=True)
                if len(values) <= MAX_ATTRIBUTE_VALUES:
                    yield sparse.csr_array((fact.truths, (things, value)), shape=(len(domain), len(values)))


def thing_features(domain: Domain, corpus: Corpus) -> Sparse:
    """(things, features), in rows of unit length or 0. `corpus` must hold no fact of a learned predicate."""
    from_facts = sparse.hstack([sparse.csr_array((len(domain), 0)), *_from_facts(domain, corpus)], format="csr")
    return _unit_rows(sparse.hstack([_unit_rows(_from_columns(domain, corpus)), _unit_rows(from_facts)], format="csr"))


def with_constant_and_identity(features: Sparse) -> Sparse:
    """Features whose kernel is (1 + x · y + [x is y]) / 3.

    In a product of such kernels, the constants let each argument count by itself, and the identities let a thing with no
    features be told from another.
    """
    size = features.shape[0]
    parts = [sparse.csr_array(np.ones((size, 1))), features, sparse.eye_array(size, format="csr")]
    return sparse.hstack(parts, format="csr", dtype=np.float32) / np.float32(np.sqrt(3))


def _strongest(matrix: Sparse, most: int) -> Sparse:
    """With only the `most` largest cells of each row."""
    cells = matrix.tocoo()
    order = np.lexsort((-np.abs(cells.data), cells.row))
    kept = order[np.arange(len(order)) - matrix.indptr[cells.row[order]] < most]
    return sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), shape=matrix.shape)


def _row_products(left: Sparse, right: Sparse) -> Sparse:
    """In each row, every product of a cell on the left and one on the right. Columns that no row fills are left out."""
    left_counts = np.diff(left.indptr)
    right_counts = np.diff(right.indptr)
    row = np.repeat(np.arange(left.shape[0]), left_counts)
    on_left, on_right = Join(np.arange(right.nnz), right.indptr[row], right_counts[row]).pairs()
    columns, distinct = pd.factorize(left.indices[on_left].astype(np.int64) * right.shape[1] + right.indices[on_right])
    starts = np.concatenate([[0], np.cumsum(left_counts * right_counts)])
    cells = (left.data[on_left] * right.data[on_right], columns, starts)
    return sparse.csr_array(cells, shape=(left.shape[0], len(distinct)))


def product_features(arguments: Sequence[Sparse], tuples: Array) -> Sparse:
    """Features of `tuples` (tuples, arity) whose linear kernel is the product of their arguments' linear kernels.

    Where that would take over `MAX_PRODUCT_CELLS`, each thing keeps only its strongest features.
    """
    sizes = [np.diff(features.indptr)[things] for features, things in zip(arguments, tuples.T, strict=True)]
    if np.prod(sizes, axis=0, dtype=float).sum() > MAX_PRODUCT_CELLS:
        most = max(int((MAX_PRODUCT_CELLS / len(tuples)) ** (1 / len(arguments))), 1)
        arguments = [_strongest(features, most) for features in arguments]
    product = arguments[0][tuples[:, 0]]
    for features, things in zip(arguments[1:], tuples.T[1:], strict=True):
        product = _row_products(product, features[things])
    return product
