"""Trust, the share of its weight that a rule keeps: how far each voting rule agrees with the labels, and with a model that did not use it.

Agreement is Cohen's κ, the share of the room above chance that a rule fills. Weights are never learned by minimising
the training objective, which would send them all to zero.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.weak_supervision.centroids import NearestCentroid, leaf_label_sets
from workbench.weak_supervision.weak_labels import VoteMatrix, targets

DISTRUSTED = 0.3  # a rule with less trust than this is named as a bad one
_GOOD_WITH_LABELS = 0.6  # the κ from which a rule is fully trusted, against true labels
_GOOD_WITH_MODEL = 0.15  # a good rule's κ against a model's noisy guesses, at least. As far below chance is no trust
_BENEFIT_OF_DOUBT = 2.0  # every rule starts as if it had agreed with the model on this many documents
_CHANCE_DEVIATIONS = 1.5  # standard deviations by which a count may exceed its expectation by chance
_RARE_AGREEMENT = 0.25  # of the agreement that chance would give
_HALVING_LABELS = 60  # with so many labels, agreeing with the model only by chance earns half the trust
_GROUPS = 8  # of votes, each judged by a model of the others
_ROUNDS = 2


class _Agreement(NamedTuple):
    """For each vote: on how many more documents than by chance it agrees, and on how many more it could."""

    excess: Array
    room: Array


def _with_guesses(strengths: Array, compatible: Array, frequencies: Array) -> _Agreement:
    """Documents are guessed to be in classes with these `frequencies`. `strengths` and `compatible` are (votes, classes).

    A vote that rarely agrees loses more if its documents gather in one class that it excludes.
    """
    chance = compatible @ frequencies
    can_judge = (chance > 0) & ~compatible[:, frequencies == 0].any(axis=1)  # it must know every class that is allowed
    strengths = strengths * can_judge[:, None]
    expected = np.outer(strengths.sum(axis=1), frequencies)
    surplus = strengths - expected
    crowding = np.where(compatible, 0, surplus - _CHANCE_DEVIATIONS * np.sqrt(expected)).max(axis=1, initial=0)
    excess = (surplus * compatible).sum(axis=1)
    hardly_agrees = (strengths * compatible).sum(axis=1) <= _RARE_AGREEMENT * (expected * compatible).sum(axis=1)
    return _Agreement(np.where(hardly_agrees, excess - crowding, excess), strengths.sum(axis=1) * (1 - chance))


def _by_kind(votes: VoteMatrix, rows: Array, kinds: Array, count: int) -> Array:
    """Each vote's total strength on the documents of each kind, among `rows`: (votes, kinds)."""
    cells = votes.strengths[rows].tocoo()
    totals = np.zeros((len(votes), count))
    np.add.at(totals, (cells.col, kinds[cells.row]), cells.data)
    return totals


def _compatible(votes: VoteMatrix, label_sets: Array) -> Array:
    """Whether each vote's weak_label contradicts nothing in each set of labels: (votes, label sets)."""
    return np.asarray(np.abs(votes.weak_labels) @ np.abs(label_sets.T) == votes.weak_labels @ label_sets.T)


def _with_labels(corpus: Corpus, votes: VoteMatrix) -> _Agreement:
    rows = np.flatnonzero(corpus.labelled)
    label_sets, kinds, counts = np.unique(corpus.labels[rows], axis=0, return_inverse=True, return_counts=True)
    strengths = _by_kind(votes, rows, kinds.ravel(), len(label_sets))
    compatible = _compatible(votes, label_sets)
    chance = (compatible @ counts + 0.5) / (len(rows) + 1)
    cast = strengths.sum(axis=1)
    return _Agreement((strengths * compatible).sum(axis=1) - cast * chance, cast * (1 - chance))


def _with_model(corpus: Corpus, votes: VoteMatrix, weights: Array, classifier: NearestCentroid) -> _Agreement:
    """The votes, with these weights, are dealt into groups. Each is judged by a model of the labels and the others."""
    compatible = _compatible(votes, leaf_label_sets(corpus.taxonomy))
    leaves = compatible.shape[1]
    unlabelled = np.flatnonzero(~corpus.labelled)
    found = _Agreement(np.zeros(len(votes)), np.zeros(len(votes)))
    for group in range(min(_GROUPS, len(votes))):
        own = np.arange(len(votes)) % _GROUPS == group
        guesses = classifier.leaves(targets(corpus, votes, weights * ~own))
        if guesses is None:
            continue
        frequencies = np.bincount(guesses, minlength=leaves) / len(guesses)
        judged = _with_guesses(_by_kind(votes, unlabelled, guesses[unlabelled], leaves), compatible, frequencies)
        found.excess[own] = judged.excess[own]
        found.room[own] = judged.room[own]
    return found


def _last_of_their_class(corpus: Corpus, votes: VoteMatrix, trust: Array) -> Array:
    """A mask of the rules that vote for a class which has no label, and for which no trusted rule votes."""
    in_favour = votes.weak_labels > 0
    has_support = in_favour[trust[votes.rules] >= DISTRUSTED].any(axis=0) | (corpus.labels > 0).any(axis=0)
    return np.isin(np.arange(len(trust)), votes.rules[in_favour[:, ~has_support].any(axis=1)])


def trust_in(corpus: Corpus, votes: VoteMatrix, weights: Array, exempt: Array, classifier: NearestCentroid) -> Array:
    """The share of its written weight that each rule deserves, in [0, 1]. It is 1 for the `exempt`, and for non-voters.

    It is a weighted mean of three things: κ against the labels and κ against the model, each scaled by what a good rule
    reaches and weighted by its number of documents, and the benefit of the doubt.

    A second round judges the rules again by a model that has been rid of the bad ones. Where all that a class has is
    rules that contradict each other, the model cannot tell which is right, and only the labels judge them.
    """
    trust = np.ones(len(weights))
    if exempt[votes.rules].all():
        return trust

    def by_rule(values: Array) -> Array:
        return np.bincount(votes.rules, values, len(weights))

    def deserved(earned: Array, possible: Array) -> Array:
        share = (by_rule(earned) + _BENEFIT_OF_DOUBT) / (by_rule(possible) + _BENEFIT_OF_DOUBT)
        return np.where(exempt, 1, np.clip(share, 0, 1))

    labels = _with_labels(corpus, votes)
    # A rule that agrees with the model only by chance may know what the others do not. That grows unlikely with labels.
    trust_at_chance = 1 / (1 + corpus.labelled.sum() / _HALVING_LABELS)
    for _ in range(_ROUNDS):
        model = _with_model(corpus, votes, (weights * trust)[votes.rules], classifier)
        good_with_model = max(_GOOD_WITH_MODEL, 0.5 * model.excess.sum() / max(model.room.sum(), 1e-9))
        label_worth = (_GOOD_WITH_LABELS / good_with_model) ** 2  # in guesses, by the inverse of their variances
        earned = label_worth * labels.excess / _GOOD_WITH_LABELS
        possible = label_worth * labels.room
        by_model = trust_at_chance * model.room + model.excess / good_with_model
        trust = deserved(earned + by_model, possible + model.room)
        trust = np.where(_last_of_their_class(corpus, votes, trust), deserved(earned, possible), trust)
    return np.where(trust.round(2) > 0, trust, 0)  # so that a rule which is shown with 0% has no weight at all
