"""Replays the reading of a labelled corpus, likeliest first, with the labels standing in for the reader."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.corpus.splits import READ, UNUSED, Split
from workbench.errors import WorkbenchError
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.ranking import likeliest_first, ranking_of
from workbench.training.result import fitted
from workbench.training.setup import set_up

BATCH = 10  # documents between two fits, at the least
GROWTH = 0.1  # or this share of those read so far, so that a long reading takes few fits


@dataclass(frozen=True)
class Replayed:
    """The places, from 1, at which the members came among so many `documents`: as it learned, and in its first order."""

    found_at: tuple[int, ...]
    found_without_labels: tuple[int, ...]
    documents: int


def places_found(order: Array | list[int], is_member: Array) -> tuple[int, ...]:
    """The places, from 1, at which the members come in this order."""
    return tuple((np.flatnonzero(is_member[order]) + 1).tolist())


def replayed(corpus: Corpus, rule_set: RuleSet, settings: Settings, index: int, growth: float = GROWTH) -> Replayed:
    """The reader answers for the class numbered `index` alone. Documents with no label for it are not read.

    If the rules give no first order, it starts from one member and one other document, drawn at random.
    """
    answers = corpus.labels[:, index]
    labels = np.zeros_like(corpus.labels)
    labels[:, index] = answers
    corpus = replace(corpus, labels=labels)
    if not ((answers == YES).any() and (answers == NO).any()):
        raise WorkbenchError(f"a replay needs labelled documents both in {corpus.taxonomy.paths[index]} and outside it")
    roles = np.full(len(corpus), UNUSED, np.int8)
    order: list[int] = []
    first_order = None
    setup = None
    while (answers[order] == YES).sum() < (answers == YES).sum():
        roles[order] = READ
        setup = finish(set_up(corpus, Split(roles.copy()), rule_set, replace(settings, tune=False), setup))
        has_an_order = setup.problem.evidence.any()
        scores = ranking_of(finish(fitted(setup)).model, index).scores if has_an_order else np.zeros(len(corpus))
        queue = likeliest_first(scores, (answers != UNKNOWN) & (roles == UNUSED), settings.seed)
        first_order = queue if first_order is None else first_order
        if has_an_order or order:
            order += queue[: max(BATCH, int(growth * len(order)))].tolist()
        else:
            order += [queue[answers[queue] == answer][0] for answer in (YES, NO)]
    assert first_order is not None
    return Replayed(places_found(order, answers == YES), places_found(first_order, answers == YES), len(first_order))
