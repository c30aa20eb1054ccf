"""Rules in place of labels: their votes join the labels in the first stage, and say how large each class is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.learning.smoothing import Smoother
from workbench.rules.votes import Ballot

VOTE = 0.5  # what a full vote counts for, where a label counts for 1
MAX_VOTES = 150  # all votes together count for this many labels at most, since their errors do not average out
SHARES_FROM_VOTES = 30  # the labels that the votes' idea of the class shares counts for
SHARES_FROM_WORDS = 15  # the same for a guess from the words, where no rule votes
FEW_LABELS = 50  # from which the labels' own shares need no such help
_COUNTEREXAMPLES_PER_VOTE = 2.0


@dataclass(frozen=True, eq=False)
class Votes:
    """All the ballots of a problem's rules."""

    strengths: Sparse  # (documents, ballots)
    verdicts: Array  # (ballots, classes)
    rules: Array  # (ballots,): the place of the rule that cast each

    @staticmethod
    def of(by_rule: Sequence[Sequence[Ballot]], documents: int, classes: int) -> "Votes":
        ballots = [ballot for own in by_rule for ballot in own]
        cells = (
            np.concatenate([np.zeros(0, np.float32), *(ballot.strengths for ballot in ballots)]),
            np.concatenate([np.zeros(0, int), *(ballot.documents for ballot in ballots)]),
            np.cumsum([0, *(len(ballot.documents) for ballot in ballots)]),
        )
        return Votes(
            strengths=sparse.csc_array(cells, shape=(documents, len(ballots))),
            verdicts=np.array([ballot.verdict for ballot in ballots], np.float32).reshape(len(ballots), classes),
            rules=np.repeat(np.arange(len(by_rule)), [len(own) for own in by_rule]),
        )

    def __len__(self) -> int:
        return len(self.rules)

    def matches(self, rule: int) -> Array:
        """The documents on which the rule at this place votes."""
        return np.unique(self.strengths[:, self.rules == rule].indices)

    def tally(self, weights: Array) -> Array:
        """(documents, classes) in [−1, 1], given a weight for each ballot. Votes that oppose each other cancel."""
        weighted = self.verdicts * weights[:, None].astype(np.float32)
        return np.asarray(np.clip(self.strengths @ weighted, -1, 1))


def closeness_to_centroids(points: FeatureMatrix, members: Array) -> Array:
    """How much nearer in angle each document is to each class's mean than the average document is.

    `members` and the result are (documents, classes), and `members` may be weights.
    """
    from_corpus_mean = members / np.maximum(members.sum(axis=0), 1e-9) - 1 / len(members)
    centroids = points.transposed_times(from_corpus_mean.astype(np.float32))
    closeness = points.times(centroids / np.maximum(np.linalg.norm(centroids, axis=0), 1e-9))
    return np.asarray(closeness - closeness.mean(axis=0))


