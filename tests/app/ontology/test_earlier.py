"""An ontology that is replaced can be brought back."""

from dataclasses import replace

import pytest

from tests.app.test_keeping_work import click, find
from workbench.app.hosting import pool
from workbench.jobs import tasks
from workbench.jobs.tasks import OpenOntology
from workbench.ontology.concepts import named
from workbench.steps import finish
from workbench.storage import ontologies
from workbench.storage.workspace import export_project


def upload(project, individual):
    """Every upload has the same file name. Returns its key."""
    text = f"""@prefix : <http://example.org/farm#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    :Cow a owl:Class . :Hen a owl:Class . :{individual} a :Cow . :henny a :Hen ."""
    finish(tasks.OpenOntology({"farm.ttl": text.encode()}, 60).run(project))
    return project.read().ontology


def listed(page):
    return [text.value.split(" · ")[0] for text in page.text]


def test_an_upload_comes_back_after_the_sample_and_the_sample_is_kept_in_turn(project, visit):
    uploaded = upload(project, "daisy")
    page = visit("ontology")
    assert listed(page) == []
    click(page, "Use the sample")
    assert pool().latest(project, OpenOntology).ended.wait(120)
    page = visit("ontology")
    assert listed(page) == ["farm.ttl"]
    click(page, "Bring back")
    assert project.read().ontology == uploaded
    assert find(page.selectbox, "Individual").options == ["daisy", "henny"]
    assert listed(page) == ["zoo.ttl"]


def test_each_version_of_a_file_is_kept_also_in_an_export(project, workspace, visit):
    keys = [upload(project, name) for name in ("daisy", "bella", "molly")]
    copy = workspace.open(workspace.imported(export_project(project), "copy.zip"))
    page = visit("ontology")
    assert listed(page) == ["farm.ttl", "farm.ttl"]
    page.button(key=f"single-click bring back {keys[0]}").click().run()
    assert copy.read().ontology == keys[0]


@pytest.fixture
def replaced_after_pellet(project):
    """The project had a first ontology, which was saved again as `decided`, and now has a second."""
    first = ontologies.saved_ontology(project.folder / "ontologies", upload(project, "daisy"))
    knowledge = replace(first.knowledge, decided=frozenset({named(first.knowledge.classes[0])}))
    ontologies._write_bundle(replace(first, key="decided", knowledge=knowledge))
    upload(project, "bella")
    return project


def test_pellets_answers_come_back_with_it(replaced_after_pellet, visit):
    page = visit("ontology")
    assert listed(page) == ["farm.ttl"]
    click(page, "Bring back")
    assert replaced_after_pellet.read().ontology == "decided"


def test_erasing_leaves_only_the_ontology_in_use(replaced_after_pellet, visit):
    page = visit("ontology")
    other_tab = visit("ontology")
    find(page.checkbox, "Erase all").check().run()
    click(page, "Erase")
    in_use = replaced_after_pellet.read().ontology
    assert [path.stem for path in (replaced_after_pellet.folder / "ontologies").iterdir()] == [in_use]
    click(other_tab, "Bring back")
    assert "was erased" in other_tab.error[0].value
    assert replaced_after_pellet.read().ontology == in_use
