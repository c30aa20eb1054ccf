"""What the release 997b54f saved opens whole. `record.py` says how it was written."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.jobs import tasks
from workbench.steps import finish
from workbench.storage.workspace import Workspace

WRITTEN = Path(__file__).with_name("written")
PROJECT = json.loads((WRITTEN / "project.json").read_text())


@pytest.fixture(params=["graph", "rbf", "all-labels", "baseline"])
def folder(request, tmp_path):
    return Path(shutil.copytree(WRITTEN / request.param, tmp_path / request.param))


@pytest.fixture
def project(tmp_path):
    return Workspace(tmp_path).imported((WRITTEN / "project.zip").read_bytes(), "project.zip")


def released_metrics(folder):
    metrics = json.loads((folder / "metrics.json").read_text())
    del metrics["stop_reason"]
    return metrics


def test_a_run_has_its_rules(folder):
    assert f"# rules format 1\n\n{wb.load_run(folder).rules}" == (folder / "used.rules").read_text()


def test_a_run_has_its_predictions_and_scores(folder):
    pd.testing.assert_frame_equal(wb.load_run(folder).predictions, pd.read_csv(folder / "predictions.csv"), atol=1e-9)


def test_a_run_has_its_metrics(folder):
    released = released_metrics(folder)
    metrics = wb.load_run(folder).metrics
    assert {name: metrics[name] for name in released} == released


def test_opening_a_run_changes_none_of_its_files(folder):
    wb.load_run(folder)
    now = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert now == {path.name: path.read_bytes() for path in (WRITTEN / folder.name).iterdir()}


def test_a_run_saved_again_is_the_same_run(folder, tmp_path):
    run = wb.load_run(folder)
    wb.save_run(run, tmp_path / "again")
    again = wb.load_run(tmp_path / "again")
    assert (tmp_path / "again/split.csv").read_bytes() == (folder / "split.csv").read_bytes()
    assert again.metrics == run.metrics
    assert wb.predict(again, WRITTEN / "new", refit=False).equals(wb.predict(run, WRITTEN / "new", refit=False))


@pytest.mark.parametrize("refit", [True, False])
def test_new_documents_get_mostly_the_labels_that_the_release_gave_them(folder, refit):
    released = pd.read_csv(WRITTEN / f"{folder.name}-new.csv")
    table = wb.predict(wb.load_run(folder), WRITTEN / "new", refit=refit)
    assert list(table.columns) == [*released.columns, "title", "source", "confidence"]
    assert list(table["id"]) == list(released["id"])
    assert (table["labels"] == released["labels"]).mean() >= 0.8


@pytest.mark.parametrize("name", ["graph", "rbf", "all-labels"])
def test_the_recovered_model_scores_a_copy_of_a_document_without_links_as_the_release_did(name):
    run = wb.load_run(WRITTEN / name)
    documents = run.corpus.documents
    alone = np.setdiff1d(np.arange(len(documents)), documents.links)
    copies = pd.DataFrame({"id": [f"copy{row}" for row in alone], "title": [documents.texts[row] for row in alone]})
    scores = wb.predict(run, documents=copies, refit=False).filter(like="score:").to_numpy()
    assert len(alone) > 10
    assert scores == pytest.approx(run.predictions.filter(like="score:").to_numpy()[alone], abs=1e-3)


def test_the_script_of_a_run_still_runs(folder, monkeypatch, capsys):
    """Training has changed since, so the score need not be the same."""
    monkeypatch.chdir(folder)
    runpy.run_path("reproduce.py")
    assert float(capsys.readouterr().out) > released_metrics(folder)["micro_f1"] - 0.05


def test_a_project_has_its_rules_labels_and_split(project):
    state = project.read()
    corpus, split = project.data(state)
    assert state.rules == PROJECT["rules"]
    assert state.own_labels == PROJECT["own_labels"]
    assert ["".join("-?+"[value + 1] for value in row) for row in corpus.labels] == PROJECT["labels"]
    assert "".join(map(str, split.roles)) == PROJECT["roles"]


@pytest.mark.parametrize("name", PROJECT["runs"])
def test_a_project_has_its_runs(project, name):
    released = PROJECT["runs"][name]
    run = project.run(name)
    assert name in project.runs()
    assert run.predictions["labels"].tolist() == released["labels"]
    assert run.weights == released["weights"]
    assert {key: run.metrics[key] for key in released["metrics"]} == released["metrics"]


def test_a_project_has_the_results_of_its_experiment(project):
    state = project.read()
    rows = tasks.experiment_results(project, state.experiments[-1]).earlier_findings().rows
    assert [[row.method, row.f1] for row in rows] == PROJECT["experiment"]


def test_a_project_trains_again(project):
    name = finish(tasks.Train(project.read()).run(project))
    assert project.runs() == [*PROJECT["runs"], name]
