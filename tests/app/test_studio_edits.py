"""Edits apply in order, a repeated one is harmless, another tab's are never overwritten, and all can be undone."""

import base64
from dataclasses import replace

import numpy as np
import pytest

from tests.making import read
from workbench.app.studio.gists import gist
from workbench.errors import DataError, SettingError, StorageError
from workbench.logic.parser import parse_rule
from workbench.logic.rulebook import Rulebook
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet

TWO_RULES = "first: exists x: Robots(x)\nsecond: exists x: not Robots(x)\n"
TREE = "id,title,labels\n1,nets,AI/Nets\n2,proofs,AI/Logic\n3,disks,Systems\n4,agents,AI\n5,other,\n"
TREE_RULES = """# why
net: forall x: HasWord(x, "nets") -> Nets(x)
apart:   forall x: at_most_one([Nets, Logic], x)
kids: for C in children(AI): forall x: C(x) -> not Systems(x)
broken: forall x: (
"""


@pytest.fixture
def two_rules(project, studio):
    project.update(rules=TWO_RULES)
    return studio.rule_ids()


@pytest.fixture
def tree(project):
    project.set_corpus(read({"d.csv": TREE}), TREE_RULES, labelled=None)
    project.update(own_labels={"5": ["AI/Nets"]})


def weights(project):
    return [(entry.rule.name, entry.rule.options.weight) for entry in Rulebook.read(project.read().rules).entries]


def labels(project):
    corpus, _ = project.data(project.read())
    paths = np.array(corpus.taxonomy.paths, object)
    return [";".join(paths[row]) for row in corpus.most_specific(corpus.labels == 1)]


def test_two_changes_to_one_rule_both_apply(studio, project, two_rules):
    changed = studio.act("SetOptions", rule_id=two_rules[0], options={"weight": 3}).rule_id
    studio.act("SetOptions", rule_id=changed, options={"norm": "product"})
    assert project.read().rules.splitlines()[0].endswith("with norm=product, weight=3")


def test_a_change_to_one_rule_leaves_anothers_id_good(studio, project, two_rules):
    studio.act("SetOptions", rule_id=two_rules[0], options={"weight": 3})
    studio.act("DuplicateRule", rule_id=two_rules[1])
    assert weights(project) == [("first", 3), ("second", 1), ("second_2", 1)]


def test_a_second_click_on_delete_spares_the_next_rule_even_its_twin(studio, project):
    project.update(rules=TWO_RULES.splitlines(keepends=True)[0] + TWO_RULES)
    first = studio.rule_ids()[0]
    studio.act("DeleteRule", rule_id=first)
    studio.act("DeleteRule", rule_id=first)
    assert weights(project) == [("first", 1), ("second", 1)]


def test_a_second_click_adds_no_second_keyword_and_no_other_idea(studio, project, papers):
    project.set_corpus(papers, rules="", labelled=0.3)
    idea = studio.view("ideas")["ideas"][0]
    for _ in range(2):
        studio.act("AddIdea", text=idea["rule"], reason=idea["reason"])
        studio.act("AddKeywords", path="AI/Vision", words=["zebra"])
    assert len(weights(project)) == 2
    assert idea["rule"] not in [other["rule"] for other in studio.view("ideas")["ideas"]]


def test_another_tabs_change_is_not_overwritten(studio, project, two_rules):
    studio.act("SetOptions", rule_id=two_rules[0], options={"weight": 3})
    studio.act("DeleteRule", rule_id=two_rules[0])
    with pytest.raises(StorageError, match="another tab"):
        studio.act("DuplicateRule", rule_id=two_rules[0])
    studio.act("SaveText", text=TWO_RULES + "\n# typed meanwhile\n", seen=TWO_RULES)
    assert weights(project) == [("first", 3), ("second", 1)]


def test_the_labels_shown_are_the_labels_saved_and_putting_them_aside_can_be_undone(studio, project):
    studio.act("SetLabels", labels={"r1": ["Robots"], "r2": ["Robots"]})
    studio.act("ForgetLabels")
    studio.act("SetLabels", labels={"r3": ["Language"]})
    assert [(item["id"], item["label"]) for item in studio.view(listing="mine")["list"]["items"]] == [
        ("r3", ["Language"])
    ]
    studio.act("RecallLabels")
    assert len(project.read().own_labels) == 3


EDITS = {
    "AddClasses": {"names": ["Theory", "Nets"]},
    "RenameClass": {"path": "AI", "name": "Machine minds"},
    "DescribeClass": {"path": "AI", "description": "thinking"},
    "SetShare": {"path": "Systems", "share": 0.4},
    "NestClass": {"path": "AI/Nets", "parent": "Systems"},
    "MergeClass": {"path": "AI/Nets", "into": "AI/Logic"},
    "DeleteClass": {"path": "AI/Nets"},
    "AddKeywords": {"path": "Systems", "words": ["disk*"]},
    "SetLabels": {"labels": {"5": [], "1": ["Systems"]}, "audit": True},
    "ForgetLabels": {},
    "UsePreset": {"name": "none", "seen": TREE_RULES},
}


