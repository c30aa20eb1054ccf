"""Ids in questions to a trained model."""

import pytest

import workbench as wb
from tests.making import read
from workbench.analysis.relations import reasons
from workbench.errors import RuleError

FACTS = """
wrote(Person7, Paper1)
wrote(Person8, Paper1)
wrote(Person8, Paper2)
wrote(p, Paper2)
wrote(Person9, Paper3)
"""
RULES = """
learn knows(x: person, y: person) where x != y
forall x, y, t: wrote(x, t) and wrote(y, t) and x != y -> knows(x, y)
"""


@pytest.fixture(scope="module")
def run():
    return wb.train(read({"facts": FACTS, "predicates": "wrote(person, paper)"}), RULES)


def test_an_id_without_quotes_is_that_thing_and_a_letter_is_a_variable(run):
    answer = run.query("knows(Person7, p)")
    assert answer.equals(run.query('knows("Person7", p)'))
    assert list(answer.columns) == ["p", "truth"]
    assert answer["p"][0] == "Person8"
    assert len(answer) == 4


def test_longer_names_are_variables_too(run):
    assert run.query("wrote(person, paper)").shape == (4 * 3, 3)


def test_every_grounding_that_why_prints_has_its_truth_when_asked(run):
    candidates = range(len(run.relations["knows"]))
    groundings = [found for at in candidates for reason in reasons(run, "knows", at) for found in reason.groundings]
    assert len(groundings) == 4
    for text, truth in groundings:
        assert run.query(text) == pytest.approx(truth, abs=1e-5), text


def test_ids_serve_inside_quantifiers_and_comparisons(run):
    assert run.query("exists t: wrote(Person7, t) and wrote(Person8, t)") == 1
    assert run.query("exists t: wrote(Person7, t) and wrote(Person9, t)") == 0
    assert list(run.query("wrote(x, Paper1) and x != Person7").query("truth == 1")["x"]) == ["Person8"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("35", 'needs quotes: "35"'),
        ("person7", "did you mean Person7"),
        ("Person700", "no person Person700"),
        ("Paper1", "no person"),
    ],
)
def test_a_mistyped_id_is_not_taken_for_a_variable(run, name, words):
    with pytest.raises(RuleError, match=words) as caught:
        run.query(f"knows({name}, x)")
    assert caught.value.column == 7


def test_a_document_is_named_by_its_id(papers_run):
    name = papers_run.corpus.documents.ids[5]
    assert papers_run.query(f"AI({name})") == pytest.approx(papers_run.predictions["score:AI"][5], abs=1e-5)
    assert list(papers_run.query(f"Cite({name}, y)").columns) == ["y", "truth"]
