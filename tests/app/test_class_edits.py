"""An edit to the classes changes labels, rules, keys and predictions no further than it says."""

import numpy as np
import pandas as pd
import pytest

from tests.making import active_penalties, read
from workbench.corpus.model import NO, YES
from workbench.errors import SettingError
from workbench.files.export import corpus_tables
from workbench.logic.rulebook import Rulebook
from workbench.storage.recommendations import set_features
from workbench.storage.rule_edits import rules_in
from workbench.training.changes import specific_paths

WORDS = {
    "Astro": ["galaxy", "stellar", "orbit", "telescope"],
    "Gravity": ["string", "brane", "horizon", "metric"],
    "Math": ["theorem", "algebra", "ring", "lemma"],
    "Optics": ["laser", "lens", "fibre", "prism"],
}
TRUTH = [name for _ in range(20) for name in WORDS]
TREE = "id,title,labels\n1,plans,AI/Planning\n2,arms,AI/Robotics\n3,eyes,AI/Vision\n4,disks,Systems\n5,tables,Data\n"


def table(labelled):
    rng = np.random.default_rng(0)
    titles = [" ".join(rng.choice(WORDS[name], 3, replace=False)) for name in TRUTH]
    columns = {"id": range(len(TRUTH)), "title": titles, **({"labels": TRUTH} if labelled else {})}
    return pd.DataFrame(columns).to_csv(index=False)


def predicted(studio):
    live = studio.live()
    return [";".join(path.split("/")[-1] for path in paths) for paths in specific_paths(live.corpus, live.predicted)]


def rules(project):
    return {rule.name: rule for rule in rules_in(Rulebook.read(project.read().rules))}


def keys(studio):
    return {item["name"]: item["key"] for item in studio.view("error")["classes"]}


def add_keywords(studio):
    for item in studio.view("error")["classes"]:
        if item["name"] in WORDS:
            studio.act("AddKeywords", path=item["path"], words=WORDS[item["name"]][:1])


@pytest.fixture
def named(project, studio):
    """Four classes, with no labels and no keywords."""
    project.set_corpus(read({"d.csv": table(labelled=False)}), labelled=None)
    studio.act("AddClasses", names=list(WORDS))
    studio.act("SetTask", task="one")


def test_a_class_keeps_its_own_documents_when_others_are_nested_under_it(studio, named):
    add_keywords(studio)
    assert predicted(studio) == TRUTH
    for child in ("Gravity", "Optics"):
        studio.act("NestClass", path=child, parent="Astro")
        assert predicted(studio) == TRUTH


def test_it_does_so_too_if_the_keywords_come_after_the_nesting(studio, named):
    studio.act("NestClass", path="Gravity", parent="Astro")
    add_keywords(studio)
    assert predicted(studio) == TRUTH


def test_it_does_so_too_beside_a_parent_that_only_groups(studio, project, named):
    add_keywords(studio)
    studio.act("AddClasses", names=["Rest"])
    for child, parent in (("Math", "Rest"), ("Optics", "Rest"), ("Gravity", "Astro")):
        studio.act("NestClass", path=child, parent=parent)
    assert predicted(studio) == TRUTH
    assert [name.text for name in rules(project)["exactly_one_child"].template.classes.members] == ["Rest"]
    assert not any(rule.options.off for rule in rules(project).values())

    studio.act("NestClass", path="Rest/Math", parent=None)
    studio.act("NestClass", path="Rest/Optics", parent=None)
    assert "exactly_one_child" not in rules(project)
    assert active_penalties(project.read().rules, project.view(project.read()))


def test_it_does_so_too_when_its_name_is_all_that_it_has(studio, project, named, encoder):
    set_features(project, "both")
    before = predicted(studio)
    studio.act("NestClass", path="Gravity", parent="Astro")
    assert "Astro" in before
    assert np.mean(np.array(predicted(studio)) == before) > 0.9


def test_a_parent_can_be_told_to_only_group_its_subclasses(studio, named):
    add_keywords(studio)
    studio.act("NestClass", path="Gravity", parent="Astro")
    studio.act("SetOwnDocuments", path="Astro", has_own=False)
    assert predicted(studio) == [name.replace("Astro", "Gravity") for name in TRUTH]
    studio.act("SetOwnDocuments", path="Astro", has_own=True)
    assert predicted(studio) == TRUTH


