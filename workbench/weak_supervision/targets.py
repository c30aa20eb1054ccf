"""From the labels and the tally of the votes to what the kernel machines are fitted to."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.corpus.model import YES, Corpus
from workbench.corpus.task import Task
from workbench.features.space import space_of
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid
from workbench.weak_supervision.correction import Correction, corrected, known_leaves
from workbench.weak_supervision.shares import class_shares, say_of_a_guess, say_of_votes
from workbench.weak_supervision.weak_labels import with_labels


@dataclass(frozen=True, eq=False)
class Targets:
    """What the loss fits: `values` (documents, classes) in [−1, 1], whose sign is the side and whose size is the weight."""

    values: Array
    shares: Array  # (classes,)
    correction: Correction | None = None  # of the votes


def _voted_members(task: Task, tally: Array) -> Array:
    """How far the votes put each document in each class, from 0 to 1."""
    in_favour = np.maximum(tally, 0)
    if task is Task.ANY:
        return np.asarray(in_favour > in_favour.max(axis=0, initial=0) / 2, np.float32)
    return np.asarray(in_favour / max(in_favour.max(initial=0), 1e-9))


def has_a_remainder(task: Task, is_known: Array) -> bool:
    """Whether just one leaf has neither a label nor a vote, so that it takes what fits no other."""
    return task is Task.ONE and np.count_nonzero(~is_known) == 1


def _silence(corpus: Corpus, task: Task, tally: Array) -> Array:
    """What it says against a class that its rules pass a document over: as much as they find of its labelled members.

    It is a guess, which gives way to the labels' own examples of what is not in a class. It says nothing if every
    document is in one of the classes that have rules.
    """
    has_rules = np.asarray((tally > 0).any(axis=0))
    if task is Task.ONE and has_rules[corpus.taxonomy.members("leaves")].all():
        return np.zeros_like(tally)
    members = corpus.labels == YES
    recall = (((tally > 0) & members).sum(axis=0) + constants.PRIOR) / (members.sum(axis=0) + constants.PRIOR)
    strengths = np.abs(tally) if task is Task.ANY else np.abs(tally).max(axis=1, keepdims=True)
    return np.asarray(-(1 - strengths) * recall * has_rules * say_of_a_guess(corpus), np.float32)


def _within_budget(corpus: Corpus, weak_labels: Array, shares: Array, budget: float) -> Array:
    """The errors of weak labels do not average out, so they count for only so many labels.

    The `budget` is for the average leaf. Each leaf's part of the whole goes by its share.
    """
    leaves = corpus.taxonomy.members("leaves")
    in_favour = np.maximum(weak_labels[:, leaves], 0)
    received = in_favour.sum(axis=0)
    budget *= len(leaves)
    if not received.any():
        return np.asarray(weak_labels * min(budget / max(np.abs(weak_labels).max(axis=1).sum(), 1e-9), 1))
    allowed = budget * shares[leaves] / max(shares[leaves].sum(), 1e-9)
    kept = np.minimum(allowed / np.maximum(received, 1e-9), 1)
    of_its_leaves = in_favour @ kept / np.maximum(in_favour.sum(axis=1), 1e-9)
    by_document = np.where(in_favour.any(axis=1), of_its_leaves, kept @ received / received.sum())
    return np.asarray(weak_labels * by_document[:, None], np.float32)


def _targets(corpus: Corpus, weak_labels: Array, shares: Array, budget: float) -> Targets:
    of_the_unlabelled = weak_labels * ~corpus.labelled[:, None]
    return Targets(with_labels(corpus, _within_budget(corpus, of_the_unlabelled, shares, budget)), shares)


def _from_labels(corpus: Corpus, task: Task, classifier: NearestCentroid) -> Targets:
    """Unless links help, the shares go by where the centroids put all documents, since labels are often no random draw.

    Where the task allows a rest of which no label gives an example, the documents unlike every label stand in.
    """
    no_votes = np.zeros(corpus.labels.shape, np.float32)
    shares = class_shares(corpus, task, no_votes)
    is_known = known_leaves(corpus, no_votes)
    lacks_a_rest = has_a_remainder(task, is_known) or (task is Task.ONE_OR_NONE and not corpus.in_no_class.any())
    has_centroids = np.count_nonzero(is_known) >= 2 and not space_of(corpus).features.numeric  # they compare by angle
    if not has_centroids or (classifier.follows == LINKED and not lacks_a_rest):
        return Targets(corpus.labels, shares)
    correction = corrected(corpus, task, no_votes, shares, classifier)
    shares = class_shares(corpus, task, (correction.weak_labels > 0).astype(np.float32))
    return _targets(
        corpus, correction.of_the_rest * lacks_a_rest, shares, say_of_votes(corpus) * constants.VOTES_PER_CLASS
    )


def _mixed(as_voted: Array, correction: Correction, tally: Array, coverage: float) -> Array:
    """Weak labels from the votes and their correction, on a scale where the strongest vote is 1.

    A corrected label is as strong as the document's vote, and fills the rest by the votes' `coverage` of the corpus.
    It replaces a weak vote almost wholly and a full one not at all, hence the square.
    """
    strengths = np.abs(tally).max(axis=1, keepdims=True)
    relative = strengths / strengths.max()
    as_corrected = (relative + (1 - relative) * coverage) * correction.weak_labels
    replaced = correction.safety * (1 - strengths**2)
    return np.asarray((1 - replaced) * as_voted + replaced * as_corrected)


def targets(
    corpus: Corpus, task: Task, tally: Array, classifier: NearestCentroid, earlier: Correction | None
) -> Targets:
    """The votes, and what their silence says, give way to the correction as far as that is safe.

    Votes that the corpus does not bear out must be fitted more closely, so they get up to twice the budget.
    Where links help, they carry the votes instead of a correction, and the budget does not shrink as labels come in.
    An `earlier` correction stands in for a new one, if it knows the same leaves.
    """
    if not tally.any():
        return _from_labels(corpus, task, classifier)
    scale = float(np.abs(tally).max())
    votes = tally / scale
    members = _voted_members(task, votes)
    shares = class_shares(corpus, task, members)
    is_known = known_leaves(corpus, votes)

    @cache
    def correct() -> Correction:
        if earlier and np.array_equal(earlier.is_known, is_known):
            return earlier
        return corrected(corpus, task, tally, shares, classifier)

    if has_a_remainder(task, is_known):
        as_voted = votes + (1 - np.abs(votes).max(axis=1, keepdims=True)) * correct().of_the_rest
    else:
        as_voted = votes + _silence(corpus, task, votes)
    if classifier.follows == LINKED or not is_known.any():
        return _targets(corpus, scale * as_voted, shares, constants.VOTES_PER_CLASS)

    correction = correct()
    weak_labels = scale * _mixed(as_voted, correction, tally, coverage=members.max(axis=1).mean())
    votes_per_leaf = members[:, corpus.taxonomy.members("leaves")].sum(axis=0).mean()
    say_in_shares = correction.safety * min(votes_per_leaf / constants.VOTES_PER_CLASS, 1)
    shares = class_shares(corpus, task, (1 - say_in_shares) * members + say_in_shares * (correction.weak_labels > 0))
    budget = (2 - correction.safety) * say_of_votes(corpus) * constants.VOTES_PER_CLASS
    return replace(_targets(corpus, weak_labels, shares, budget), correction=correction)
