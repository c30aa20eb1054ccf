"""A threshold for each class, so that a rare class is found though its scores stay below ½."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.task import Task
from workbench.learning.losses import THRESHOLD
from workbench.learning.problem import Problem
from workbench.weak_supervision.cuts import cut
from workbench.weak_supervision.shares import say_of_votes


def class_thresholds(problem: Problem, scores: Array) -> Array:
    """(classes,), from the scores of the documents that have no label.

    The fewer members a class is expected to have among those, the nearer its threshold stays to ½.
    """
    judges = problem.supervision.corpus
    free = scores[~judges.labelled & problem.evidence]
    if len(free) < 2:
        return np.full(scores.shape[1], THRESHOLD, np.float32)
    doubt = say_of_votes(judges)
    cuts = np.array([cut(column, share, doubt) for column, share in zip(free.T, problem.shares, strict=True)])
    is_learned = (problem.targets(problem.written_weights) > 0).any(axis=0) & (cuts <= free.max(axis=0))
    expected = problem.shares * len(free)
    say = is_learned * expected / (expected + 1)
    if problem.supervision.task is Task.ONE:  # the best class wins anyway, so only labels are a reason to move one
        say *= 1 - doubt
    return np.asarray(THRESHOLD + say * (cuts - THRESHOLD), np.float32)
