"""A model's defined classes, whose scores follow from those of their criteria."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.features.blocks import Features
from workbench.learning.losses import THRESHOLD
from workbench.learning.problem import Problem
from workbench.learning.refinement import Refinement, refined
from workbench.rules.definitions import Definition

SHARPNESS = 10.0  # a score of 0 or 1 gives a truth within .01 of that


class DefinedClass(NamedTuple):
    definition: Definition
    refinement: Refinement


def truths_of(scores: Array, defined: Iterable[DefinedClass]) -> Array:
    """As definitions see them. A sigmoid keeps the order of the scores, which clipping would tie."""
    truths = expit(SHARPNESS * (scores.astype(float) - THRESHOLD))
    for definition, _ in defined:
        truths[:, definition.index] = scores[:, definition.index]
    return np.asarray(truths)


def fit_defined(problem: Problem, weights: Sequence[float], scores: Array) -> tuple[Array, tuple[DefinedClass, ...]]:
    """The scores, with those of the classes that are defined at these weights replaced; and those classes."""
    scores = scores.copy()
    defined: list[DefinedClass] = []
    for place, definition in problem.definitions_at(weights).items():
        truth = definition.truth(definition.inputs(truths_of(scores, defined), problem.corpus))
        refinement, scores[:, definition.index] = refined(problem.corpus, definition.index, truth, weights[place])
        defined.append(DefinedClass(definition, refinement))
    return scores, tuple(defined)


def score_defined(
    defined: Sequence[DefinedClass], scores: Array, features: Features, new: Corpus, known: Corpus
) -> Array:
    """The scores of `new` documents, with those of the classes that were `defined` on the `known` ones replaced."""
    if not defined:
        return scores
    scores = scores.copy()
    points = features.without_keywords().transform(new.documents)
    for definition, refinement in defined:
        truth = definition.truth(definition.inputs(truths_of(scores, defined), new, known))
        scores[:, definition.index] = refinement.scores(points, truth, new.documents.is_blank)
    return scores
