"""Each class's precision and recall on held-out labels, and the classes that a good overall score could hide."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN
from workbench.training.estimates import Interval, wilson_interval
from workbench.training.metrics import counts

MIN_SUPPORT = 5  # held-out members. With fewer, even finding them all leaves open that half the class is missed


class Concern(StrEnum):
    LOST = auto()  # at least half of its held-out members were missed
    UNCHECKED = auto()


@dataclass(frozen=True)
class ClassScore:
    """Of the class's `support` held-out members, `found` were predicted. What cannot be known is None.

    The intervals are at 95%.
    """

    support: int | None
    found: int
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None
    concern: Concern | None


def _rate(hits: int, trials: int, cross_validated: bool) -> tuple[float | None, Interval | None]:
    return (hits / trials, wilson_interval(hits / trials, trials, cross_validated)) if trials else (None, None)


def _concern(found: int, support: int) -> Concern | None:
    if support and 2 * found <= support:
        return Concern.LOST
    return Concern.UNCHECKED if support < MIN_SUPPORT else None


def class_scores(predicted: Array, labels: Array, cross_validated: bool) -> list[ClassScore]:
    """From the predictions and the labels of held-out documents, both (documents, classes)."""
    is_known = np.asarray((labels != UNKNOWN).any(axis=0))
    return [
        ClassScore(
            hits + misses if known else None,
            hits,
            *_rate(hits, hits + false_alarms, cross_validated),
            *_rate(hits, hits + misses, cross_validated),
            _concern(hits, hits + misses),
        )
        for (hits, false_alarms, misses), known in zip(counts(predicted, labels).T.tolist(), is_known, strict=True)
    ]
