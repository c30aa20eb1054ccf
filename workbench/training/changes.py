"""What differs between two results' exports, and whether the labels say that the second is better."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy.special import bdtr

from workbench.arrays import Array
from workbench.corpus.model import YES, Corpus
from workbench.training.metrics import correct
from workbench.training.result import Result

_CLEAR = 0.025  # one-sided p-values of the sign test
_LIKELY = 0.15

Paths = tuple[str, ...]  # a document's most specific classes
Ids = tuple[str, ...]  # the things of a tuple


class Verdict(StrEnum):
    HELPS = auto()
    UNCLEAR = auto()
    PROBABLY_HURTS = auto()
    HURTS = auto()


@dataclass(frozen=True)
class Judgement:
    """How many labelled documents a change put right and how many it put wrong, perhaps only in the training folds."""

    fixed: int
    broken: int
    verdict: Verdict
    cross_validated: bool


def verdict_on(fixed: int, broken: int) -> Verdict:
    """By the sign test: how often a fair coin would split these documents as unevenly.

    Weak evidence is enough to warn but not to praise, since chance alone would praise one useless rule in seven.
    """
    by_chance = bdtr(min(fixed, broken), fixed + broken, 0.5)
    if by_chance < _CLEAR:
        return Verdict.HELPS if fixed > broken else Verdict.HURTS
    return Verdict.PROBABLY_HURTS if by_chance <= _LIKELY and fixed < broken else Verdict.UNCLEAR


def judge(before: Result, after: Result, judges: Array) -> Judgement | None:
    """On the documents that `Result.judged_on` takes. None if there are none, or if they or the classes have changed."""
    old = before.judged_on(judges)
    new = after.judged_on(judges)
    labels = after.corpus.labels[new.rows]
    is_comparable = (
        before.corpus.taxonomy.paths == after.corpus.taxonomy.paths
        and np.array_equal(old.rows, new.rows)
        and np.array_equal(before.corpus.labels[old.rows], labels)
    )
    if not (len(new.rows) and is_comparable):
        return None
    was_right = correct(old.with_evidence, labels)
    is_right = correct(new.with_evidence, labels)
    fixed = int((is_right & ~was_right).sum())
    broken = int((was_right & ~is_right).sum())
    return Judgement(fixed, broken, verdict_on(fixed, broken), cross_validated=not judges[new.rows].all())


def specific_paths(corpus: Corpus, members: Array) -> list[Paths]:
    """The most specific classes in each row of a mask (rows, classes)."""
    found: list[Paths] = [()] * len(members)
    for row, index in np.argwhere(corpus.most_specific(members)).tolist():
        found[row] += (corpus.taxonomy.paths[index],)
    return found


@dataclass(frozen=True)
class Changes:
    """The documents in `rows` went from the classes `before` to those `after`.

    `tuples` has, for each learned relation, those that came to be predicted true and those that ceased to be.
    """

    rows: list[int]
    before: list[Paths]
    after: list[Paths]
    tuples: dict[str, list[Ids]]

    @property
    def count(self) -> int:
        return len(self.rows) + sum(map(len, self.tuples.values()))


def _exported(result: Result) -> Array:
    """Each document's classes in the export: a mask (documents, classes). A hidden test label is left out."""
    corpus = result.corpus
    is_given = corpus.labelled & (~result.split.test | result.split.audit)
    return np.where(is_given[:, None], corpus.labels == YES, result.final.with_evidence)


def _classes(result: Result, rows: Array) -> list[tuple[Paths, Paths]]:
    """The prediction for each of these documents, and its label in the export."""
    predicted = specific_paths(result.corpus, result.final.with_evidence[rows])
    return list(zip(predicted, specific_paths(result.corpus, _exported(result)[rows]), strict=True))


def _may_have_changed(before: Result | None, after: Result) -> Array:
    """The rows of those documents. Masks can be compared only if the classes are the same."""
    if before is None or before.corpus.taxonomy.paths != after.corpus.taxonomy.paths:
        return np.arange(len(after.corpus))
    differs = (before.final.with_evidence != after.final.with_evidence) | (_exported(before) != _exported(after))
    return np.flatnonzero(differs.any(axis=1))


def _true_tuples(result: Result | None, name: str) -> set[Ids]:
    if result is None or name not in result.relations:
        return set()
    table = result.relations[name]
    return set(table[table["predicted"]].iloc[:, :-2].itertuples(index=False, name=None))


def changes_between(before: Result | None, after: Result) -> Changes:
    """A document has changed if its prediction has or, failing that, its label. `before` is None if there was no model."""
    candidates = _may_have_changed(before, after)
    new = _classes(after, candidates)
    old = _classes(before, candidates) if before else [((), () if own == label else label) for own, label in new]
    places = [place for place in range(len(new)) if old[place] != new[place]]
    moves = [next(pair for pair in zip(old[at], new[at], strict=True) if pair[0] != pair[1]) for at in places]
    tuples = {name: sorted(_true_tuples(before, name) ^ _true_tuples(after, name)) for name in after.relations}
    return Changes(
        candidates[places].tolist(), [source for source, _ in moves], [target for _, target in moves], tuples
    )
