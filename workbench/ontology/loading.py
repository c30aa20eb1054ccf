"""Ontology files as one RDF graph. Imports resolve among the given files only, and nothing is ever fetched."""

import re
from collections.abc import Callable
from itertools import combinations
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, XSD, BNode, Graph, URIRef
from rdflib.term import Node

from workbench.errors import DataError
from workbench.files.rdf import BASE, is_xml, parse_rdf
from workbench.files.sources import Source, unpack

ANONYMOUS = "urn:anonymous:"
_BUILT_IN = (str(OWL), str(RDF), str(RDFS), str(XSD), "http://www.w3.org/2003/11/swrl")
_BUILT_IN_ANNOTATIONS = (
    RDFS.label,
    RDFS.comment,
    RDFS.seeAlso,
    RDFS.isDefinedBy,
    OWL.deprecated,
    OWL.versionInfo,
    OWL.priorVersion,
    OWL.backwardCompatibleWith,
    OWL.incompatibleWith,
)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NOT_ONTOLOGIES = (".md", ".txt", ".csv", "")


def is_built_in(term: Node) -> bool:
    return str(term).startswith(_BUILT_IN)


def writable_iri(iri: str) -> URIRef:
    """With the characters that Turtle forbids in an IRI percent-encoded."""
    return URIRef(re.sub(r'[\x00-\x20<>"{}|\\^`]', lambda found: quote(found[0]), iri))


def _owl_syntax(source: Source) -> str | None:
    """`owx` for OWL/XML and `ofn` for functional syntax."""
    if is_xml(source):
        has_ontology_tag = re.search(r"<(\w+:)?Ontology\b", source.head)
        has_rdf_tag = re.search(r"<(\w+:)?RDF\b", source.head)
        return "owx" if has_ontology_tag and not has_rdf_tag else None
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


def renamed(graph: Graph, rename: Callable[[Node], Node]) -> Graph:
    """A copy with `rename` applied to every term."""
    copy = Graph()
    for subject, link, target in graph:
        copy.add((rename(subject), rename(link), rename(target)))
    return copy


def _absolute(term: Node) -> Node:
    """rdflib resolves a relative IRI against our base in Turtle, but leaves it as it is in RDF/XML."""
    is_relative = isinstance(term, URIRef) and not _SCHEME.match(term)
    return URIRef(f"{BASE}{term}") if is_relative else term


def _missing_imports(graph: Graph, files: list[Source]) -> list[str]:
    ontologies = (*graph.subjects(RDF.type, OWL.Ontology), *graph.objects(None, OWL.versionIRI))
    present = {str(iri).rstrip("#/") for iri in ontologies}
    wanted = {str(iri).rstrip("#/") for iri in graph.objects(None, OWL.imports)}
    file_names = {file.path.name for file in files}
    return sorted(iri for iri in wanted - present if iri.removeprefix(BASE).rpartition("/")[2] not in file_names)


def merged_graph(sources: list[Source]) -> tuple[Graph, list[str]]:
    """All the files together, so that cycles of imports need no care, and a warning for each missing import."""
    files = [file for file in unpack(sources) if not (file.incidental and file.suffix in _NOT_ONTOLOGIES)]
    graph = Graph()
    for file in files:
        for subject, link, target in _parse(file):
            graph.add((_absolute(subject), _absolute(link), _absolute(target)))
    warnings = [
        f"the import {iri} is not among the files, and is never fetched. Add it, or some facts will be missed"
        for iri in _missing_imports(graph, files)
    ]
    graph.remove((None, OWL.imports, None))
    return graph, warnings


def without_blanks(graph: Graph) -> Graph:
    """With a name for each blank node, so that what a reasoner says of a class expression can be traced back to it."""
    return renamed(graph, lambda term: URIRef(f"{ANONYMOUS}{term}") if isinstance(term, BNode) else term)


def without_annotations(graph: Graph) -> Graph:
    """Less the annotations and the axioms about their properties, which mean nothing in OWL 2's direct semantics."""
    annotations = {*_BUILT_IN_ANNOTATIONS, *graph.subjects(RDF.type, OWL.AnnotationProperty)}
    for kind in (OWL.ObjectProperty, OWL.DatatypeProperty):
        annotations.difference_update(graph.subjects(RDF.type, kind))
    logical = Graph()
    for subject, link, target in graph:
        is_about_annotation = subject in annotations and link in (RDFS.domain, RDFS.range, RDFS.subPropertyOf)
        if link not in annotations and not is_about_annotation:
            logical.add((subject, link, target))
    return logical
