import shutil

import pytest

from tests.ontology.test_saved import OLD_BUNDLE
from workbench.app.hosting import pool
from workbench.jobs import tasks
from workbench.jobs.tasks import OpenOntology
from workbench.ontology.membership import MembershipSettings
from workbench.steps import finish
from workbench.storage.ontologies import SAMPLE, saved_ontology
from workbench.storage.workspace import export_project


@pytest.fixture
def zoo_project(project):
    finish(tasks.OpenOntology({SAMPLE.name: SAMPLE.read_bytes()}, 60).run(project))
    return project


@pytest.fixture
def experimented(zoo_project, monkeypatch):
    """The experiment ran outside the server's queue, as if before a restart."""
    monkeypatch.setattr(tasks, "QUERIES", 1)
    finish(tasks.RateMembership(zoo_project.read().ontology, MembershipSettings()).run(zoo_project))
    return zoo_project


def labelled(widgets, label):
    (widget,) = (widget for widget in widgets if widget.label == label)
    return widget


def marks(page):
    return [caption.value for caption in page.caption if "Out of date" in caption.value]


def test_a_mistyped_concept_keeps_the_learner_and_k(zoo_project, visit):
    page = visit("ontology")
    labelled(page.selectbox, "Learner").set_value("svm")
    labelled(page.slider, "Neighbours, k").set_value(8).run()
    labelled(page.text_input, "Concept").set_value("Carnivor").run()
    assert "did you mean Carnivore" in page.error[0].value
    labelled(page.text_input, "Concept").set_value("Carnivore").run()
    assert not page.error
    assert labelled(page.selectbox, "Learner").value == "svm"
    assert labelled(page.slider, "Neighbours, k").value == 8


def test_rates_outlive_the_server_and_are_marked_when_a_setting_changes(experimented, visit):
    page = visit("ontology")
    rates = page.dataframe[-1].value
    labelled(page.selectbox, "Learner").set_value("svm").run()
    assert not marks(page)
    labelled(page.slider, "Neighbours, k").set_value(8).run()
    assert page.dataframe[-1].value.equals(rates)
    assert "k = 5" in marks(page)[0]


def test_rates_are_marked_when_the_facts_change(experimented, visit):
    folder = experimented.folder / "ontologies"
    shutil.copy(folder / f"{experimented.read().ontology}.zip", folder / "decided.zip")
    experimented.update(ontology="decided")
    assert "another round of reasoning" in marks(visit("ontology"))[0]


def test_rates_are_exported_with_the_project(experimented, workspace, visit):
    workspace.open(workspace.imported(export_project(experimented), "copy.zip"))
    assert len(visit("ontology").dataframe[-1].value) == 6


def test_an_ontology_saved_by_an_older_reasoner_is_reasoned_over_again(project, visit):
    folder = project.folder / "ontologies"
    folder.mkdir()
    shutil.copy(OLD_BUNDLE, folder)
    project.update(ontology=OLD_BUNDLE.stem)
    page = visit("ontology")
    assert "Another version of the reasoner" in page.info[0].value
    assert pool().latest(project, OpenOntology).ended.wait(120)
    page.run()
    assert labelled(page.text_input, "Concept").value == "Barn"
    assert saved_ontology(folder, project.read().ontology).knowledge.entailed.sum() == 1


def test_the_members_are_listed(zoo_project, visit):
    page = visit("ontology")
    assert labelled(page.text_input, "Concept").value == "Carnivore"
    knowledge = saved_ontology(zoo_project.folder / "ontologies", zoo_project.read().ontology).knowledge
    (carnivore,) = knowledge.class_names.called("Carnivore")
    entailed = knowledge.entailed[:, knowledge.classes.index(carnivore)]
    listed = page.dataframe[0].value
    members = {name for name, value in zip(knowledge.names, entailed, strict=True) if value == 1}
    assert set(listed["individual"][listed["status"] == "member"]) == members
    assert set(listed["status"]) == {"member", "induced member"}


def test_wine_opens_on_a_class_with_predictions_and_names_its_classes_apart(project, visit, real_data):
    wine = (real_data / "ontologies" / "wine.owl").read_bytes()
    finish(tasks.OpenOntology({"wine.owl": wine}, 120).run(project))
    page = visit("ontology")
    (count,) = (text.value for text in page.markdown if "induced assertions" in text.value)
    assert not count.startswith("**0**")
    options = labelled(page.selectbox, "Pick a class").options
    assert len(set(options)) == len(options)
