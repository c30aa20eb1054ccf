"""What is known of a defined class becomes targets for its criteria, by Bayes' rule on the definition."""

from collections.abc import Iterable

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN, Corpus
from workbench.logic.diagram import diagram_of
from workbench.rules.definitions import Definition

_CREDENCE = 0.9  # the chance that a weak label is right


def _taught(corpus: Corpus, definition: Definition, targets: Array) -> Array:
    """A criterion's target moves towards its chance given the evidence, as far as the evidence moves that chance.

    So a yes makes each of "all of these" a full label, and a no falls on the criterion that was most in doubt.
    """
    evidence = targets[:, definition.index]
    beliefs = np.where(corpus.labels == UNKNOWN, 0.5 + (_CREDENCE - 0.5) * np.sign(targets), corpus.labels > 0)
    priors = definition.inputs(beliefs, corpus)
    chance, slopes = diagram_of(definition.sides.body).probability(priors)
    likelihood = np.where(evidence > 0, chance, 1 - chance)
    taught = targets.astype(np.float32)
    for index, prior, slope in zip(definition.classes, priors, slopes, strict=True):
        if index is None:
            continue
        rows = np.flatnonzero((evidence != 0) & (corpus.labels[:, index] == UNKNOWN) & (likelihood > 1e-9))
        rise = (np.sign(evidence) * prior * (1 - prior) * slope)[rows] / likelihood[rows]
        moved = np.abs(evidence[rows] * rise) / np.where(rise > 0, 1 - prior[rows], prior[rows])
        taught[rows, index] += moved * (2 * (prior[rows] + rise) - 1 - targets[rows, index])
    taught[:, definition.index] = 0
    return taught


def through_definitions(corpus: Corpus, definitions: Iterable[Definition], targets: Array) -> Array:
    """`targets` (documents, classes), with those of each defined class handed down to its criteria."""
    for definition in reversed(list(definitions)):
        targets = _taught(corpus, definition, targets)
    return targets
