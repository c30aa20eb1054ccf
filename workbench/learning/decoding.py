"""From scores to predictions that obey the hard rules and the class tree: the label set y with the largest Σ yₖ (fₖ − t).

Under a parent with documents of its own, a subclass competes with those: it needs the share t of the parent's score.
"""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import WorkbenchError
from workbench.learning.losses import THRESHOLD
from workbench.rules.hard import Demands, demands_of
from workbench.rules.penalty import Penalty

_BLOCK_CELLS = 20_000_000


class Decoder:
    """Documents to which the same hard rules apply share a diagram."""

    def __init__(self, demands: Demands) -> None:
        if conflict := demands.conflict():
            raise WorkbenchError(str(conflict))
        self._taxonomy = demands.corpus.taxonomy
        self._group, self._diagrams = demands.group, demands.diagrams()

    @staticmethod
    def of(corpus: Corpus, penalties: list[Penalty]) -> "Decoder":
        return Decoder(demands_of(corpus, [penalty for penalty in penalties if penalty.rule.options.hard]))

    def _gains(self, scores: Array, threshold: float) -> Array:
        """What each class adds to a label set: (classes, documents), like `scores`."""
        gains = scores - threshold
        for parent in reversed(self._taxonomy.leaf_parents):
            children = self._taxonomy.children[parent]
            gains[children] += threshold * (1 - np.clip(scores[parent], 0, 1))
            gains[parent] -= np.maximum(gains[children].max(axis=0), 0)  # so that its own score alone decides on it
        return gains

    def __call__(self, scores: Array, rows: Array | None = None, threshold: float = THRESHOLD) -> Array:
        """The predictions for `rows` (all by default), given the scores of all documents."""
        rows = np.arange(len(scores)) if rows is None else rows
        gains = self._gains(np.ascontiguousarray(scores[rows].T, np.float64), threshold)
        predicted = np.empty(gains.shape, bool)
        for index, diagram in enumerate(self._diagrams):
            members = np.flatnonzero(self._group[rows] == index)
            step = max(1, _BLOCK_CELLS // (len(diagram.nodes) + 1))
            for start in range(0, len(members), step):
                block = members[start : start + step]
                predicted[:, block] = diagram.best_row(gains[:, block])
        return np.ascontiguousarray(predicted.T)
