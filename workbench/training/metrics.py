"""Precision, recall and F1. `predicted` is a mask and `labels` are three-valued, both (documents, classes).

Unknown labels are skipped throughout.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus

THRESHOLDS = np.linspace(-0.25, 1.25, 61)


class Rates(NamedTuple):
    precision: Array
    recall: Array
    f1: Array


@dataclass(frozen=True)
class Scores:
    """Macro figures average over the classes that occur or are predicted. `accuracy` needs every known label right."""

    precision: float
    recall: float
    micro_f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    accuracy: float


def _cells(predicted: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Masks of the true positives, false positives and false negatives."""
    members = labels == YES
    return predicted & members, predicted & (labels == NO), ~predicted & members


def counts(predicted: Array, labels: Array) -> Array:
    """True positives, false positives and false negatives: (3, classes)."""
    return np.stack([cells.sum(axis=0) for cells in _cells(predicted, labels)])


def counts_by_document(predicted: Array, labels: Array) -> Array:
    """The same counts for each document: (3, documents)."""
    return np.stack([cells.sum(axis=1) for cells in _cells(predicted, labels)])


def rates(tally: Array) -> Rates:
    """From `counts` along the first axis. A rate with nothing to count is 0."""
    hits, false_alarms, misses = np.asarray(tally)
    return Rates(
        precision=hits / np.maximum(hits + false_alarms, 1),
        recall=hits / np.maximum(hits + misses, 1),
        f1=2 * hits / np.maximum(2 * hits + false_alarms + misses, 1),
    )


def micro_f1(predicted: Array, labels: Array) -> float:
    return float(rates(counts(predicted, labels).sum(axis=1)).f1)


def correct(predicted: Array, labels: Array) -> Array:
    """Which documents have every known label right."""
    return np.asarray(((predicted == (labels == YES)) | (labels == UNKNOWN)).all(axis=1))


def evaluate(predicted: Array, labels: Array) -> Scores | None:
    """None unless some label is a no: otherwise, saying yes to everything would score perfectly."""
    if not (labels == NO).any():
        return None
    tally = counts(predicted, labels)
    present = tally.any(axis=0)
    micro = [float(rate) for rate in rates(tally.sum(axis=1))]
    macro = [float(rate[present].sum() / max(present.sum(), 1)) for rate in rates(tally)]
    labelled = (labels != UNKNOWN).any(axis=1)
    return Scores(*micro, *macro, accuracy=float(correct(predicted, labels)[labelled].mean()))  # type: ignore[misc]


def class_table(corpus: Corpus, rows: Array, predicted: Array, without_rules: Array) -> pd.DataFrame:
    """Precision, recall and F1 of each class, with the rules and without; then their micro and macro averages."""
    labels = corpus.labels[rows]
    table: dict[str, list[object]] = {"class": [*corpus.taxonomy.short_names, "(micro average)", "(macro average)"]}
    for suffix, guess in (("", predicted), (" without rules", without_rules)):
        by_class = rates(counts(guess, labels))
        overall = evaluate(guess, labels)
        for name, values, averages in (
            ("precision", by_class.precision, overall and (overall.precision, overall.macro_precision)),
            ("recall", by_class.recall, overall and (overall.recall, overall.macro_recall)),
            ("F1", by_class.f1, overall and (overall.micro_f1, overall.macro_f1)),
        ):
            table[name + suffix] = [*values.tolist(), *(averages or (None, None))]
    return pd.DataFrame(table)


def by_threshold(scores: Array, labels: Array) -> Array:
    """Counts over all classes, undecoded, at each of `THRESHOLDS`: (3, thresholds)."""
    members = np.sort(scores[labels == YES])
    others = np.sort(scores[labels == NO])
    misses = np.searchsorted(members, THRESHOLDS, side="right")
    false_alarms = len(others) - np.searchsorted(others, THRESHOLDS, side="right")
    return np.stack([len(members) - misses, false_alarms, misses])


def confusion(corpus: Corpus, predicted: Array, labels: Array) -> Array | None:
    """Documents by true leaf class and predicted leaf class, with a last row for none, and a last column for none or several.

    None unless the leaves are exclusive in these labels.
    """
    leaves = corpus.taxonomy.members("leaves")
    truth = corpus.taxonomy.in_leaves(labels == YES)
    if (truth.sum(axis=1) > 1).any() or len(leaves) < 2:
        return None
    rows = truth.any(axis=1) | (labels == NO).all(axis=1)
    true_row = np.where(truth[rows].any(axis=1), truth[rows].argmax(axis=1), len(leaves))
    guess = corpus.taxonomy.in_leaves(predicted[rows])
    guessed_column = np.where(guess.sum(axis=1) == 1, guess.argmax(axis=1), len(leaves))
    table = np.zeros((len(leaves) + 1, len(leaves) + 1), int)
    np.add.at(table, (true_row, guessed_column), 1)
    return table
