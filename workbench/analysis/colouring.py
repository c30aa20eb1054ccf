"""What the graph page can say about each document, without looking at test labels unless they are revealed."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import YES, Corpus
from workbench.corpus.splits import Split
from workbench.learning.model import Outcome
from workbench.training.metrics import correct
from workbench.training.run import Run

NOT_JUDGED, RIGHT, WRONG, FIXED, BROKEN, STILL_RIGHT, STILL_WRONG = (
    "not judged",
    "right",
    "wrong",
    "fixed by the rules",
    "broken by the rules",
    "right either way",
    "wrong either way",
)


def main_class(corpus: Corpus, members: Array, scores: Array | None = None) -> Array:
    """Each document's most specific class (the best scored, if several), or -1."""
    specific = corpus.most_specific(members)
    if not specific.shape[1]:
        return np.full(len(members), -1)
    return np.where(
        specific.any(axis=1), np.where(specific, 1 if scores is None else scores, -np.inf).argmax(axis=1), -1
    )


@dataclass(frozen=True, eq=False)
class VisibleLabels:
    """The labels that may be shown: the training and validation ones, and the test ones if `revealed`."""

    corpus: Corpus
    split: Split
    revealed: bool = False

    @property
    def judged(self) -> Array:
        """The documents on which errors are shown."""
        return np.asarray((self.split.validation | (self.split.test & self.revealed)) & self.corpus.labelled)

    @property
    def members(self) -> Array:
        return np.asarray((self.corpus.labels == YES) & (self.judged | self.split.train)[:, None])

    def true_class(self) -> Array:
        return main_class(self.corpus, self.members)

    def verdicts(self, outcome: Outcome) -> Array:
        return np.where(self.judged, np.where(correct(outcome.predicted, self.corpus.labels), RIGHT, WRONG), NOT_JUDGED)

    def changes(self, run: Run) -> Array:
        before, after = (correct(outcome.predicted, self.corpus.labels) for outcome in (run.without_rules, run.final))
        return np.where(
            self.judged, np.array([STILL_WRONG, FIXED, BROKEN, STILL_RIGHT])[2 * before + after], NOT_JUDGED
        )
