"""What the release a3dfd09 saved opens whole. `record_format_2.py` says how it was written."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from tests.released.record_format_2 import NEW, WRITTEN
from workbench.corpus.text import DEFAULT_ENCODER
from workbench.jobs import tasks
from workbench.storage import edits
from workbench.storage.history import outdated
from workbench.storage.state import ProjectState
from workbench.storage.workspace import Workspace


@pytest.fixture
def project(tmp_path):
    return Workspace(tmp_path).imported((WRITTEN / "project.zip").read_bytes(), "project.zip")


def assert_as_written(table, file, tolerance=1e-9):
    pd.testing.assert_frame_equal(table, pd.read_csv(WRITTEN / Path(file)), atol=tolerance)


def test_a_run_with_meaning_has_its_predictions_and_metrics():
    run = wb.load_run(WRITTEN / "meaning")
    assert_as_written(run.predictions, "meaning/predictions.csv")
    released = json.loads((WRITTEN / "meaning/metrics.json").read_text())
    assert {**run.metrics, "stop_reason": run.stop_reason} == {**released, "classes": run.metrics["classes"]}


def test_a_run_with_meaning_labels_new_documents_as_it_did(encoder, tmp_path):
    """The quantised encoder's sums differ a little between processors."""
    wb.save_run(wb.load_run(WRITTEN / "meaning"), tmp_path)
    table = wb.predict(wb.load_run(tmp_path), documents=NEW, refit=False)
    assert_as_written(table[pd.read_csv(WRITTEN / "meaning-new.csv").columns], "meaning-new.csv", 0.05)


def test_a_project_is_still_a_study_with_its_labels_marks_and_run(project):
    state = project.read()
    assert (state.labelled, state.audited, state.settings.features) == (0.3, ["d1"], "both")
    assert state.own_labels == {"r1": ["Robots"], "d1": ["Databases"]}
    assert state.has_seen_test_labels
    assert len(state.undo) == 3
    (name,) = project.runs()
    assert_as_written(project.run(name).predictions, "project-predictions.csv")
    assert outdated(project.run_header(name), state) == []


def test_a_projects_edits_are_undone_to_what_the_release_had_kept(project):
    saved = json.loads(zipfile.ZipFile(WRITTEN / "project.zip").read("project.json"))
    assert any("rules" in edit["fields"] for edit in saved["undo"])
    for edit in reversed(saved["undo"]):
        edits.undo(project, edit["id"])
        assert {name: getattr(project.read(), name) for name in edit["fields"]} == edit["fields"]
    for _ in saved["undo"]:
        edits.redo(project, project.read().redo[-1].id)
    assert project.read().rules == saved["rules"]


def test_a_project_has_the_results_of_its_experiment(project):
    (started,) = project.read().experiments
    assert len(tasks.experiment_results(project, started).earlier_findings().rows) == 2


def test_a_project_keeps_the_english_encoder_only_if_it_uses_it(project):
    saved = json.loads(zipfile.ZipFile(WRITTEN / "project.zip").read("project.json"))
    on_words = {**saved, "settings": {**saved["settings"], "features": "words"}}
    assert [ProjectState.of(own).settings.encoder for own in (saved, on_words)] == [DEFAULT_ENCODER, ""]
    project.update(settings=replace(project.read().settings, features="words"))
    assert project.read().settings.encoder == DEFAULT_ENCODER
