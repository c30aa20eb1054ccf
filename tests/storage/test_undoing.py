"""Each change that takes something away has a way back, and is harmless twice."""

import os

import numpy as np
import pytest

from workbench.corpus.splits import draw_split
from workbench.errors import StorageError
from workbench.jobs import tasks
from workbench.steps import finish
from workbench.storage import data_changes, edits
from workbench.storage.workspace import Workspace, export_project


@pytest.fixture
def workspace(home):
    return Workspace(home / "mine")


@pytest.fixture
def project(workspace, toy):
    made = workspace.current()
    made.set_corpus(toy, labelled=0.3)
    data_changes.set_split(made, made.read().corpus, draw_split(toy, 0.5, 7))
    made.update(own_labels={"r1": ["Language"]}, rules="# mine")
    return made


REPLACEMENTS = {
    "another corpus": lambda project, papers: project.set_corpus(papers),
    "classes": lambda project, _: data_changes.take_subset(project, ["Databases"], None),
    "sample": lambda project, _: data_changes.take_subset(project, [], 12),
    "no split file": lambda project, _: data_changes.set_split(project, project.read().corpus, None),
}


@pytest.mark.parametrize("replacement", REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_a_replacement_is_harmless_twice_and_can_be_undone_in_a_copy(workspace, project, papers, replacement):
    before = project.setup(project.read())
    replacement(project, papers)
    once = project.read()
    replacement(project, papers)
    assert project.read() == once
    assert project.setup(once) != before
    copy = workspace.imported(export_project(project), "p.zip")
    data_changes.bring_back(copy, before.key)
    data_changes.bring_back(copy, before.key)
    assert copy.setup(copy.read()) == before
    assert project.setup(once) in copy.read().replaced


def test_a_subset_keeps_each_documents_role_and_the_label_under_an_own_one(project, toy):
    roles = project.data(project.read())[1].roles
    data_changes.take_subset(project, ["Language", "Robots"], None)
    part, split = project.data(project.read())
    assert np.array_equal(split.roles, roles[[toy.documents.index[name] for name in part.documents.ids]])
    edits.forget_labels(project)
    part = project.data(project.read())[0]
    assert part.labels[part.documents.index["r1"], part.taxonomy.find("Robots")] == 1


def test_forgetting_twice_still_remembers(project):
    edits.forget_labels(project)
    edits.forget_labels(project)
    edits.recall_labels(project)
    assert project.read().own_labels == {"r1": ["Language"]}


def test_a_label_for_a_corpus_that_has_been_replaced_is_refused(project, papers):
    project.set_corpus(papers)
    with pytest.raises(StorageError, match="another corpus"):
        edits.set_labels(project, {"r1": ["Robots"]})


def test_labels_seen_in_a_subset_are_seen_in_the_whole_but_not_in_another_corpus(project, papers):
    whole = project.setup(project.read())
    data_changes.take_subset(project, [], 12)
    project.reveal(project.read().corpus)
    assert project.set_corpus(papers).corpus not in project.read().revealed
    data_changes.bring_back(project, whole.key)
    assert whole.corpus in project.read().revealed


def test_a_deleted_project_comes_back_over_what_a_late_job_wrote(workspace, project):
    before = project.read()
    workspace.delete(project)
    workspace.delete(project)
    (project.folder / "experiments").mkdir(parents=True)
    assert workspace.projects() == []
    workspace.bring_back(project.folder.name)
    workspace.bring_back(project.folder.name)
    assert project.read() == before


def test_a_corpus_is_erased_only_when_nothing_can_bring_it_back(project, papers):
    old = project.read().corpus
    run = finish(tasks.Train(project.read()).run(project))
    project.set_corpus(papers)
    project.delete_run(run)
    project.delete_run(run)
    path = project.folder / "corpora" / f"{old}.zip"
    os.utime(path, (0, 0))
    data_changes.erase_replaced(project, [setup.key for setup in project.read().replaced])
    assert path.exists()
    project.erase_runs([run])
    assert not path.exists()


def test_a_copy_of_a_template_cannot_undo_its_authors_edits(tmp_path):
    lecturers = Workspace(tmp_path / "lecturer").current()
    edits.set_rules(lecturers, "# Write the rules yourself.\n", lecturers.read().rules)
    (tmp_path / "lab.zip").write_bytes(export_project(lecturers))
    students = Workspace(tmp_path / "student", tmp_path / "lab.zip").current().read()
    assert (students.rules, students.undo) == ("# Write the rules yourself.\n", ())
