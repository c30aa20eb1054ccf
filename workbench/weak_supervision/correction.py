"""The corpus corrects the votes: each class is drawn afresh around the documents that were put in it.

A leaf is known if a label or a vote puts a document in it. The other leaves, and no class at all, are the rest.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN, YES, Corpus
from workbench.corpus.task import Task
from workbench.corpus.taxonomy import Taxonomy
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid, leaf_label_sets
from workbench.weak_supervision.cuts import cut
from workbench.weak_supervision.shares import of_leaves, say_of_a_guess


@dataclass(frozen=True, eq=False)
class Correction:
    """`weak_labels` (documents, classes) are in [−1, 1]. `safety` is how far they may replace the votes, from 0 to 1.

    `of_the_rest` are the weak labels of only those documents that fit no known leaf.
    """

    weak_labels: Array
    of_the_rest: Array
    safety: float
    is_known: Array  # a mask of the leaves


def known_leaves(corpus: Corpus, tally: Array) -> Array:
    """A mask of the leaves."""
    return np.asarray(corpus.taxonomy.in_leaves((corpus.labels == YES) | (tally > 0)).any(axis=0))


def _label_set_of_the_rest(taxonomy: Taxonomy, task: Task, is_known: Array) -> Array:
    """What follows for a document that is in no known leaf: (classes,) of +1, −1 and 0."""
    options = leaf_label_sets(taxonomy)[~is_known]
    if task is not Task.ONE or not len(options):
        options = np.vstack([options, -np.ones(len(taxonomy), np.float32)])
    return np.asarray(options[0] * (options == options[0]).all(axis=0))


def _standardised(scores: Array) -> Array:
    return np.asarray((scores - scores.mean()) / max(float(scores.std()), 1e-9), np.float32)


def _divided(members: Array) -> Array:
    """A document in several classes shows less of what each is like."""
    return np.asarray(members / np.maximum(members.sum(axis=1, keepdims=True), 1))


def _leaning(tally: Array) -> Array:
    """How far the votes favour each of some rival leaves over the others, in standard deviations."""
    return _standardised(tally - tally.mean(axis=1, keepdims=True) if tally.shape[1] > 1 else tally)


def _assignments(scores: Array, task: Task, shares: Array) -> Array:
    """How likely each document is to be in each known leaf: (documents, known leaves), like `scores`.

    Where a document has one class at most, the leaves divide what is not left to the rest by their `shares`.
    """
    if task is Task.ANY:
        cuts = [cut(column, share) for column, share in zip(scores.T, shares, strict=True)]
        return np.asarray(expit(constants.SHARPNESS * (scores - cuts)))
    in_some_leaf = np.ones(len(scores))
    if not np.isclose(shares.sum(), 1):
        best = scores.max(axis=1)
        in_some_leaf = expit(constants.SHARPNESS * (best - cut(best, shares.sum())))
    among_leaves = softmax(constants.SHARPNESS * scores, axis=1)
    among_leaves *= shares / np.maximum(in_some_leaf @ among_leaves, 1e-9)
    return np.asarray(among_leaves * (in_some_leaf / np.maximum(among_leaves.sum(axis=1), 1e-30))[:, None])


def _each_leaf_by_itself(taxonomy: Taxonomy, is_known: Array, assignments: Array) -> Array:
    """Weak labels where classes do not compete. A parent goes with the likeliest leaf below it."""
    of_leaves = np.zeros((len(assignments), len(is_known)), np.float32)
    of_leaves[:, is_known] = 2 * assignments - 1
    return np.column_stack([of_leaves[:, below].max(axis=1) for below in leaf_label_sets(taxonomy).T > 0])


def _likeliest_leaf(taxonomy: Taxonomy, task: Task, is_known: Array, assignments: Array) -> Array:
    """Weak labels where classes compete: that of the likeliest leaf or of the rest, as firmly as it leads."""
    label_sets = np.vstack([leaf_label_sets(taxonomy)[is_known], _label_set_of_the_rest(taxonomy, task, is_known)])
    chances = np.column_stack([assignments, 1 - assignments.sum(axis=1)])
    second, first = np.partition(chances, -2, axis=1)[:, -2:].T
    return np.asarray(label_sets[chances.argmax(axis=1)] * (first - second)[:, None], np.float32)


def _agreement(votes: Array, closeness: Array, task: Task, shares: Array) -> float:
    """How far the centroids alone give the documents what was voted: Cohen's κ, or F1 where classes do not compete."""
    if task is Task.ANY:
        voted = votes > 0.5
        assigned = _assignments(_standardised(closeness), task, shares) > 0.5
        return float(2 * (voted & assigned).sum() / max(voted.sum() + assigned.sum(), 1))
    weights = votes.max(axis=1) / max(votes.max(axis=1).sum(), 1e-9)
    voted = votes.argmax(axis=1)
    nearest = closeness.argmax(axis=1)
    by_chance = np.bincount(voted, weights, len(shares)) @ np.bincount(nearest, weights, len(shares))
    return 1.0 if np.isclose(by_chance, 1) else float((weights @ (voted == nearest) - by_chance) / (1 - by_chance))


