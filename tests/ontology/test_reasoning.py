import itertools

import numpy as np
import pandas as pd
import psutil
import pytest
from rdflib import Graph

from workbench.errors import LimitError, RuleError, WorkbenchError
from workbench.files.sources import Source, read_paths
from workbench.ontology import pellet
from workbench.ontology.concepts import THING, Concept, all_of, any_of, complement, named, one_of, only, some
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.loading import merged_graph
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.propagation import entail
from workbench.ontology.queries import MATCH_ENTAILED, cross_validate, random_queries
from workbench.ontology.reasoning import reason
from workbench.steps import finish
from workbench.storage.ontologies import SAMPLE, open_ontology, sample_sources

PREFIXES = "@prefix : <urn:t:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
REAL = {
    "biopax-proteomics": ["biopax-proteomics.owl", "biopax-level2.owl"],
    "MDM0.73": ["MDM0.73.owl"],
    "wine": ["wine.owl"],
}


def turtle(text, name="o.ttl"):
    return Source(name, (PREFIXES + text).encode())


def extension(concept, classes, role):
    """In every interpretation over two elements at once: (interpretations, 2)."""
    parts = [extension(part, classes, role) for part in concept.parts]
    match concept.kind:
        case "class":
            return classes[concept.name]
        case "not":
            return ~parts[0]
        case "and":
            return np.logical_and.reduce([np.ones((len(role), 2), bool), *parts])
        case "some":
            return (role & parts[0][:, None, :]).any(axis=2)
        case "one-of":
            return np.tile([concept.name == "a", concept.name == "b"], (len(role), 1))
    return role.sum(axis=2) <= 1


def test_propagation_asserts_nothing_that_a_model_refutes():
    bits = np.array(list(itertools.product((False, True), repeat=10)))
    classes, role = {name: bits[:, 2 * at : 2 * at + 2] for at, name in enumerate("ABC")}, bits[:, 6:].reshape(-1, 2, 2)
    asserted = 0
    for seed in range(400):
        rng = np.random.default_rng(seed)

        def draw(depth=2, rng=rng):
            if depth == 0 or rng.random() < 0.35:
                return [*map(named, "ABCABC"), THING, one_of("b"), Concept("at-most-one", "r")][rng.integers(9)]
            a, b = draw(depth - 1), draw(depth - 1)
            return [complement(a), all_of(a, b), any_of(a, b), some("r", a), only("r", a)][rng.integers(5)]

        axioms, facts = (
            tuple((draw(), draw()) for _ in range(3)),
            {draw(1): rng.integers(-1, 2, 2).astype(np.int8) for _ in range(2)},
        )
        models = role[:, 0, 1].copy()
        for below, above in axioms:
            models &= (~extension(below, classes, role) | extension(above, classes, role)).all(axis=1)
        for concept, values in facts.items():
            models &= ((extension(concept, classes, role) == (values > 0)) | (values == 0)).all(axis=1)
        if models.any():
            queries = [*map(named, "ABC"), draw(), draw()]
            knowledge = Knowledge(
                ("a", "b"), tuple("ABC"), axioms, {"r": np.array([[0, 1]])}, np.array([[0, 1]]), facts
            )
            for query, found in zip(queries, entail(knowledge, queries).T, strict=True):
                assert ((extension(query, classes, role)[models] == (found > 0)) | (found == 0)).all(), (seed, query)
                asserted += np.count_nonzero(found)
    assert asserted > 500


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("Carnivore", {"Lion": 1, "Leopard": 1, "Zebra": -1, "Gazelle": -1, "Cheetah": 0, "Grass": -1}),
        ("not Bird and (Carnivore or Hoofed)", {"Lion": 1, "Eagle": -1, "Okapi": 1, "Cheetah": 0}),
        ("eats some Plant", {"Deer": 1, "Lion": -1, "Cheetah": 0}),
        ("eats only Plant", {"Lion": -1, "Zebra": 0, "Grass": 1}),
        ("livesIn value Sea", {"Shark": 1, "Lion": -1}),
        ("<http://example.org/zoo#Fish> and Thing", {"Shark": 1, "Lion": -1}),
    ],
)
def test_three_values_under_the_open_world(zoo, expression, expected):
    found = dict(zip(zoo.names, entail(zoo, [parse_concept(expression, zoo)])[:, 0], strict=True))
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Carnivor", "did you mean Carnivore"),
        ("Bird and", "ends too early"),
        ("eats min 2", "min is not supported"),
        ("Bird Fish", "column 6"),
    ],
)
def test_a_bad_expression_is_explained(zoo, text, words):
    with pytest.raises(RuleError, match=words):
        parse_concept(text, zoo)


