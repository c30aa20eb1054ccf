"""The built-in reasoner's first half: memberships and property assertions, by OWL 2 RL rules from `reasonable`.

That library works on bare triples, so it gets a translation of the ontology in which its rules are sound:

- Each of the ontology's terms gets a plain alias, because the library panics on an IRI that is not well formed.
- An individual's alias differs from that of a class or property with the same IRI, so `owl:sameAs` cannot join those.
- An inverse-functional property becomes one with a functional inverse. The library's own rule for it (in 0.4.4) makes
  all the property's subjects one individual.
"""

from collections.abc import Iterator
from enum import Enum, auto

from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

from workbench.ontology.loading import is_built_in

Triple = tuple[Node, Node, Node]

_CLASS_LINKS = {
    RDFS.subClassOf,
    OWL.equivalentClass,
    OWL.intersectionOf,
    OWL.unionOf,
    OWL.onProperty,
    OWL.someValuesFrom,
    OWL.allValuesFrom,
    RDF.first,
    RDF.rest,
}
_PROPERTY_LINKS = {RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf}
_CHARACTERISTICS = {OWL.FunctionalProperty, OWL.SymmetricProperty, OWL.TransitiveProperty}


class _Use(Enum):
    """What a term stands for where it occurs."""

    INDIVIDUAL = auto()  # or a data value
    VOCABULARY = auto()  # a class, a property or a cell of a list
    INVERSE = auto()  # the inverse of the property


class _Translation:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.aliases: dict[tuple[_Use, Node], URIRef] = {}
        self.properties_in_axioms = set(graph.objects(None, OWL.onProperty))
        for link in _PROPERTY_LINKS:
            self.properties_in_axioms.update(term for pair in graph.subject_objects(link) for term in pair)

    def alias(self, use: _Use, term: Node) -> URIRef:
        return self.aliases.setdefault((use, term), URIRef(f"urn:alias:{len(self.aliases)}"))

    def individual(self, term: Node) -> Node:
        return self.alias(_Use.INDIVIDUAL, term)

    def vocabulary(self, term: Node) -> Node:
        if term in (OWL.Thing, RDF.nil):
            return term
        return self.alias(_Use.VOCABULARY, term)

    def translate(self, subject: Node, link: Node, target: Node) -> Iterator[Triple]:
        """What the library is told of one triple, which may be nothing."""
        if link == RDF.type:
            yield from self.translate_type(subject, target)
        elif link == OWL.sameAs:
            yield self.individual(subject), link, self.individual(target)
        elif link == OWL.hasValue:
            yield self.vocabulary(subject), link, self.individual(target)
        elif link in _CLASS_LINKS or link in _PROPERTY_LINKS:
            yield self.vocabulary(subject), link, self.vocabulary(target)
        elif not is_built_in(link):
            is_idle_data = isinstance(target, Literal) and link not in self.properties_in_axioms
            if not is_idle_data:
                yield self.individual(subject), self.vocabulary(link), self.individual(target)

    def translate_type(self, subject: Node, kind: Node) -> Iterator[Triple]:
        if kind == OWL.InverseFunctionalProperty:
            inverse = self.alias(_Use.INVERSE, subject)
            yield inverse, OWL.inverseOf, self.vocabulary(subject)
            yield inverse, RDF.type, OWL.FunctionalProperty
        elif kind in _CHARACTERISTICS:
            yield self.vocabulary(subject), RDF.type, kind
        elif kind in (OWL.Thing, OWL.NamedIndividual):
            yield self.individual(subject), RDF.type, OWL.Thing
        elif not is_built_in(kind):
            yield self.individual(subject), RDF.type, self.vocabulary(kind)

    def assertions_among(self, triples: list[Triple]) -> Iterator[Triple]:
        """Those that are about individuals, in the ontology's own terms."""
        individuals: dict[Node, Node] = {}
        vocabulary: dict[Node, Node] = {OWL.sameAs: OWL.sameAs}
        for (use, term), alias in self.aliases.items():
            if use is _Use.INDIVIDUAL:
                individuals[alias] = term
            elif use is _Use.VOCABULARY:
                vocabulary[alias] = term
        for subject, link, target in triples:
            if subject not in individuals:
                continue
            if link == RDF.type and target in vocabulary:
                yield individuals[subject], link, vocabulary[target]
            elif link in vocabulary and target in individuals:
                yield individuals[subject], vocabulary[link], individuals[target]


def derived_assertions(graph: Graph) -> Iterator[Triple]:
    """The memberships, property assertions and equalities that `graph` states or the rules derive.

    `graph` must have no blank nodes and no annotations.
    """
    import reasonable

    translation = _Translation(graph)
    premises = Graph()
    for triple in graph:
        premises += translation.translate(*triple)
    reasoner = reasonable.PyReasoner()
    reasoner.from_graph(premises)
    return translation.assertions_among([*premises, *reasoner.reason()])
