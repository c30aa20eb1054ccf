"""How many labels are the rules worth? As many as it takes to score as well without them."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.experiments.comparison import Comparison
from workbench.experiments.studies import Curve

_OFFSET = 10  # labels; it gives 0 a place on a logarithmic scale


def label_scale(labels: ArrayLike) -> Array:
    """The scale on which learning curves are drawn, and read between their points."""
    return np.asarray(np.log(np.asarray(labels) + _OFFSET))


class Bound(Enum):
    """How the labels needed relate to a number: it may lie off either end of the measured curve."""

    ABOUT = auto()
    MORE_THAN = auto()
    AT_MOST = auto()


@dataclass(frozen=True)
class Worth:
    """With `labels` labels the rules reach `f1`. Without them that takes `needed` labels, as far as `bound` says."""

    labels: int
    f1: float
    needed: float
    bound: Bound

    @property
    def amount(self) -> str:
        """The labels saved, in words."""
        saved = self.needed - self.labels
        if self.bound is Bound.ABOUT:
            saved = float(f"{saved:.2g}")
        if round(saved) <= 0:
            return "no labels"
        words = {Bound.ABOUT: "about", Bound.MORE_THAN: "more than", Bound.AT_MOST: "at most"}[self.bound]
        return f"{words} {saved:,.0f} {'label' if round(saved) == 1 else 'labels'}"

    @property
    def evidence(self) -> str:
        return f"F1 {self.f1:.3f} from {self.labels or 'no'} labels"


def _labels_needed(f1: float, curve: list[tuple[int, float]]) -> tuple[float, Bound]:
    """Where a curve of (labels, F1) first reaches `f1`."""
    fewest, first_f1 = curve[0]
    if first_f1 >= f1:
        return fewest, Bound.AT_MOST
    for (fewer, lower), (more, higher) in pairwise(curve):
        if higher >= f1:
            place = np.interp(f1, [lower, higher], label_scale([fewer, more]))
            return float(np.exp(place) - _OFFSET), Bound.ABOUT
    return curve[-1][0], Bound.MORE_THAN


def worth(comparison: Comparison, with_rules: Curve, without_rules: Curve) -> Worth | None:
    """At the fewest labels from which the rules give a classifier. None until the other curve reaches beyond those."""
    ours = [(level.labels, mean.f1) for level, mean in comparison.curve(with_rules) if mean.f1 > 0]
    theirs = [(level.labels, mean.f1) for level, mean in comparison.curve(without_rules)]
    if not ours or not theirs:
        return None
    labels, f1 = ours[0]
    needed, bound = _labels_needed(f1, theirs)
    if bound is Bound.MORE_THAN and needed <= labels:
        return None
    return Worth(labels, f1, needed, bound)


def answer(comparison: Comparison) -> str:
    """One sentence, or nothing if the study has too few results."""
    on_words = worth(comparison, Curve.RULES, Curve.LABELS_ALONE)
    on_embeddings = worth(comparison, Curve.RULES_AND_EMBEDDINGS, Curve.EMBEDDINGS)
    if on_words is None:
        return ""
    sentence = f"Your rules are worth {on_words.amount} ({on_words.evidence})"
    if on_embeddings:
        sentence += f", and {on_embeddings.amount} on top of meaning ({on_embeddings.evidence})"
    return f"{sentence}."
