"""Ontology files as one RDF graph. Imports resolve among the given files only, and nothing is ever fetched."""

import re
from itertools import combinations

from rdflib import OWL, RDF, BNode, Graph, URIRef

from workbench.corpus.rdf import is_xml, parse_rdf
from workbench.corpus.sources import Source, unpack
from workbench.errors import DataError

ANONYMOUS = "urn:anonymous:"


def _owl_syntax(source: Source) -> str | None:
    """`owx` for OWL/XML and `ofn` for functional syntax."""
    if is_xml(source):
        return (
            "owx"
            if re.search(r"<(\w+:)?Ontology\b", source.head) and not re.search(r"<(\w+:)?RDF\b", source.head)
            else None
        )
    return "ofn" if re.match(r"(#.*\n\s*)*+(Prefix|Ontology)\s*\(", source.head) else None


def _parse(source: Source) -> Graph:
    if not (syntax := _owl_syntax(source)):
        return parse_rdf(source)
    try:
        import pyhornedowl
        from pyhornedowl.model import DisjointClasses
    except ImportError:
        raise DataError(
            "OWL/XML and functional syntax need sbr-workbench's owl extra. Or save the file as Turtle", source.name
        ) from None
    if syntax == "owx":
        source.check_entities()
    with source.parsing("OWL/XML" if syntax == "owx" else "functional syntax"):
        ontology = pyhornedowl.open_ontology_from_string(source.text(), "owx" if syntax == "owx" else "ofn")
        # Its RDF writer makes only the first of several disjoint classes disjoint from the rest, so state each pair.
        for group in [axiom.component for axiom in ontology.get_axioms()]:
            for pair in combinations(group.first, 2) if isinstance(group, DisjointClasses) else ():
                ontology.add_axiom(DisjointClasses(list(pair)))
        converted = ontology.save_to_string("rdf")
    return parse_rdf(Source(source.name, converted.encode()))


def merged_graph(sources: list[Source]) -> tuple[Graph, list[str]]:
    """All the files together, so that cycles of imports need no care, and a warning for each missing import."""
    graph, files = (
        Graph(),
        [file for file in unpack(sources) if not (file.incidental and file.suffix in (".md", ".txt", ".csv", ""))],
    )
    for source in files:
        graph += _parse(source)
    present = {
        str(iri).rstrip("#/") for iri in (*graph.subjects(RDF.type, OWL.Ontology), *graph.objects(None, OWL.versionIRI))
    }
    names = {file.path.name for file in files}
    wanted = {str(iri).rstrip("#/") for iri in graph.objects(None, OWL.imports)}
    missing = sorted(iri for iri in wanted - present if iri.rpartition("/")[2] not in names)
    graph.remove((None, OWL.imports, None))
    return graph, [
        f"the import {iri} is not among the files, and is never fetched. Add it, or some facts will be missed"
        for iri in missing
    ]


def without_blanks(graph: Graph) -> Graph:
    """With a name for each blank node, so that what a reasoner says of a class expression can be traced back to it."""
    named = Graph()
    for triple in graph:
        a, b, c = (URIRef(f"{ANONYMOUS}{term}") if isinstance(term, BNode) else term for term in triple)
        named.add((a, b, c))
    return named