def _with_counterexamples(tally: Array, points: FeatureMatrix) -> Array:
    """Where no hard rule makes classes exclusive, a class may have votes for it and none against.

    The half of the other documents that reads least like those voted into it then counts against it.
    """
    in_favour = np.maximum(tally, 0)
    for index in np.flatnonzero(in_favour.any(axis=0) & (tally >= 0).all(axis=0)):
        silent = np.flatnonzero(tally[:, index] == 0)
        closeness = closeness_to_centroids(points, in_favour[:, [index]])[silent, 0]
        unlike = silent[np.argsort(closeness, kind="stable")[: (len(silent) + 1) // 2]]
        tally[unlike, index] = -min(_COUNTEREXAMPLES_PER_VOTE * in_favour[:, index].sum() / max(len(unlike), 1), 1)
    return tally


def targets(corpus: Corpus, votes: Votes, weights: Array) -> Array:
    """What the first stage fits: (documents, classes) in [−1, 1], whose sign is the side and whose size is the weight.

    `weights` go with the ballots. A labelled document has its labels and no votes.
    """
    if not weights.any():
        return corpus.labels
    tally = VOTE * _with_counterexamples(votes.tally(weights), space_of(corpus).points)
    tally[corpus.labelled] = 0
    total = float(np.abs(tally).max(axis=1).sum())
    return np.asarray(corpus.labels + tally * (MAX_VOTES / max(total, MAX_VOTES)))


def leaf_label_sets(taxonomy: Taxonomy) -> Array:
    """The labels of a document that is in one leaf, for each leaf: (leaves, classes) of +1 and −1."""
    leaves = taxonomy.members("leaves")
    label_sets = np.full((len(leaves), len(taxonomy)), -1, np.float32)
    for place, leaf in enumerate(leaves):
        label_sets[place, taxonomy.lineage(leaf)] = 1
    return label_sets


def nearest_leaves(corpus: Corpus, seeds: Array, smooth: Smoother | None) -> Array | None:
    """A quick model: for each document, the place among the leaves of the one whose seeds it is nearest.

    With `smooth`, linked documents have a say too. The result is None unless two leaves have seeds.
    """
    members = seeds[:, corpus.taxonomy.members("leaves")] * corpus.taxonomy.in_leaves(seeds > 0)
    seeded = members.any(axis=0)
    if np.count_nonzero(seeded) < 2:
        return None
    closeness = closeness_to_centroids(space_of(corpus).points, members)
    return np.asarray(np.where(seeded, smooth(closeness) if smooth else closeness, -np.inf).argmax(axis=1))


def estimated_shares(corpus: Corpus, seeds: Array, smooth: Smoother | None) -> Array:
    """Each class's share of the documents: (classes,), from the labels and from two guesses that the votes allow.

    `seeds` are the `targets`. A class's share of the votes overrates one with many keywords, and its share of the
    documents nearest to it overrates a small one.
    """
    voted = seeds[~corpus.labelled]
    guess = np.maximum(voted, 0).sum(axis=0) / np.maximum(np.abs(voted).sum(axis=0), 1e-9)
    nearest = nearest_leaves(corpus, seeds, smooth)
    if nearest is not None:
        guess = (guess + (leaf_label_sets(corpus.taxonomy) > 0)[nearest].mean(axis=0)) / 2
    members = (corpus.labels > 0).sum(axis=0)
    known = (corpus.labels != 0).sum(axis=0) * (members > 0)  # a class with no label may never have been looked for
    return np.asarray((members + SHARES_FROM_VOTES * guess) / (known + SHARES_FROM_VOTES))


def steadied_shares(corpus: Corpus, smooth: Smoother | None) -> Array:
    """The class shares of a few labels, which are noisy, moved towards the shares of the documents nearest each class.

    That guess gives each document one leaf, so it is used only where the labels do too.
    """
    one_leaf_each = (corpus.taxonomy.in_leaves(corpus.labels > 0).sum(axis=1) == corpus.labelled).all()
    nearest = nearest_leaves(corpus, corpus.labels, smooth) if one_leaf_each else None
    if nearest is None:
        return corpus.class_shares()
    guess = (leaf_label_sets(corpus.taxonomy) > 0)[nearest].mean(axis=0)
    known = (corpus.labels != 0).sum(axis=0)
    return np.asarray(((corpus.labels > 0).sum(axis=0) + SHARES_FROM_WORDS * guess) / (known + SHARES_FROM_WORDS))


def with_stated_shares(estimated: Array, taxonomy: Taxonomy) -> Array:
    """The shares that the user has stated, with those of their siblings scaled to make room for them."""
    if not taxonomy.shares:
        return estimated
    stated = np.array([taxonomy.shares.get(path, np.nan) for path in taxonomy.paths])
    for parent in reversed(taxonomy.members("parents")):
        if np.isnan(stated[parent]) and not taxonomy.is_leaf(parent):
            stated[parent] = min(stated[taxonomy.children[parent]].sum(), 1)  # stays NaN unless all are stated
    shares = np.where(np.isnan(stated), estimated, stated)
    for parent in (-1, *taxonomy.members("parents")):
        children = np.array(taxonomy.children[parent])
        open_children = children[np.isnan(stated[children])]
        growth = shares[parent] / estimated[parent] if parent >= 0 and estimated[parent] else 1
        room = growth * estimated[children].sum() - np.nansum(stated[children])
        shares[open_children] *= max(room, 0) / max(estimated[open_children].sum(), 1e-9)
    return np.asarray(np.clip(shares, 0, 1))
