"""The result of training, with all that is needed to explain and to repeat it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.learning.losses import SQUASHES
from workbench.learning.settings import Settings
from workbench.rules.grounding import State
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import active_penalties
from workbench.training.doubts import has_evidence


@dataclass(frozen=True, eq=False)
class Outcome:
    """Raw scores, with the boundary at ½, and decoded predictions for the documents in `rows`."""

    rows: Array
    scores: Array
    predicted: Array


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `workbench.train` returns. `predictions`, `metrics`, `rules` and `weights` are public.

    `settings` are as asked, and `chosen` as the search completed them. `final` and `without_rules` cover every
    document; `held_out` and `held_out_without_rules` cover those that the metrics are taken on.
    """

    corpus: Corpus
    split: Split
    rules: str
    settings: Settings
    chosen: Settings
    weights: dict[str, float]
    threshold: float
    final: Outcome
    without_rules: Outcome
    held_out: Outcome
    held_out_without_rules: Outcome
    feature_weights: Array | None
    metrics: dict[str, Any]
    trials: list[dict[str, Any]]
    curve: list[dict[str, Any]]
    satisfaction: list[dict[str, Any]]
    stop_reason: str
    seconds: float

    def __repr__(self) -> str:
        return f"<Run {self.settings.method} on {self.corpus.name}: micro-F1 {self.metrics['micro_f1']}>"

    @cached_property
    def penalties(self) -> list[Penalty]:
        return active_penalties(self.rules, self.corpus.showing(self.split.train))

    @cached_property
    def evidence(self) -> Array:
        """A mask of the documents of which the training labels or the rules say anything."""
        return has_evidence(self.corpus.showing(self.split.train), self.penalties)

    def state(self, outcome: Outcome) -> State:
        return State(SQUASHES[self.chosen.squash](outcome.scores)[0], outcome.scores)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each document: `id`, `labels` as full paths joined by `;`, and `score:<path>` in [0, 1]."""
        paths = self.corpus.taxonomy.paths
        labels = [";".join(paths[index] for index in np.flatnonzero(row)) for row in self.final.predicted]
        truth = self.state(self.final).truth.astype(float).round(6)
        scores = pd.DataFrame(truth, columns=[f"score:{path}" for path in paths])
        return pd.concat([pd.DataFrame({"id": self.corpus.documents.ids, "labels": labels}), scores], axis=1)
