"""Whether a difference between two variants is more than chance."""

import numpy as np
from scipy import stats

from workbench.arrays import Array

LEVEL = 0.95
TEST_NAME = "a two-sided paired t-test at 95%, corrected for the test documents that repeats share"
_EQUAL = 1e-9


def margin(values: Array) -> float | None:
    """The half-width of the t-interval for the mean over all draws from this corpus. A single value has none."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf((1 + LEVEL) / 2, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values)))


def paired_p(differences: Array, overlap: float) -> float | None:
    """The p-value of Nadeau and Bengio's corrected resampled t-test, from one difference a repeat.

    `overlap` is the share of one repeat's test documents that another tests on too. It stands for the correlation
    between repeats, which adds overlap / (1 − overlap) to the usual 1 / repeats in the variance of their mean.
    Differences that are all equal show no spread to test against, so they get the sign test.
    No test is possible, and the result is None, with a single repeat or if all repeats test on the same documents.
    """
    repeats = len(differences)
    if repeats < 2 or overlap >= 1:
        return None
    if np.abs(differences).max() < _EQUAL:
        return 1.0
    if np.ptp(differences) < _EQUAL:
        return 0.5 ** (repeats - 1)
    variance = differences.var(ddof=1) * (1 / repeats + overlap / (1 - overlap))
    t = differences.mean() / np.sqrt(variance)
    return float(2 * stats.t.sf(abs(t), repeats - 1))


def is_gain(differences: Array, overlap: float) -> bool:
    """Whether the differences are significantly above 0."""
    p = paired_p(differences, overlap)
    return p is not None and p < 1 - LEVEL and bool(differences.mean() > 0)
