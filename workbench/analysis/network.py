"""A corpus as a map shows it: citations, similarity, or both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import networkx as nx
import numpy as np
from scipy import sparse

from workbench.analysis.layout import layout_of_pairs
from workbench.analysis.visible import VisibleLabels
from workbench.arrays import Array, Sparse
from workbench.corpus.documents import LINKED
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import YES
from workbench.corpus.splits import ROLES
from workbench.corpus.statistics import Agreement, agreement, components, reached
from workbench.features.space import space_of
from workbench.rules.evidence import violations
from workbench.rules.grounding import Interpretation
from workbench.rules.penalty import Penalty

CITATIONS = "citations"  # the names of the two sets of edges
SIMILAR = "similar"
FIRST_K = 5  # the neighbours of each document on a map, until the user chooses


class Graph(StrEnum):
    CITATIONS = auto()
    SIMILARITY = auto()
    BOTH = auto()

    @staticmethod
    def of(corpus: Corpus) -> "Graph":
        """The one that a map opens on."""
        return Graph.CITATIONS if len(corpus.documents.links) else Graph.SIMILARITY


@dataclass(frozen=True)
class Statistics:
    """`unreached` counts the documents from which no path leads to a training label."""

    agreement: Agreement
    components: int
    isolated: int
    unreached: int

    @staticmethod
    def of(edges: Mapping[str, Array], view: Corpus) -> "Statistics":
        """`edges` are as `Network` gives them, and `view` holds the training labels alone."""
        sources, targets = np.vstack(list(edges.values())).T
        graph = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(len(view), len(view)))
        sizes = np.bincount(components(graph))
        return Statistics(
            agreement=agreement(view, graph),
            components=len(sizes),
            isolated=int((sizes == 1).sum()),
            unreached=int((~reached(graph, view.labelled)).sum()),
        )


@dataclass(frozen=True, eq=False)
class Network:
    """Similarity joins each document to the `k` that read most like it."""

    corpus: Corpus
    kind: Graph
    k: int

    @cached_property
    def _graphs(self) -> dict[str, Sparse]:
        graphs = {}
        if self.kind != Graph.SIMILARITY:
            graphs[CITATIONS] = self.corpus.documents.relation(LINKED)
        if self.kind != Graph.CITATIONS:
            graphs[SIMILAR] = space_of(self.corpus).neighbours(self.k)
        return graphs

    @cached_property
    def graph(self) -> Sparse:
        return sum(self._graphs.values())

    @property
    def edges(self) -> dict[str, Array]:
        """Pairs (edges, 2) by the name of their set. Citations keep their direction."""
        edges = {name: np.column_stack(sparse.triu(graph).nonzero()) for name, graph in self._graphs.items()}
        if CITATIONS in edges:
            edges[CITATIONS] = self.corpus.documents.links
        return edges


def within_two_steps(edges: Mapping[str, Array], size: int, row: int) -> Array:
    """A mask of the documents that two edges or fewer join to this one."""
    pairs = np.vstack(list(edges.values()))
    near: Array = np.arange(size) == row
    for _ in range(2):
        near[pairs[near[pairs].any(axis=1)]] = True
    return near


def spread_out(positions: Array, edges: Mapping[str, Array], shown: Array) -> Array:
    """`positions` (documents, 2), with the `shown` documents laid out as if there were no others."""
    pairs = np.vstack(list(edges.values()))
    within = pairs[shown[pairs].all(axis=1)]
    place_among_shown = np.cumsum(shown) - 1
    spread = positions.copy()
    spread[shown] = layout_of_pairs(place_among_shown[within], int(shown.sum()))
    return spread


def exported(visible: VisibleLabels, edges: Mapping[str, Array], predictions: Mapping[str, Array]) -> nx.MultiDiGraph:
    """With each document's title, role and given labels, and `predictions`: masks (documents, classes) by name."""
    documents = visible.corpus.documents
    paths = np.array(visible.corpus.taxonomy.paths, object)
    columns = {"labels": visible.corpus.labels == YES, **predictions}
    graph = nx.MultiDiGraph()
    for row, name in enumerate(documents.ids):
        classes = {column: ";".join(paths[members[row]]) for column, members in columns.items()}
        title = re.sub(r"[\x00-\x1f]", " ", documents.titles[row])
        graph.add_node(name, title=title, split=ROLES[visible.split.roles[row]], **classes)
    for kind, pairs in edges.items():
        for number, (source, target) in enumerate(pairs.tolist()):
            graph.add_edge(documents.ids[source], documents.ids[target], f"{kind}{number}", kind=kind)
    return graph


def violating_links(penalty: Penalty, interpretation: Interpretation) -> Array:
    """The pairs (links, 2) of documents for which a rule is less than half true, in some class."""
    tuples = [violation.documents for violation in violations(penalty, interpretation)]
    return np.array([documents[:2] for documents in tuples if len(documents) > 1], int).reshape(-1, 2)