def test_a_subclass_merged_into_its_parent_is_not_forced_into_a_sibling(studio, project):
    project.set_corpus(
        read(
            {"d.csv": table(labelled=True).replace(",Gravity\n", ",Sky/Gravity\n").replace(",Astro\n", ",Sky/Astro\n")}
        ),
        labelled=0.3,
    )
    studio.act("MergeClass", path="Sky/Astro", into="Sky")
    assert predicted(studio) == [name.replace("Astro", "Sky") for name in TRUTH]


def test_nesting_keeps_arxivs_astrophysics_out_of_gravity(studio, project, real_data):
    documents = pd.read_csv(real_data / "arxiv9" / "documents.csv")
    truth = documents.pop("labels").to_numpy()
    project.set_corpus(read({"d.csv": documents.to_csv(index=False)}), labelled=None)
    studio.act("AddClasses", names=sorted(set(truth)))
    studio.act("SetTask", task="one")
    project.update(rules=project.read().rules + (real_data / "arxiv9" / "words.rules").read_text())
    before = np.array(predicted(studio))
    studio.act("NestClass", path="Gravity", parent="Astro")
    after = np.array(predicted(studio))
    assert np.mean(after[truth == "Astro"] == "Gravity") < 0.03
    assert np.mean(after == truth) > np.mean(before == truth) - 0.02


def test_a_label_still_rules_out_the_class_that_is_nested_under_it(studio, project):
    project.set_corpus(read({"d.csv": TREE}), "", labelled=None)
    studio.act("SetLabels", labels={"1": ["Systems"]})
    studio.act("NestClass", path="Data", parent="Systems")
    studio.act("SetLabels", labels={"2": ["Systems"]})
    corpus, _ = project.data(project.read())
    assert corpus.labels[:, corpus.taxonomy.find("Data")].tolist() == [NO, NO, NO, NO, YES]


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("DescribeClass", {"path": "B", "description": "b"}),
        ("RenameClass", {"path": "B", "name": "C"}),
        ("SetShare", {"path": "A", "share": 0.5}),
    ],
)
def test_stated_memberships_outlast_an_edit_that_says_nothing_of_them(studio, project, action, arguments):
    corpus = read({"d.csv": "id,title,class:A,class:A/X,class:B\n1,a,1,0,0\n2,b,1,,0\n3,c,0,0,\n4,d,1,1,1\n"})
    project.set_corpus(corpus, "", labelled=None)
    studio.act(action, **arguments)
    assert np.array_equal(project.data(project.read())[0].labels, corpus.labels)


def test_a_stated_share_grows_by_that_of_the_class_nested_under_it(studio, project):
    project.set_corpus(read({"d.csv": TREE}), "", labelled=None)
    studio.act("SetShare", path="Systems", share=0.25)
    studio.act("SetShare", path="Data", share=0.125)
    studio.act("NestClass", path="Data", parent="Systems")
    assert project.corpus(project.read().corpus).taxonomy.shares == {"Systems": 0.375, "Systems/Data": 0.125}
    studio.act("NestClass", path="Systems/Data", parent=None)
    assert project.corpus(project.read().corpus).taxonomy.shares == {"Systems": 0.25, "Data": 0.125}


def test_a_parents_own_documents_outlast_an_export(studio, project):
    project.set_corpus(read({"d.csv": TREE}), "")
    studio.act("NestClass", path="Data", parent="Systems")
    nested = project.corpus(project.read().corpus)
    again = read(corpus_tables(nested))
    assert again.taxonomy.with_own_documents == ("Systems",)
    assert again.labels.tolist() == nested.labels.tolist()


def test_every_class_keeps_its_key_and_a_new_one_takes_a_free_key(studio, named):
    assert keys(studio) == {"Astro": 0, "Gravity": 1, "Math": 2, "Optics": 3}
    studio.act("NestClass", path="Optics", parent="Astro")
    studio.act("RenameClass", path="Astro", name="Sky")
    studio.act("MergeClass", path="Gravity", into="Math")
    assert keys(studio) == {"Sky": 0, "Math": 2, "Optics": 3}
    studio.act("AddClasses", names=["New", "Newer"])
    assert keys(studio) == {"Sky": 0, "New": 1, "Math": 2, "Optics": 3, "Newer": 4}


def test_leaves_come_first_when_there_are_too_few_keys(studio, project):
    project.set_corpus(read({"d.csv": TREE}), "", labelled=None)
    before = keys(studio)
    studio.act("AddClasses", names=list("VWXYZ"))
    after = keys(studio)
    assert after == {**before, "AI": None, **dict(zip("VWXYZ", range(5, 10), strict=True))}


