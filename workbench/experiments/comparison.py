"""What the runs of one study add up to: means, intervals and paired tests."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import fmean

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.experiments.running import Row
from workbench.experiments.significance import is_gain, margin, paired_p


class Measure(StrEnum):
    """The scores that tables show. Each is a field of `Row`."""

    PRECISION = "precision"
    RECALL = "recall"
    F1 = "f1"


class Counts(StrEnum):
    """The fields of `Row` that add up over repeats."""

    BY_CLASS = "by_class"
    BY_THRESHOLD = "by_threshold"
    CONFUSION = "confusion"


@dataclass(frozen=True)
class Mean:
    """One variant at one level of labelling, over its finished repeats.

    `best` are the measures on which it is significantly ahead of every other variant. `margin` is the half-width of
    F1's interval. `difference` is its F1 less the first variant's, on the repeats that both have, with p-value `p`.
    Each of those three is None where the repeats cannot give it, and the first variant is not tested against itself.
    """

    variant: str
    repeats: int
    scores: dict[Measure, float]
    best: frozenset[Measure]
    margin: float | None
    difference: float | None
    p: float | None

    @property
    def f1(self) -> float:
        return self.scores[Measure.F1]


@dataclass(frozen=True, eq=False)
class Level:
    """A study's finished runs at one level of labelling.

    `share` is the share of the labels that train, or None where a count was asked for. `labels` is how many a run used
    in all, validation included. `overlap` is as for `paired_p`.
    """

    share: float | None
    labels: int
    overlap: float
    rows: list[Row]

    @property
    def title(self) -> str:
        labels = "1 label" if self.labels == 1 else f"{self.labels:,} labels"
        return labels if self.share is None else f"{self.share:.0%} ({labels} in all)"

    @cached_property
    def _by_variant(self) -> dict[str, dict[int, Row]]:
        """Each variant's rows, by repeat."""
        rows: dict[str, dict[int, Row]] = {}
        for row in self.rows:
            rows.setdefault(row.method, {})[row.repeat] = row
        return rows

    def _values(self, variant: str, measure: Measure) -> Array:
        return np.array([getattr(row, measure) for row in self._by_variant[variant].values()])

    def _differences(self, variant: str, other: str, measure: Measure) -> Array:
        """One for each repeat that both have finished."""
        ours = self._by_variant[variant]
        theirs = self._by_variant[other]
        shared = [repeat for repeat in ours if repeat in theirs]
        return np.array([getattr(ours[repeat], measure) - getattr(theirs[repeat], measure) for repeat in shared])

    def _beats_all(self, variant: str, measure: Measure) -> bool:
        others = [other for other in self._by_variant if other != variant]
        gains = (is_gain(self._differences(variant, other, measure), self.overlap) for other in others)
        return bool(others) and all(gains)

    def _mean(self, variant: str, first: str) -> Mean:
        differences = self._differences(variant, first, Measure.F1)
        return Mean(
            variant=variant,
            repeats=len(self._by_variant[variant]),
            scores={measure: fmean(self._values(variant, measure)) for measure in Measure},
            best=frozenset(measure for measure in Measure if self._beats_all(variant, measure)),
            margin=margin(self._values(variant, Measure.F1)),
            difference=fmean(differences) if len(differences) else None,
            p=None if variant == first else paired_p(differences, self.overlap),
        )

    @cached_property
    def means(self) -> dict[str, Mean]:
        """By variant."""
        first = self.rows[0].method
        return {variant: self._mean(variant, first) for variant in self._by_variant}

    def pooled(self, counts: Counts) -> dict[str, Array]:
        """Each variant's counts, summed over the repeats, if every repeat has them."""
        pooled = {}
        for variant, rows in self._by_variant.items():
            parts = [getattr(row, counts) for row in rows.values()]
            if None not in parts:
                pooled[variant] = np.sum(parts, axis=0)
        return pooled


@dataclass(frozen=True, eq=False)
class Comparison:
    """One study's `variants`, in the order of its design, and its levels that have results, from the fewest labels up."""

    study: str
    variants: list[str]
    levels: list[Level]

    def curve(self, variant: str) -> list[tuple[Level, Mean]]:
        """A variant's means, at the levels at which it has any."""
        return [(level, level.means[variant]) for level in self.levels if variant in level.means]

    @property
    def f1_table(self) -> pd.DataFrame:
        """Mean F1, with a row for each variant and a column for each level."""
        columns = {level.title: {name: mean.f1 for name, mean in level.means.items()} for level in self.levels}
        return pd.DataFrame(columns, index=self.variants)

    @property
    def repeats(self) -> int:
        """The most that any variant has finished."""
        return max(mean.repeats for level in self.levels for mean in level.means.values())
