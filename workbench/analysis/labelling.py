"""Which documents to label next: those that teach the model most, and those that score it fairly."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.features.space import space_of
from workbench.learning.model import Model
from workbench.training.estimates import margins, ranks

_SHORTLIST = 10  # candidates for each place in the queue


def worth_labelling(model: Model, free: Array, most: int = 30) -> list[int]:
    """Rows of the mask `free` that the model is unsure of, and that many others resemble or link to.

    Each choice lowers the worth of the documents like it, so that the queue does not ask one question twice.
    """
    space = space_of(model.corpus)
    points = space.points
    outcome = model.outcome
    margin = np.where(outcome.evidence, margins(outcome, model.corpus.taxonomy), 0)
    uncertainty = 1 - ranks(margin)
    if len(model.corpus.documents.links):
        reach = np.log(2 + space.relation(LINKED).sum(axis=1))
    else:
        centre = points.transposed_times(np.ones((len(points), 1), np.float32))
        reach = 1 + ranks(points.times(centre)[:, 0])
    worth = uncertainty * reach

    shortlist = np.flatnonzero(free)[np.argsort(-worth[free], kind="stable")[: _SHORTLIST * most]]
    likeness = _likeness(model, shortlist)
    worth = worth[shortlist]
    queue = []
    for _ in range(min(most, len(shortlist))):
        best = int(worth.argmax())
        queue.append(int(shortlist[best]))
        worth = np.where(worth < 0, worth, worth * (1 - likeness[best]))
        worth[best] = -1
    return queue


def _likeness(model: Model, rows: Array) -> Array:
    """In [0, 1]: (rows, rows). It is 1 for linked documents, and otherwise the cosine of their features."""
    space = space_of(model.corpus)
    points = space.points[rows]
    lengths = np.sqrt(np.maximum(points.squared_lengths, 1e-12))
    cosines = points.inner_products(points) / np.outer(lengths, lengths)
    return np.asarray(np.clip(cosines + space.relation(LINKED)[rows][:, rows].toarray(), 0, 1))


def audit_order(free: Array, seed: int) -> Array:
    """The rows of the mask `free`, in a random order that labelling some of them does not disturb."""
    order = np.random.default_rng([seed, 2]).permutation(len(free))
    return np.asarray(order[free[order]])
