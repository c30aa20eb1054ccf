"""Which documents the labels and the rules can reach."""

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import reached
from workbench.features.space import space_of
from workbench.rules.penalty import Penalty


def all_links(documents: Documents) -> Sparse:
    """Every relation that came with the documents, as one graph."""
    no_links = sparse.csr_array((len(documents), len(documents)))
    return sum(map(documents.relation, documents.relations), no_links)


def has_evidence(view: Corpus, penalties: list[Penalty]) -> Array:
    """A mask of the documents that a chain of shared words and links joins to a label, or to a rule's match."""
    points = space_of(view).points
    if points.dense_part.shape[1]:  # every document has a share in these features
        return np.ones(len(view), bool)
    sources = view.labelled.copy()
    for penalty in penalties:
        for _, block in penalty.blocks:
            if block.guards and len(block.table.bindings) == 1:
                (matches,) = block.table.bindings.values()
                sources[matches] = True
    from_documents = sparse.hstack([all_links(view.documents), points.sparse_part])
    from_words = sparse.csr_array((points.width, len(view) + points.width))
    graph = sparse.vstack([from_documents, from_words], format="csr")
    return reached(graph, np.flatnonzero(sources))[: len(view)]
