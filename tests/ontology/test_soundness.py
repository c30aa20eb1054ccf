"""The reasoners state no false fact. `python -m tests.benchmarks.soundness` tries more random ontologies."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.ontology.finite_models import PREFIXES, RandomOntology, check
from workbench.errors import WorkbenchError
from workbench.files.sources import Source, read_paths
from workbench.ontology import pellet
from workbench.ontology.axioms import read_knowledge
from workbench.ontology.concepts import named, short_name
from workbench.ontology.loading import merged_graph, without_blanks
from workbench.ontology.manchester import parse_concept
from workbench.ontology.propagation import entail
from workbench.ontology.reasoning import reason
from workbench.steps import finish

CASES = Path(__file__).parents[1] / "cases"
ONTOLOGIES = 200
ANNOTATED = (
    ":note a owl:AnnotationProperty ; rdfs:domain :A ; rdfs:range :A . :A a owl:Class . :x a :B ; :note :y . :y a :B ."
)
PUNNED = ":A a owl:Class . :B a owl:Class . :A owl:sameAs :B . :x a :A ."
ODD_IRIS = b"""<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<rdf:Description rdf:about="urn:t:big cat"><rdfs:subClassOf rdf:resource="urn:t:A[1]"/></rdf:Description>
<rdf:Description rdf:about="urn:t:x [old]"><rdf:type rdf:resource="urn:t:big cat"/></rdf:Description>
</rdf:RDF>"""


def turtle(text):
    return [Source("o.ttl", (PREFIXES + text).encode())]


def built_in(sources):
    graph, warnings = merged_graph(sources)
    return read_knowledge(without_blanks(graph), warnings)


def answers(knowledge, expression):
    values = entail(knowledge, [parse_concept(expression, knowledge)])[:, 0]
    return dict(zip(map(short_name, knowledge.individuals), values.tolist(), strict=True))


def test_no_fact_about_a_random_ontology_is_refuted_by_a_model():
    used = Counter()
    facts = 0
    for seed in range(ONTOLOGIES):
        ontology = RandomOntology(seed)
        verdict = check(ontology)
        assert not verdict.refuted, ontology.turtle()
        facts += verdict.facts
        if verdict.has_model:
            used += ontology.used
    assert set(used) == set(RandomOntology.constructs())
    assert facts > 3 * ONTOLOGIES


def test_an_inverse_functional_property_does_not_merge_its_subjects():
    knowledge = built_in(read_paths([CASES / "inverse-functional.ttl"]))
    assert answers(knowledge, "Barn") == {"redBarn": 1, "duckPond": 0, "plot1": 0, "plot2": 0}


def test_an_inverse_functional_property_merges_the_subjects_of_one_value():
    text = """:r a owl:ObjectProperty, owl:InverseFunctionalProperty . :A owl:disjointWith :B .
        :x a :A ; :r :p . :y :r :p . :z a :B ; :r :q ."""
    assert answers(built_in(turtle(text)), "A") == {"x": 1, "y": 1, "z": -1, "p": 0, "q": 0}


def test_an_annotation_propertys_domain_and_range_entail_nothing():
    assert answers(built_in(turtle(ANNOTATED)), "A") == {"x": 0, "y": 0}


def test_classes_whose_names_are_the_same_individual_stay_apart():
    assert answers(built_in(turtle(PUNNED)), "B") == {"x": 0}


def test_a_cardinality_with_a_class_is_not_read_as_unqualified():
    text = """:r a owl:ObjectProperty . :B a owl:Class .
        :x a [ a owl:Restriction ; owl:onProperty :r ; owl:maxCardinality 0 ; owl:onClass :B ] ; :r :y ."""
    assert answers(built_in(turtle(text)), "r some Thing")["x"] == 1


def test_relative_ids_are_read():
    assert answers(finish(reason(read_paths([CASES / "relative-ids.owl"]), 60)), "A") == {"x": 1}


@pytest.mark.parametrize("expression", ["A[1]", "'big cat'", "<urn:t:big cat>"])
def test_an_iri_may_hold_spaces_and_brackets(expression):
    assert answers(built_in([Source("o.owl", ODD_IRIS)]), expression) == {"x [old]": 1}


@pytest.mark.extra
@pytest.mark.skipif(not pellet.available(), reason=pellet.MISSING)
def test_pellet_takes_no_fact_from_the_built_in_reasoner():
    sources = [
        *read_paths([CASES / "inverse-functional.ttl", CASES / "relative-ids.owl"]),
        *turtle(
            ":note a owl:AnnotationProperty ; rdfs:domain :C . :C a owl:Class . :y a :D ; :note :y . :C owl:sameAs :D ."
        ),
        Source("o.owl", ODD_IRIS),
    ]
    knowledge = built_in(sources)
    classes = list(map(named, knowledge.classes))
    everyone = np.ones(len(knowledge.individuals), np.int8)
    misled = replace(knowledge, facts=dict.fromkeys(classes, everyone))
    values = entail(finish(reason(sources, 120, misled, classes)), classes)
    found = {
        (short_name(knowledge.individuals[row]), short_name(knowledge.classes[column]), values[row, column])
        for row, column in np.argwhere(values)
    }
    assert found == {
        ("redBarn", "Barn", 1),
        ("x", "A", 1),
        ("y", "D", 1),
        ("x [old]", "big cat", 1),
        ("x [old]", "A[1]", 1),
    }


@pytest.mark.extra
@pytest.mark.skipif(not pellet.available(), reason=pellet.MISSING)
def test_pellet_is_not_asked_where_it_is_known_to_err():
    sources = turtle(
        ":knows a owl:ObjectProperty, owl:ReflexiveProperty . :x a :C . "
        ":C owl:equivalentClass [ a owl:Restriction ; owl:onProperty :knows ; owl:hasSelf true ] ."
    )
    knowledge = built_in(sources)
    with pytest.raises(WorkbenchError, match="hasSelf and a reflexive property"):
        finish(reason(sources, 120, knowledge, list(map(named, knowledge.classes))))
