"""GraphML, GEXF and GML: nodes are documents, their attributes are columns, and edges are links."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

from workbench.corpus.documents import CITE
from workbench.files.draft import Draft, Links
from workbench.files.plan import Role, Use
from workbench.files.sources import Source
from workbench.files.tables import headers, known
from workbench.files.tables.cells import cell_text
from workbench.files.tables.reading import read_tables
from workbench.files.tables.table import Table

GRAPHML = "GraphML"
GEXF = "GEXF"
GML = "GML"
_GML_START = r"(?m)^\s*graph\s*\["


def is_graphml(source: Source) -> bool:
    return source.head.startswith("<") and "<graphml" in source.head


def is_gexf(source: Source) -> bool:
    return source.head.startswith("<") and "<gexf" in source.head


def is_gml(source: Source) -> bool:
    return re.search(_GML_START, source.head[:2_000]) is not None


def _nodes(graph: Any, file: str, format: str, draft: Draft) -> Table:
    """Numeric attributes are often layouts or cluster numbers, so they are features only on request."""
    defaults = graph.graph.get("node_default") or {}
    nodes = [{**defaults, **attributes, "id": node} for node, attributes in graph.nodes(data=True)]
    table = Table.from_objects(draft.plan(file, format, Role.DOCUMENTS), list(enumerate(nodes, 1)))
    table.stated[Use.NUMBER] = []
    columns = table.columns
    if format == GEXF:  # whose `label` is always a caption
        table.known = known.GEXF
        for drawing in ("viz", "spells"):
            columns.pop(drawing, None)
    has_captions = "label" in columns and (format == GEXF or len(set(columns["label"])) == len(nodes) > 1)
    if has_captions and "name" not in columns:
        columns["name"] = columns.pop("label")
    elif has_captions:
        columns["caption"] = columns.pop("label")
    if "value" in columns and not table.find(headers.LABELS):  # where GML data sets keep the class
        columns["class"] = columns.pop("value")
    table.show_head()
    return table


def add_graph(graph: Any, file: str, draft: Draft, format: str = "graph") -> None:
    """Adds the nodes and edges of a networkx graph."""
    table = _nodes(graph, file, format, draft)
    read_tables([table], draft)
    names = table.cells(Use.ID) if table.plan.using(Use.ID) else list(map(str, table.rows))
    ids = dict(zip(graph.nodes, names, strict=True))
    add_edges(graph, file, draft, ids.__getitem__)


def add_edges(graph: Any, file: str, draft: Draft, id_of: Callable[[Any], str] = cell_text) -> None:
    edges = list(graph.edges())
    draft.links.append(Links(file, [id_of(edge[0]) for edge in edges], [id_of(edge[1]) for edge in edges], CITE))
    if edges and not graph.is_directed():
        draft.note("the graph is undirected, so the direction of Cite means nothing. Linked runs both ways", file)


def read_graphml(source: Source, draft: Draft) -> None:
    import networkx as nx

    source.check_entities()
    with source.parsing(GRAPHML), warnings.catch_warnings(action="ignore"):
        graph = nx.read_graphml(io.BytesIO(source.data))
    add_graph(graph, source.name, draft, GRAPHML)


def read_gexf(source: Source, draft: Draft) -> None:
    import networkx as nx

    source.check_entities()
    with source.parsing(GEXF), warnings.catch_warnings(action="ignore"):
        # networkx knows a version by its exact namespace, of which many spellings are in use.
        data = re.sub(rb"""xmlns=["'][^"']*gexf\.net[^"']*["']""", b'xmlns="http://www.gexf.net/1.2draft"', source.data)
        graph = nx.read_gexf(io.BytesIO(data))
    add_graph(graph, source.name, draft, GEXF)


def read_gml(source: Source, draft: Draft) -> None:
    import networkx as nx

    with source.parsing(GML), warnings.catch_warnings(action="ignore"):
        # As a multigraph, so that repeated edges are counted, not refused.
        text = re.sub(r"multigraph\s+\d", "", source.text())
        graph = nx.parse_gml(re.sub(_GML_START, "graph [ multigraph 1 ", text, count=1), label=None)
    add_graph(graph, source.name, draft, GML)
