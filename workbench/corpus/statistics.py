"""Figures that tell whether rules on a graph can help."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from workbench.arrays import Array, Sparse
from workbench.corpus.model import YES, Corpus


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


def agreement(corpus: Corpus, graph: Sparse) -> Agreement:
    members = corpus.most_specific(corpus.labels == YES)
    known = np.asarray(members.any(axis=1))
    a, b = sparse.triu(graph.maximum(graph.T)).nonzero()
    both = known[a] & known[b]
    drawn = (
        members[np.random.default_rng(0).choice(np.flatnonzero(known), (2, 5_000))]
        if known.any()
        else np.zeros((2, 1, 1), bool)
    )
    same = (members[a[both]] & members[b[both]]).any(axis=1)
    return Agreement(int(same.sum()), int(both.sum()), float((drawn[0] & drawn[1]).any(axis=1).mean()))


def components(graph: Sparse) -> Array:
    """Each node's component, numbered from the largest."""
    found = connected_components(graph, directed=False)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found])


def reached(graph: Sparse, labelled: Array) -> Array:
    """Which nodes have a path to a labelled node."""
    component = components(graph)
    return np.isin(component, component[labelled])
