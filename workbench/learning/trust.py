"""Weights from evidence: how far each voting rule agrees with the labels, and with a model that did not use it.

Agreement is Cohen's κ, the share of the room above chance that a rule fills. Weights are never learned by minimising
the training objective, which would send them all to zero.
"""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.learning.seeds import Votes, leaf_label_sets, nearest_leaves, targets
from workbench.learning.smoothing import Smoother

DISTRUSTED = 0.3  # a rule with less trust than this is named as a bad one
_GOOD_WITH_LABELS = 0.6  # the κ from which a rule is fully trusted, against true labels
_GOOD_WITH_MODEL = 0.15  # a good rule's κ against a model's noisy guesses, at least. As far below chance is no trust
_BENEFIT_OF_DOUBT = 2.0  # every rule starts as if it had agreed with the model on this many documents
_NOISE = 1.5  # standard deviations
_HARDLY = 0.25  # of the agreement that chance would give
_HALVING_LABELS = 60
_GROUPS = 8
_ROUNDS = 2


class _Agreement(NamedTuple):
    """For each ballot: on how many more documents than by chance it agrees, and on how many more it could."""

    excess: Array
    room: Array


def _with_guesses(strengths: Array, compatible: Array, frequencies: Array) -> _Agreement:
    """Documents are guessed to be in classes with these `frequencies`. `strengths` and `compatible` are (ballots, classes).

    If a ballot hardly ever agrees, documents that crowd into one class that it forbids count against it too.
    """
    chance = compatible @ frequencies
    can_judge = (chance > 0) & ~compatible[:, frequencies == 0].any(axis=1)  # it must know every class that is allowed
    strengths = strengths * can_judge[:, None]
    expected = np.outer(strengths.sum(axis=1), frequencies)
    surplus = strengths - expected
    crowding = np.where(compatible, 0, surplus - _NOISE * np.sqrt(expected)).max(axis=1, initial=0)
    excess = (surplus * compatible).sum(axis=1)
    hardly_agrees = (strengths * compatible).sum(axis=1) <= _HARDLY * (expected * compatible).sum(axis=1)
    return _Agreement(np.where(hardly_agrees, excess - crowding, excess), strengths.sum(axis=1) * (1 - chance))


def _by_kind(votes: Votes, rows: Array, kinds: Array, count: int) -> Array:
    """Each ballot's total strength on the documents of each kind, among `rows`: (ballots, kinds)."""
    cells = votes.strengths[rows].tocoo()
    totals = np.zeros((len(votes), count))
    np.add.at(totals, (cells.col, kinds[cells.row]), cells.data)
    return totals


def _compatible(votes: Votes, label_sets: Array) -> Array:
    """Whether each ballot's verdict contradicts nothing in each set of labels: (ballots, label sets)."""
    return np.asarray(np.abs(votes.verdicts) @ np.abs(label_sets.T) == votes.verdicts @ label_sets.T)


def _with_labels(corpus: Corpus, votes: Votes) -> _Agreement:
    rows = np.flatnonzero(corpus.labelled)
    label_sets, kinds, counts = np.unique(corpus.labels[rows], axis=0, return_inverse=True, return_counts=True)
    strengths = _by_kind(votes, rows, kinds.ravel(), len(label_sets))
    compatible = _compatible(votes, label_sets)
    chance = (compatible @ counts + 0.5) / (len(rows) + 1)
    cast = strengths.sum(axis=1)
    return _Agreement((strengths * compatible).sum(axis=1) - cast * chance, cast * (1 - chance))


def _with_model(corpus: Corpus, votes: Votes, weights: Array, smooth: Smoother | None) -> _Agreement:
    """The ballots, with these weights, are dealt into groups. Each is judged by a model of the labels and the others."""
    compatible = _compatible(votes, leaf_label_sets(corpus.taxonomy))
    leaves = compatible.shape[1]
    unlabelled = np.flatnonzero(~corpus.labelled)
    found = _Agreement(np.zeros(len(votes)), np.zeros(len(votes)))
    for group in range(min(_GROUPS, len(votes))):
        own = np.arange(len(votes)) % _GROUPS == group
        guesses = nearest_leaves(corpus, targets(corpus, votes, weights * ~own), smooth)
        if guesses is None:
            continue
        frequencies = np.bincount(guesses, minlength=leaves) / len(guesses)
        judged = _with_guesses(_by_kind(votes, unlabelled, guesses[unlabelled], leaves), compatible, frequencies)
        found.excess[own] = judged.excess[own]
        found.room[own] = judged.room[own]
    return found


def _last_of_their_class(corpus: Corpus, votes: Votes, trust: Array) -> Array:
    """A mask of the rules that vote for a class which has no label, and for which no trusted rule votes."""
    in_favour = votes.verdicts > 0
    has_support = in_favour[trust[votes.rules] >= DISTRUSTED].any(axis=0) | (corpus.labels > 0).any(axis=0)
    return np.isin(np.arange(len(trust)), votes.rules[in_favour[:, ~has_support].any(axis=1)])


def trust_in(corpus: Corpus, votes: Votes, weights: Array, exempt: Array, smooth: Smoother | None) -> Array:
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
        model = _with_model(corpus, votes, (weights * trust)[votes.rules], smooth)
        good_with_model = max(_GOOD_WITH_MODEL, 0.5 * model.excess.sum() / max(model.room.sum(), 1e-9))
        label_worth = (_GOOD_WITH_LABELS / good_with_model) ** 2  # in guesses, by the inverse of their variances
        earned = label_worth * labels.excess / _GOOD_WITH_LABELS
        possible = label_worth * labels.room
        by_model = trust_at_chance * model.room + model.excess / good_with_model
        trust = deserved(earned + by_model, possible + model.room)
        trust = np.where(_last_of_their_class(corpus, votes, trust), deserved(earned, possible), trust)
    return trust
