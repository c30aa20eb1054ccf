"""Which documents the labels and the rules can reach."""

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.statistics import reached
from workbench.features.space import FeatureSpace


def all_links(documents: Documents) -> Sparse:
    """Every relation that came with the documents, as one graph."""
    no_links = sparse.csr_array((len(documents), len(documents)))
    return sum(map(documents.relation, documents.relations), no_links)


def has_evidence(space: FeatureSpace, sources: Array) -> Array:
    """A mask of the documents that a chain of shared features and links joins to one of the `sources`, which is a mask."""
    points = space.points
    has_dense_features = points.dense_part.any(axis=1, keepdims=True)  # these are shared by all that have them
    if space.features.numeric or has_dense_features.all():
        return np.ones(len(points), bool)
    from_documents = sparse.hstack(
        [all_links(space.documents), points.sparse_part, sparse.csr_array(has_dense_features)]
    )
    nodes = from_documents.shape[1]
    graph = sparse.vstack([from_documents, sparse.csr_array((nodes - len(points), nodes))], format="csr")
    return reached(graph, np.flatnonzero(sources))[: len(points)]
