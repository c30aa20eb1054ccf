"""Each class's share of the documents: the model's count, corrected by a random audit.

The documents that are predicted to be in a class and the others are two strata. The audit estimates how many members
each holds, so a poor model makes an interval wider and does not make it wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.grouping import Grouping
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus

_TAIL = 0.025


class Estimate(NamedTuple):
    """A number of members, with its 95% interval."""

    members: float
    low: int
    high: int


def _unseen_members(unseen: int, audited: int, members: int) -> Array:
    """The chance of each number of members among the unseen documents of a stratum, under a uniform prior."""
    from scipy.stats import betabinom

    return np.asarray(betabinom.pmf(np.arange(unseen + 1), unseen, members + 1, audited - members + 1))


def _estimate(is_member: Array, is_counted: Array, is_audited: Array, is_predicted: Array) -> Estimate:
    """All are masks of the same documents. The audit is a random draw from those that are not counted."""
    from scipy.signal import convolve

    certain = int((is_member & (is_counted | is_audited)).sum())
    expected = float(certain)
    chances = np.ones(1)
    for prediction in (True, False):
        stratum = (is_predicted == prediction) & ~is_counted
        audited = int((stratum & is_audited).sum())
        members = int((stratum & is_audited & is_member).sum())
        unseen = int(stratum.sum()) - audited
        expected += unseen * (members / audited if audited else prediction)
        chances = convolve(chances, _unseen_members(unseen, audited, members))
    low, high = certain + np.searchsorted(np.maximum(chances, 0).cumsum(), [_TAIL, 1 - _TAIL])
    return Estimate(expected, min(int(low), int(expected)), max(int(high), int(np.ceil(expected))))


@dataclass(frozen=True, eq=False)
class Census:
    """`corpus` holds the labels that may be used, and `predicted` is a mask (documents, classes).

    The labels of the `audit` are a random draw that the model has not seen, and the others are simply counted. Documents
    that were `read` likeliest first are taken to be among those that the audit was drawn from, as they are in the Studio.
    A split file may have left them out of the draw, so for the class that they were read for, an interval allows for both.
    """

    corpus: Corpus
    predicted: Array
    audit: Array
    read: Array

    def _row(self, index: int, rows: Array) -> tuple[float, float, float]:
        labels = self.corpus.labels[rows, index]
        is_audited = (labels != UNKNOWN) & self.audit[rows]
        is_counted = (labels != UNKNOWN) & ~is_audited
        members, low, high = _estimate(labels == YES, is_counted, is_audited, self.predicted[rows, index])
        if not (self.corpus.labels[self.audit, index] != UNKNOWN).any():
            return members / len(rows), np.nan, np.nan
        if (is_counted & self.read[rows]).any():
            among_all = _estimate(labels == YES, is_counted & ~self.read[rows], is_audited, self.predicted[rows, index])
            both = [among_all.members, min(low, among_all.low), max(high, among_all.high)]
            members, low, high = np.clip(both, (labels == YES).sum(), (labels != NO).sum())
        return members / len(rows), low / len(rows), high / len(rows)

    def shares(self, by: Grouping | None = None, classes: Sequence[int] | None = None) -> pd.DataFrame:
        """`class`, `share`, `low` and `high`; and with groups, their column before those and their `documents` after."""
        paths = self.corpus.taxonomy.paths
        groups = by.rows if by else {"": np.arange(len(self.corpus))}
        table = pd.DataFrame(
            [
                (group, paths[index], *self._row(index, rows), len(rows))
                for group, rows in groups.items()
                if len(rows)
                for index in classes or range(len(paths))
            ],
            columns=["", "class", "share", "low", "high", "documents"],
        )
        if by is None:
            return table.drop(columns=["", "documents"])
        return table.rename(columns={"": f"{by.column} (original)" if by.column in table else by.column})
