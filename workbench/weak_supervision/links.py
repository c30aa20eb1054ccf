"""Whether a corpus's links join documents of one class, judged before any training."""

import numpy as np
from scipy import sparse
from scipy.special import bdtr, bdtrc, ndtr

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import agreement
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid


def _guesses_agree(corpus: Corpus, targets: Array) -> float:
    """By how many standard errors the classes guessed from words agree across all links more than by chance."""
    guessed = NearestCentroid(corpus, follows=None).leaves(targets)
    if guessed is None:
        return 0.0
    citing, cited = sparse.triu(corpus.documents.relation(LINKED)).nonzero()
    shares = np.bincount(guessed[np.concatenate([citing, cited])]) / (2 * len(citing))
    chance = float(shares @ shares)
    standard_error = np.sqrt(chance * (1 - chance) / len(citing))
    if standard_error == 0:
        return 0.0
    return float((np.mean(guessed[citing] == guessed[cited]) - chance) / standard_error)


def links_mislead(corpus: Corpus, targets: Array) -> bool:
    """Whether linked documents share a class little more often than any two do.

    The links with a label at both ends decide if there are enough of them. Otherwise the classes that words suggest
    decide, across all links. If neither is clear, the few labelled pairs are taken at their word.
    `targets` are the labels, with any weak labels.
    """
    if not (len(corpus.documents.links) and (targets > 0).any()):
        return False
    pairs = agreement(corpus, corpus.documents.relation(LINKED))
    as_few_agree = bdtr(pairs.same, pairs.links, pairs.useful_share)  # the binomial's two tails
    as_many_agree = bdtrc(pairs.same - 1, pairs.links, pairs.useful_share)
    if as_few_agree < constants.LEVEL:
        return True
    if as_many_agree < constants.LEVEL:
        return False
    z_score = _guesses_agree(corpus, targets)
    return z_score < 0 if ndtr(-abs(z_score)) < constants.LEVEL else pairs.misleading