@pytest.mark.parametrize("action", EDITS)
def test_each_edit_is_undone_once_and_redone(studio, project, tree, action):
    def work():
        return replace(project.read(), undo=(), redo=())

    studio.act("SetLabels", labels={"3": ["Systems"]})
    before = work()
    studio.act(action, **EDITS[action])
    after = work()
    assert after != before
    edit_id = project.read().undo[-1].id
    studio.act("Undo", edit_id=edit_id)
    studio.act("Undo", edit_id=edit_id)
    assert work() == before
    studio.act("Redo", edit_id=project.read().redo[-1].id)
    assert work() == after


def test_rules_and_labels_follow_a_new_name_and_the_rest_of_the_text_stays(studio, project, tree):
    studio.act("RenameClass", path="AI", name="Machine minds")
    assert project.read().rules == TREE_RULES.replace("(AI)", '("Machine minds")')
    assert labels(project) == [
        "Machine minds/Nets",
        "Machine minds/Logic",
        "Systems",
        "Machine minds",
        "Machine minds/Nets",
    ]


def test_a_label_that_stops_at_a_parent_leaves_its_subclasses_unknown_after_an_edit(studio, project, tree):
    before = project.data(project.read())[0].labels
    studio.act("RenameClass", path="AI/Nets", name="Zoo")
    assert np.array_equal(project.data(project.read())[0].labels, before)


def test_rules_keep_their_class_when_another_takes_its_name(studio, project, tree):
    studio.act("AddClasses", names=["Nets"])
    assert '-> "AI/Nets"(x)' in project.read().rules


def test_a_merged_class_hands_over_its_labels_and_rules(studio, project, tree):
    studio.act("MergeClass", path="AI/Nets", into="Systems")
    assert labels(project) == ["Systems", "AI/Logic", "Systems", "AI", "Systems"]
    assert 'HasWord(x, "nets") -> Systems(x)' in project.read().rules


def test_a_deleted_class_takes_its_keywords_and_own_labels_along(studio, project, tree):
    studio.act("DeleteClass", path="AI/Nets")
    assert "HasWord" not in project.read().rules
    assert project.read().own_labels == {}


def test_a_first_subclass_brings_the_rules_of_a_tree(studio, project):
    studio.act("NestClass", path="Robots", parent="Language")
    assert "taxonomy" in dict(weights(project))
    assert not studio.view()["status"]["error"]


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("RenameClass", {"path": "AI/Nets", "name": "Logic"}),
        ("RenameClass", {"path": "AI", "name": "  "}),
        ("AddClasses", {"names": ["a/b"]}),
        ("NestClass", {"path": "AI", "parent": "AI/Nets"}),
        ("MergeClass", {"path": "AI", "into": "AI/Nets"}),
        ("SetShare", {"path": "AI", "share": 1.5}),
        ("AddKeywords", {"path": "AI", "words": ["?*"]}),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(studio, project, tree, action, arguments):
    before = project.read()
    with pytest.raises(SettingError):
        studio.act(action, **arguments)
    assert project.read() == before


def test_classes_keep_their_colours_and_a_new_one_takes_a_free_colour(studio, project, papers):
    def colours():
        return {item["name"]: item["colour"] for item in studio.view("error")["classes"]}

    project.set_corpus(papers.sample(50))
    before = colours()
    studio.act("DeleteClass", path="AI/Learning")
    studio.act("NestClass", path="AI/Vision", parent=None)
    studio.act("AddClasses", names=["New"])
    assert colours() == {name.replace("Learning", "New"): colour for name, colour in before.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('forall x: HasWord(x, "a", "b") and not A(x) -> B(x) or C(x)', "“a”/“b” and not A → B or C"),
        ("forall x: not (A(x) or B(x)) -> x.year > 1995", "not (A or B) → the year of x is above 1995"),
        ("for C in roots: forall x, y: Cite(x, y) -> (C(x) <-> C(y))", "Take each top-level class as C:"),
    ],
)
def test_a_gist_says_no_more_than_its_rule(text, expected):
    assert gist(parse_rule(text)).startswith(expected)


def test_every_recommended_rule_has_a_short_gist(papers):
    assert max(len(gist(named.rule)) for named in RuleSet.read(recommended(papers)).rules) < 40


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        b"id,title\n1,Plans\n2,Robots\n",
        b"",
        b"# Only a heading\n",
    ],
    ids=["picture", "table", "empty", "comment"],
)
def test_a_file_that_holds_no_rules_replaces_none(studio, project, content):
    rules = project.read().rules
    with pytest.raises(DataError, match=r"^mine"):
        studio.act("ImportRules", name="mine", content=base64.b64encode(content).decode(), seen=rules)
    assert project.read().rules == rules
