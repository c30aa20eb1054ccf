"""Figures that tell whether rules on a graph can help."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from workbench.arrays import Array, Sparse
from workbench.corpus.model import YES, Corpus

_RANDOM_PAIRS = 5_000


@dataclass(frozen=True)
class Agreement:
    """Of the `links` with a label at both ends, `same` share a most specific class. `chance` is that share for random pairs."""

    same: int
    links: int
    chance: float

    @property
    def useful_share(self) -> float:
        """The share of links that must agree for them to be worth following."""
        return self.chance + 0.15 * (1 - self.chance)

    @property
    def misleading(self) -> bool:
        """Whether these links do little better than chance, taken at their word."""
        return self.links >= 5 and self.same / self.links < self.useful_share


def _share_a_class(members: Array, first: Array, second: Array) -> Array:
    return np.asarray((members[first] & members[second]).any(axis=1))


def agreement(corpus: Corpus, graph: Sparse) -> Agreement:
    members = corpus.most_specific(corpus.labels == YES)
    known = np.asarray(members.any(axis=1))
    sources, targets = sparse.triu(graph.maximum(graph.T)).nonzero()
    both_known = known[sources] & known[targets]
    same = _share_a_class(members, sources[both_known], targets[both_known])
    chance = 0.0
    if known.any():
        first, second = np.random.default_rng(0).choice(np.flatnonzero(known), (2, _RANDOM_PAIRS))
        chance = float(_share_a_class(members, first, second).mean())
    return Agreement(int(same.sum()), int(both_known.sum()), chance)


def components(graph: Sparse) -> Array:
    """Each node's component, numbered from the largest."""
    _, component = connected_components(graph, directed=False)
    largest_first = np.argsort(-np.bincount(component), kind="stable")
    return np.asarray(np.argsort(largest_first)[component])


def reached(graph: Sparse, labelled: Array) -> Array:
    """Which nodes have a path to a labelled node."""
    component = components(graph)
    return np.isin(component, component[labelled])
