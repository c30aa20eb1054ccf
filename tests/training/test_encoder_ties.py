"""A run is tied to its encoder, and nothing carries on with words when that is missing or different."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import workbench as wb
from tests.hub import copy_encoder
from workbench.features import encoder_runtimes
from workbench.features.encoder_files import files_of

NEW = pd.DataFrame({"id": ["new"], "title": ["Humanoid locomotion"]})
USES = {
    "features": {"features": "both"},
    "a rule": {"rules": ["recommended", 'forall x: About(x, "walking machines") -> Robots(x)']},
}


def saved_run(toy, folder, **options):
    wb.save_run(wb.train(toy, labelled=0.3, tune=False, **options), folder)
    return wb.load_run(folder)


def reproduce(folder, **environment):
    command = [sys.executable, "reproduce.py"]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


def test_reproducing_gives_the_score_with_the_same_revision_and_fails_without_it(toy, encoder, tmp_path):
    run = saved_run(toy, tmp_path, features="both")
    assert files_of(encoder).folder.name in (tmp_path / "reproduce.py").read_text()
    assert float(reproduce(tmp_path, HF_HUB_OFFLINE="1").stdout) == run.metrics["micro_f1"]
    failed = reproduce(tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "could not be downloaded" in failed.stderr


@pytest.mark.parametrize("use", USES)
def test_a_folder_is_found_from_anywhere_and_refused_once_it_has_changed(toy, encoder, use, tmp_path, monkeypatch):
    folder = copy_encoder(encoder, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    run = saved_run(toy, tmp_path / "run", encoder="model", **USES[use])
    monkeypatch.chdir(tmp_path / "run")
    assert wb.predict(run, documents=NEW)["labels"].tolist() == ["Robots"]

    tokenizer = folder / "tokenizer.json"
    tokenizer.write_bytes(tokenizer.read_bytes().replace(b'"lowercase": true', b'"lowercase": false'))
    for refit in (True, False) if use == "features" else (True,):
        with pytest.raises(wb.WorkbenchError, match="is not the one that this run was made with"):
            wb.predict(run, documents=NEW, refit=refit)
    shutil.rmtree(folder)
    with pytest.raises(wb.WorkbenchError, match="there is no such folder"):
        wb.predict(run, documents=NEW)
    assert len(wb.load_run(tmp_path / "run").labels) == len(toy)


def test_an_experiment_does_not_resume_from_another_encoders_results(toy, encoder, tmp_path):
    folder = copy_encoder(encoder, tmp_path / "model")

    def stored_results():
        options = {"methods": "svm", "shares": 0.3, "repeats": 1, "tune": False, "cores": 1}
        wb.experiment(toy, features="both", encoder=folder, out=tmp_path / "out", **options)
        return len(list((tmp_path / "out/finished").iterdir()))

    assert stored_results() == stored_results() == 1
    with (folder / "tokenizer.json").open("a") as tokenizer:
        tokenizer.write("\n")
    assert stored_results() == 2


@pytest.mark.parametrize(("file", "cause"), [("tokenizer.json", "are damaged"), ("model.onnx", "holds no encoder")])
def test_a_damaged_file_is_never_used(toy, encoder, file, cause, tmp_path):
    (copy_encoder(encoder, tmp_path) / file).write_bytes(b"{rotten")
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.train(toy, features="both", encoder=tmp_path)


def test_meaning_that_cannot_be_had_is_an_error_that_says_why(toy, encoder, tmp_path, monkeypatch):
    with pytest.raises(wb.WorkbenchError, match="holds no encoder"):
        wb.train(toy, features="both", encoder=tmp_path)
    with pytest.raises(wb.WorkbenchError, match="these documents have none"):
        wb.train(wb.load("karate"), features="both")
    monkeypatch.setattr(encoder_runtimes, "find_spec", lambda _: None)
    with pytest.raises(wb.WorkbenchError, match="needs the package onnxruntime"):
        wb.train(toy, features="both")


def test_only_a_folder_that_holds_a_model_asks_for_the_extra(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_runtimes, "find_spec", lambda _: None)
    with pytest.raises(wb.WorkbenchError, match="there is no such folder"):
        wb.train(toy, features="both", encoder=tmp_path / "mistyped")
    with pytest.raises(wb.WorkbenchError, match="holds no encoder"):
        wb.train(toy, features="both", encoder=tmp_path)
    for file in ("config.json", "model.safetensors"):
        (tmp_path / file).touch()
    with pytest.raises(wb.WorkbenchError, match="needs the extra encoders"):
        wb.train(toy, features="both", encoder=tmp_path)


def test_facts_alone_train_in_a_project_that_used_meaning(encoder):
    runs = [wb.train(wb.load("smokers"), "smokers.rules", features=features) for features in ("words", "both")]
    assert runs[0].relations["smokes"].equals(runs[1].relations["smokes"])
