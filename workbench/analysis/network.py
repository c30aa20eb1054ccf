"""A corpus as the graph page sees it: citations, similarity, or both."""

import re
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from scipy import sparse

from workbench.analysis.colouring import VisibleLabels
from workbench.analysis.layout import layout
from workbench.arrays import Array, Sparse
from workbench.corpus.documents import LINKED
from workbench.corpus.model import Corpus
from workbench.corpus.splits import ROLES
from workbench.corpus.statistics import Agreement, agreement, components, reached
from workbench.features.space import FeatureSpace, space_of
from workbench.rules.evidence import violations
from workbench.rules.grounding import Interpretation
from workbench.rules.penalty import Penalty
from workbench.training.run import Run

GRAPHS = ("Citations", "Similarity", "Both")
_KEPT_LAYOUTS = 8
_LAYOUTS: WeakKeyDictionary[FeatureSpace, dict[tuple[str, int, bytes], Array]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Statistics:
    agreement: Agreement
    components: int
    isolated: int
    unreached: int


@dataclass(frozen=True, eq=False)
class Network:
    corpus: Corpus
    kind: str
    k: int

    @cached_property
    def _graphs(self) -> dict[str, Sparse]:
        documents = self.corpus.documents
        citations = {} if self.kind == "Similarity" else {"citations": documents.relation(LINKED)}
        return (
            citations
            if self.kind == "Citations"
            else {**citations, "similar": space_of(self.corpus).neighbours(self.k)}
        )

    @cached_property
    def graph(self) -> Sparse:
        return sum(self._graphs.values())

    @property
    def edges(self) -> dict[str, Array]:
        links = self.corpus.documents.links
        return {
            name: links if name == "citations" else np.column_stack(sparse.triu(graph).nonzero())
            for name, graph in self._graphs.items()
        }

    @cached_property
    def components(self) -> Array:
        return components(self.graph)

    def positions(self, groups: Array) -> Array:
        """(documents, 2). The last few layouts are kept while the documents live."""
        layouts = _LAYOUTS.setdefault(space_of(self.corpus), {})
        key = (self.kind, self.k, groups.tobytes())
        if key not in layouts:
            for oldest in list(layouts)[:-_KEPT_LAYOUTS]:
                layouts.pop(oldest, None)
            layouts[key] = layout(self.graph, groups)
        return layouts[key]

    def around(self, row: int) -> Array:
        """A mask of the documents within two steps."""
        near: Array = np.arange(len(self.corpus)) == row
        for _ in range(2):
            near |= self.graph @ near > 0
        return near

    def statistics(self, train: Array) -> Statistics:
        sizes, view = np.bincount(self.components), self.corpus.showing(train)
        return Statistics(
            agreement(view, self.graph),
            len(sizes),
            int((sizes == 1).sum()),
            int((~reached(self.graph, view.labelled)).sum()),
        )

    def exported(self, visible: VisibleLabels, run: Run | None) -> nx.MultiDiGraph:
        """With each document's title, role, visible labels and predictions."""
        documents, paths, graph = self.corpus.documents, np.array(self.corpus.taxonomy.paths, object), nx.MultiDiGraph()
        classes = {
            "labels": visible.members,
            **(
                {"predicted": run.final.predicted, "predicted_without_rules": run.without_rules.predicted}
                if run
                else {}
            ),
        }
        for row, name in enumerate(documents.ids):
            about = {column: ";".join(paths[members[row]]) for column, members in classes.items()}
            graph.add_node(
                name,
                title=re.sub(r"[\x00-\x1f]", " ", documents.titles[row]),
                split=ROLES[visible.split.roles[row]],
                **about,
            )
        for kind, pairs in self.edges.items():
            graph.add_edges_from(
                (documents.ids[a], documents.ids[b], f"{kind}{at}", {"kind": kind})
                for at, (a, b) in enumerate(pairs.tolist())
            )
        return graph


def violating_links(penalty: Penalty, state: Interpretation) -> Array:
    """The pairs of documents for which a rule is less than half true, in some class."""
    return np.array(
        [documents[:2] for documents in violations(penalty, state).documents if len(documents) > 1], int
    ).reshape(-1, 2)
