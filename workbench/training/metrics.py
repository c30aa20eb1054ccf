"""Precision, recall and F1. Unknown labels are skipped throughout."""

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus

THRESHOLDS = np.linspace(-0.25, 1.25, 61)


def counts(predicted: Array, labels: Array) -> Array:
    """True positives, false positives and false negatives: (3, classes)."""
    members = labels == YES
    return np.stack(
        [
            (predicted & members).sum(axis=0),
            (predicted & (labels == NO)).sum(axis=0),
            (~predicted & members).sum(axis=0),
        ]
    )


def rates(tally: Array) -> tuple[Array, Array, Array]:
    """Precision, recall and F1 from counts along the first axis. A rate with nothing to count is 0."""
    hit, wrong, missed = np.asarray(tally)
    return (
        hit / np.maximum(hit + wrong, 1),
        hit / np.maximum(hit + missed, 1),
        2 * hit / np.maximum(2 * hit + wrong + missed, 1),
    )


def micro_f1(predicted: Array, labels: Array) -> float:
    return float(rates(counts(predicted, labels).sum(axis=1))[2])


def correct(predicted: Array, labels: Array) -> Array:
    """Which documents have every known label right."""
    return np.asarray(((predicted == (labels == YES)) | (labels == UNKNOWN)).all(axis=1))


def summary(predicted: Array, labels: Array) -> dict[str, float | None]:
    """Macro figures average over the classes that occur or are predicted.

    Every figure is None unless some label is a no: otherwise, saying yes to everything would score perfectly.
    """
    tally, known = counts(predicted, labels), (labels != UNKNOWN).any(axis=1)
    present = tally.any(axis=0)
    values = [*rates(tally.sum(axis=1)), *(rate[present].sum() / max(present.sum(), 1) for rate in rates(tally))]
    values.append(correct(predicted, labels)[known].sum() / max(known.sum(), 1))
    names = ("precision", "recall", "micro_f1", "macro_precision", "macro_recall", "macro_f1", "accuracy")
    return {name: float(value) if (labels == NO).any() else None for name, value in zip(names, values, strict=True)}


def class_table(corpus: Corpus, rows: Array, predicted: Array, without_rules: Array) -> pd.DataFrame:
    """Precision, recall and F1 of each class, with the rules and without; then their micro and macro averages."""
    labels = corpus.labels[rows]
    table: dict[str, list[object]] = {"class": [*corpus.taxonomy.short_names, "(micro average)", "(macro average)"]}
    for suffix, guess in (("", predicted), (" without rules", without_rules)):
        overall = summary(guess, labels)
        averages = (("precision", "macro_precision"), ("recall", "macro_recall"), ("micro_f1", "macro_f1"))
        for name, values, keys in zip(
            ("precision", "recall", "F1"), rates(counts(guess, labels)), averages, strict=True
        ):
            table[name + suffix] = [*values.tolist(), *map(overall.get, keys)]
    return pd.DataFrame(table)


def by_threshold(scores: Array, labels: Array) -> Array:
    """Counts over all classes, undecoded, at each of `THRESHOLDS`: (3, thresholds)."""
    members, others = np.sort(scores[labels == YES]), np.sort(scores[labels == NO])
    missed = np.searchsorted(members, THRESHOLDS, side="right")
    return np.stack([len(members) - missed, len(others) - np.searchsorted(others, THRESHOLDS, side="right"), missed])


def confusion(corpus: Corpus, predicted: Array, labels: Array) -> Array | None:
    """Documents by true leaf class and predicted leaf class, with a last column for none or several.

    None unless the leaves are exclusive in these labels.
    """
    leaves = corpus.taxonomy.members("leaves")
    truth, guess = labels[:, leaves] == YES, predicted[:, leaves]
    if (truth.sum(axis=1) > 1).any() or len(leaves) < 2:
        return None
    rows = truth.any(axis=1)
    table = np.zeros((len(leaves), len(leaves) + 1), int)
    np.add.at(
        table,
        (truth[rows].argmax(axis=1), np.where(guess[rows].sum(axis=1) == 1, guess[rows].argmax(axis=1), len(leaves))),
        1,
    )
    return table
