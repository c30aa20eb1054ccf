"""Each class's share of the documents, which `exists[prior]` counts by."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.features.space import space_of
from workbench.weak_supervision.centroids import NearestCentroid

SHARES_FROM_VOTES = 30  # the labels that the votes' idea of the class shares counts for
SHARES_FROM_WORDS = 15  # the same for a guess from the words, where no rule votes
FEW_LABELS = 50  # from which the labels' own shares need no such help


def _from_labels(corpus: Corpus, classifier: NearestCentroid) -> Array:
    """The shares of a few labels are noisy, so they are moved towards those of the classifier's predictions.

    It gives each document one leaf, so it is used only where the labels do too.
    """
    are_few = 0 < corpus.labelled.sum() < FEW_LABELS
    if not are_few or not any(corpus.documents.texts) or space_of(corpus).features.only_identities:
        return corpus.class_shares()
    one_leaf_each = (corpus.taxonomy.in_leaves(corpus.labels == YES).sum(axis=1) == corpus.labelled).all()
    guess = classifier.shares(corpus.labels) if one_leaf_each else None
    if guess is None:
        return corpus.class_shares()
    members = (corpus.labels == YES).sum(axis=0)
    known = (corpus.labels != UNKNOWN).sum(axis=0)
    return np.asarray((members + SHARES_FROM_WORDS * guess) / (known + SHARES_FROM_WORDS))


def _from_labels_and_votes(corpus: Corpus, targets: Array, classifier: NearestCentroid) -> Array:
    """The votes allow two guesses, and their mean is used.

    A class's share of the weak labels overrates one with many keywords, and its share of the classifier's predictions
    overrates a small one.
    """
    weak_labels = targets[~corpus.labelled]
    guess = np.maximum(weak_labels, 0).sum(axis=0) / np.maximum(np.abs(weak_labels).sum(axis=0), 1e-9)
    if (predicted := classifier.shares(targets)) is not None:
        guess = (guess + predicted) / 2
    members = (corpus.labels == YES).sum(axis=0)
    others = (corpus.labels == NO).sum(axis=0) * (members > 0)  # a class with no label may never have been looked for
    return np.asarray((members + SHARES_FROM_VOTES * guess) / (members + others + SHARES_FROM_VOTES))


def class_shares(corpus: Corpus, targets: Array, classifier: NearestCentroid) -> Array:
    """(classes,), given the labels and weak labels in `targets`.

    Beside labels, the votes gain their say as they gain weight. So a first keyword does not make the shares jump.
    """
    vote_weight = float(targets[~corpus.labelled].max(axis=1, initial=0).sum())  # votes against say nothing of shares
    shares = _from_labels(corpus, classifier)
    if vote_weight:
        say = min(vote_weight / SHARES_FROM_VOTES, 1) if corpus.labelled.any() else 1
        shares = (1 - say) * shares + say * _from_labels_and_votes(corpus, targets, classifier)
    return with_stated_shares(shares, corpus.taxonomy)


def with_stated_shares(estimated: Array, taxonomy: Taxonomy) -> Array:
    """The shares that the user has stated, with those of their siblings scaled to make room for them."""
    if not taxonomy.shares:
        return estimated
    stated = np.array([taxonomy.shares.get(path, np.nan) for path in taxonomy.paths])
    for parent in reversed(taxonomy.members("parents")):
        if np.isnan(stated[parent]) and not taxonomy.is_leaf(parent):
            of_children = stated[taxonomy.children[parent]]
            if not np.isnan(of_children).any() or np.nansum(of_children) > estimated[parent]:
                stated[parent] = min(np.nansum(of_children), 1)
    shares = np.where(np.isnan(stated), estimated, stated)
    for parent in (-1, *taxonomy.members("parents")):
        children = np.array(taxonomy.children[parent])
        open_children = children[np.isnan(stated[children])]
        growth = shares[parent] / estimated[parent] if parent >= 0 and estimated[parent] else 1
        room = growth * estimated[children].sum() - np.nansum(stated[children])
        shares[open_children] *= max(room, 0) / max(estimated[open_children].sum(), 1e-9)
    return np.asarray(np.clip(shares, 0, 1))
