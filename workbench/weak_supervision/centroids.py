"""A nearest-centroid classifier. It is quick enough to fit many times, so it judges rules, links and class shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED, SIMILAR
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.features.matrix import FeatureMatrix
from workbench.features.smoothing import Smoother
from workbench.features.space import space_of
from workbench.weak_supervision import constants


def closeness_to_centroids(points: FeatureMatrix, members: Array, leaves_own_out: bool = False) -> Array:
    """How much nearer in angle each document is to each class's mean than the average document is.

    `members` and the result are (documents, classes), and `members` may be weights.
    """
    weights = (members / np.maximum(members.sum(axis=0), 1e-9)).astype(np.float32)
    centroids = points.transposed_times(weights - np.float32(1 / len(members)))
    products = points.times(centroids)
    if leaves_own_out:
        products -= points.squared_lengths[:, None] * weights
    closeness = products / np.maximum(np.linalg.norm(centroids, axis=0), 1e-9)
    return np.asarray(closeness - closeness.mean(axis=0))


def leaf_label_sets(taxonomy: Taxonomy) -> Array:
    """The labels of a document that is in one leaf, for each leaf: (leaves, classes) of +1 and −1."""
    leaves = taxonomy.members("leaves")
    label_sets = np.full((len(leaves), len(taxonomy)), -1, np.float32)
    for place, leaf in enumerate(leaves):
        label_sets[place, taxonomy.lineage(leaf)] = 1
    return label_sets


@dataclass(frozen=True, eq=False)
class NearestCentroid:
    """A document's closeness to each class is mixed with that of its neighbours by the relation that it `follows`, if any."""

    corpus: Corpus
    follows: str | None

    @cached_property
    def _smooth(self) -> Smoother:
        assert self.follows
        return space_of(self.corpus).smoother(self.follows, constants.HOPS if self.follows == LINKED else 1)

    def smoothed(self, scores: Array) -> Array:
        if self.follows == SIMILAR:
            return np.asarray((scores + self._smooth(scores)) / 2)
        return self._smooth(scores) if self.follows else scores

    def held_out_closeness(self, members: Array) -> Array:
        """As `closeness_to_centroids`, with each document left out of the centroids that it is compared with."""
        return closeness_to_centroids(space_of(self.corpus).points, members, leaves_own_out=True)

    def leaves(self, targets: Array) -> Array | None:
        """Each document's nearest leaf, by its place among the leaves. None unless two leaves have positive `targets`."""
        taxonomy = self.corpus.taxonomy
        members = targets[:, taxonomy.members("leaves")] * taxonomy.in_leaves(targets > 0)
        has_members = members.any(axis=0)
        if np.count_nonzero(has_members) < 2:
            return None
        closeness = self.smoothed(closeness_to_centroids(space_of(self.corpus).points, members))
        return np.asarray(np.where(has_members, closeness, -np.inf).argmax(axis=1))
