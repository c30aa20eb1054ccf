"""Trust, the share of its weight that a rule keeps: how far each voting rule agrees with the labels, and with a model that did not use it.

Agreement is Cohen's κ, the share of the room above chance that a rule fills. Weights are never learned by minimising
the training objective, which would send them all to zero.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.task import Task
from workbench.steps import Progress, Work
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid, leaf_label_sets
from workbench.weak_supervision.shares import say_of_votes
from workbench.weak_supervision.votes import Vote
from workbench.weak_supervision.weak_labels import VoteMatrix, with_labels


class _Agreement(NamedTuple):
    """For each vote: on how many more documents than by chance it agrees, and on how many more it could."""

    excess: Array
    room: Array


def _with_guesses(strengths: Array, compatible: Array, frequencies: Array) -> _Agreement:
    """Documents are guessed to be in classes with these `frequencies`. `strengths` and `compatible` are (votes, classes).

    A vote that never agrees loses more if its documents clearly gather in one class that it excludes.
    """
    chance = compatible @ frequencies
    can_judge = (chance > 0) & ~compatible[:, frequencies == 0].any(axis=1)  # it must know every class that is allowed
    strengths = strengths * can_judge[:, None]
    expected = np.outer(strengths.sum(axis=1), frequencies)
    surplus = strengths - expected
    beyond_chance = surplus - ndtri(1 - constants.LEVEL) * np.sqrt(expected)
    crowding = np.where(compatible, 0, beyond_chance).max(axis=1, initial=0)
    excess = (surplus * compatible).sum(axis=1)
    never_agrees = (strengths * compatible).sum(axis=1) == 0
    return _Agreement(np.where(never_agrees, excess - crowding, excess), strengths.sum(axis=1) * (1 - chance))


def _by_kind(votes: VoteMatrix, rows: Array, kinds: Array, count: int) -> Array:
    """Each vote's total strength on the documents of each kind, among `rows`: (votes, kinds)."""
    cells = votes.strengths.tocoo()
    kind_of = np.full(cells.shape[0], count)  # one more kind, for the other documents
    kind_of[rows] = kinds
    totals = np.bincount(cells.col.astype(int) * (count + 1) + kind_of[cells.row], cells.data, len(votes) * (count + 1))
    return totals.reshape(len(votes), count + 1)[:, :count]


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


@dataclass(frozen=True, eq=False)
class Judges:
    """The votes are dealt into `groups`. Each has the `guesses` of a model of the labels and the other groups, if there is one."""

    groups: dict[Vote, int]
    guesses: dict[int, Array]  # each document's leaf

    def group_of(self, votes: VoteMatrix) -> Array:
        """None of the models has used a vote that is new since, so any can judge it."""
        for_new_votes = max(self.guesses, default=0)
        return np.array([self.groups.get(vote, for_new_votes) for vote in votes.columns], int)


def _judges(corpus: Corpus, votes: VoteMatrix, weights: Array, classifier: NearestCentroid) -> Work[Judges]:
    """Of the votes at these weights."""
    groups = np.arange(len(votes)) % constants.GROUPS
    guesses = {}
    for group in np.unique(groups[~votes.by_pattern]).tolist():
        own = (groups == group) & ~votes.by_pattern
        if (leaves := classifier.leaves(with_labels(corpus, votes.tally(weights * ~own)))) is not None:
            guesses[group] = leaves.astype(np.int16)
        yield Progress("Judging the rules")
    return Judges(dict(zip(votes.columns, groups.tolist(), strict=True)), guesses)


