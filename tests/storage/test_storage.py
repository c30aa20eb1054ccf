import errno
import json
import multiprocessing
import os
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.files.files import OTHER_FORMATS
from tests.forking import forked, save_forever
from tests.making import mutated, read
from workbench.errors import LimitError, StorageError
from workbench.files.export import zipped
from workbench.jobs import tasks
from workbench.steps import finish
from workbench.storage import edits, quota
from workbench.storage.formats import corpus_bytes, read_saved_corpus
from workbench.storage.history import outdated
from workbench.storage.ontologies import saved_ontology
from workbench.storage.workspace import Workspace, export_project

VERSION_1 = Path(__file__).with_name("version1")


@pytest.fixture
def project(home, toy):
    made = Workspace(home / "mine").current()
    made.set_corpus(toy, labelled=0.3)
    return made


def trained(project):
    return finish(tasks.Train(project.read()).run(project))


@pytest.mark.parametrize("files", [case[0] for case in OTHER_FORMATS.values()], ids=OTHER_FORMATS)
def test_a_saved_corpus_is_the_same_corpus(files):
    corpus = read(files)
    again = read_saved_corpus(corpus_bytes(corpus), "c")
    assert (
        again.fingerprint == corpus.fingerprint
        and again.summary() == corpus.summary()
        and again.taxonomy == corpus.taxonomy
    )


def test_an_export_opens_elsewhere_with_the_same_results(project, tmp_path):
    project.update(own_labels={"r1": ["Language"]})
    name = trained(project)
    other = Workspace(tmp_path).imported(export_project(project), "p.zip")
    assert other.read() == project.read()
    assert (
        other.run(name).predictions.equals(project.run(name).predictions)
        and other.run(trained(other)).metrics == project.run(name).metrics
    )
    assert project.run(name).split.train[0] and project.run(name).corpus.labels[0].tolist() == [-1, 1, -1]


def test_version_1_files_still_open(tmp_path):
    project = Workspace(tmp_path).imported((VERSION_1 / "project.zip").read_bytes(), "project.zip")
    state, (name,) = project.read(), project.runs()
    assert (state.name, len(project.data(state)[0]), state.own_labels) == ("Version 1", 30, {"r1": ["Robots"]})
    assert not outdated(project.run_header(name), state)
    assert project.run(name).predictions["labels"].tolist() == (VERSION_1 / "labels.txt").read_text().split()
    assert len(saved_ontology(project.folder / "ontologies", state.ontology).knowledge.individuals) == 74
    results = tasks.experiment_results(project, state.experiments[-1])
    assert len(results.earlier_findings().rows) == 2
    assert results.pending() == results.tasks
    run = wb.load_run(VERSION_1 / "run")
    assert run.predictions.equals(project.run(name).predictions)
    assert list(wb.train(run.corpus, VERSION_1 / "run/used.rules", labelled=0.3, tune=False).weights) == list(
        run.weights
    )


def test_a_newer_format_is_refused(project):
    path = project.folder / "project.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format": 4}))
    with pytest.raises(StorageError, match=r"newer workbench \(format 4"):
        project.read()


def test_a_result_says_what_has_changed_since(project):
    header, state = project.run_header(trained(project)), project.read()
    assert outdated(header, replace(state, rules="# a comment\n" + state.rules)) == []
    assert outdated(header, replace(state, rules=state.rules.replace("stage=1", "stage=1, norm=product"))) == [
        "changed citations (norm=product)"
    ]
    assert outdated(header, replace(state, labelled=0.5)) == ["other training labels"]
    assert outdated(header, replace(state, corpus="other")) == ["other data"]


def test_two_tabs_cannot_overwrite_each_others_rules(project):
    seen = project.read().rules
    edits.set_rules(project, seen + "first\n", seen)
    edits.set_rules(project, seen + "second\n", seen)
    state = project.update(name="renamed")
    assert state.rules == seen + "second\nfirst\n"
    edits.undo(project, state.undo[-1].id)
    assert project.read().rules == seen + "first\n"


def test_a_full_disk_loses_nothing(project, monkeypatch, papers):
    before, files = project.read(), set(project.folder.rglob("*"))

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    for change in (lambda: project.update(name="new"), lambda: project.set_corpus(papers), lambda: trained(project)):
        with pytest.raises(StorageError, match="No space left on device"):
            change()
    assert project.read() == before and {path for path in project.folder.rglob("*") if path.is_file()} <= files


def test_a_damaged_project_can_go_back_one_change(project):
    project.update(name="kept")
    project.update(labelled=0.5)
    (project.folder / "project.json").write_text('{"format": 1, "kind": "proj')
    with pytest.raises(StorageError, match="damaged"):
        project.read()
    project.restore()
    assert project.read().name == "kept"


def test_any_damage_to_a_saved_file_gives_our_error_or_the_same_corpus(toy):
    rng, data = np.random.default_rng(0), corpus_bytes(toy)
    for _ in range(300):
        try:
            assert read_saved_corpus(mutated(data, rng), "c.zip").fingerprint == toy.fingerprint
        except StorageError as error:
            assert "c.zip" in str(error)


def test_an_import_stays_in_its_folder_and_a_failed_one_leaves_nothing(project, tmp_path):
    with zipfile.ZipFile(VERSION_1 / "project.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    space = Workspace(tmp_path / "a" / "b")
    space.imported(zipped({**files, "../../escaped.zip": "x", "runs/../../escaped.zip": "x"}), "p.zip")
    for bad in (
        {"project.json": json.dumps({**json.loads(files["project.json"]), "corpus": "../../x"})},
        {"other": "x"},
    ):
        with pytest.raises(StorageError):
            space.imported(zipped(bad), "p.zip")
    assert not list(tmp_path.rglob("escaped.zip")) and len(list(space.folder.iterdir())) == 1


def test_duplicate_delete_template_and_quota(project, monkeypatch):
    space = Workspace(project.folder.parent)
    copy = space.open(space.duplicate(project))
    assert space.current() == copy and copy.read().name == "My project (copy)"
    space.delete(copy)
    assert space.projects() == [project] == [space.current()]
    visitor = Workspace(quota.visitors_folder() / "one", template=VERSION_1 / "project.zip")
    assert visitor.current().read().name == "Version 1"
    monkeypatch.setattr(quota, "VISITOR_QUOTA_MB", 0)
    with pytest.raises(LimitError, match="Delete a project"):
        visitor.create("more")


def test_killing_the_process_at_twenty_random_moments_of_saving_loses_nothing(project):
    project.update(name="0")
    for delay in np.random.default_rng(0).uniform(0, 0.05, 20):
        confirmations, sending = multiprocessing.Pipe(duplex=False)
        with confirmations:
            with sending:
                saver = forked(save_forever, project.folder, sending)
            confirmed = confirmations.recv()
            time.sleep(delay)
            saver.kill()
            saver.wait()
            with suppress(EOFError):
                while True:
                    confirmed = confirmations.recv()
        state = project.read()
        assert int(state.name) in (confirmed, confirmed + 1)
        assert len(project.data(state)[0]) == 20 + int(state.rules[2:]) % 3
