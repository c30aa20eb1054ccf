"""Labels refine a class's truth: its members share words that no rule names, and the rules may be wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of

MEMBERS = 10.0  # the weight of all the labelled members together, where the whole corpus has 1
OTHERS = 0.25  # and that of all the documents that are labelled as no members
RIDGE = 0.002
SAY = 1.5  # the log odds that a standard deviation gives. It passes from the truth to the words as members are labelled
HALF_AT = 8  # members. Fewer share too many words by chance
LASTING_SAY = 0.15  # what the truth keeps, however many they are
_DOUBT = 0.5  # the prior's standard deviation of a say
_DOUBT_OF_THE_BIAS = 3.0
_LEAST_SAY = 0.05
_FOLDS = 4
_FLOOR = 1e-6  # so that a truth of 0 has a logarithm


@dataclass(frozen=True, eq=False)
class Refinement:
    """The log odds of a class are features · `weights` + `of_the_truth` · log(truth) + `bias`.

    Until a member is labelled there are no weights, and the truth stands. A blank document gets the `average` score,
    since nothing speaks for it or against it.
    """

    weights: Array  # (features,)
    of_the_truth: float
    bias: float
    average: float

    @property
    def has_learned(self) -> bool:
        return len(self.weights) > 0

    def scores(self, points: FeatureMatrix, truth: Array, is_blank: Array) -> Array:
        """In [0, 1]."""
        if self.has_learned:
            truth = expit(_times(points, self.weights) + self.of_the_truth * np.log(truth + _FLOOR) + self.bias)
        return np.where(is_blank, self.average, truth)


def _times(points: FeatureMatrix, weights: Array) -> Array:
    return points.times(weights[:, None])[:, 0]


def _direction(points: FeatureMatrix, labels: Array) -> Array:
    """Ridge regression of the members against the whole corpus, scaled so that its scores have the spread 1.

    Documents that are read likeliest first all resemble each other, so the others among them are a poor contrast.
    """
    is_member = labels == YES
    is_other = labels == NO
    if not is_member.any():
        return np.zeros(points.width, np.float32)
    counted = 1 / len(labels) + MEMBERS * is_member / is_member.sum() + OTHERS * is_other / max(is_other.sum(), 1)
    counted /= counted.sum()

    def covariance_with(values: Array) -> Array:
        weighted = counted * (values - counted @ values)
        return points.transposed_times(weighted.astype(np.float32)[:, None])[:, 0]

    def curvature(weights: Array) -> Array:
        return covariance_with(_times(points, weights)) + RIDGE * weights

    operator = LinearOperator((points.width, points.width), curvature, dtype=np.float32)
    weights, _ = cg(operator, covariance_with(is_member), rtol=1e-3, maxiter=100)
    return np.asarray(weights / (_times(points, weights).std() or 1), np.float32)


def _held_out_scores(points: FeatureMatrix, labels: Array) -> Array:
    """For each labelled document, its centred score along a direction that has not seen its label."""
    rows = np.flatnonzero(labels != UNKNOWN)
    members_first = rows[np.argsort(-labels[rows], kind="stable")]
    found = np.zeros(len(labels))
    for fold in range(_FOLDS):
        held_out = members_first[fold::_FOLDS]
        others = labels.copy()
        others[held_out] = UNKNOWN
        scores = _times(points, _direction(points, others))
        found[held_out] = scores[held_out] - scores.mean()
    return found[rows]


def _says(evidence: Array, is_member: Array, expected: Array, doubts: Array) -> Array:
    """Logistic regression on `evidence` (labels, 3), with a Gaussian prior around the `expected` coefficients.

    The truth has been taught by these very labels, which flatters it, so they may only lower its say.
    """
    precision = 1 / doubts**2

    def cost(says: Array) -> tuple[float, Array]:
        log_odds = evidence @ says
        pull = precision * (says - expected)
        value = np.logaddexp(0, log_odds).sum() - log_odds[is_member].sum() + pull @ (says - expected) / 2
        return float(value), evidence.T @ (expit(log_odds) - is_member) + pull

    bounds = [(_LEAST_SAY, None), (min(_LEAST_SAY, expected[1]), expected[1]), (None, None)]
    return np.asarray(minimize(cost, expected, jac=True, bounds=bounds).x)


def refined(view: Corpus, index: int, truth: Array, weight: float = 1.0) -> tuple[Refinement, Array]:
    """The refinement of a class's `truth` by the labels of a training view, and the scores that it gives.

    The labels decide how much the words and the truth count. That is judged given what both say of each document, so it
    does not need the labels to be a random draw.
    """
    points = space_of(view).points
    is_blank = view.documents.is_blank
    labels = view.labels[:, index] * ~is_blank
    refinement = Refinement(np.zeros(0, np.float32), 1.0, 0.0, float(truth.mean()))
    if (labels == YES).any():
        rows = labels != UNKNOWN
        logarithms = np.log(truth + _FLOOR)
        spread = max(float(logarithms.std()), _FLOOR)
        standardised = (logarithms - logarithms.mean()) / spread
        evidence = np.column_stack([_held_out_scores(points, labels), standardised[rows], np.ones(rows.sum())])
        members = int((labels == YES).sum())
        passed = members / (members + HALF_AT)
        say_of_truth = weight * ((1 - passed) * SAY + passed * LASTING_SAY)
        expected = np.array([passed * SAY, say_of_truth, logit(members / (len(labels) + 1))])
        doubts = np.array([passed * _DOUBT, _DOUBT, _DOUBT_OF_THE_BIAS])
        of_words, of_the_truth, bias = _says(evidence, labels[rows] == YES, expected, doubts).tolist()
        weights = of_words * _direction(points, labels)
        from_words = _times(points, weights)
        average = expit(from_words - from_words.mean() + of_the_truth * standardised + bias).mean()
        bias -= float(from_words.mean()) + of_the_truth * float(logarithms.mean()) / spread
        refinement = Refinement(weights, of_the_truth / spread, bias, float(average))
    return refinement, refinement.scores(points, truth, is_blank)
