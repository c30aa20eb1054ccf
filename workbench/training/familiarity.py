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
    members = members[:, members.sum(axis=0) >= 2]
    if space.features.numeric or not members.size:
        return np.zeros(len(documents), bool)
    sizes = members.sum(axis=0)
    sums = space.points.transposed_times(members)
    products = space.points.times(sums)
    to_the_rest = (products - space.points.squared_lengths[:, None]) / (sizes - 1)
    if documents is not view.documents:
        products = space.features.transform(documents).times(sums)
    return np.asarray((products / sizes).max(axis=1) < to_the_rest[members > 0].min())
