"""From an RDF graph to axioms between concepts, and the facts that OWL 2 RL derives."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np
from rdflib import OWL, RDF, RDFS, XSD, Graph, Literal, URIRef

from workbench.errors import DataError, LimitError
from workbench.ontology.concepts import THING, Concept, all_of, any_of, complement, named, one_of, only, some
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.loading import ANONYMOUS

MAX_INDIVIDUALS = 10_000
MAX_CLASSES = 2_000
_BUILT_IN = (str(OWL), str(RDF), str(RDFS), str(XSD), "http://www.w3.org/2003/11/swrl")
_MAX_DEPTH = 40


def _is_own(term: Any) -> bool:
    return isinstance(term, URIRef) and not str(term).startswith((*_BUILT_IN, ANONYMOUS))


class _Reader:
    """Reads a graph whose blank nodes have been given names."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        kinds = (OWL.ObjectProperty, OWL.TransitiveProperty, OWL.SymmetricProperty)
        self.roles = {role for kind in kinds for role in graph.subjects(RDF.type, kind) if _is_own(role)}
        self.roles.update(role for pair in graph.subject_objects(OWL.inverseOf) for role in pair if _is_own(role))
        self.concepts: dict[Any, Concept] = {OWL.Thing: THING, OWL.Nothing: complement(THING)}

    def items(self, head: Any) -> list[Any]:
        try:
            return list(islice(self.graph.items(head), 100_000))
        except ValueError:
            raise DataError("a list in the ontology loops back on itself") from None

    def role(self, node: Any) -> str | None:
        if node in self.roles:
            return str(node)
        inverse = self.graph.value(node, OWL.inverseOf) if node else None
        return f"^{inverse}" if inverse in self.roles else None

    def concept(self, node: Any, depth: int = 0) -> Concept:
        if node not in self.concepts:
            definitions = [] if _is_own(node) or depth > _MAX_DEPTH else self.definitions(node, depth + 1)
            self.concepts[node] = (
                named(str(node)) if _is_own(node) else next(iter(definitions), Concept("opaque", str(node)))
            )
        return self.concepts[node]

    def definitions(self, node: Any, depth: int = 0) -> list[Concept]:
        """The expressions that a node's own triples make it equal to."""
        graph, found = self.graph, []
        for link, combine in ((OWL.intersectionOf, all_of), (OWL.unionOf, any_of)):
            found += [
                combine(*(self.concept(item, depth) for item in self.items(head))) for head in graph.objects(node, link)
            ]
        found += [complement(self.concept(other, depth)) for other in graph.objects(node, OWL.complementOf)]
        found += [any_of(*(one_of(str(item)) for item in self.items(head))) for head in graph.objects(node, OWL.oneOf)]
        if role := self.role(graph.value(node, OWL.onProperty)):
            for link, restrict in ((OWL.someValuesFrom, some), (OWL.allValuesFrom, only)):
                found += [restrict(role, self.concept(filler, depth)) for filler in graph.objects(node, link)]
            found += [some(role, one_of(str(value))) for value in graph.objects(node, OWL.hasValue)]
            any_, single = some(role, THING), Concept("at-most-one", role)
            counts: dict[tuple[Any, str], Concept] = {
                (OWL.minCardinality, "1"): any_,
                (OWL.minCardinality, "2"): complement(single),
                (OWL.maxCardinality, "0"): complement(any_),
                (OWL.maxCardinality, "1"): single,
                (OWL.cardinality, "0"): complement(any_),
                (OWL.cardinality, "1"): all_of(any_, single),
            }
            found += [
                counts[link, str(value)]
                for link, value in graph.predicate_objects(node)
                if (link, str(value)) in counts
            ]
        return found

    def groups(self, kind: URIRef) -> Iterator[list[Any]]:
        for node in self.graph.subjects(RDF.type, kind):
            for link in (OWL.members, OWL.distinctMembers):
                yield from map(self.items, self.graph.objects(node, link))

    def axioms(self, classes: list[Any]) -> Iterator[tuple[Concept, Concept]]:
        graph, concept = self.graph, self.concept
        yield from ((concept(a), concept(b)) for a, b in graph.subject_objects(RDFS.subClassOf))
        equal = [(concept(a), concept(b)) for a, b in graph.subject_objects(OWL.equivalentClass)]
        equal += [(concept(node), definition) for node in classes for definition in self.definitions(node)]
        groups = list(self.groups(OWL.AllDisjointClasses))
        for node, head in graph.subject_objects(OWL.disjointUnionOf):
            groups.append(self.items(head))
            equal.append((concept(node), any_of(*map(concept, groups[-1]))))
        yield from (pair for a, b in equal for pair in ((a, b), (b, a)))
        disjoint = [
            *graph.subject_objects(OWL.disjointWith),
            *(pair for group in groups for pair in combinations(group, 2)),
        ]
        yield from ((concept(a), complement(concept(b))) for a, b in disjoint)
        for node in self.roles:
            role = str(node)
            yield from ((some(role, THING), concept(domain)) for domain in graph.objects(node, RDFS.domain))
            yield from ((THING, only(role, concept(range_))) for range_ in graph.objects(node, RDFS.range))
            for kind, direction in ((OWL.FunctionalProperty, ""), (OWL.InverseFunctionalProperty, "^")):
                if (node, RDF.type, kind) in graph:
                    yield THING, Concept("at-most-one", direction + role)


