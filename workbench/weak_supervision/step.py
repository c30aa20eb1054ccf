"""The step between grounding the rules and fitting the kernel machines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.logic.rule import Options
from workbench.weak_supervision.centroids import NearestCentroid
from workbench.weak_supervision.links import links_mislead
from workbench.weak_supervision.shares import class_shares
from workbench.weak_supervision.trust import trust_in
from workbench.weak_supervision.votes import Vote
from workbench.weak_supervision.weak_labels import VoteMatrix, targets


@dataclass(frozen=True, eq=False)
class WeakSupervision:
    """What the labels and the rules say before training."""

    votes: VoteMatrix
    trust: Array  # (rules,): the share of its weight that each keeps
    shares: Array  # (classes,)
    links_mislead: bool


def supervise(corpus: Corpus, options: Sequence[Options], votes_by_rule: Sequence[Sequence[Vote]]) -> WeakSupervision:
    """`corpus` holds the training labels. `options` and `votes_by_rule` have an item for each rule.

    A rule that earns no trust is taken out, and the step starts again. So it leaves no trace in the trust of the others,
    in the class shares, or in which documents have evidence.
    """
    weights = np.array([own.weight for own in options], float)
    exempt = np.array([own.fixed or own.hard for own in options], bool)
    is_kept = np.ones(len(options), bool)
    while True:
        kept = [own if keeps else () for own, keeps in zip(votes_by_rule, is_kept, strict=True)]
        votes = VoteMatrix.of(kept, len(corpus), len(corpus.taxonomy))
        misleading = links_mislead(corpus, targets(corpus, votes, weights[votes.rules]))
        classifier = NearestCentroid(corpus, follows_links=len(corpus.documents.links) > 0 and not misleading)
        trust = trust_in(corpus, votes, weights, exempt, classifier)
        if trust.all():
            break
        is_kept &= trust > 0
    shares = class_shares(corpus, targets(corpus, votes, (weights * trust)[votes.rules]), classifier)
    return WeakSupervision(votes, trust * is_kept, shares, misleading)
