"""Which documents' labels train, which choose settings, and which only score."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import SettingError

UNUSED, TRAIN, VALIDATION, TEST = range(4)
ROLES = ("unlabelled", "train", "validation", "test")
VALIDATION_SHARE = 0.15
FOLDS = 3


@dataclass(frozen=True, eq=False)
class Split:
    """One of `ROLES`, by number, for each document."""

    roles: Array

    @property
    def train(self) -> Array:
        return np.asarray(self.roles == TRAIN)

    @property
    def validation(self) -> Array:
        return np.asarray(self.roles == VALIDATION)

    @property
    def test(self) -> Array:
        return np.asarray(self.roles == TEST)

    def counts(self) -> dict[str, int]:
        return dict(zip(ROLES, np.bincount(self.roles, minlength=len(ROLES)).tolist(), strict=True))

    def folds(self, seed: int, scoring: bool) -> list["Split"]:
        """Holds out each third of the training documents in turn.

        With `scoring`, half of each third is a test set, so the labels that score never choose settings.
        """
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(self.train))
        folds = []
        for fold in range(min(FOLDS, len(rows)) if len(rows) > 1 else 0):
            roles = np.where(self.train, TRAIN, UNUSED).astype(np.int8)
            roles[rows[fold::FOLDS]] = VALIDATION
            if scoring:
                roles[rows[fold :: 2 * FOLDS]] = TEST
            folds.append(Split(roles))
        return folds


def draw_split(corpus: Corpus, labelled: float | None, seed: int) -> Split:
    """Trains on a uniform draw of the share `labelled`, validates on 15% and tests on the rest; None trains on all."""
    roles = np.where(corpus.labelled, TRAIN, UNUSED).astype(np.int8)
    if labelled is not None:
        if not 0 < labelled < 1 - VALIDATION_SHARE:
            raise SettingError(
                f"labelled must be a share above 0 and below {1 - VALIDATION_SHARE:g}, not {labelled:g}: 15% validate and "
                "the rest test. Leave it out to train on every label"
            )
        rows = np.random.default_rng([seed, 1]).permutation(np.flatnonzero(corpus.labelled))
        train = max(1, round(labelled * len(rows)))
        roles[rows[train:]] = VALIDATION
        roles[rows[train + round(VALIDATION_SHARE * len(rows)) :]] = TEST
    return Split(roles)
