"""A learned relation as one task of the paper's equation 1: a kernel machine on its candidates.

Its kernel is the product of its arguments' kernels, plus a term of the tuple's own. That term lets labels and rules move
any one tuple, even where nothing has features.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import LearnedPredicate
from workbench.features.matrix import FeatureMatrix
from workbench.features.things import product_features, thing_features, with_constant_and_identity
from workbench.learning.kernels import Basis, ExpansionBasis
from workbench.learning.losses import THRESHOLD, Loss
from workbench.rules.penalty import Penalty


def kernel_of(predicate: LearnedPredicate) -> str:
    """The declared one. By default, features count only with labels of both kinds, as all would rise to meet one kind."""
    assert predicate.learning is not None
    return predicate.learning.kernel or ("linear" if predicate.has_both_labels else "identity")


def tuple_basis(predicate: LearnedPredicate, corpus: Corpus) -> Basis:
    """Its first basis functions are the candidates' own terms."""
    assert predicate.learning is not None
    own = sparse.eye_array(len(predicate), format="csr", dtype=np.float32)
    kernel = kernel_of(predicate)
    if kernel == "identity":
        return Basis(FeatureMatrix.of(own))
    by_domain = {name: thing_features(corpus.domain_named[name], corpus) for name in set(predicate.signature)}
    arguments = [by_domain[name] for name in predicate.signature]
    if kernel == "linear":
        product = product_features([with_constant_and_identity(features) for features in arguments], predicate.tuples)
        return Basis(FeatureMatrix.of(own, product))
    # A product of RBF kernels is the RBF kernel on the arguments' features side by side.
    side_by_side = [features[things] for features, things in zip(arguments, predicate.tuples.T, strict=True)]
    expansion = ExpansionBasis(FeatureMatrix.of(*side_by_side), kernel, predicate.learning.gamma)
    return Basis(FeatureMatrix.of(own, expansion.points.dense_part))


class RelationTask:
    """λτ · mean loss on the labelled candidates + λr · ‖f‖², as a function of weights (basis functions, 1).

    The bias is not trained, since rules that only ever make tuples true would raise it without end. It is the share of
    true labels if there are labels of both kinds, and otherwise 0.
    """

    def __init__(self, predicate: LearnedPredicate, basis: Basis) -> None:
        assert predicate.learning is not None
        self.name = predicate.name
        self.basis = basis
        self.size = basis.points.width
        self.rows = np.flatnonzero(predicate.labels)
        self.signs = predicate.labels[self.rows, None].astype(np.float32)
        self.label_weight = predicate.learning.loss_weight / max(len(self.rows), 1)
        self.lambda_r = predicate.learning.regularisation / len(predicate)
        self.bias = np.float32(predicate.share_true if predicate.has_both_labels else 0)

    def scores(self, weights: Array) -> Array:
        """(candidates, 1)"""
        return np.asarray(self.basis.scores(weights) + self.bias)

    def label_loss(self, loss: Loss, scores: Array) -> tuple[float, Array]:
        """Its value, and its gradient along the scores of `rows`."""
        losses, slopes = loss(self.signs * (scores[self.rows] - THRESHOLD))
        return self.label_weight * float(losses.sum(dtype=np.float64)), self.label_weight * slopes * self.signs

    def smoothness(self, weights: Array) -> float:
        return self.lambda_r * float(np.vdot(weights, weights))

    def gradient(self, weights: Array, along_scores: Array) -> Array:
        """Along the weights: the regulariser's, and by the chain rule that along the scores."""
        return np.asarray(2 * self.lambda_r * weights + self.basis.transposed(along_scores))

    @cached_property
    def _squares(self) -> FeatureMatrix:
        points = self.basis.points
        return FeatureMatrix(points.sparse_part * points.sparse_part, points.dense_part**2)

    def curvature(self, rules: Iterable[tuple[Penalty, float]]) -> Array:
        """Roughly, along each weight. A tuple's score curves by its label's weight, and by its share of each rule's."""
        by_tuple = np.zeros(len(self.basis.points), np.float32)
        by_tuple[self.rows] = self.label_weight
        for penalty, weight in rules:
            by_tuple += weight * penalty.shares_of_groundings(self.name)
        return np.asarray(self.lambda_r + self._squares.transposed_times(by_tuple[:, None])[:, 0])
