"""The app's CSV downloads begin with the mark that Excel needs to read them as UTF-8."""

import io
import zipfile
from codecs import BOM_UTF8

import workbench as wb
from workbench.app.hosting import pool
from workbench.jobs import tasks
from workbench.jobs.tasks import RunExperiment
from workbench.steps import finish
from workbench.storage.ontologies import SAMPLE


def test_the_corpus_tables_have_it_and_read_back(visit, download, toy, tmp_path):
    visit("data")
    content = download("corpus-tables.zip")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert {archive.read(name)[:3] for name in archive.namelist()} == {BOM_UTF8}
    (tmp_path / "tables.zip").write_bytes(content)
    assert wb.load(tmp_path / "tables.zip").documents.ids == toy.documents.ids


def test_predictions_have_it(project, visit, download):
    run = finish(tasks.Train(project.read()).run(project))
    job = pool().submit(project, tasks.Predict(run, {"new.csv": b"id,Title,references\nn1,robot arm,d1\n"}, False))
    assert job.ended.wait(120)
    page = visit("train")
    for tab, name in (("Predictions", "predictions.csv"), ("New documents", "new-predictions.csv")):
        page.session_state["result tab"] = tab
        page.run()
        assert download(name)[:6] == BOM_UTF8 + b"id,"


def test_induced_members_have_it(project, visit, download):
    finish(tasks.OpenOntology({SAMPLE.name: SAMPLE.read_bytes()}, 120).run(project))
    next(button for button in visit("ontology").button if button.label == "CSV").click().run()
    assert download("induced.csv")[:3] == BOM_UTF8


def test_an_experiments_csv_has_it_and_its_latex_does_not(project, visit, download):
    page = visit("experiments")
    page.button_group(key="study").set_value("methods").run()
    page.multiselect(key="methods").set_value(["cm"])
    page.multiselect(key="shares").set_value([0.3])
    page.number_input(key="repeats").set_value(1).run()
    next(button for button in page.button if button.label == "Run").click().run()
    assert pool().latest(project, RunExperiment).ended.wait(120)
    page.run()
    assert download("results.csv")[:3] == BOM_UTF8
    assert not download("table.tex").startswith("\ufeff")
