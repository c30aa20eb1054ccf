"""The order in which to read documents, so that the members of one class are found soonest."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.learning.model import Model
from workbench.learning.refinement import refined


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every document's score in a class. `has_learned` says that labelled members have had a say in it.

    A defined class also has the truth of each atom of its definition: `inputs` (atoms, documents).
    """

    scores: Array
    inputs: Array
    has_learned: bool


def ranking_of(model: Model, index: int) -> Ranking:
    """A class that has no definition is refined from its own truth."""
    for definition, refinement in model.defined:
        if definition.index == index:
            inputs = np.array(definition.inputs(model.truths, model.corpus))
            return Ranking(model.truths[:, index], inputs, refinement.has_learned)
    refinement, scores = refined(model.corpus, index, model.truths[:, index])
    return Ranking(scores, np.zeros((0, len(scores))), refinement.has_learned)


def likeliest_first(scores: Array, among: Array, seed: int) -> Array:
    """The rows of the mask `among`. Ties come in a random order, since that of a file may be far from random."""
    order = np.lexsort((np.random.default_rng([seed, 3]).permutation(len(scores)), -scores))
    return np.asarray(order[among[order]])
