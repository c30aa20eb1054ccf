"""The label model: the rules' votes, added up by weight, become a weak label for each document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.model import Corpus
from workbench.weak_supervision import constants
from workbench.weak_supervision.votes import Vote


@dataclass(frozen=True, eq=False)
class VoteMatrix:
    """The votes of all the rules, a column each."""

    columns: list[Vote]
    strengths: Sparse  # (documents, votes)
    weak_labels: Array  # (votes, classes)
    rules: Array  # (votes,): the place of the rule that cast each
    by_pattern: Array  # (votes,)

    @staticmethod
    def of(by_rule: Sequence[Sequence[Vote]], documents: int, classes: int) -> "VoteMatrix":
        votes = [vote for own in by_rule for vote in own]
        cells = (
            np.concatenate([np.zeros(0, np.float32), *(vote.strengths for vote in votes)]),
            np.concatenate([np.zeros(0, int), *(vote.documents for vote in votes)]),
            np.cumsum([0, *(len(vote.documents) for vote in votes)]),
        )
        return VoteMatrix(
            columns=votes,
            strengths=sparse.csc_array(cells, shape=(documents, len(votes))),
            weak_labels=np.array([vote.weak_label for vote in votes], np.float32).reshape(len(votes), classes),
            rules=np.repeat(np.arange(len(by_rule)), [len(own) for own in by_rule]),
            by_pattern=np.array([vote.by_pattern for vote in votes], bool),
        )

    def within(self, shares: Array) -> "VoteMatrix":
        """A vote for a class is weakened if it covers more than the part `BROAD` of the class's expected documents."""
        room = np.where(self.weak_labels > 0, shares, np.inf).min(axis=1, initial=np.inf) * self.strengths.shape[0]
        kept = np.minimum(constants.BROAD * room / np.maximum(self.strengths.sum(axis=0), 1e-9), 1).astype(np.float32)
        return replace(self, strengths=sparse.csc_array(self.strengths * kept))

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def coverage(self) -> Array:
        """A mask of the documents on which some rule votes."""
        return np.asarray(self.strengths.sum(axis=1) > 0)

    def tally(self, weights: Array) -> Array:
        """(documents, classes) in [−1, 1], given a weight for each vote.

        Where votes oppose each other, the one that covers fewer documents counts for more.
        """
        say = weights / np.sqrt(np.maximum(self.strengths.sum(axis=0), 1))
        bearing = np.abs(self.weak_labels)
        direction = self._sum(self.weak_labels, say) / np.maximum(self._sum(bearing, say), 1e-9)
        return np.asarray(direction * np.minimum(self._sum(bearing, weights), 1))

    def _sum(self, weak_labels: Array, weights: Array) -> Array:
        return np.asarray(self.strengths @ (weak_labels * weights[:, None].astype(np.float32)))


def with_labels(corpus: Corpus, weak_labels: Array) -> Array:
    """A labelled document has its labels, and any other its weak label, which counts for less."""
    return np.where(corpus.labelled[:, None], corpus.labels, constants.VOTE * weak_labels).astype(np.float32)