@pytest.mark.parametrize("syntax", ["xml", "nt", "owx", "ofn"])
def test_every_syntax_gives_the_same_facts(zoo, syntax):
    text = Graph().parse(SAMPLE).serialize(format=syntax if syntax == "nt" else "xml")
    if syntax in ("owx", "ofn"):
        convert = pytest.importorskip("pyhornedowl").open_ontology_from_string
        groups = ("Animal Plant Habitat", "Mammal Bird Reptile Fish")  # which its RDF reader drops
        more = "".join(
            f"DisjointClasses({' '.join(f'<http://example.org/zoo#{name}>' for name in group.split())})"
            for group in groups
        )
        text = convert(convert(text, "rdf").save_to_string("ofn").rstrip()[:-1] + more + ")", "ofn").save_to_string(
            syntax
        )
    assert np.array_equal(finish(reason([Source("o", text.encode())], 60)).entailed, zoo.entailed)


def test_imports_resolve_among_the_files_with_cycles_and_a_missing_one_is_named():
    files = [turtle(":a a owl:Ontology ; owl:imports :b, :absent ."), turtle(":b a owl:Ontology ; owl:imports :a .")]
    (warning,) = merged_graph(files)[1]
    assert "urn:t:absent" in warning


def test_an_inconsistent_ontology_is_reported():
    with pytest.raises(WorkbenchError, match="inconsistent: x is both in and not in A"):
        finish(reason([turtle(":A owl:disjointWith :B . :x a :A, :B .")], 60))


def test_the_time_limit_and_cancelling_both_end_the_child():
    def reasoners():
        return [child for child in psutil.Process().children() if "workbench.ontology.reasoning" in child.cmdline()]

    with pytest.raises(LimitError, match="time limit"):
        finish(reason(sample_sources(), 0.05))
    work = reason(sample_sources(), 60)
    next(work)
    assert reasoners()
    work.close()
    assert not reasoners()


def test_reasoning_is_cached_by_content(tmp_path):
    assert list(open_ontology(tmp_path, sample_sources(), 60))
    assert not list(open_ontology(tmp_path, [Source("renamed", SAMPLE.read_bytes())], 60))


def reference(real_data, name, knowledge):
    table = pd.read_csv(real_data / "ontologies/entailed" / f"{name}.csv", index_col=0)
    return table.loc[list(knowledge.individuals), list(knowledge.classes)].to_numpy(), np.count_nonzero(table)


@pytest.mark.parametrize(("name", "share"), [("biopax-proteomics", 0.99), ("MDM0.73", 0.99), ("wine", 0.75)])
def test_real_ontologies(real_data, name, share):
    knowledge = finish(reason(read_paths(real_data / "ontologies" / file for file in REAL[name]), 120))
    expected, facts = reference(real_data, name, knowledge)
    assert not ((knowledge.entailed != 0) & (knowledge.entailed != expected)).any()
    assert np.count_nonzero(knowledge.entailed) >= share * facts
    draws = ((random_queries(knowledge, 20, np.random.default_rng(seed)), seed) for seed in range(5))
    rates = [
        finish(cross_validate(knowledge, queries, MembershipSettings(keep_query=True), seed, ["rg"]))[
            MATCH_ENTAILED
        ].mean()
        for queries, seed in draws
    ]
    assert np.mean(rates) >= 0.96


@pytest.mark.extra
@pytest.mark.skipif(not pellet.available(), reason=pellet.MISSING)
class TestPellet:
    def test_it_decides_what_needs_reasoning_by_cases(self, tmp_path):
        text = ":r a owl:ObjectProperty . :A a owl:Class . :x :r :y, :z ; a [ a owl:Restriction ; owl:onProperty :r ; owl:someValuesFrom :A ], [ a owl:Restriction ; owl:onProperty :r ; owl:maxCardinality 2 ] . :y owl:differentFrom :z ; a [ a owl:Class ; owl:complementOf :A ] ."
        ontology = finish(open_ontology(tmp_path, [turtle(text)], 60))
        query = parse_concept("r some A and not (r only A)", ontology.knowledge)
        decided = finish(ontology.decide([query], 60)).knowledge
        assert ontology.knowledge.entailed[2, 0] == 0 and decided.entailed[2, 0] == 1
        assert entail(decided, [query])[0, 0] == 1 and query in decided.decided

    @pytest.mark.parametrize("name", ["biopax-proteomics", "MDM0.73"])
    def test_it_agrees_exactly_on_real_ontologies(self, real_data, tmp_path, name):
        ontology = finish(
            open_ontology(tmp_path, read_paths(real_data / "ontologies" / file for file in REAL[name]), 120)
        )
        knowledge = finish(ontology.decide([], 120)).knowledge
        assert np.array_equal(knowledge.entailed, reference(real_data, name, knowledge)[0])
