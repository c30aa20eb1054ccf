"""HasWord with lists and prefixes, and About."""

import numpy as np
import pytest

from tests.making import active_penalties, finite_differences, read
from workbench.errors import RuleError
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.printing import rule_text
from workbench.rules.about import about_classes
from workbench.rules.grounding import Interpretation

CORPUS = read(
    {
        "d.csv": "id,title,labels\n0,Robotic arms,Robots\n1,Path planning for robots,\n2,Planning a path,\n"
        "3,Indexes in SQL tables,Databases\n4,Path planners,\n"
    }
)


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ('"robot"', []),
        ('"Robot*"', [0, 1]),
        ('"path planning"', [1]),
        ('"path plan*"', [1, 4]),
        ('"robotic", "sql"', [0, 3]),
        ('"*"', []),
    ],
)
def test_has_word_holds_if_any_word_or_prefix_does(words, rows):
    (penalty,) = active_penalties(f"forall x: HasWord(x, {words}) -> Robots(x)", CORPUS)
    assert penalty.blocks[0][1].table.bindings["x"].tolist() == rows


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ('forall x: About(x, "arms") -> Robots(x)', "For every document x, if x is about “arms”, then x is in Robots."),
        ("forall x: About(x, Robots) -> Robots(x)", "For every document x, if x is about Robots, then x is in Robots."),
        ('forall x: HasWord(x, "a", "b*")', "For every document x, x has one of the words “a”, “b*”."),
        ("forall x: PartlyAbout(x, Robots)", "For every document x, x is at least partly about Robots."),
        ("forall x: any_number(roots, x)", "For every document x, x is in any number of the top-level classes."),
        ("forall x, y: About(x, y)", "For every x and y, x is related by About to y."),
    ],
)
def test_they_print_and_read_as_written(text, english):
    assert rule_text(parse_rule(text)) == text
    assert sentence(parse_rule(text)) == english


def test_a_document_is_about_the_class_whose_name_is_nearest(encoder):
    about_databases, about_robots = about_classes(CORPUS, [0, 1], partly=False).T
    assert about_robots[0] > 0.5
    assert about_databases[3] > 0.5
    assert not (about_robots * about_databases).any()


def test_a_document_is_partly_about_each_of_its_topics_and_other_is_no_topic(encoder):
    texts = ["robots", "databases", "robots and databases", "other", *(f"{food} soup" for food in "abcdefghijklmnop")]
    table = "id,text\n" + "".join(f"{row},{text}\n" for row, text in enumerate(texts))
    corpus = read({"documents.csv": table, "taxonomy.csv": "class\nDatabases\nMusic\nOther\nRobots\n"})
    about = about_classes(corpus, range(4), partly=True)
    assert np.argwhere(about > 0).tolist() == [[0, 3], [1, 0], [2, 0], [2, 3]]


def test_about_is_a_truth_that_training_cannot_move(encoder):
    (penalty,) = active_penalties("for C in classes: forall x: About(x, C) -> C(x) with norm=product", CORPUS)
    truth = np.random.default_rng(0).random((5, 2))
    about = about_classes(CORPUS, [0, 1], partly=False)
    state = Interpretation(truth, truth)
    assert penalty.apply(state, 1) == pytest.approx((about * (1 - truth)).mean(axis=0).sum())
    assert state.gradient == pytest.approx(
        finite_differences(lambda t: penalty.apply(Interpretation(t, t), 1), truth), abs=1e-6
    )


def test_about_cannot_be_hard():
    with pytest.raises(RuleError, match="matter of degree"):
        active_penalties("forall x: About(x, Robots) -> Robots(x) with hard", CORPUS)
