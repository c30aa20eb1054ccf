"""The labels of new documents, in Python, from the command and in the app."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.app.hosting import pool
from workbench.cli.commands import app
from workbench.jobs import tasks
from workbench.steps import finish

NEW = "id,title\nknown words,stereo image camera\nempty,\nunknown words,zzyzx qwfp\n"


@pytest.fixture
def new_file(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    return tmp_path / "new.csv"


def check(table):
    assert list(table["source"]) == ["predicted", "no evidence", "no evidence"]
    assert list(table["labels"]) == ["AI;AI/Vision", "", ""]
    assert table["title"][0] == "stereo image camera"


@pytest.mark.parametrize("refit", [True, False])
def test_a_document_with_no_evidence_gets_no_label(papers_run, new_file, refit):
    table = wb.predict(papers_run, new_file, refit=refit)
    check(table)
    assert 0.5 < table["confidence"][0] <= 1
    assert table["confidence"][1:].isna().all()


@pytest.mark.parametrize("method", ["svm", "lp", "knn"])
@pytest.mark.parametrize("refit", [True, False])
def test_nor_does_it_from_a_baseline(papers, new_file, method, refit):
    check(wb.predict(wb.train(papers, labelled=0.1, method=method, tune=False), new_file, refit=refit))


def test_the_command_adds_its_columns_after_those_of_the_predictions(papers_run, new_file, tmp_path):
    wb.save_run(papers_run, tmp_path / "run")
    arguments = ["predict", tmp_path / "run", new_file, "--no-refit", "--out", tmp_path / "out.csv"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    table = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert list(table.columns) == [*papers_run.predictions.columns, "title", "source", "confidence"]
    check(table)


def test_the_runs_own_documents_get_the_rows_of_its_labels(papers):
    run = wb.train(papers.showing(np.arange(len(papers)) % 3 == 0), tune=False)
    again = pd.DataFrame({"id": papers.documents.ids, **papers.documents.columns})[::-1]
    table = wb.predict(run, documents=again, refit=False)[::-1].reset_index(drop=True)
    assert set(table["source"]) == {"given", "predicted"}
    pd.testing.assert_frame_equal(table[run.labels.columns], run.labels)


def shown(project, visit, content):
    run = finish(tasks.Train(project.read()).run(project))
    assert pool().submit(project, tasks.Predict(run, {"new.csv": content.encode()}, False)).ended.wait(120)
    page = visit("train")
    page.session_state["result tab"] = "New documents"
    return page.run().dataframe[0].value


def test_the_page_lists_every_document_with_its_title(project, visit):
    titles = [f"robot arm {number}" for number in range(300)]
    table = shown(project, visit, "\n".join(["title", *titles]))
    assert list(table.columns[:5]) == ["id", "title", "labels", "source", "confidence"]
    assert list(table["title"]) == titles


def test_uploading_the_corpus_again_does_not_show_its_test_labels(project, visit):
    corpus, split = project.data(project.read())
    table = shown(
        project, visit, pd.DataFrame({"id": corpus.documents.ids, **corpus.documents.columns}).to_csv(index=False)
    )
    assert list(table["labels"] == "hidden") == list(split.test)
