import pytest

from tests.ontology.test_soundness import CASES, answers, built_in, turtle
from workbench.errors import RuleError
from workbench.files.sources import read_paths
from workbench.ontology.concepts import named
from workbench.ontology.manchester import parse_concept, written
from workbench.ontology.reasoning import reason
from workbench.steps import finish

AWKWARD = r"""
:x a :A . <urn:other#A> a owl:Class .
:B a owl:Class ; rdfs:label "Abend"@de, "cat's (max) \\ and {more}"@en .
:C a owl:Class ; rdfs:label "B" .
:D a owl:Class ; rdfs:label "twin" . :E a owl:Class ; rdfs:label "twin" .
:F a owl:Class ; rdfs:label "not" . :G a owl:Class ; rdfs:label "min" . :H a owl:Class ; rdfs:label "Thing" .
:I a owl:Class ; rdfs:label "go:C" .
"""


@pytest.fixture(scope="module")
def moths():
    return finish(reason(read_paths([CASES / "labelled-classes.ttl"]), 60))


@pytest.mark.parametrize("expression", ["'night moth'", "X_0000001", "not fern and ('night moth')"])
def test_a_label_names_a_class(moths, expression):
    assert answers(moths, expression) == {"X_0000101": 1, "X_0000102": -1, "X_0000103": 0}


def test_individuals_are_shown_by_their_labels(moths):
    assert moths.names == ["Dusty", "Frond", "Flit"]


def test_a_mistyped_label_gets_a_suggestion(moths):
    with pytest.raises(RuleError, match="did you mean 'night moth'"):
        parse_concept("'night mth'", moths)


def test_labels_name_properties_and_individuals():
    text = ':p a owl:ObjectProperty ; rdfs:label "feeds on" . :x a :A ; :p :y . :y rdfs:label "old oak" .'
    assert answers(built_in(turtle(text)), "'feeds on' value 'old oak'") == {"x": 1, "y": 0}


def test_every_class_is_written_so_that_it_reads_back():
    knowledge = built_in(turtle(AWKWARD))
    for iri in knowledge.classes:
        assert parse_concept(written(iri, knowledge.class_names), knowledge) == named(iri)


def test_a_label_that_two_classes_share_is_refused():
    with pytest.raises(RuleError, match="more than one class is called twin"):
        parse_concept("twin", built_in(turtle(AWKWARD)))
