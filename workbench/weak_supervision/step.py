"""The step between grounding the rules and fitting the kernel machines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED, SIMILAR
from workbench.corpus.model import Corpus
from workbench.corpus.task import Task
from workbench.hardware import one_thread
from workbench.logic.rule import Options
from workbench.steps import Work
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid
from workbench.weak_supervision.correction import Correction, known_leaves
from workbench.weak_supervision.links import links_mislead
from workbench.weak_supervision.shares import class_shares, labels_per_leaf
from workbench.weak_supervision.targets import Targets, has_a_remainder, targets
from workbench.weak_supervision.trust import Judges, contradictions, trust_in
from workbench.weak_supervision.votes import Vote
from workbench.weak_supervision.weak_labels import VoteMatrix, with_labels

_SLOW_TO_CORRECT = 20_000  # documents


@dataclass(frozen=True, eq=False)
class Loan:
    """The slow parts of an earlier supervision, which a preview takes in place of its own."""

    judges: Judges | None
    correction: Correction | None


@dataclass(frozen=True, eq=False)
class WeakSupervision:
    """What the labels and the rules say before training. `corpus` holds the training labels."""

    corpus: Corpus
    task: Task
    votes: VoteMatrix
    trust: Array  # (rules,): the share of its weight that each keeps
    fading: Array  # (rules,): the share of that which its penalty keeps, beside these labels
    links_mislead: bool
    classifier: NearestCentroid
    judges: Judges
    loan: Loan
    _targets: dict[bytes, Targets] = field(default_factory=dict)

    def _vote_weights(self, weights: Sequence[float]) -> Array:
        """For each vote, its rule's weight times the trust in that rule."""
        return np.asarray((np.array(weights, float) * self.trust)[self.votes.rules])

    def targets(self, weights: Sequence[float]) -> Targets:
        """With the rules at these weights, before trust."""
        of_votes = self._vote_weights(weights)
        key = of_votes.tobytes()
        if key not in self._targets:
            with one_thread():
                tally = self.votes.tally(of_votes)
                self._targets[key] = targets(self.corpus, self.task, tally, self.classifier, self.loan.correction)
        return self._targets[key]

    def remainder(self, weights: Sequence[float]) -> int | None:
        """The class that takes the documents which fit no other, if there is one."""
        tally = self.votes.tally(self._vote_weights(weights))
        is_known = known_leaves(self.corpus, tally)
        return (
            self.corpus.taxonomy.members("leaves")[is_known.argmin()] if has_a_remainder(self.task, is_known) else None
        )

    @property
    def is_preview(self) -> bool:
        return bool(self.loan.judges or self.loan.correction)

    def lent(self, weights: Sequence[float]) -> Loan:
        """A correction is lent only where it is slow, since a preview comes nearer with its own."""
        correction = self.targets(weights).correction if len(self.corpus) >= _SLOW_TO_CORRECT else None
        return Loan(self.judges if self.judges.guesses else None, correction)


def _fading(corpus: Corpus, options: Sequence[Options], votes: VoteMatrix, tally: Array, exempt: Array) -> Array:
    """A penalty is a mean over all documents, so by itself it would never give way to more labels.

    It does so for each label that contradicts its votes and, if it `fades`, as the labels outweigh the weak labels.
    """
    contradicting = contradictions(corpus, votes, len(options)) * ~exempt
    votes_per_leaf = tally.max(axis=1, initial=0).sum() / max(len(corpus.taxonomy.members("leaves")), 1)
    worth = constants.PRIOR + constants.VOTE * min(votes_per_leaf, constants.VOTES_PER_CLASS)
    by_option = np.where([own.fades for own in options], worth / (worth + labels_per_leaf(corpus)), 1.0)
    return np.asarray(by_option * constants.PRIOR / (constants.PRIOR + contradicting))


def supervise(
    corpus: Corpus,
    task: Task,
    options: Sequence[Options],
    votes_by_rule: Sequence[Sequence[Vote]],
    uses_similar: bool,
    loan: Loan | None,
) -> Work[WeakSupervision]:
    """`options` and `votes_by_rule` have an item for each rule. `uses_similar` says that some rule follows `Similar`.

    A rule that earns no trust is taken out, and the step starts again. So it leaves no trace in the trust of the others,
    in the class shares, or in which documents have evidence.
    """
    loan = loan or Loan(None, None)
    weights = np.array([own.weight for own in options], float)
    exempt = np.array([own.fixed or own.hard for own in options], bool)
    is_kept = np.ones(len(options), bool)
    classifier_following = cache(partial(NearestCentroid, corpus))
    while True:
        kept = [own if keeps else () for own, keeps in zip(votes_by_rule, is_kept, strict=True)]
        votes = VoteMatrix.of(kept, len(corpus), len(corpus.taxonomy))
        misleading = links_mislead(corpus, with_labels(corpus, votes.tally(weights[votes.rules])))
        links_help = len(corpus.documents.links) > 0 and not misleading
        if task is Task.ONE and not links_help:
            votes = votes.within(class_shares(corpus, task, np.zeros(corpus.labels.shape)))
        classifier = classifier_following(LINKED if links_help else SIMILAR if uses_similar else None)
        trust, judges = yield from trust_in(corpus, task, votes, weights, exempt, classifier, loan.judges)
        if trust.all():
            fading = _fading(corpus, options, votes, votes.tally((weights * trust)[votes.rules]), exempt)
            return WeakSupervision(corpus, task, votes, trust * is_kept, fading, misleading, classifier, judges, loan)
        is_kept &= trust > 0
