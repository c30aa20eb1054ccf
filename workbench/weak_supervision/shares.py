"""Each class's share of the documents, which `exists[prior]` counts by."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN, YES, Corpus
from workbench.corpus.task import Task
from workbench.corpus.taxonomy import Taxonomy
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid, leaf_label_sets


def labels_per_leaf(corpus: Corpus) -> float:
    return float(corpus.labelled.sum() / max(len(corpus.taxonomy.members("leaves")), 1))


def say_of_votes(corpus: Corpus) -> float:
    """From 1 with no labels towards 0. It is ½ when the labels count for as much as all the weak labels may."""
    budget = constants.VOTE * constants.VOTES_PER_CLASS
    return budget / (budget + labels_per_leaf(corpus))


def say_of_a_guess(corpus: Corpus) -> float:
    """As `say_of_votes`, for what is only assumed. That counts for a few labels in each class."""
    return constants.PRIOR / (constants.PRIOR + labels_per_leaf(corpus))


def of_leaves(shares: Array, taxonomy: Taxonomy) -> Array:
    """The share of the documents whose label ends at each leaf, and so in no subclass of it."""
    return np.array(
        [max(shares[leaf] - shares[taxonomy.children[leaf]].sum(), 1e-6) for leaf in taxonomy.members("leaves")]
    )


def _standing(corpus: Corpus, voted: Array) -> Array:
    """For how many labels each label stands in each class, 1 on average: (documents, classes).

    People label hard cases, so labels are no random draw. The documents are ranked by their vote and their closeness to
    the class, and a label stands for those that are nearer to it in that order than to any other.
    """
    if not (corpus.labelled.any() and voted.any()):
        return np.ones(voted.shape, np.float32)
    members = np.where(corpus.labelled[:, None], corpus.labels == YES, constants.VOTE * voted)
    closeness = NearestCentroid(corpus, follows=None).held_out_closeness(members)
    standing = np.zeros(voted.shape, np.float32)
    for index, (own_closeness, own_votes) in enumerate(zip(closeness.T, voted.T, strict=True)):
        order = np.lexsort((own_closeness, own_votes > 0.5))
        ranks = np.flatnonzero(corpus.labelled[order])
        borders = np.concatenate([[0], (ranks[:-1] + ranks[1:] + 1) / 2, [len(corpus)]])
        standing[order[ranks], index] = np.diff(borders) * len(ranks) / len(corpus)
    return standing


def _estimated(members: Array, known: Array, voted: Array, is_complete: bool) -> Array:
    """A class's share is what the rules put in it, times their precision, plus its part of what they miss.

    All three are (documents, classes), and the first two are weights. If the classes are `complete`, each document is in one.
    """
    hits = (voted * members).sum(axis=0)
    precision = (hits + constants.PRIOR) / ((voted * known).sum(axis=0) + constants.PRIOR)
    found = voted.mean(axis=0) * precision
    labels = np.maximum(known.sum(axis=0), 1)
    missed = (members.sum(axis=0) - hits) / labels
    left_over = max(1 - found.sum(), 0) if is_complete else missed.sum()
    with_made_up = missed + constants.PRIOR / labels.max()  # so that a class with no missed label still has a part
    return np.asarray(found + left_over * with_made_up / with_made_up.sum(), float)


def class_shares(corpus: Corpus, task: Task, voted: Array) -> Array:
    """(classes,), given how far the rules put each document in each class without seeing its label."""
    taxonomy = corpus.taxonomy
    if not corpus.labels.size:
        return np.zeros(len(taxonomy))
    standing = _standing(corpus, voted)
    is_member = corpus.labels == YES
    known = standing * (corpus.labels != UNKNOWN)
    if task is Task.ANY:
        return with_stated_shares(_estimated(standing * is_member, known, voted, is_complete=False), taxonomy, task)
    leaves = taxonomy.members("leaves")
    members = standing[:, leaves] * taxonomy.in_leaves(is_member)
    estimated = _estimated(members, known[:, leaves], taxonomy.in_leaves(voted), is_complete=task is Task.ONE)
    labels = corpus.labelled.sum()
    lacks_a_none = task is Task.ONE_OR_NONE and labels and not corpus.in_no_class.any()
    estimated /= max(estimated.sum() * (1 + constants.PRIOR / labels if lacks_a_none else 1), 1)
    return with_stated_shares(estimated @ (leaf_label_sets(taxonomy) > 0), taxonomy, task)


def with_stated_shares(estimated: Array, taxonomy: Taxonomy, task: Task) -> Array:
    """The shares that the user has stated. Where classes compete, their siblings are scaled to make room for them."""
    if not taxonomy.shares:
        return estimated
    stated = np.array([taxonomy.shares.get(path, np.nan) for path in taxonomy.paths])
    for parent in reversed(taxonomy.members("parents")):
        if np.isnan(stated[parent]) and not taxonomy.is_leaf(parent):
            of_children = stated[taxonomy.children[parent]]
            if not np.isnan(of_children).any() or np.nansum(of_children) > estimated[parent]:
                stated[parent] = min(np.nansum(of_children), 1)
    shares = np.where(np.isnan(stated), estimated, stated)
    for parent in () if task is Task.ANY else (-1, *taxonomy.members("parents")):
        children = np.array(taxonomy.children[parent])
        open_children = children[np.isnan(stated[children])]
        growth = shares[parent] / estimated[parent] if parent >= 0 and estimated[parent] else 1
        room = growth * estimated[children].sum() - np.nansum(stated[children])
        if parent < 0 and task is Task.ONE_OR_NONE:  # the documents in no class give way first
            room = min(estimated[open_children].sum(), 1 - np.nansum(stated[children]))
        shares[open_children] *= max(room, 0) / max(estimated[open_children].sum(), 1e-9)
    return np.asarray(np.clip(shares, 0, 1))
