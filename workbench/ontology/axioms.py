"""From an RDF graph to axioms between concepts, and the facts that OWL 2 RL rules derive."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

from workbench.arrays import Array
from workbench.errors import DataError, LimitError
from workbench.ontology.closure import derived_assertions
from workbench.ontology.concepts import THING, Concept, Kind, all_of, any_of, complement, named, one_of, only, some
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.loading import ANONYMOUS, is_built_in, without_annotations

MAX_INDIVIDUALS = 10_000
MAX_CLASSES = 2_000
_MAX_DEPTH = 40
_MAX_LIST_LENGTH = 100_000

Subsumption = tuple[Concept, Concept]  # a subclass and its superclass


def _is_own(term: Node) -> bool:
    """Whether the term is a name that the ontology coins."""
    return isinstance(term, URIRef) and not is_built_in(term) and not str(term).startswith(ANONYMOUS)


class _Reader:
    """Reads a graph whose blank nodes have been given names. `concepts` holds each class expression read so far."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.concepts: dict[Node, Concept] = {OWL.Thing: THING, OWL.Nothing: complement(THING)}
        roles = self.linked_by(OWL.inverseOf)
        for kind in (OWL.ObjectProperty, OWL.TransitiveProperty, OWL.SymmetricProperty):
            roles.update(graph.subjects(RDF.type, kind))
        self.roles = set(filter(_is_own, roles))
        self.memberships = [
            (node, kind)
            for node, kind in graph.subject_objects(RDF.type)
            if not is_built_in(kind) or kind in (OWL.Thing, OWL.NamedIndividual)
        ]

    def linked_by(self, *links: Node) -> set[Node]:
        """The terms on either side of these predicates."""
        return {term for link in links for pair in self.graph.subject_objects(link) for term in pair}

    def items(self, head: Node) -> list[Node]:
        try:
            return list(islice(self.graph.items(head), _MAX_LIST_LENGTH))
        except ValueError:
            raise DataError("a list in the ontology loops back on itself") from None

    def groups(self, kind: URIRef) -> Iterator[list[Node]]:
        """The members of each `owl:AllDifferent` or `owl:AllDisjointClasses`."""
        for node in self.graph.subjects(RDF.type, kind):
            for link in (OWL.members, OWL.distinctMembers):
                yield from map(self.items, self.graph.objects(node, link))

    def individuals(self) -> list[Node]:
        found = {node for node, _ in self.memberships} | self.linked_by(*self.roles)
        for head in self.graph.objects(None, OWL.oneOf):
            found.update(self.items(head))
        return sorted(filter(_is_own, found), key=str)

    def classes(self) -> list[Node]:
        found = {kind for _, kind in self.memberships} | self.linked_by(RDFS.subClassOf, OWL.disjointWith)
        for kind in (OWL.Class, RDFS.Class):
            found.update(self.graph.subjects(RDF.type, kind))
        return sorted(filter(_is_own, found), key=str)

    def restricted_role(self, restriction: Node) -> str | None:
        """The object property of a restriction, with `^` before an inverse."""
        node = self.graph.value(restriction, OWL.onProperty)
        if node is None:
            return None
        if node in self.roles:
            return str(node)
        inverse = self.graph.value(node, OWL.inverseOf)
        return f"^{inverse}" if inverse in self.roles else None

    def concept(self, node: Node, depth: int = 0) -> Concept:
        if node not in self.concepts:
            opaque = Concept(Kind.OPAQUE, str(node))
            if _is_own(node):
                self.concepts[node] = named(str(node))
            elif depth > _MAX_DEPTH:
                self.concepts[node] = opaque
            else:
                self.concepts[node] = next(self.definitions(node, depth + 1), opaque)
        return self.concepts[node]

    def definitions(self, node: Node, depth: int = 0) -> Iterator[Concept]:
        """The expressions that a node's own triples make it equal to."""
        graph = self.graph
        for link, combine in ((OWL.intersectionOf, all_of), (OWL.unionOf, any_of)):
            for head in graph.objects(node, link):
                yield combine(*(self.concept(item, depth) for item in self.items(head)))
        for other in graph.objects(node, OWL.complementOf):
            yield complement(self.concept(other, depth))
        for head in graph.objects(node, OWL.oneOf):
            yield any_of(*(one_of(str(item)) for item in self.items(head)))
        if role := self.restricted_role(node):
            for link, restrict in ((OWL.someValuesFrom, some), (OWL.allValuesFrom, only)):
                for filler in graph.objects(node, link):
                    yield restrict(role, self.concept(filler, depth))
            for value in graph.objects(node, OWL.hasValue):
                yield some(role, one_of(str(value)))
            yield from self.cardinalities(node, role)

    def cardinalities(self, node: Node, role: str) -> Iterator[Concept]:
        """The unqualified ones that need no counting above one."""
        if (node, OWL.onClass, None) in self.graph:  # drafts of OWL 2 qualified the plain cardinalities in this way
            return
        at_least_one = some(role, THING)
        at_most_one = Concept(Kind.AT_MOST_ONE, role)
        meanings: dict[tuple[Node, str], Concept] = {
            (OWL.minCardinality, "1"): at_least_one,
            (OWL.minCardinality, "2"): complement(at_most_one),
            (OWL.maxCardinality, "0"): complement(at_least_one),
            (OWL.maxCardinality, "1"): at_most_one,
            (OWL.cardinality, "0"): complement(at_least_one),
            (OWL.cardinality, "1"): all_of(at_least_one, at_most_one),
        }
        for link, count in self.graph.predicate_objects(node):
            if (link, str(count)) in meanings:
                yield meanings[link, str(count)]

    def equivalences(self, classes: list[Node]) -> Iterator[tuple[Concept, Concept]]:
        for left, right in self.graph.subject_objects(OWL.equivalentClass):
            yield self.concept(left), self.concept(right)
        for node in classes:
            for definition in self.definitions(node):
                yield self.concept(node), definition
        for node, head in self.graph.subject_objects(OWL.disjointUnionOf):
            yield self.concept(node), any_of(*map(self.concept, self.items(head)))

    def disjoint_pairs(self) -> Iterator[tuple[Node, Node]]:
        yield from self.graph.subject_objects(OWL.disjointWith)
        unions = map(self.items, self.graph.objects(None, OWL.disjointUnionOf))
        for group in (*self.groups(OWL.AllDisjointClasses), *unions):
            yield from combinations(group, 2)

    def role_axioms(self, node: Node) -> Iterator[Subsumption]:
        role = str(node)
        for domain in self.graph.objects(node, RDFS.domain):
            yield some(role, THING), self.concept(domain)
        for range_ in self.graph.objects(node, RDFS.range):
            yield THING, only(role, self.concept(range_))
        if (node, RDF.type, OWL.FunctionalProperty) in self.graph:
            yield THING, Concept(Kind.AT_MOST_ONE, role)
        if (node, RDF.type, OWL.InverseFunctionalProperty) in self.graph:
            yield THING, Concept(Kind.AT_MOST_ONE, f"^{role}")

    def axioms(self, classes: list[Node]) -> Iterator[Subsumption]:
        for below, above in self.graph.subject_objects(RDFS.subClassOf):
            yield self.concept(below), self.concept(above)
        for left, right in self.equivalences(classes):
            yield left, right
            yield right, left
        for one, other in self.disjoint_pairs():
            yield self.concept(one), complement(self.concept(other))
        for role in self.roles:
            yield from self.role_axioms(role)

    def different_pairs(self, number: dict[Node, int]) -> set[tuple[int, int]]:
        """The numbers of the individuals that are stated to differ."""
        pairs: set[tuple[int, int]] = set()
        for group in (*self.graph.subject_objects(OWL.differentFrom), *self.groups(OWL.AllDifferent)):
            pairs.update(combinations({number[node] for node in group if node in number}, 2))
        return pairs


