"""The Studio's question of how many classes a document has."""

import pytest

from tests.making import read
from workbench.storage.recommendations import by_name, set_features

TABLE = "id,text\na,red apple\nb,blue sky\nc,red sky\n"


@pytest.fixture
def named(studio, project):
    project.set_corpus(read({"documents.csv": TABLE}))
    studio.act("AddClasses", names=["A", "B"])
    return studio


def stated(studio):
    return studio.view("error")["task"]["stated"]


def test_it_is_open_until_answered_and_the_answer_can_be_changed_and_undone(named, project):
    assert stated(named) is None
    named.act("SetTask", task="one")
    first = project.read().rules
    assert "forall x: exactly_one(roots, x) with weight=0, hard" in first
    named.act("SetTask", task="one-or-none")
    assert stated(named) == "one-or-none"
    assert "exactly" not in project.read().rules
    named.undo()
    assert project.read().rules == first


def test_the_rules_do_not_depend_on_the_order_of_the_answers(named, project):
    set_features(project, "both")
    for task in ("one", "any", "one-or-none", "one", "any"):
        named.act("SetTask", task=task)
    in_turn = by_name(project.read().rules)
    named.act("UsePreset", name="recommended", seen=project.read().rules)
    assert in_turn == by_name(project.read().rules)
    assert "PartlyAbout" in project.read().rules
    set_features(project, "words")
    assert "About" not in project.read().rules


def test_it_keeps_what_the_user_wrote_and_replaces_their_count(named, project):
    own = "forall x: exactly_one(classes, x) with hard\nmine: exists x: A(x)\n"
    project.update(rules=project.read().rules.replace("weight=3", "weight=7") + own)
    assert stated(named) == "one"
    named.act("SetTask", task="any")
    rules = by_name(project.read().rules)
    assert rules.keys() == {"neighbours", "balance", "mine", "top_level"}
    assert rules["neighbours"].options.weight == 7


@pytest.mark.parametrize("task", ["one", "one-or-none", "any"])
def test_no_answer_gives_a_rule_with_a_warning(named, task):
    named.act("SetTask", task=task)
    assert named.view("reviews")["figures"]["warning"] == []


def test_subclasses_follow_the_task(named, project):
    named.act("SetTask", task="one")
    named.act("AddClasses", names=["C", "D"])
    named.act("NestClass", path="C", parent="A")
    named.act("NestClass", path="D", parent="A")
    assert "exactly_one_child" in by_name(project.read().rules)
    named.act("SetTask", task="any")
    assert "exactly_one" not in project.read().rules


@pytest.mark.parametrize(("task", "outside"), [("one", 2), ("one-or-none", 1), ("any", 0)])
def test_it_counts_the_own_labels_that_the_task_forbids(named, task, outside):
    named.act("SetTask", task=task)
    named.act("SetLabels", labels={"a": ["A"], "b": [""], "c": ["A", "B"]})
    assert named.view()["task"]["outside"] == outside


def test_a_lone_class_with_no_keyword_is_said_to_take_the_rest(studio, project):
    documents = "text\nrose garden\ngarden hose\ncomet sky\nnight sky\ntax form\ntax return\n"
    project.set_corpus(
        read({"documents.csv": documents, "codes.csv": "code,keywords\nGarden,garden\nSpace,sky\nOther,\n"})
    )

    def taking_the_rest():
        return [own["path"] for own in studio.view()["classes"] if own["takes_the_rest"]]

    studio.act("SetTask", task="one")
    assert taking_the_rest() == ["Other"]
    studio.act("AddKeywords", path="Other", words=["tax"])
    assert taking_the_rest() == []