def _with_model(corpus: Corpus, votes: VoteMatrix, judges: Judges) -> _Agreement:
    """A regular expression describes a form and not a topic, which the judges cannot see, so its votes are not judged."""
    compatible = _compatible(votes, leaf_label_sets(corpus.taxonomy))
    leaves = compatible.shape[1]
    unlabelled = np.flatnonzero(~corpus.labelled)
    groups = judges.group_of(votes)
    found = _Agreement(np.zeros(len(votes)), np.zeros(len(votes)))
    for group, guesses in judges.guesses.items():
        own = (groups == group) & ~votes.by_pattern
        frequencies = np.bincount(guesses, minlength=leaves) / len(guesses)
        judged = _with_guesses(_by_kind(votes, unlabelled, guesses[unlabelled], leaves), compatible, frequencies)
        found.excess[own] = judged.excess[own]
        found.room[own] = judged.room[own]
    return found


def _last_of_their_class(corpus: Corpus, votes: VoteMatrix, trust: Array) -> Array:
    """A mask of the rules that vote for a class which has no label, and for which no trusted rule votes."""
    in_favour = votes.weak_labels > 0
    has_support = in_favour[trust[votes.rules] >= constants.DISTRUSTED].any(axis=0) | (corpus.labels > 0).any(axis=0)
    return np.isin(np.arange(len(trust)), votes.rules[in_favour[:, ~has_support].any(axis=1)])


def trust_in(
    corpus: Corpus,
    task: Task,
    votes: VoteMatrix,
    weights: Array,
    exempt: Array,
    classifier: NearestCentroid,
    earlier: Judges | None,
) -> Work[tuple[Array, Judges]]:
    """The share of its written weight that each rule deserves, in [0, 1]. It is 1 for the `exempt`, and for non-voters.

    It is a weighted mean of three things: κ against the labels and κ against the model, each scaled by what a good rule
    reaches and weighted by its number of documents, and the benefit of the doubt.

    A second round judges the rules again by a model that has been rid of the bad ones. Where all that a class has is
    rules that contradict each other, the model cannot tell which is right, and only the labels judge them.

    Fitting the judges is most of the work, so a preview takes the `earlier` ones.
    """
    trust = np.ones(len(weights))
    if exempt[votes.rules].all():
        return trust, Judges({}, {})

    def by_rule(values: Array) -> Array:
        return np.bincount(votes.rules, values, len(weights))

    def deserved(earned: Array, possible: Array) -> Array:
        share = (by_rule(earned) + constants.PRIOR) / (by_rule(possible) + constants.PRIOR)
        return np.where(exempt, 1, np.clip(share, 0, 1))

    labels = _with_labels(corpus, votes)
    # A rule that agrees with the model only by chance may know what the others do not. That grows unlikely with labels.
    trust_at_chance = say_of_votes(corpus) ** 2
    for _ in range(1 if earlier else constants.ROUNDS):
        judges = earlier or (yield from _judges(corpus, votes, (weights * trust)[votes.rules], classifier))
        model = _with_model(corpus, votes, judges)
        if task is not Task.ONE:  # the model must name one class, where a document may have several or none
            np.maximum(model.excess, 0, out=model.excess)
        good_with_model = max(constants.GOOD_WITH_MODEL, 0.5 * model.excess.sum() / max(model.room.sum(), 1e-9))
        # In guesses, by the inverse of their variances.
        label_worth = (constants.GOOD_WITH_LABELS / good_with_model) ** 2
        earned = label_worth * labels.excess / constants.GOOD_WITH_LABELS
        possible = label_worth * labels.room
        by_model = trust_at_chance * model.room + model.excess / good_with_model
        trust = deserved(earned + by_model, possible + model.room)
        trust = np.where(_last_of_their_class(corpus, votes, trust), deserved(earned, possible), trust)
    return np.where(trust.round(2) > 0, trust, 0), judges  # a rule that is shown with 0% has no weight at all


def contradictions(corpus: Corpus, votes: VoteMatrix, rules: int) -> Array:
    """For each rule, how many labelled documents its votes get wrong."""
    if not len(votes):
        return np.zeros(rules)
    labels = _with_labels(corpus, votes)
    return np.bincount(votes.rules, np.maximum(labels.room - labels.excess, 0), rules)