def _labels(graph: Graph, entities: list[Node]) -> dict[str, tuple[str, ...]]:
    """The `rdfs:label`s of each entity that has any, those in English or in no language first."""
    labels = {}
    for entity in entities:
        literals = [label for label in graph.objects(entity, RDFS.label) if isinstance(label, Literal)]
        literals.sort(key=lambda label: (not (label.language or "en").startswith("en"), str(label)))
        if texts := tuple(" ".join(label.split()) for label in literals if label.strip()):
            labels[str(entity)] = texts
    return labels


def _pair_array(pairs: set[tuple[int, int]]) -> Array:
    return np.array(sorted(pairs), int).reshape(-1, 2)


def read_knowledge(graph: Graph, warnings: list[str]) -> Knowledge:
    """The axioms, with the memberships that OWL 2 RL rules derive as facts. `graph` must have no blank nodes."""
    reader = _Reader(without_annotations(graph))
    individuals = reader.individuals()
    classes = reader.classes()
    roles = sorted(reader.roles, key=str)
    if not individuals or not classes:
        lack = "the ontology needs named individuals and classes, and has none of one or the other"
        raise DataError("; ".join([lack, *warnings]))
    if len(individuals) > MAX_INDIVIDUALS or len(classes) > MAX_CLASSES:
        limit = f"an ontology may have {MAX_INDIVIDUALS:,} individuals and {MAX_CLASSES:,} classes"
        raise LimitError(f"{limit}, and this has {len(individuals):,} and {len(classes):,}: use a part of it")

    axioms = tuple(sorted(set(reader.axioms(classes))))
    for node in (*classes, *(kind for _, kind in reader.memberships if kind != OWL.NamedIndividual)):
        reader.concept(node)

    number = {node: at for at, node in enumerate(individuals)}
    unknown = np.zeros(len(individuals), np.int8)
    facts = defaultdict(unknown.copy, {concept: unknown.copy() for concept in reader.concepts.values()})
    related: dict[Node, set[tuple[int, int]]] = defaultdict(set)
    for subject, link, target in derived_assertions(reader.graph):
        if subject not in number:
            continue
        if link == RDF.type and target in reader.concepts:
            facts[reader.concepts[target]][number[subject]] = 1
        elif link == OWL.sameAs and target in number and target != subject:
            facts[one_of(str(target))][number[subject]] = 1
        elif link in reader.roles and target in number:
            related[link].add((number[subject], number[target]))

    return Knowledge(
        individuals=tuple(map(str, individuals)),
        classes=tuple(map(str, classes)),
        axioms=axioms,
        roles={str(role): _pair_array(related[role]) for role in roles},
        different=_pair_array(reader.different_pairs(number)),
        facts=dict(facts),
        warnings=tuple(warnings),
        labels=_labels(graph, [*individuals, *classes, *roles]),
    )