MERGE = ("MergeClass", {"path": "AI/Planning", "into": "AI/Robotics"})
NEST = ("NestClass", {"path": "Data", "parent": "Systems"})
CONTRADICTED = [
    (MERGE, "forall x: Planning(x) -> not Robotics(x)"),
    (MERGE, "forall x: not (Planning(x) and Robotics(x)) with hard"),
    (MERGE, "forall x: Planning(x) xor Robotics(x)"),
    (MERGE, 'forall x: HasWord(x, "arms") -> Robotics(x) and not Planning(x)'),
    (MERGE, 'forall x: Planning(x) and not HasWord(x, "arms") -> not Robotics(x)'),
    (MERGE, "forall x, y: Similar(x, y) and Planning(x) -> not Robotics(y)"),
    (MERGE, "exists x: Planning(x) and not Robotics(x)"),
    (MERGE, "for C in [Planning, Vision]: forall x: C(x) -> not Robotics(x)"),
    (("MergeClass", {"path": "Data", "into": "AI"}), "forall x: Vision(x) -> not Data(x)"),
    (NEST, "forall x: Data(x) -> not Systems(x)"),
    (NEST, "forall x: exactly_one([AI, Systems, Data], x) with hard"),
    (NEST, "forall x: at_most_one(leaves, x)"),
    (NEST, "for C in parents: forall x: C(x) -> at_least_one(children(C), x)"),
]
STILL_SOUND = [
    (MERGE, 'forall x: HasWord(x, "disks") -> not Planning(x)'),
    (MERGE, 'forall x: HasWord(x, "disks") -> not Planning(x) and Systems(x)'),
    (MERGE, "forall x: Planning(x) -> not Vision(x)"),
    (MERGE, "forall x: exactly_one([Planning, Robotics, Vision], x)"),
    (MERGE, "(exists x: Planning(x)) and (exists x: not Robotics(x))"),
    (MERGE, "for C in classes: forall x, y: Similar(x, y) -> (C(x) <-> C(y))"),
    (NEST, 'forall x: HasWord(x, "eyes") -> not Systems(x) and Vision(x)'),
    (NEST, "forall x: exactly_one(roots, x) with hard"),
    (NEST, "forall x: Systems(x) -> Data(x)"),
]


@pytest.mark.parametrize(("edit", "text"), CONTRADICTED)
def test_a_rule_that_would_contradict_itself_is_switched_off_and_named(studio, project, edit, text):
    project.set_corpus(read({"d.csv": TREE}), f"mine: {text}\n", labelled=None)
    told = studio.act(edit[0], **edit[1]).switched_off
    assert rules(project)["mine"].options.off
    assert told == ["mine"]
    studio.undo()
    assert project.read().rules == f"mine: {text}\n"


@pytest.mark.parametrize(("edit", "text"), STILL_SOUND)
def test_a_rule_that_still_makes_sense_stays_on(studio, project, edit, text):
    project.set_corpus(read({"d.csv": TREE}), f"mine: {text}\n", labelled=None)
    studio.act(edit[0], **edit[1])
    assert not rules(project)["mine"].options.off


def test_a_class_that_is_named_like_a_rules_variable_is_not_taken_for_it(studio, project):
    project.set_corpus(read({"d.csv": TREE}), "mine: for K in children(AI): forall x: K(x) -> not Data(x)\n")
    studio.act("RenameClass", path="Data", name="K")
    assert 'K(x) -> not "K"(x)' in project.read().rules


@pytest.mark.parametrize("name", ["Condensed_matter", "condensed MATTER", "Condensed__matter_", "Ｃondensed matter"])
def test_a_name_that_reads_like_another_is_refused(studio, project, name):
    project.set_corpus(read({"d.csv": TREE}), "", labelled=None)
    studio.act("AddClasses", names=["Condensed matter"])
    before = project.read()
    with pytest.raises(SettingError, match="reads the same as Condensed matter"):
        studio.act("AddClasses", names=[name])
    with pytest.raises(SettingError, match="reads the same as Condensed matter"):
        studio.act("RenameClass", path="AI/Vision", name=name)
    with pytest.raises(SettingError, match="reads the same as a b"):
        studio.act("AddClasses", names=["a b", "a_b"])
    assert project.read() == before
    studio.act("RenameClass", path="Condensed matter", name=name)
    assert name in keys(studio)
