"""The label model: the rules' votes, added up by weight, become a weak label for each document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.model import Corpus
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.weak_supervision.centroids import closeness_to_centroids
from workbench.weak_supervision.votes import Vote

VOTE = 0.5  # what a full vote counts for, where a label counts for 1
MAX_VOTES = 150  # all votes together count for this many labels at most, since their errors do not average out
_COUNTEREXAMPLES_PER_VOTE = 2.0
_SURPLUS_VOTES = 600  # divided by the labels: how many votes a class may have beyond its proportion


@dataclass(frozen=True, eq=False)
class VoteMatrix:
    """The votes of all the rules, a column each."""

    strengths: Sparse  # (documents, votes)
    weak_labels: Array  # (votes, classes)
    rules: Array  # (votes,): the place of the rule that cast each

    @staticmethod
    def of(by_rule: Sequence[Sequence[Vote]], documents: int, classes: int) -> "VoteMatrix":
        votes = [vote for own in by_rule for vote in own]
        cells = (
            np.concatenate([np.zeros(0, np.float32), *(vote.strengths for vote in votes)]),
            np.concatenate([np.zeros(0, int), *(vote.documents for vote in votes)]),
            np.cumsum([0, *(len(vote.documents) for vote in votes)]),
        )
        return VoteMatrix(
            strengths=sparse.csc_array(cells, shape=(documents, len(votes))),
            weak_labels=np.array([vote.weak_label for vote in votes], np.float32).reshape(len(votes), classes),
            rules=np.repeat(np.arange(len(by_rule)), [len(own) for own in by_rule]),
        )

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def coverage(self) -> Array:
        """A mask of the documents on which some rule votes."""
        return np.asarray(self.strengths.sum(axis=1) > 0)

    def tally(self, weights: Array) -> Array:
        """(documents, classes) in [−1, 1], given a weight for each vote. Votes that oppose each other cancel."""
        weighted = self.weak_labels * weights[:, None].astype(np.float32)
        return np.asarray(np.clip(self.strengths @ weighted, -1, 1))


def _in_proportion(tally: Array, corpus: Corpus) -> Array:
    """Keywords for only some classes would swell those classes, so their votes are scaled down to fit the labels.

    A class may have as many votes for each of its labels as the median class has, and a surplus.
    """
    if not corpus.labelled.any():
        return tally
    shares = ((corpus.labels > 0).sum(axis=0) + 1) / ((corpus.labels != 0).sum(axis=0) + 1)
    received = np.maximum(tally[~corpus.labelled], 0).sum(axis=0)
    allowed = shares * np.median(received / shares) + _SURPLUS_VOTES / corpus.labelled.sum()
    kept = (allowed / np.maximum(received, allowed)).astype(np.float32)
    return np.asarray(tally * np.where(tally > 0, kept, 1).min(axis=1, keepdims=True))


def _with_counterexamples(tally: Array, points: FeatureMatrix) -> Array:
    """A class may have votes for it and none against: it has the only keywords, or classes are not exclusive.

    The half of the other documents that reads least like those voted into it then counts against it.
    """
    in_favour = np.maximum(tally, 0)
    for index in np.flatnonzero(in_favour.any(axis=0) & (tally >= 0).all(axis=0)):
        silent = np.flatnonzero(tally[:, index] == 0)
        closeness = closeness_to_centroids(points, in_favour[:, [index]])[silent, 0]
        unlike = silent[np.argsort(closeness, kind="stable")[: (len(silent) + 1) // 2]]
        tally[unlike, index] = -min(_COUNTEREXAMPLES_PER_VOTE * in_favour[:, index].sum() / max(len(unlike), 1), 1)
    return tally


def targets(corpus: Corpus, votes: VoteMatrix, weights: Array) -> Array:
    """What the loss fits: (documents, classes) in [−1, 1], whose sign is the side and whose size is the weight.

    `weights` go with the votes. A labelled document has its labels, and any other its weak label.
    """
    if not weights.any():
        return corpus.labels
    tally = VOTE * _with_counterexamples(_in_proportion(votes.tally(weights), corpus), space_of(corpus).points)
    tally[corpus.labelled] = 0
    total = float(np.abs(tally).max(axis=1).sum())
    return np.asarray(corpus.labels + tally * (MAX_VOTES / max(total, MAX_VOTES)))
