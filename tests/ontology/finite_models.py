"""Random small ontologies, each as Turtle and as a condition on interpretations, and a brute-force check of the reasoner.

The conditions follow OWL 2's direct semantics and share no code with the reasoner. All the interpretations over one
domain are tried at once: a truth value is an integer with one bit for each of them. A model that is found refutes a fact
for certain. A fact whose only counter-models are larger than those tried goes unnoticed.
"""

import itertools
import operator
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce

from workbench.errors import WorkbenchError
from workbench.files.sources import Source
from workbench.ontology.axioms import read_knowledge
from workbench.ontology.loading import merged_graph, without_blanks
from workbench.ontology.manchester import parse_concept
from workbench.ontology.propagation import entail

NAMESPACE = "http://example.org/t#"
PREFIXES = f"""@prefix : <{NAMESPACE}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
CLASSES = ("A", "B", "C")
VALUES = (1, 2)  # of the data property d
MAX_ATOMS = 18  # a domain is tried if it has at most 2 ** MAX_ATOMS interpretations for each naming of its elements
COUNTS = {"minCardinality": operator.ge, "maxCardinality": operator.le, "cardinality": operator.eq}
QUALIFIED_COUNTS = {
    "minQualifiedCardinality": operator.ge,
    "maxQualifiedCardinality": operator.le,
    "qualifiedCardinality": operator.eq,
}


def every(truths):
    return reduce(operator.and_, truths, -1)


def either(truths):
    return reduce(operator.or_, truths, 0)


def implies(premise, conclusion):
    return ~premise | conclusion


def iff(left, right):
    return ~(left ^ right)


def constant(truth):
    return -1 if truth else 0


def count_is(compare, number, truths):
    """Where `compare(how many of the truths hold, number)`."""
    exactly = [-1]
    for truth in truths:
        exactly = [(same & ~truth) | (fewer & truth) for same, fewer in zip([*exactly, 0], [0, *exactly], strict=True)]
    return either(where for count, where in enumerate(exactly) if compare(count, number))


@cache
def truth_table(atoms):
    """For each atom, the interpretations in which it is true."""
    if atoms == 0:
        return []
    half = 2 ** (atoms - 1)
    return [column | column << half for column in truth_table(atoms - 1)] + [(2**half - 1) << half]


@dataclass
class Interpretations:
    """Every way to interpret the classes and properties over `domain`, given the element that each individual names."""

    domain: range
    element: dict
    atoms: dict

    def tuples(self, length):
        return itertools.product(self.domain, repeat=length)


@dataclass
class Phrase:
    """A class (`truth` takes the interpretations and an element), a property (two elements) or an axiom (none)."""

    text: str
    truth: Callable


def collection(phrases):
    return f"({' '.join(phrase.text for phrase in phrases)})"


class RandomOntology:
    """Each `class_…` method draws a class expression, and each `axiom_…` method an axiom."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.used = Counter()
        self.roles = self.random.choice([("r",), ("r", "s")])
        self.has_data = self.random.random() < 0.25
        punned = ("A", "B", "r")
        self.named = self.random.choice([("a", "b", "c"), ("a", "b", "c"), punned])
        self.individuals = [f":{name}" for name in self.named]
        if self.random.random() < 0.15:
            self.individuals.append("_:someone")
        self.axioms = [self.draw("axiom_") for _ in range(self.random.randint(2, 5))]
        self.axioms += [self.axiom_related() for _ in range(self.random.randint(1, 3))]
        self.axioms += [self.membership(self.named_class()) for _ in range(self.random.randint(1, 2))]

    @classmethod
    def constructs(cls, prefix=("class_", "axiom_")):
        return [name for name in vars(cls) if name.startswith(prefix)]

    def draw(self, prefix, *arguments):
        names = [name for name in self.constructs(prefix) if self.has_data or "_data_" not in name]
        name = self.random.choice(names)
        self.used[name] += 1
        return getattr(self, name)(*arguments)

    def turtle(self):
        lines = [f":{name} a owl:Class" for name in CLASSES]
        lines += [f":{name} a owl:ObjectProperty" for name in self.roles]
        lines += [f":{name} a owl:NamedIndividual" for name in self.named]
        lines += [":d a owl:DatatypeProperty", ":note a owl:AnnotationProperty"]
        lines += [axiom.text for axiom in self.axioms]
        return PREFIXES + "".join(f"{line} .\n" for line in lines)

    def interpretations(self):
        for size in (1, 2, 3):
            domain = range(size)
            atoms = list(itertools.product(CLASSES, domain))
            atoms += itertools.product(self.roles, domain, domain)
            if self.has_data:
                atoms += itertools.product("d", domain, VALUES)
            if len(atoms) > MAX_ATOMS:
                return
            table = dict(zip(atoms, truth_table(len(atoms)), strict=True))
            for elements in itertools.product(domain, repeat=len(self.individuals)):
                first_uses = list(dict.fromkeys(elements))
                if first_uses == list(range(len(first_uses))):  # the other namings only permute the domain
                    yield Interpretations(domain, dict(zip(self.individuals, elements, strict=True)), table)

    # Names

    def individual(self):
        return self.random.choice(self.individuals)

    def named_individuals(self, count):
        return [f":{name}" for name in self.random.sample(self.named, count)]

    def named_class(self):
        name = self.random.choice(CLASSES)
        return Phrase(f":{name}", lambda i, x: i.atoms[name, x])

    def named_role(self):
        name = self.random.choice(self.roles)
        return Phrase(f":{name}", lambda i, x, y: i.atoms[name, x, y])

    def role(self):
        role = self.named_role()
        if self.random.random() < 0.8:
            return role
        return Phrase(f"[ owl:inverseOf {role.text} ]", lambda i, x, y: role.truth(i, y, x))

    def concept(self, depth=2):
        if depth == 0 or self.random.random() < 0.5:
            return self.named_class()
        return self.draw("class_", depth - 1)

    # Class expressions

    def restriction(self, role_text, condition, truth):
        return Phrase(f"[ a owl:Restriction ; owl:onProperty {role_text} ; {condition} ]", truth)

    def class_thing_or_nothing(self, depth):
        is_thing = self.random.random() < 0.7
        return Phrase("owl:Thing" if is_thing else "owl:Nothing", lambda i, x: constant(is_thing))

    def class_complement(self, depth):
        part = self.concept(depth)
        return Phrase(f"[ a owl:Class ; owl:complementOf {part.text} ]", lambda i, x: ~part.truth(i, x))

    def junction(self, word, join, depth):
        parts = [self.concept(depth) for _ in range(self.random.randint(2, 3))]
        text = f"[ a owl:Class ; owl:{word} {collection(parts)} ]"
        return Phrase(text, lambda i, x: join(part.truth(i, x) for part in parts))

    def class_intersection(self, depth):
        return self.junction("intersectionOf", every, depth)

    def class_union(self, depth):
        return self.junction("unionOf", either, depth)

    def class_one_of(self, depth):
        names = self.named_individuals(self.random.randint(1, 2))
        text = f"[ a owl:Class ; owl:oneOf ({' '.join(names)}) ]"
        return Phrase(text, lambda i, x: constant(any(i.element[name] == x for name in names)))

    def class_some(self, depth):
        role = self.role()
        filler = self.concept(depth)
        return self.restriction(
            role.text,
            f"owl:someValuesFrom {filler.text}",
            lambda i, x: either(role.truth(i, x, y) & filler.truth(i, y) for y in i.domain),
        )

    def class_only(self, depth):
        role = self.role()
        filler = self.concept(depth)
        return self.restriction(
            role.text,
            f"owl:allValuesFrom {filler.text}",
            lambda i, x: every(implies(role.truth(i, x, y), filler.truth(i, y)) for y in i.domain),
        )

    def class_value(self, depth):
        role = self.role()
        (name,) = self.named_individuals(1)
        return self.restriction(role.text, f"owl:hasValue {name}", lambda i, x: role.truth(i, x, i.element[name]))

    def class_self(self, depth):
        role = self.role()
        return self.restriction(role.text, "owl:hasSelf true", lambda i, x: role.truth(i, x, x))

    def class_count(self, depth):
        role = self.role()
        word = self.random.choice(list(COUNTS))
        number = self.random.randint(0, 2)
        return self.restriction(
            role.text,
            f'owl:{word} "{number}"^^xsd:nonNegativeInteger',
            lambda i, x: count_is(COUNTS[word], number, (role.truth(i, x, y) for y in i.domain)),
        )

    def class_qualified_count(self, depth):
        role = self.role()
        filler = self.concept(depth)
        word = self.random.choice(list(QUALIFIED_COUNTS))
        number = self.random.randint(0, 2)

        def truth(i, x):
            return count_is(
                QUALIFIED_COUNTS[word], number, (role.truth(i, x, y) & filler.truth(i, y) for y in i.domain)
            )

        condition = f'owl:{word} "{number}"^^xsd:nonNegativeInteger ; owl:onClass {filler.text}'
        return self.restriction(role.text, condition, truth)

    def class_data_value(self, depth):
        value = self.random.choice(VALUES)
        return self.restriction(":d", f"owl:hasValue {value}", lambda i, x: i.atoms["d", x, value])

    def class_data_some(self, depth):
        condition = "owl:someValuesFrom xsd:integer"
        return self.restriction(":d", condition, lambda i, x: either(i.atoms["d", x, value] for value in VALUES))

    def class_data_count(self, depth):
        word = self.random.choice(list(COUNTS))
        return self.restriction(
            ":d",
            f'owl:{word} "1"^^xsd:nonNegativeInteger',
            lambda i, x: count_is(COUNTS[word], 1, (i.atoms["d", x, value] for value in VALUES)),
        )

    # Axioms about classes

    def for_all(self, text, variables, truth):
        return Phrase(text, lambda i: every(truth(i, *elements) for elements in i.tuples(variables)))

    def between_classes(self, word, relation):
        left = self.concept()
        right = self.concept()
        text = f"{left.text} {word} {right.text}"
        return self.for_all(text, 1, lambda i, x: relation(left.truth(i, x), right.truth(i, x)))

    def axiom_subclass(self):
        return self.between_classes("rdfs:subClassOf", implies)

    def axiom_equivalent_classes(self):
        return self.between_classes("owl:equivalentClass", iff)

    def axiom_disjoint_classes(self):
        return self.between_classes("owl:disjointWith", lambda left, right: ~(left & right))

    def axiom_necessary_condition(self):
        name = self.named_class()
        condition = self.draw("class_", 1)
        text = f"{name.text} rdfs:subClassOf {condition.text}"
        return self.for_all(text, 1, lambda i, x: implies(name.truth(i, x), condition.truth(i, x)))

    def axiom_definition(self):
        name = self.named_class()
        meaning = self.draw("class_", 1)
        text = f"{name.text} owl:equivalentClass {meaning.text}"
        if meaning.text.startswith("[ a owl:Class") and self.random.random() < 0.5:  # as OWL 1 wrote it
            text = name.text + meaning.text[1:-1]
        return self.for_all(text, 1, lambda i, x: iff(name.truth(i, x), meaning.truth(i, x)))

    def axiom_all_disjoint(self):
        parts = [self.concept(1) for _ in range(3)]
        text = f"[] a owl:AllDisjointClasses ; owl:members {collection(parts)}"
        return self.for_all(text, 1, lambda i, x: count_is(operator.le, 1, (part.truth(i, x) for part in parts)))

    def axiom_disjoint_union(self):
        whole, left, right = self.random.sample(CLASSES, 3)

        def truth(i, x):
            in_both = i.atoms[left, x] & i.atoms[right, x]
            return ~in_both & iff(i.atoms[whole, x], i.atoms[left, x] | i.atoms[right, x])

        return self.for_all(f":{whole} owl:disjointUnionOf (:{left} :{right})", 1, truth)

    def axiom_key(self):
        concept = self.named_class()
        role = self.named_role()

        def truth(i):
            named = {i.element[f":{name}"] for name in self.named}
            return ~either(
                concept.truth(i, x) & concept.truth(i, y) & role.truth(i, x, z) & role.truth(i, y, z)
                for x, y in itertools.combinations(named, 2)
                for z in named
            )

        return Phrase(f"{concept.text} owl:hasKey ({role.text})", truth)

    # Axioms about properties

    def axiom_domain(self):
        role = self.role()
        concept = self.concept()
        text = f"{role.text} rdfs:domain {concept.text}"
        return self.for_all(text, 2, lambda i, x, y: implies(role.truth(i, x, y), concept.truth(i, x)))

    def axiom_range(self):
        role = self.role()
        concept = self.concept()
        text = f"{role.text} rdfs:range {concept.text}"
        return self.for_all(text, 2, lambda i, x, y: implies(role.truth(i, x, y), concept.truth(i, y)))

    def between_roles(self, word, relation):
        left = self.role()
        right = self.role()
        text = f"{left.text} {word} {right.text}"
        return self.for_all(text, 2, lambda i, x, y: relation(left.truth(i, x, y), right.truth(i, x, y)))

    def axiom_subproperty(self):
        return self.between_roles("rdfs:subPropertyOf", implies)

    def axiom_equivalent_properties(self):
        return self.between_roles("owl:equivalentProperty", iff)

    def axiom_disjoint_properties(self):
        return self.between_roles("owl:propertyDisjointWith", lambda left, right: ~(left & right))

    def axiom_inverse(self):
        left = self.named_role()
        right = self.named_role()
        text = f"{left.text} owl:inverseOf {right.text}"
        return self.for_all(text, 2, lambda i, x, y: iff(left.truth(i, x, y), right.truth(i, y, x)))

    def axiom_chain(self):
        first, second, whole = (self.named_role() for _ in range(3))
        return self.for_all(
            f"{whole.text} owl:propertyChainAxiom {collection([first, second])}",
            3,
            lambda i, x, y, z: implies(first.truth(i, x, y) & second.truth(i, y, z), whole.truth(i, x, z)),
        )

    def characteristic(self, word, variables, condition):
        role = self.role()

        def truth(i, *elements):
            return condition(lambda x, y: role.truth(i, x, y), *elements)

        return self.for_all(f"{role.text} a owl:{word}Property", variables, truth)

    def axiom_functional(self):
        return self.characteristic("Functional", 3, lambda r, x, y, z: implies(r(x, y) & r(x, z), constant(y == z)))

    def axiom_inverse_functional(self):
        return self.characteristic(
            "InverseFunctional", 3, lambda r, x, y, z: implies(r(y, x) & r(z, x), constant(y == z))
        )

    def axiom_transitive(self):
        return self.characteristic("Transitive", 3, lambda r, x, y, z: implies(r(x, y) & r(y, z), r(x, z)))

    def axiom_symmetric(self):
        return self.characteristic("Symmetric", 2, lambda r, x, y: implies(r(x, y), r(y, x)))

    def axiom_asymmetric(self):
        return self.characteristic("Asymmetric", 2, lambda r, x, y: ~(r(x, y) & r(y, x)))

    def axiom_reflexive(self):
        return self.characteristic("Reflexive", 1, lambda r, x: r(x, x))

    def axiom_irreflexive(self):
        return self.characteristic("Irreflexive", 1, lambda r, x: ~r(x, x))

    def axiom_data_domain(self):
        concept = self.concept()
        return self.for_all(
            f":d rdfs:domain {concept.text}",
            1,
            lambda i, x: implies(either(i.atoms["d", x, value] for value in VALUES), concept.truth(i, x)),
        )

    def axiom_data_functional(self):
        return self.for_all(":d a owl:FunctionalProperty", 1, lambda i, x: ~(i.atoms["d", x, 1] & i.atoms["d", x, 2]))

    def axiom_annotation(self):
        """It says nothing, whatever its property's domain or range."""
        link = self.random.choice([":note", "rdfs:seeAlso"])
        side = self.random.choice(["domain", "range"])
        subject, target = self.named_individuals(2)
        return Phrase(f"{link} rdfs:{side} {self.named_class().text} . {subject} {link} {target}", lambda i: -1)

    # Axioms about individuals

    def membership(self, concept):
        name = self.individual()
        return Phrase(f"{name} a {concept.text}", lambda i: concept.truth(i, i.element[name]))

    def axiom_member(self):
        return self.membership(self.draw("class_", 1))

    def axiom_related(self):
        role = self.named_role()
        subject = self.individual()
        target = self.individual()
        return Phrase(f"{subject} {role.text} {target}", lambda i: role.truth(i, i.element[subject], i.element[target]))

    def axiom_unrelated(self):
        role = self.named_role()
        subject, target = self.named_individuals(2)
        text = (
            f"[] a owl:NegativePropertyAssertion ; owl:sourceIndividual {subject} ; "
            f"owl:assertionProperty {role.text} ; owl:targetIndividual {target}"
        )
        return Phrase(text, lambda i: ~role.truth(i, i.element[subject], i.element[target]))

    def axiom_data_assertion(self):
        name = self.individual()
        value = self.random.choice(VALUES)
        return Phrase(f"{name} :d {value}", lambda i: i.atoms["d", i.element[name], value])

    def axiom_same(self):
        left, right = self.named_individuals(2)
        return Phrase(f"{left} owl:sameAs {right}", lambda i: constant(i.element[left] == i.element[right]))

    def axiom_different(self):
        left, right = self.named_individuals(2)
        return Phrase(f"{left} owl:differentFrom {right}", lambda i: constant(i.element[left] != i.element[right]))

    def axiom_all_different(self):
        names = self.named_individuals(self.random.randint(2, 3))
        word = self.random.choice(["members", "distinctMembers"])
        text = f"[] a owl:AllDifferent ; owl:{word} ({' '.join(names)})"
        return Phrase(text, lambda i: constant(len({i.element[name] for name in names}) == len(names)))

    def queries(self):
        """Expressions in Manchester syntax: every class, and one of each other kind."""
        first, second = self.random.sample(CLASSES, 2)
        role = self.random.choice(self.roles)
        value = self.random.choice(self.named)
        return [
            *(Phrase(name, lambda i, x, name=name: i.atoms[name, x]) for name in CLASSES),
            Phrase(f"{first} and not {second}", lambda i, x: i.atoms[first, x] & ~i.atoms[second, x]),
            Phrase(f"{first} or {second}", lambda i, x: i.atoms[first, x] | i.atoms[second, x]),
            Phrase(f"{role} value {value}", lambda i, x: i.atoms[role, x, i.element[f":{value}"]]),
            Phrase(
                f"{role} some {first}",
                lambda i, x: either(i.atoms[role, x, y] & i.atoms[first, y] for y in i.domain),
            ),
            Phrase(
                f"{role} only {second}",
                lambda i, x: every(implies(i.atoms[role, x, y], i.atoms[second, y]) for y in i.domain),
            ),
        ]