def _gain_on_labels(corpus: Corpus, task: Task, tally: Array, weak_labels: Array) -> float:
    """By how many standard errors the weak labels make fewer mistakes than the votes, on the labelled documents."""
    rows = corpus.labelled & tally.any(axis=1) if task is Task.ONE else corpus.labelled
    labels = corpus.labels[rows]

    def mistakes(members: Array) -> Array:
        return np.asarray(((members[rows] != (labels == YES)) & (labels != UNKNOWN)).sum(axis=1))

    gains = mistakes(tally > (0.5 if task is Task.ANY else 0)) - mistakes(weak_labels > 0)
    return float(gains.sum() / np.sqrt((gains**2).sum() + 1))


def corrected(corpus: Corpus, task: Task, tally: Array, shares: Array, classifier: NearestCentroid) -> Correction:
    """`tally` holds the votes (documents, classes), and `shares` the classes' expected ones. Some leaf must be known.

    The votes of rules with little weight, such as those by description, hold the result less firmly.
    """
    strongest = float(np.abs(tally).max())
    tally = tally / (strongest or 1)
    taxonomy = corpus.taxonomy
    is_known = known_leaves(corpus, tally)
    shares = of_leaves(shares, taxonomy)[is_known]
    labels = taxonomy.in_leaves(corpus.labels == YES)[:, is_known]
    votes = taxonomy.in_leaves(np.maximum(tally, 0))[:, is_known]
    firmness = say_of_a_guess(corpus)  # with which the votes keep their documents from round to round
    if task is Task.ANY:  # where classes do not compete, an anchor would keep out every document without a vote
        strengths = votes
        anchor = 0.0
        leaning = np.zeros_like(votes)
    else:
        strengths = votes.max(axis=1, keepdims=True)
        anchor = constants.ANCHOR * strongest
        leaning = classifier.smoothed(
            _leaning(votes + np.minimum(tally, 0)[:, taxonomy.members("leaves")][:, is_known])
        )

    members = votes
    for _ in range(constants.ROUNDS):
        weights = np.where(corpus.labelled[:, None], _divided(labels), constants.VOTE * _divided(members))
        closeness = classifier.smoothed(_standardised(classifier.held_out_closeness(weights)))
        scores = _standardised((1 - anchor) * closeness + anchor * firmness * leaning)
        assignments = _assignments(scores, task, shares)
        members = firmness * votes + (1 - firmness * strengths) * assignments

    if task is Task.ANY:
        weak_labels = _each_leaf_by_itself(taxonomy, is_known, assignments)
    else:
        weak_labels = _likeliest_leaf(taxonomy, task, is_known, assignments)
    by_agreement = (_agreement(votes, closeness, task, shares) - constants.SAFE_AGREEMENT) / constants.AGREEMENT_SPREAD
    evidence = by_agreement + _gain_on_labels(corpus, task, tally, weak_labels)
    in_the_rest = 1 - assignments.sum(axis=1) > assignments.max(axis=1)
    safety = float(np.clip((1 + evidence) / 2, 0, 1))
    return Correction(weak_labels, weak_labels * in_the_rest[:, None], safety, is_known)
