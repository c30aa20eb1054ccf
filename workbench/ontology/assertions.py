"""Induced memberships as Turtle, each marked as a prediction."""

import pandas as pd
from rdflib import OWL, RDF, RDFS, XSD, BNode, Graph, Literal, Namespace
from rdflib.collection import Collection
from rdflib.term import Node

from workbench.ontology.concepts import THING, Concept, Kind, complement
from workbench.ontology.loading import writable_iri
from workbench.ontology.membership import induced

PREDICTION = Namespace("urn:sbr-workbench:prediction:")
_PREFIXES = {"prediction": str(PREDICTION), "owl": str(OWL), "rdf": str(RDF), "rdfs": str(RDFS), "xsd": str(XSD)}


def _node(concept: Concept, graph: Graph) -> Node:
    """The term for a query's concept, whose description is added to `graph`."""
    if concept == THING:
        return OWL.Thing
    if concept.kind == Kind.CLASS:
        return writable_iri(concept.name)
    node = BNode()
    parts = [_node(part, graph) for part in concept.parts]
    graph.add((node, RDF.type, OWL.Restriction if concept.kind == Kind.SOME else OWL.Class))
    match concept.kind:
        case Kind.NOT:
            graph.add((node, OWL.complementOf, parts[0]))
        case Kind.SOME:
            graph.add((node, OWL.onProperty, writable_iri(concept.name)))
            graph.add((node, OWL.someValuesFrom, parts[0]))
        case Kind.AND:
            graph.add((node, OWL.intersectionOf, Collection(graph, BNode(), parts).uri))
        case Kind.ONE_OF:
            graph.add((node, OWL.oneOf, Collection(graph, BNode(), [writable_iri(concept.name)]).uri))
    return node


def turtle(table: pd.DataFrame, concept: Concept, method: str) -> str:
    """Class assertions, annotated with their score and method. Entailed memberships are left out."""
    graph = Graph(bind_namespaces="none")
    for name, iri in _PREFIXES.items():
        graph.bind(name, iri)
    for annotation in (PREDICTION.score, PREDICTION.method):
        graph.add((annotation, RDF.type, OWL.AnnotationProperty))
    targets = {1: _node(concept, graph), -1: _node(complement(concept), graph)}
    for row in induced(table).itertuples():
        individual = writable_iri(row.individual)
        target = targets[row.predicted]
        axiom = BNode()
        graph.add((individual, RDF.type, target))
        notes = {
            RDF.type: OWL.Axiom,
            OWL.annotatedSource: individual,
            OWL.annotatedProperty: RDF.type,
            OWL.annotatedTarget: target,
            RDFS.comment: Literal("Predicted, not entailed."),
            PREDICTION.score: Literal(float(row.score)),
            PREDICTION.method: Literal(method),
        }
        graph += ((axiom, link, value) for link, value in notes.items())
    # A statement a line: rdflib's own Turtle writer can lose items of a list that shared blank nodes lead to.
    prefixes = [f"@prefix {name}: <{iri}> ." for name, iri in _PREFIXES.items()]
    statements = sorted(" ".join(term.n3(graph.namespace_manager) for term in triple) + " ." for triple in graph)
    return "\n".join(
        ["# Predictions, not entailments: review them before adding them to the ontology.", *prefixes, *statements, ""]
    )
