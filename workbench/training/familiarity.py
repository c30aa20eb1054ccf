"""Which documents are unlike all the labelled ones, so that no held-out label vouches for what a model says of them."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.model import YES, Corpus
from workbench.features.space import space_of


def unfamiliar(view: Corpus, documents: Documents) -> Array:
    """A mask of the `documents` that are further from every class than any labelled document is from the rest of its own.

    `view` holds the training labels. A document's likeness to a class is its mean inner product with the members.
    """
    space = space_of(view)
    members = view.taxonomy.in_leaves(view.labels == YES).astype(np.float32)
    members = members[:, members.any(axis=0)]
    sizes = members.sum(axis=0)
    has_fellows = (members > 0) & (sizes >= 2) & (space.points.squared_lengths > 0)[:, None]
    if space.features.numeric or not has_fellows.any():
        return np.zeros(len(documents), bool)
    sums = space.points.transposed_times(members)
    products = space.points.times(sums)
    to_the_rest = (products - space.points.squared_lengths[:, None]) / np.maximum(sizes - 1, 1)
    if documents is not view.documents:
        products = space.features.transform(documents).times(sums)
    return np.asarray((products / sizes).max(axis=1) < to_the_rest[has_fellows].min())