@dataclass
class Verdict:
    """`facts` counts the reasoner's facts that were checked, and `refuted` describes those that a model contradicts."""

    has_model: bool = False
    facts: int = 0
    refuted: set = field(default_factory=set)


def check(ontology):
    """Compares the built-in reasoner's memberships, property assertions and claims of inconsistency with the models."""
    candidates = ((i, every(axiom.truth(i) for axiom in ontology.axioms)) for i in ontology.interpretations())
    models = [(i, where) for i, where in candidates if where]
    if not models:
        return Verdict()
    queries = ontology.queries()
    try:
        graph, warnings = merged_graph([Source("random.ttl", ontology.turtle().encode())])
        knowledge = read_knowledge(without_blanks(graph), warnings)
        answers = entail(knowledge, [parse_concept(query.text, knowledge) for query in queries])
    except WorkbenchError as error:
        return Verdict(has_model=True, refuted={str(error)})

    names = [iri.replace(NAMESPACE, ":") for iri in knowledge.individuals]
    related = [(role, names[x], names[y]) for role in ontology.roles for x, y in knowledge.roles[NAMESPACE + role]]
    verdict = Verdict(has_model=True, facts=int((answers != 0).sum()) + len(related))
    for i, where in models:
        for row, column in zip(*answers.nonzero(), strict=True):
            is_member = queries[column].truth(i, i.element[names[row]])
            if where & ~iff(is_member, constant(answers[row, column] > 0)):
                verdict.refuted.add(f"{names[row]} in {queries[column].text} is {answers[row, column]}")
        for role, subject, target in related:
            if where & ~i.atoms[role, i.element[subject], i.element[target]]:
                verdict.refuted.add(f"{subject} :{role} {target}")
    return verdict
