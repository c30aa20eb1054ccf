"""Which documents' labels train, which choose settings, and which only score."""

import zlib
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import LearnedPredicate
from workbench.errors import SettingError

UNUSED, TRAIN, VALIDATION, TEST, AUDIT, READ = range(6)
ROLES = ("unlabelled", "train", "validation", "test", "audit", "read")
VALIDATION_SHARE = 0.15
MIN_HELD_OUT = 10  # labels, for a score on the screen or a dispute
_FOLDS = ((49, 10), (300, 5), (np.inf, 3))  # up to so many labels, so many folds


@dataclass(frozen=True, eq=False)
class Split:
    """One of `ROLES`, by number, for each document. An audit is a part of the test set whose labels the user has seen.

    The documents that were `read` likeliest first are a part of the training set. They are far from a random draw, so
    their labels teach the model and do not judge its rules.
    """

    roles: Array

    @property
    def train(self) -> Array:
        return np.asarray((self.roles == TRAIN) | self.read)

    @property
    def read(self) -> Array:
        return np.asarray(self.roles == READ)

    @property
    def judging(self) -> Array:
        """The part of the training set by which rules are judged and recommended."""
        return np.asarray(self.roles == TRAIN)

    @property
    def validation(self) -> Array:
        return np.asarray(self.roles == VALIDATION)

    @property
    def test(self) -> Array:
        return np.asarray((self.roles == TEST) | self.audit)

    @property
    def audit(self) -> Array:
        return np.asarray(self.roles == AUDIT)

    @property
    def has_test_set(self) -> bool:
        """An audit is too small to be one by itself until the Studio, too, would take its score from it."""
        return bool((self.roles == TEST).any() or self.audit.sum() >= MIN_HELD_OUT)

    def counts(self) -> dict[str, int]:
        return dict(zip(ROLES, np.bincount(self.roles, minlength=len(ROLES)).tolist(), strict=True))

    def with_copies_together(self, originals: Array) -> "Split":
        """For a split that is being drawn: each labelled copy of a text takes the role of the first labelled one."""
        rows = np.flatnonzero(self.roles != UNUSED)
        _, firsts, texts = np.unique(originals[rows], return_index=True, return_inverse=True)
        roles = self.roles.copy()
        roles[rows] = roles[rows[firsts[texts]]]
        if self.train.any() and not (roles == TRAIN).any():
            roles[rows[originals[rows] == originals[self.train][0]]] = TRAIN
        return Split(roles)

    def without_leaks(self, originals: Array) -> "Split":
        """For a split that is given: a document cannot score a model that has seen a copy of it, so it is left out.

        An audit's labels are the user's work, so none is left out: it trains instead, or its copy stops validating.
        """
        copies_training = np.isin(originals, originals[self.train])
        copies_validation = np.isin(originals, originals[self.validation])
        roles = self.roles.copy()
        roles[(copies_training & ~self.train) | (copies_validation & (self.roles == TEST))] = UNUSED
        roles[np.isin(originals, originals[self.audit]) & self.validation] = UNUSED
        roles[copies_training & self.audit] = TRAIN
        return Split(roles)

    def folds(self, seed: int, originals: Array) -> list["Split"]:
        """Makes each part of the training documents the validation set in turn. Copies of a text are in one part.

        The fewer they are, the more parts, so that a fold trains on nearly as many as the whole does.
        """
        texts = np.random.default_rng(seed).permutation(np.unique(originals[self.train]))
        if len(texts) < 2:
            return []
        count = min(next(folds for most, folds in _FOLDS if len(texts) <= most), len(texts))
        folds = []
        for fold in range(count):
            roles = np.where(self.train, TRAIN, UNUSED).astype(np.int8)
            roles[self.train & np.isin(originals, texts[fold::count])] = VALIDATION
            folds.append(Split(roles))
        return folds


def tuple_order(predicate: LearnedPredicate, seed: int) -> Array:
    """Each candidate's place in a random order. It does not depend on the labels, so it tells nothing about them."""
    return np.random.default_rng([seed, zlib.crc32(predicate.name.encode())]).permutation(len(predicate))


def hidden_among(predicate: LearnedPredicate, labelled: float | None, seed: int) -> Array:
    """A mask of the candidates whose labels do not train.

    Those are the ones that its files hold out and, given `labelled`, all but a uniform draw of that share.
    """
    drawn = len(predicate) if labelled is None else round(labelled * len(predicate))
    return np.asarray(predicate.held_out | (tuple_order(predicate, seed) >= drawn))


def hidden_tuples(corpus: Corpus, labelled: float | None, seed: int) -> dict[str, Array]:
    """Those of `hidden_among`, for each learned predicate."""
    return {predicate.name: hidden_among(predicate, labelled, seed) for predicate in corpus.learned}


def draw_split(corpus: Corpus, labelled: float | None, seed: int) -> Split:
    """Trains on a uniform draw of the share `labelled`, validates on 15% and tests on the rest; None trains on all."""
    roles = np.where(corpus.labelled, TRAIN, UNUSED).astype(np.int8)
    if labelled is not None:
        only_splits_tuples = not corpus.labelled.any() and 0 < labelled < 1
        if not (0 < labelled < 1 - VALIDATION_SHARE or only_splits_tuples):
            raise SettingError(
                f"labelled must be a share above 0 and below {1 - VALIDATION_SHARE:g}, not {labelled:g}: 15% validate and "
                "the rest test. Leave it out to train on every label"
            )
        rows = np.random.default_rng([seed, 1]).permutation(np.flatnonzero(corpus.labelled))
        train = max(1, round(labelled * len(rows)))
        roles[rows[train:]] = VALIDATION
        roles[rows[train + round(VALIDATION_SHARE * len(rows)) :]] = TEST
        return Split(roles).with_copies_together(corpus.documents.originals)
    return Split(roles)
