"""Pajek: a network (`.net`), a partition into classes (`.clu`), or a project that holds both (`.paj`)."""

import re
from dataclasses import dataclass, field
from typing import Any

from workbench.corpus.limits import check_documents
from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.readers.graphs import add_graph
from workbench.files.sources import Source

FORMAT = "Pajek"
_VERTEX = re.compile(r'([0-9]{1,9})(?:\s+(?:"([^"]*)"|(\S+)).*)?')


@dataclass
class _Section:
    """The lines under one `*keyword argument`. `part` is the network, partition or vector that it belongs to."""

    source: Source
    part: str
    keyword: str
    argument: str
    lines: list[tuple[int, str]] = field(default_factory=list)


def recognises(source: Source) -> bool:
    return re.match(r"(?i)(%.*\n\s*)*+\*(network|vertices|partition)\b", source.head) is not None


def _sections(source: Source) -> list[_Section]:
    part = {".clu": "partition", ".vec": "vector"}.get(source.suffix, "network")
    sections: list[_Section] = []
    for number, line in source.lines():
        if heading := re.match(r"\*(\w+)\s*(.*)", line):
            keyword = heading[1].lower()
            if keyword in ("network", "partition", "vector", "permutation", "cluster", "hierarchy"):
                part = keyword
            sections.append(_Section(source, part, keyword, heading[2]))
        elif sections and not line.startswith("%"):
            sections[-1].lines.append((number, line))
    return sections


def _add_vertices(section: _Section, graph: Any) -> None:
    count = re.match(r"[0-9]{1,12}", section.argument)
    if not count:
        raise DataError("*Vertices must be followed by their number", section.source.name)
    check_documents(int(count[0]), section.source.name)
    graph.add_nodes_from(range(1, int(count[0]) + 1))
    for number, line in section.lines:
        vertex = _VERTEX.fullmatch(line)
        if not vertex or int(vertex[1]) not in graph:
            raise DataError(
                f'a vertex must read: number "name", numbered up to {count[0]}', section.source.name, number
            )
        graph.nodes[int(vertex[1])]["name"] = vertex[2] or vertex[3] or ""


def _add_links(section: _Section, graph: Any) -> None:
    for row, (number, line) in enumerate(section.lines, 1):
        words = line.split()
        if section.keyword == "matrix":
            words = [str(row), *(str(at) for at, weight in enumerate(words, 1) if weight.strip("0."))]
        elif not section.keyword.endswith("list"):
            words = [*words, ""][:2]
        if not all(re.fullmatch("[0-9]{1,9}", word) and int(word) in graph for word in words):
            raise DataError("a link must begin with the numbers of two vertices", section.source.name, number)
        graph.add_edges_from((int(words[0]), int(word)) for word in words[1:])


def _add_partition(section: _Section, graph: Any) -> None:
    if len(section.lines) != len(graph):
        cause = f"the partition has {len(section.lines)} rows, and the network has {len(graph)} vertices"
        raise DataError(cause, section.source.name)
    for node, (_, line) in zip(graph.nodes, section.lines, strict=True):
        graph.nodes[node]["class"] = line


def read(sources: list[Source], draft: Draft) -> None:
    import networkx as nx

    sections = [section for source in sources for section in _sections(source)]
    vertices = [section for section in sections if section.keyword == "vertices"]
    networks = [section for section in vertices if section.part == "network"]
    if len(networks) != 1:
        raise DataError(f"a corpus needs one Pajek network, and this has {len(networks)}", sources[0].name)
    links = [section for section in sections if re.fullmatch("(arcs|edges)(list)?|matrix", section.keyword)]
    is_directed = any(section.lines and not section.keyword.startswith("edges") for section in links)
    graph = nx.MultiDiGraph() if is_directed else nx.MultiGraph()
    _add_vertices(networks[0], graph)
    for section in links:
        _add_links(section, graph)
    partition = next((section for section in vertices if section.part == "partition"), None)
    if partition:
        _add_partition(partition, graph)
    unused = [section.part for section in vertices if section is not networks[0] and section is not partition]
    draft.report("further partitions and vectors, left unused", unused, networks[0].source.name)
    add_graph(graph, networks[0].source.name, draft, FORMAT)
