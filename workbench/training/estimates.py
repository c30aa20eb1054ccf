"""How good a model is, and how sure it is of each document, from the few labels that were held out from it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from workbench.arrays import Array
from workbench.corpus.model import NO
from workbench.corpus.taxonomy import Taxonomy
from workbench.learning.losses import THRESHOLD
from workbench.learning.model import Outcome
from workbench.training.metrics import correct, counts_by_document, rates

Interval = tuple[float, float]

MIN_FOR_CONFIDENCE = 30  # held-out labels
FIRM_MARGIN = 0.5
_Z = 1.96
_FOLD_INFLATION = 1.5  # of the variance under cross-validation, whose folds share their training labels
_SLOPE_VARIANCE = 30.0  # of the logistic fit's prior

# The rest of that prior, as (margin, was right, documents). A tie between two classes is right in under half of the cases.
_ARTIFICIAL = ((0.0, False, 10), (0.0, True, 6), (1.0, True, 1))


def f1_influences(tallies: Array) -> Array:
    """Each document's part in the error of micro-F1, to first order, from `counts_by_document`. They sum to 0."""
    hits, false_alarms, misses = tallies
    sizes = 2 * hits + false_alarms + misses
    return np.asarray((2 * hits - rates(tallies.sum(axis=1)).f1 * sizes) / max(sizes.sum(), 1))


def wilson_interval(rate: float, trials: float, cross_validated: bool) -> Interval:
    """At 95%. Under cross-validation the trials count for less."""
    size = trials / _FOLD_INFLATION if cross_validated else trials
    centre = (rate * size + _Z**2 / 2) / (size + _Z**2)
    half_width = _Z * float(np.sqrt(rate * (1 - rate) * size + _Z**2 / 4)) / (size + _Z**2)
    return max(min(centre - half_width, rate), 0.0), min(max(centre + half_width, rate), 1.0)


def f1_interval(predicted: Array, labels: Array, cross_validated: bool) -> Interval | None:
    """A 95% interval for micro-F1, if these documents are a random draw and can score a model at all.

    F1's variance is converted to an effective sample size, and this is the Wilson interval for that size.
    """
    if not (labels == NO).any():
        return None
    tallies = counts_by_document(predicted, labels)
    f1 = float(rates(tallies.sum(axis=1)).f1)
    variance = float((f1_influences(tallies) ** 2).sum())
    documents = int(labels.any(axis=1).sum())
    sample_size = min(f1 * (1 - f1) / variance, 2 * documents) if variance > 1e-12 else documents
    return wilson_interval(f1, sample_size, cross_validated)


def margins(outcome: Outcome, taxonomy: Taxonomy) -> Array:
    """How clearly each document got its classes: (rows,). They rank documents even where nothing calibrates them.

    It is the gap between the lowest score of a leaf that was given and the highest of one that was not. Where either
    side is empty, the other is compared with its mirror image in ½.
    """
    scores = taxonomy.in_leaves(outcome.scores)
    given = taxonomy.in_leaves(outcome.predicted)
    lowest_given = np.where(given, scores, np.inf).min(axis=1, initial=np.inf)
    highest_other = np.where(given, -np.inf, scores).max(axis=1, initial=-np.inf)
    upper = np.where(given.any(axis=1), lowest_given, 2 * THRESHOLD - highest_other)
    lower = np.where(given.all(axis=1), 2 * THRESHOLD - lowest_given, highest_other)
    return np.asarray(upper - lower)


def ranks(values: Array, among: Array | None = None) -> Array:
    """Each value's share of the values below it, `among` these or some others."""
    among = values if among is None else among
    return np.asarray(np.searchsorted(np.sort(among), values) / len(among))


@dataclass(frozen=True)
class Calibration:
    """A logistic curve from a document's margin to the chance that all of its labels are right."""

    slope: float
    intercept: float

    @staticmethod
    def fit(held_out: Outcome, labels: Array, taxonomy: Taxonomy) -> "Calibration | None":
        """`labels` are those of the held-out rows. None if there are too few of them."""
        from sklearn.linear_model import LogisticRegression

        usable = labels.any(axis=1) & held_out.evidence
        if usable.sum() < MIN_FOR_CONFIDENCE or not (labels == NO).any():
            return None
        seen = margins(held_out, taxonomy)[usable]
        was_right = correct(held_out.predicted, labels)[usable]
        artificial_margins, artificial_right, artificial_counts = zip(*_ARTIFICIAL, strict=True)
        machine = LogisticRegression().fit(
            np.concatenate([seen, artificial_margins])[:, None],
            np.append(was_right, artificial_right),
            sample_weight=_SLOPE_VARIANCE * np.append(np.ones(len(seen)), artificial_counts),  # which acts as C does
        )
        return Calibration(float(machine.coef_[0, 0]), float(machine.intercept_[0]))

    def confidence(self, margins: Array) -> Array:
        return np.asarray(expit(self.slope * margins.astype(float) + self.intercept))


def disputed(held_out: Outcome, labels: Array, taxonomy: Taxonomy) -> Outcome:
    """The held-out documents whose `labels` the model firmly contradicts, firmest first."""
    firmness = margins(held_out, taxonomy)
    places = np.flatnonzero(~correct(held_out.predicted, labels) & (firmness >= FIRM_MARGIN))
    return held_out.take(places[np.argsort(-firmness[places], kind="stable")])