def _closure(graph: Graph) -> list[tuple[Any, Any, Any]]:
    """What OWL 2 RL derives. Of the triples with a literal, only those that it can use are given to it."""
    import reasonable

    used = (
        set(graph.objects(None, OWL.onProperty))
        | set(graph.subjects(RDFS.domain))
        | set(graph.subjects(RDFS.subPropertyOf))
    )
    relevant = Graph()
    relevant += (
        triple
        for triple in graph
        if not isinstance(triple[2], Literal) or triple[1] in used or str(triple[1]).startswith(str(OWL))
    )
    reasoner = reasonable.PyReasoner()
    reasoner.from_graph(relevant)
    return [*graph, *reasoner.reason()]


def read_knowledge(graph: Graph, warnings: list[str]) -> Knowledge:
    """The axioms, with the memberships that OWL 2 RL derives as facts. `graph` must have no blank nodes."""
    reader = _Reader(graph)
    typed = [
        (node, kind)
        for node, kind in graph.subject_objects(RDF.type)
        if not str(kind).startswith(_BUILT_IN) or kind in (OWL.Thing, OWL.NamedIndividual)
    ]
    related = (node for role in reader.roles for pair in graph.subject_objects(role) for node in pair)
    listed = (item for head in graph.objects(None, OWL.oneOf) for item in reader.items(head))
    individuals = sorted(filter(_is_own, {*(node for node, _ in typed), *related, *listed}), key=str)
    mentioned = (
        node for link in (RDFS.subClassOf, OWL.disjointWith) for pair in graph.subject_objects(link) for node in pair
    )
    declared = (node for kind in (OWL.Class, RDFS.Class) for node in graph.subjects(RDF.type, kind))
    classes = sorted(filter(_is_own, {*declared, *mentioned, *(kind for _, kind in typed)}), key=str)
    if not individuals or not classes:
        raise DataError(
            "; ".join(["the ontology needs named individuals and classes, and has none of one or the other", *warnings])
        )
    if len(individuals) > MAX_INDIVIDUALS or len(classes) > MAX_CLASSES:
        raise LimitError(f"an ontology may have {MAX_INDIVIDUALS:,} individuals and {MAX_CLASSES:,} classes")
    axioms, number = tuple(sorted(set(reader.axioms(classes)))), {node: at for at, node in enumerate(individuals)}
    for node in (*classes, *(kind for _, kind in typed if kind != OWL.NamedIndividual)):
        reader.concept(node)
    facts = {
        concept: np.zeros(len(individuals), np.int8)
        for concept in (*reader.concepts.values(), *(one_of(str(i)) for i in graph.objects(None, OWL.sameAs)))
    }
    pairs: dict[Any, set[tuple[int, int]]] = defaultdict(set)
    for a, link, b in _closure(graph):
        if a in number and link == RDF.type and b in reader.concepts:
            facts[reader.concepts[b]][number[a]] = 1
        elif a in number and b in number:
            pairs[link].add((number[a], number[b]))
    for a, b in pairs[OWL.sameAs]:
        if a != b:
            facts.setdefault(one_of(str(individuals[b])), np.zeros(len(individuals), np.int8))[a] = 1
    for group in reader.groups(OWL.AllDifferent):
        pairs[OWL.differentFrom].update(combinations({number[node] for node in group if node in number}, 2))
    table = {
        link: np.array(sorted(pairs[link]), int).reshape(-1, 2)
        for link in (*sorted(reader.roles, key=str), OWL.differentFrom)
    }
    different = table.pop(OWL.differentFrom)
    roles = {str(role): rows for role, rows in table.items()}
    return Knowledge(
        tuple(map(str, individuals)),
        tuple(map(str, classes)),
        axioms,
        roles,
        different,
        facts,
        warnings=tuple(warnings),
    )
