"""GraphML and GML: nodes are documents, their attributes are columns, and edges are links."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

from workbench.files.draft import Draft, Links
from workbench.files.readers import headers
from workbench.files.readers.cells import cell_text
from workbench.files.readers.records import read_records
from workbench.files.readers.table import Table
from workbench.files.sources import Source

FORMAT = "graph"


def _is_graphml(source: Source) -> bool:
    return source.head.startswith("<") and "<graphml" in source.head


def recognises(source: Source) -> bool:
    return _is_graphml(source) or re.search(r"(?m)^\s*graph\s*\[", source.head[:2_000]) is not None


def add_graph(graph: Any, file: str, draft: Draft) -> None:
    """Adds a networkx graph. Numeric attributes are often layouts or cluster numbers, so they are features only on request."""
    nodes = [(row, {**attributes, "id": node}) for row, (node, attributes) in enumerate(graph.nodes(data=True), 1)]
    table = Table.from_objects(file, nodes)
    captions = table.columns.get("label", ())
    if len(set(captions)) == len(nodes) > 1:  # in graph files, `label` is usually the node's caption
        table.columns["name"] = table.columns.pop("label")
    if "value" in table.columns and not table.find(headers.LABELS):  # where GML data sets keep the class
        table.columns["class"] = table.columns.pop("value")
    preview = draft.preview(file, FORMAT, "documents")
    preview.head = {name: cells[:5] for name, cells in table.columns.items()}
    read_records(table, draft, preview, numeric_features=False)
    ids = dict(zip(graph.nodes, draft.records[-1].ids or map(str, table.rows), strict=True))
    add_edges(graph, file, draft, ids.__getitem__)


def add_edges(graph: Any, file: str, draft: Draft, id_of: Callable[[Any], str] = cell_text) -> None:
    edges = list(graph.edges())
    draft.links.append(Links(file, [id_of(a) for a, _ in edges], [id_of(b) for _, b in edges], citations=True))
    if edges and not graph.is_directed():
        draft.warnings.append(
            f"{file}: the graph is undirected, so the direction of Cite means nothing. Linked runs both ways"
        )


def read(sources: list[Source], draft: Draft) -> None:
    import networkx as nx

    for source in sources:
        with source.parsing("GraphML" if _is_graphml(source) else "GML"), warnings.catch_warnings(action="ignore"):
            if _is_graphml(source):
                source.check_entities()
                graph = nx.read_graphml(io.BytesIO(source.data))
            else:
                lenient = re.sub(
                    r"(?m)^\s*graph\s*\[",
                    "graph [ multigraph 1 ",
                    re.sub(r"multigraph\s+\d", "", source.text()),
                    count=1,
                )
                graph = nx.parse_gml(
                    lenient, label=None
                )  # as a multigraph, so that repeated edges are counted, not refused
        add_graph(graph, source.name, draft)
