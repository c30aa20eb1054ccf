"""The labels that a page may show, and what they say of a model. Test labels stay hidden until they are revealed."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN, YES, Corpus
from workbench.corpus.splits import Split


class Rightness(StrEnum):
    """How a document's prediction compares with its label."""

    NOT_JUDGED = "not judged"
    RIGHT = "right"
    WRONG = "wrong"
    FIXED = "fixed by the rules"
    BROKEN = "broken by the rules"
    STILL_RIGHT = "right either way"
    STILL_WRONG = "wrong either way"


def main_class(corpus: Corpus, members: Array, scores: Array | None = None) -> Array:
    """Each document's most specific class, or -1. Of several, it is the best scored or, with no scores, the largest.

    `members` is (documents, classes).
    """
    specific = corpus.most_specific(members)
    if not specific.shape[1]:
        return np.full(len(members), -1)
    best = np.where(specific, specific.sum(axis=0) if scores is None else scores, -np.inf).argmax(axis=1)
    return np.where(specific.any(axis=1), best, -1)


@dataclass(frozen=True, eq=False)
class VisibleLabels:
    """The training and validation labels, those of an audit, and all the test labels if `revealed`."""

    corpus: Corpus
    split: Split
    revealed: bool = False

    @cached_property
    def judged(self) -> Array:
        """A mask of the documents whose label may be shown, and does not train."""
        judged = self.split.validation | self.split.audit | (self.split.test & self.revealed)
        return np.asarray(judged & self.corpus.labelled)

    @cached_property
    def labelled(self) -> Array:
        """A mask of the documents whose label may be shown."""
        return np.asarray(self.judged | (self.split.train & self.corpus.labelled))

    @cached_property
    def hidden(self) -> Array:
        """A mask of the documents that have a label which may not be shown."""
        return np.asarray(self.corpus.labelled & ~self.labelled)

    @cached_property
    def undecided(self) -> Array:
        """A mask (documents, classes) of what a reading has left open about the documents that were read."""
        return np.asarray(self.split.read[:, None] & (self.corpus.labels == UNKNOWN))

    @cached_property
    def members(self) -> Array:
        """A mask (documents, classes) of the memberships that may be shown."""
        return np.asarray((self.corpus.labels == YES) & self.labelled[:, None])
