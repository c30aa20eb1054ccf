"""A nearest-centroid classifier. It is quick enough to fit many times, so it judges rules, links and class shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.features.matrix import FeatureMatrix
from workbench.features.smoothing import Smoother
from workbench.features.space import space_of

_HOPS = 3  # of smoothing over the links


def closeness_to_centroids(points: FeatureMatrix, members: Array) -> Array:
    """How much nearer in angle each document is to each class's mean than the average document is.

    `members` and the result are (documents, classes), and `members` may be weights.
    """
    from_corpus_mean = members / np.maximum(members.sum(axis=0), 1e-9) - 1 / len(members)
    centroids = points.transposed_times(from_corpus_mean.astype(np.float32))
    closeness = points.times(centroids / np.maximum(np.linalg.norm(centroids, axis=0), 1e-9))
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
    """If it `follows_links`, a document's closeness to each class is mixed with that of the documents linked to it."""

    corpus: Corpus
    follows_links: bool

    @cached_property
    def _smooth(self) -> Smoother:
        return Smoother(space_of(self.corpus).relation(LINKED), _HOPS)

    def leaves(self, targets: Array) -> Array | None:
        """Each document's nearest leaf, by its place among the leaves. None unless two leaves have positive `targets`."""
        taxonomy = self.corpus.taxonomy
        members = targets[:, taxonomy.members("leaves")] * taxonomy.in_leaves(targets > 0)
        has_members = members.any(axis=0)
        if np.count_nonzero(has_members) < 2:
            return None
        closeness = closeness_to_centroids(space_of(self.corpus).points, members)
        if self.follows_links:
            closeness = self._smooth(closeness)
        return np.asarray(np.where(has_members, closeness, -np.inf).argmax(axis=1))

    def shares(self, targets: Array) -> Array | None:
        """Each class's share of its predictions: (classes,)."""
        leaves = self.leaves(targets)
        return None if leaves is None else (leaf_label_sets(self.corpus.taxonomy) > 0)[leaves].mean(axis=0)
